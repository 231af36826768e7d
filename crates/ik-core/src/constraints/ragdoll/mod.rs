//! The ragdoll constraint: the part of a ragdoll that needs no physics engine.
//!
//! `layout` divides the body into `parts`, and `limits` gives their joints ranges. In each frame
//! `solve` records the animated parts as targets. Then it shows what the physics made of the last
//! ones, or lets `get_up` blend from a fall. `ik-physics-rapier` simulates them, through a `link`.

mod get_up;
mod layout;
mod limits;
mod link;
mod parts;
mod solve;
mod status;

use glam::Vec3;
pub(crate) use layout::Layout;
pub use link::{PartJoint, PartShape, RagdollLink};
pub use solve::SimulatedPart;
pub(crate) use solve::State;
pub use status::{RagdollState, RagdollStatus};

use super::RotationLimit;
use crate::constraint::{
    Bind, BindContext, Field, GizmoContext, JointAccess, Link, Order, Reach, ResultContext,
    SetupError, Stage, WeightGroup,
};
use crate::math::Affine;
use crate::query::{Gizmo, Name};
use crate::reflect::{named_variants, serde_settings};

/// What moves a [`Ragdoll`]. It may change in any frame.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Deserialize, serde::Serialize))]
#[non_exhaustive]
pub enum RagdollMode {
    /// The animation alone. The parts are kinematic hitboxes.
    #[default]
    Animated,
    /// Muscles that follow the animation, and give way to hits and to what they touch.
    Powered,
    /// Physics alone.
    Limp,
}
named_variants!(RagdollMode: Animated, Powered, Limp);

serde_settings! {
    /// Gives a body hitboxes, lets it flinch and fall, and gets it up again.
    ///
    /// Add it to the entity with the model. Its parts, masses and joints come from the model's body
    /// and mesh. `ik_physics_rapier::Ragdolls` simulates them: without that it changes nothing.
    ///
    /// A humanoid has up to 17 parts: the hips, the first and last bones of the spine, the neck,
    /// the head, and three for each limb. Its joints have human ranges, which widen while a clip is
    /// outside them. A creature has a part for each bone of a leg, and its trunk, neck and tail in
    /// pieces. Bones with no part keep their pose while the body is limp.
    ///
    /// It runs after the rotation limits, so twist bones, springs and late constraints follow the
    /// fallen pose. Springs lie on the ground meanwhile, and their angle limit closes to 45° as the
    /// body gets up, which draws back a cape that was thrown over the head.
    /// [`CharacterSettings`](crate::CharacterSettings)'s `weight` does not fade a ragdoll.
    pub struct Ragdoll {
        /// What moves it. A powered body that is knocked down sets this to `Limp`.
        mode: RagdollMode = RagdollMode::Animated,
        /// How firmly a powered body follows the animation: from 0, for not at all, to 1.
        strength: f32 = 1.0,
        /// A powered body falls once its centre of mass is this many metres from the animation's.
        /// That is for a body 1.8 m tall, and scales with the body.
        fall_distance: f32 = 0.3,
        /// The seconds in which a limp body blends into the animation.
        blend_time: f32 = 1.2,
        /// In kilograms, without the parts that have their own. If unset, it follows the body's size.
        mass: Option<f32> as impl Into<Option<f32>> = None,
        /// The strength, mass, shape and limits of single bones.
        bones: Vec<RagdollBone> = Vec::new(),
        /// From 0, the animation and no parts in the physics world, to 1.
        weight: f32 = 1.0,
    }
}

serde_settings! {
    /// One of the [`bones`](Ragdoll::bones) of a [`Ragdoll`]. Lengths are world metres.
    pub struct RagdollBone {
        /// The bone's name. Required. Only `strength` applies to a bone that has no part.
        bone: Name as impl Into<Name> = Name::default(),
        /// A factor on the strength of every part at or under the bone.
        strength: f32 = 1.0,
        /// The mass of its part, in kilograms.
        mass: Option<f32> as impl Into<Option<f32>> = None,
        /// The radius of its capsule, in metres.
        radius: Option<f32> as impl Into<Option<f32>> = None,
        /// The centre of one end of its capsule, in metres along the bone's axes.
        offset: Option<Vec3> as impl Into<Option<Vec3>> = None,
        /// The centre of the other end, in metres.
        tail: Option<Vec3> as impl Into<Option<Vec3>> = None,
        /// The range of its joint. An empty `rest` is the bone's rotation in the model.
        limit: Option<RotationLimit> as impl Into<Option<RotationLimit>> = None,
    }
}

impl Ragdoll {
    /// Adds to [`bones`](#structfield.bones).
    #[must_use]
    pub fn bone(mut self, bone: RagdollBone) -> Self {
        self.bones.push(bone);
        self
    }
}

impl RagdollBone {
    /// Its fields that change how a part is built.
    fn build_fields(&self) -> impl PartialEq + '_ {
        (self.mass, self.radius, self.offset, self.tail, &self.limit)
    }
}

/// Compares the fields that the parts are built from.
struct LayoutKey<'a>(&'a Ragdoll);

impl PartialEq for LayoutKey<'_> {
    fn eq(&self, Self(other): &Self) -> bool {
        let [ours, theirs] =
            [self.0, other].map(|it| it.bones.iter().map(RagdollBone::build_fields));
        self.0.mass == other.mass && ours.eq(theirs)
    }
}

impl Bind for Ragdoll {
    type Layout = Layout;

    // Its parts pass through the character's own colliders.
    const WEIGHT_GROUP: WeightGroup = WeightGroup::Ragdoll;

    fn casts_at_ground(&self) -> bool {
        true
    }

    fn order(&self) -> Order {
        Order::during(Stage::Ragdoll)
    }

    fn links(&self) -> impl Iterator<Item = (Field, Link<'_>)> {
        self.bones.iter().map(|bone| ("bones", Link::BoneBelow(&bone.bone)))
    }

    fn layout_key(&self) -> impl PartialEq {
        LayoutKey(self)
    }

    fn layout(&self, context: &BindContext) -> Result<(Layout, JointAccess), SetupError> {
        Layout::new(self, context)
    }

    fn own_blends(&self) -> usize {
        layout::MAX_PARTS
    }

    fn reach(&self, result: ResultContext) -> Option<Reach> {
        let state =
            result.state::<Self>().filter(|state| state.current == RagdollState::Powered)?;
        let parts = state.shown.iter().zip(&state.targets);
        let reaches = parts.map(|(shown, target)| Reach::new(shown.position, target.position));
        reaches.max_by(|a, b| a.miss.total_cmp(&b.miss))
    }

    fn draw(&self, layout: &Layout, gizmos: &mut GizmoContext) {
        let state = gizmos.state::<Self>().filter(|state| state.current == RagdollState::Powered);
        for (index, part) in layout.parts().iter().enumerate() {
            let placed = Affine::from(&gizmos.transform(part.joint));
            let (ends, radius) = part.capsule(placed.axes);
            let [from, to] =
                ends.map(|end| (placed.position + placed.axes.unscaled() * end).into());
            gizmos.draw.capsule(Gizmo::Collider, from, to, radius);
            if let Some(target) = state.and_then(|state| state.targets.get(index)) {
                gizmos.draw.line(Gizmo::Miss, placed.position.into(), target.position.into());
            }
        }
    }
}

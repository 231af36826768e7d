//! What a scalar solver sees of its character.

use std::any::{Any, TypeId};

use super::{CharacterData, SlotData, Source};
use crate::animation::ClipRef;
use crate::math::{Affine, Instructions, Local, Mat3, Placement, Quat, Rigid, Transform, Vec3};
use crate::pose::{BlendHistory, ancestors};
use crate::query::{Cast, Caster, Ground, Hit};

/// The first key of a solver's own blends. Those below are the runtime's, for the moved joints.
const FIRST_OWN_KEY: u64 = 1 << 31;

/// One character's pose, as the earlier constraints have left it.
///
/// Transforms are in world axes, relative to the character's origin. Any joint can be read, but
/// only changes to the joints in `JointAccess::moves` are kept.
pub(crate) struct ScalarView<'a> {
    pub character: &'a CharacterData,
    pub slot: &'a SlotData,
    pub parents: &'a [Option<usize>],
    /// For each of the character's models, the joint of each node.
    pub animated: &'a [Vec<u32>],
    pub others: &'a dyn OtherConstraints,
    /// The transform of the space that root joints are in.
    pub base: Affine,
    pub locals: &'a mut [Transform],
    /// Scratch for another local pose, which the solver may take.
    pub spare: &'a mut [Transform],
    pub ground: &'a dyn Ground,
    /// The time step in seconds: finite, and not negative.
    pub dt: f32,
    /// For a solver that has many parts alike, and puts those in lanes.
    pub instructions: Instructions,
    /// The constraint's effective weight: above 0, and at most 1.
    pub weight: f32,
    /// Whether the constraint has just started or been reset. If so, its state is stale.
    pub is_first_frame: bool,
    /// The constraint's blend history, if it needs one in this frame.
    pub blends: Option<&'a mut BlendHistory>,
}

impl<'a> ScalarView<'a> {
    /// Reborrows the view for a shorter lifetime.
    pub fn reborrow(&mut self) -> ScalarView<'_> {
        let blends = self.blends.as_deref_mut();
        ScalarView { locals: self.locals, spare: self.spare, blends, ..*self }
    }

    /// Blends two rotations without ever flipping. `key` identifies the blend from frame to frame,
    /// and `Bind::own_blends` must count it.
    pub fn blend(&mut self, key: usize, from: Quat, to: Quat, weight: f32) -> Quat {
        match &mut self.blends {
            Some(history) => history.blend(FIRST_OWN_KEY + key as u64, from, to, weight),
            None => from.blend(to, weight),
        }
    }

    /// [`blend`](Self::blend) for rigid transforms.
    pub fn blend_rigid(&mut self, key: usize, from: Rigid, to: Rigid, weight: f32) -> Rigid {
        let rotation = self.blend(key, from.rotation, to.rotation, weight);
        Rigid { position: from.position.lerp(to.position, weight), rotation }
    }

    /// A view of the first frame of a clip, in which `root` and its ancestors keep their current
    /// transforms. If the clip is missing, it shows the current pose.
    pub fn at_clip_start<'s>(
        &'s self,
        clip: &ClipRef,
        root: usize,
        spare: &'s mut [Transform],
    ) -> ScalarView<'s> {
        let CharacterData { animations, authored, .. } = self.character;
        authored.copy_to(spare);
        let mut models = animations.iter().zip(self.animated);
        // The first model that has the clip samples it.
        let is_sampled = models.any(|(model, joints)| model.sample_start(clip, joints, spare));
        if !is_sampled {
            spare.copy_from_slice(self.locals);
        }
        for joint in [root].into_iter().chain(ancestors(self.parents, root)) {
            spare[joint] = self.locals[joint];
        }
        ScalarView { locals: spare, spare: &mut [], blends: None, ..*self }
    }

    /// The character's origin, in world space.
    pub fn origin(&self) -> Vec3 {
        self.character.solved.origin.into()
    }

    pub fn length_scale(&self) -> f32 {
        self.character.settings.length_scale
    }

    pub fn parent(&self, joint: usize) -> Option<usize> {
        self.parents[joint]
    }

    pub fn local(&self, joint: usize) -> Local<f32> {
        Local::from(&self.locals[joint])
    }

    pub fn locals(&self) -> &[Transform] {
        self.locals
    }

    /// A joint's local transform before any clip or constraint.
    pub fn authored(&self, joint: usize) -> Local<f32> {
        Local::from(self.character.authored.get(joint))
    }

    pub fn set_local(&mut self, joint: usize, local: Local<f32>) {
        self.locals[joint] = local.into();
    }

    pub fn set_rotation(&mut self, joint: usize, rotation: Quat) {
        self.locals[joint].rotation = rotation.into();
    }

    /// Rotates a joint about its own position, in world axes.
    pub fn rotate(&mut self, joint: usize, rotation: Quat) {
        let rotation = self.parent_transform(joint).axes.inverse_transform_rotation(rotation);
        self.set_rotation(joint, rotation * self.local(joint).rotation);
    }

    /// Moves a joint by metres in world axes.
    pub fn translate(&mut self, joint: usize, by: Vec3) {
        self.locals[joint].translation +=
            glam::Vec3::from(self.parent_transform(joint).axes.inverse_transform_vector(by));
    }

    /// A joint's transform, with this constraint's changes so far. Each call walks up to the root,
    /// so prefer [`Affine::then`] to go down a chain.
    pub fn transform(&self, joint: usize) -> Affine {
        self.parent_transform(joint).then(&self.local(joint))
    }

    /// The transform of a joint's parent, or the base for a root joint.
    pub fn parent_transform(&self, joint: usize) -> Affine {
        let parent_locals =
            ancestors(self.parents, joint).map(|above| self.local(above).to_affine());
        parent_locals
            .chain([self.base])
            .reduce(|inner, outer| outer.mul_affine(&inner))
            .unwrap_or(self.base)
    }

    /// A joint's transform in the authored pose, in the space of `ancestor`, or in the character's
    /// space for `None`.
    pub fn rest_transform(&self, ancestor: Option<usize>, joint: usize) -> Affine {
        let upward = std::iter::successors(Some(joint), |&joint| self.parent(joint));
        let identity =
            Affine { axes: Mat3::from_rotation(Quat::IDENTITY), position: Vec3::default() };
        upward
            .take_while(|&joint| Some(joint) != ancestor)
            .fold(identity, |inner, joint| self.authored(joint).to_affine().mul_affine(&inner))
    }

    pub fn ground(&self) -> (&'a dyn Ground, &'a Caster) {
        (self.ground, self.slot.caster())
    }

    /// The transform of a link's target, if the link is set.
    pub fn linked(&self, source: Source) -> Option<Affine> {
        match source {
            Source::Joint(joint) => Some(self.transform(joint)),
            Source::Input(link) => {
                let placement = self.character.outside_placement(self.slot, link)?;
                let origin = placement.origin - self.character.solved.origin;
                Some(Affine::from(&Placement { origin, ..*placement }.world()))
            }
        }
    }

    /// The settings of the constraint of type `C` on `joint`, if there is one.
    pub fn settings_on<C: Any>(&self, joint: usize) -> Option<&'a C> {
        self.others.settings_on(joint, TypeId::of::<C>())?.downcast_ref()
    }

    /// Casts at the ground, in world space. The character's own colliders are skipped.
    pub fn cast(&self, cast: Cast) -> Option<Hit> {
        let mut hit = [None];
        self.cast_all(&[cast], &mut hit);
        hit[0]
    }

    /// Makes several casts that lie close together. If any is not finite or has a negative length,
    /// none is made.
    pub fn cast_all(&self, casts: &[Cast], hits: &mut [Option<Hit>]) {
        // A sum is not finite if any of its terms is not.
        let is_valid = |cast: &Cast| {
            (cast.origin + cast.direction).is_finite()
                && (cast.length + cast.radius).is_finite()
                && cast.length >= 0.0
        };
        if casts.iter().all(is_valid) {
            self.ground.cast(self.slot.caster(), casts, hits);
        }
    }
}

/// A character's other constraints, whose kinds this layer does not know.
pub(crate) trait OtherConstraints {
    /// The settings of that type on that joint.
    fn settings_on(&self, joint: usize, type_id: TypeId) -> Option<&dyn Any>;
}

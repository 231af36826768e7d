//! Foot IK: keeps a walking character's feet on uneven ground.
//!
//! Rays find the ground under each foot, the hips drop for the lowest foot, and limb IK bends the
//! legs. `lanes` is the basic solver, which runs on a whole batch at once. `planted` adds foot
//! locking, heel and toe contact and step planning, for one character at a time.

mod lanes;
mod planted;
mod probe;

use glam::Vec3;

use super::common::AnyLimb;
use crate::constraint::{
    Bind, BindContext, Field, FootEvent, GizmoContext, JointAccess, Link, Order, ResultContext,
    SetupError, Stage, WeightGroup,
};
use crate::query::{FlatGround, Name};
use crate::reflect::serde_settings;
use crate::skeleton::HumanBone;
use crate::solvers::LimbJoints;

serde_settings! {
    /// Raises or lowers each foot by the height of the ground under it, and lowers the hips to
    /// match.
    ///
    /// Add it to the model's root, whose height is taken as the clip's floor. The ground's height
    /// above that floor is added to the animated ankle, so a foot in mid-stride stays lifted.
    ///
    /// Setting `lock`, a toe, `foot_length`, `legs` or a different `up` switches to *planted* feet,
    /// which are placed step by step in world space, one character at a time.
    ///
    /// If it is added to the hips, as in a skeleton with no other root, the floor is at the origin
    /// of the hips' parent space.
    pub struct FootIk {
        /// The left ankle joint. One of the two feet may be left empty.
        left_foot: Name as impl Into<Name> = "LeftFoot".into(),
        /// The right ankle joint.
        right_foot: Name as impl Into<Name> = "RightFoot".into(),
        /// The joint above both legs, which moves down so that the lower foot reaches the ground.
        /// If empty, no joint is lowered.
        hips: Name as impl Into<Name> = "Hips".into(),
        /// Height above each animated ankle at which its ray starts, in metres.
        ray_height: f32 = 0.5,
        /// Depth below each animated ankle at which its ray ends, in metres.
        ray_depth: f32 = 0.6,
        /// World height of the flat ground that is used when there is no physics, in metres.
        fallback_ground_height: f32 = 0.0,
        /// Maximum distance that the hips move down, in metres. They never move up.
        max_hip_drop: f32 = 0.4,
        /// Whether each foot tilts to match the slope under it.
        align_to_ground: bool = true,
        /// Maximum tilt of a foot, in degrees.
        max_slope: f32 = 40.0,
        /// Smoothing rate of the foot offsets and tilt, per second. Each frame covers 1 −
        /// exp(−smoothing·dt) of the remaining distance. 0 turns smoothing off.
        smoothing: f32 = 15.0,
        /// If the root moves more than this many metres in one frame, the feet are reset with no
        /// smoothing.
        teleport_distance: f32 = 1.0,
        /// Whether a foot that the clip has planted stays fixed on the ground until the clip lifts
        /// it.
        lock: bool = false,
        /// A locked foot steps back to its animated position once it is this many metres from it.
        lock_distance: f32 = 0.25,
        /// A locked foot steps back to its animated pose once its yaw is off by this many degrees.
        lock_angle: f32 = 40.0,
        /// The joint at the ball of the left foot. If set, the ground is probed under heel and toe.
        left_toe: Name as impl Into<Name> = Name::default(),
        /// The joint at the ball of the right foot. If set, the ground is probed under heel and
        /// toe.
        right_toe: Name as impl Into<Name> = Name::default(),
        /// Distance along the floor from the ankle to the tip of the toe, in metres. If 0, it is
        /// estimated from the toe joint; with no toe joint, the foot is treated as a point.
        foot_length: f32 = 0.0,
        /// Distance from the ankle back to the heel, in metres. Defaults to a third of the foot's
        /// length.
        heel_length: Option<f32> as impl Into<Option<f32>> = None,
        /// Maximum angle by which a trailing foot's heel rises before the hips drop instead, in
        /// degrees.
        max_heel_lift: f32 = 30.0,
        /// Any number of legs. If not empty, they replace the left and right feet.
        legs: Vec<FootLeg> = Vec::new(),
        /// The joint above an animal's front legs. The body rises and sinks over these legs
        /// independently of the hind legs.
        shoulders: Name as impl Into<Name> = Name::default(),
        /// The direction away from the ground, in world space. Zero uses the root's own up axis, as
        /// for walking on a small planet.
        up: Vec3 = Vec3::Y,
        /// Blend weight, from 0 (the animation alone) to 1 (the full effect).
        weight: f32 = 1.0,
    }
}

serde_settings! {
    /// One of the [`legs`](FootIk::legs) of a [`FootIk`].
    pub struct FootLeg {
        /// The ankle, or whatever joint is nearest to the ground.
        foot: Name as impl Into<Name> = Name::default(),
        /// The joint at the ball of the foot, if it has one.
        toe: Name as impl Into<Name> = Name::default(),
        /// The thigh joint. Defaults to the foot's grandparent. Without `mid`, every joint below it
        /// bends.
        upper: Name as impl Into<Name> = Name::default(),
        /// The knee joint, for a leg with twist bones. If set, only the knee and the thigh rotate.
        mid: Name as impl Into<Name> = Name::default(),
        /// Overrides the `foot_length` of the `FootIk` for this leg, in metres.
        foot_length: Option<f32> as impl Into<Option<f32>> = None,
        /// Overrides the `heel_length` of the `FootIk` for this leg, in metres.
        heel_length: Option<f32> as impl Into<Option<f32>> = None,
    }
}

impl FootIk {
    /// Adds a leg to [`legs`](#structfield.legs). A plain name is taken as the foot of a two-bone
    /// leg.
    #[must_use]
    pub fn leg(mut self, leg: impl Into<FootLeg>) -> Self {
        self.legs.push(leg.into());
        self
    }

    /// The entries of `legs`, or the left and right legs if `legs` is empty.
    fn named_legs(&self) -> impl Iterator<Item = NamedLeg<'_>> {
        let pair = [
            [("left_foot", &self.left_foot), ("left_toe", &self.left_toe)],
            [("right_foot", &self.right_foot), ("right_toe", &self.right_toe)],
        ];
        let pair = pair.into_iter().filter(|_| self.legs.is_empty());
        let pair = pair.map(|[foot, toe]| NamedLeg { foot, toe, upper: None, mid: None });
        pair.chain(self.legs.iter().map(|leg| NamedLeg {
            foot: ("legs", &leg.foot),
            toe: ("toe", &leg.toe),
            upper: Some(&leg.upper),
            mid: Some(&leg.mid),
        }))
    }

    /// Whether these settings need the planted solver.
    fn plants_feet(&self) -> bool {
        let has_sole =
            self.foot_length != 0.0 || !self.left_toe.is_empty() || !self.right_toe.is_empty();
        self.lock || has_sole || !self.legs.is_empty() || self.up != Vec3::Y
    }
}

/// The fields that name one leg's bones.
struct NamedLeg<'a> {
    foot: (Field, &'a Name),
    toe: (Field, &'a Name),
    upper: Option<&'a Name>,
    mid: Option<&'a Name>,
}

impl From<&str> for FootLeg {
    fn from(foot: &str) -> Self {
        Self::new().foot(foot)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Layout {
    /// The joint whose height is the clip's floor; `None` for the character's placement.
    root: Option<usize>,
    /// The hips joint and its parent.
    hips: Option<(usize, Option<usize>)>,
    legs: Vec<LegLayout>,
    /// The one or two legs as two-bone chains, for the lane solver. Empty for planted feet.
    chains: Vec<LimbJoints>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct LegLayout {
    limb: AnyLimb,
    toe: Option<usize>,
    /// Whether the leg is below the `shoulders` joint.
    is_front: bool,
    /// The bits of [`Self::knee_direction`], which unlike floats can be hashed.
    knee_bits: Option<[u32; 3]>,
}

impl LegLayout {
    /// Where the model's body says that the knee points, in the space of the thigh's parent.
    fn knee_direction(&self) -> Option<crate::math::Vec3> {
        self.knee_bits.map(|bits| Vec3::from(bits.map(f32::from_bits)).into())
    }
}

impl Bind for FootIk {
    type Layout = Layout;

    const USES_GROUND: bool = true;
    const WEIGHT_GROUP: WeightGroup = WeightGroup::GroundCasts;

    fn order(&self) -> Order {
        Order::during(Stage::Feet)
    }

    fn links(&self) -> impl Iterator<Item = (Field, Link<'_>)> {
        let legs = self.named_legs().flat_map(|leg| {
            let joints = [("upper", leg.upper), ("mid", leg.mid)];
            let joints = joints.into_iter().filter_map(|(field, name)| Some((field, name?)));
            [leg.foot, leg.toe].into_iter().chain(joints)
        });
        let bones = [("hips", &self.hips), ("shoulders", &self.shoulders)].into_iter();
        bones.chain(legs).map(|(field, name)| (field, Link::BoneBelow(name)))
    }

    fn layout_key(&self) -> impl PartialEq {
        self.plants_feet()
    }

    fn layout(&self, context: &BindContext) -> Result<(Layout, JointAccess), SetupError> {
        let [mut hips, shoulders] = [&self.hips, &self.shoulders].map(|name| context.bone(name));
        let is_above = |ancestor: usize, descendant: usize| {
            context.skeleton.ancestors(descendant).any(|joint| joint == ancestor)
        };
        let mut legs: Vec<LegLayout> = Vec::new();
        for NamedLeg { foot: (field, name), toe: (_, toe), upper, mid } in self.named_legs() {
            let [foot, toe, upper, mid] =
                [Some(name), Some(toe), upper, mid].map(|name| context.bone(name?));
            let Some(foot) = foot else {
                if field == "legs" {
                    return Err(SetupError::Unnamed(field));
                }
                continue;
            };
            // A foot that is named by its role takes the rest of its leg from the body.
            let is_role = upper.or(mid).is_none() && HumanBone::from_name(name).is_some();
            let body = is_role.then(|| (context.body_leg)(foot)).flatten();
            let joints = body.map_or([upper, mid], |leg| [Some(leg.upper), Some(leg.mid)]);
            let limb = AnyLimb::new(context, field, joints, foot)?;
            // Some rigs have a node called `Hips` that carries only the spine.
            if HumanBone::from_name(&self.hips) == Some(HumanBone::Hips)
                && hips.is_some_and(|hips| !is_above(hips, limb.top()))
            {
                hips = (context.body_leg)(foot).and_then(|leg| leg.hips).or(hips);
            }
            let overlaps = legs.iter().any(|other| {
                is_above(other.limb.top(), foot) || is_above(limb.top(), other.limb.end())
            });
            if overlaps || hips.is_some_and(|hips| !is_above(hips, limb.top())) {
                return Err(SetupError::NotOnALeg { field, foot: context.name(foot) });
            }
            if let Some(toe) = toe.filter(|&toe| !is_above(foot, toe)) {
                return Err(SetupError::NotAbove {
                    field,
                    bone: context.name(foot),
                    lower: context.name(toe),
                });
            }
            let is_front = shoulders.is_some_and(|shoulders| is_above(shoulders, limb.top()));
            let knee_bits = body.map(|leg| leg.knee_direction.to_array().map(f32::to_bits));
            legs.push(LegLayout { limb, toe, is_front, knee_bits });
        }
        let Some(first) = legs.first() else {
            return Err(SetupError::invalid(
                None,
                "left_foot and right_foot are both empty; name at least one",
            ));
        };
        if let Some(shoulders) =
            shoulders.filter(|_| legs.iter().all(|leg| leg.is_front == first.is_front))
        {
            let message = format!(
                "{:?} must carry some of the legs and not the others; name the joint above the front legs",
                context.name(shoulders)
            );
            return Err(SetupError::invalid(Some("shoulders"), message));
        }

        let parent = |joint: usize| context.skeleton.nodes()[joint].parent;
        let root =
            if hips == Some(context.joint) { parent(context.joint) } else { Some(context.joint) };
        let moved_joints = hips
            .into_iter()
            .chain(legs.iter().flat_map(|leg| leg.limb.joints.iter().copied().chain(leg.toe)));
        let mut access = JointAccess::scalar(moved_joints.collect(), &[]);
        let chains =
            legs.iter().filter(|_| !self.plants_feet()).filter_map(|leg| leg.limb.two_bone.clone());
        let chains = Vec::from_iter(chains);
        access.reads.extend(chains.iter().map(|leg| leg.end).chain(root));
        Ok((Layout { root, hips: hips.map(|hips| (hips, parent(hips))), legs, chains }, access))
    }

    fn is_scalar(layout: &Layout) -> bool {
        layout.chains.is_empty()
    }

    fn fallback_floor(&self) -> Option<FlatGround> {
        Some(FlatGround::at(self.fallback_ground_height))
    }

    fn foot_events<'a>(&self, result: ResultContext<'a>) -> Option<&'a [FootEvent]> {
        Some(&result.state::<Self>()?.events)
    }

    fn draw(&self, layout: &Layout, gizmos: &mut GizmoContext) {
        layout.legs.iter().for_each(|leg| gizmos.chain(&leg.limb.joints));
        if let Some(state) = gizmos.state::<Self>() {
            state.draw(gizmos);
        }
    }
}

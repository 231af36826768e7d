//! Keeps a walking character's feet on uneven ground.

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
use crate::solvers::LimbJoints;

serde_settings! {
    /// Lifts or lowers each foot by the height of the ground under it, and the hips to suit.
    ///
    /// It goes on the model's root, whose height is the clip's floor. The ground's height above
    /// that is added to the animated ankle, so a foot in mid-stride stays lifted.
    ///
    /// `lock`, a toe, a `foot_length`, `legs` or another `up` switch it to *planted* feet, which are
    /// placed step by step in world space, one character at a time.
    ///
    /// On the hips themselves, as in a skeleton that has no other root, the floor is the origin of
    /// the space that they are in.
    pub struct FootIk {
        /// The left ankle. One of the feet may be empty.
        left_foot: Name as impl Into<Name> = "LeftFoot".into(),
        /// The right ankle.
        right_foot: Name as impl Into<Name> = "RightFoot".into(),
        /// The joint above both legs that moves down for the lower foot. Empty moves none.
        hips: Name as impl Into<Name> = "Hips".into(),
        /// Metres above each animated ankle where its ray starts.
        ray_height: f32 = 0.5,
        /// Metres below the ankle where the ray ends.
        ray_depth: f32 = 0.6,
        /// The world height of the flat ground that is used where there is no physics at all.
        fallback_ground_height: f32 = 0.0,
        /// The most metres that the hips move down. They never move up.
        max_hip_drop: f32 = 0.4,
        /// Tilts each foot by the slope under it.
        align_to_ground: bool = true,
        /// The most degrees of that tilt.
        max_slope: f32 = 40.0,
        /// Offsets and tilt close their gap by 1 − exp(−smoothing·dt). 0 is instant.
        smoothing: f32 = 15.0,
        /// A jump of the root by more metres than this in one frame starts afresh, with no easing.
        teleport_distance: f32 = 1.0,
        /// Keeps a foot that the clip has planted fixed on the ground, until the clip lifts it.
        lock: bool = false,
        /// A locked foot that is this many metres from its animated place takes a step there.
        lock_distance: f32 = 0.25,
        /// So does one that is turned by this many degrees.
        lock_angle: f32 = 40.0,
        /// The joint at the ball of the left foot. With one, the ground is felt under heel and toe.
        left_toe: Name as impl Into<Name> = Name::default(),
        /// The same on the right.
        right_toe: Name as impl Into<Name> = Name::default(),
        /// Metres along the floor from the ankle to the tip of the toe. At 0 it is guessed from the
        /// toe's joint, and with no such joint a foot is a point.
        foot_length: f32 = 0.0,
        /// Metres from the ankle back to the heel. Empty is a third of the foot's length.
        heel_length: Option<f32> as impl Into<Option<f32>> = None,
        /// The most degrees that a trailing foot's heel rises, before the hips drop for it.
        max_heel_lift: f32 = 30.0,
        /// Any number of legs, in place of the left and the right.
        legs: Vec<FootLeg> = Vec::new(),
        /// The joint that an animal's front legs hang on. They rise and sink apart from the others.
        shoulders: Name as impl Into<Name> = Name::default(),
        /// Away from the ground, in world space. Zero is the root's own up, as on a small planet.
        up: Vec3 = Vec3::Y,
        /// From 0, the animation, to 1.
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
        /// The thigh. Empty is the foot's grandparent. Without `mid`, every joint below it bends.
        upper: Name as impl Into<Name> = Name::default(),
        /// The knee, for a leg with twist bones: only it and the thigh bend.
        mid: Name as impl Into<Name> = Name::default(),
        /// In metres. Empty is that of the `FootIk`.
        foot_length: Option<f32> as impl Into<Option<f32>> = None,
        /// In metres. Empty is that of the `FootIk`.
        heel_length: Option<f32> as impl Into<Option<f32>> = None,
    }
}

impl FootIk {
    /// Adds to [`legs`](#structfield.legs). A name is the foot of a leg of two bones.
    #[must_use]
    pub fn leg(mut self, leg: impl Into<FootLeg>) -> Self {
        self.legs.push(leg.into());
        self
    }

    /// The left and the right leg, or else those of `legs`.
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
    /// The joint, and its parent.
    hips: Option<(usize, Option<usize>)>,
    legs: Vec<LegLayout>,
    /// The same legs, where they are one or two that are solved in lanes. Otherwise it is empty.
    chains: Vec<LimbJoints>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct LegLayout {
    limb: AnyLimb,
    toe: Option<usize>,
    /// It hangs on the shoulders.
    is_front: bool,
}

impl Bind for FootIk {
    type Layout = Layout;

    const USES_GROUND: bool = true;
    const WEIGHT_GROUP: WeightGroup = WeightGroup::Rays;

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
        let [hips, shoulders] = [&self.hips, &self.shoulders].map(|name| context.bone(name));
        let is_above =
            |high: usize, low: usize| context.skeleton.ancestors(low).any(|joint| joint == high);
        let mut legs: Vec<LegLayout> = Vec::new();
        for NamedLeg { foot: (field, foot), toe: (_, toe), upper, mid } in self.named_legs() {
            let [foot, toe, upper, mid] =
                [Some(foot), Some(toe), upper, mid].map(|name| context.bone(name?));
            let Some(foot) = foot else {
                if field == "legs" {
                    return Err(SetupError::Unnamed(field));
                }
                continue;
            };
            let limb = AnyLimb::new(context, field, [upper, mid], foot)?;
            let is_tangled = legs.iter().any(|other| {
                is_above(other.limb.top(), foot) || is_above(limb.top(), other.limb.end())
            });
            if is_tangled || hips.is_some_and(|hips| !is_above(hips, limb.top())) {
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
            legs.push(LegLayout { limb, toe, is_front });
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
        let moves = hips
            .into_iter()
            .chain(legs.iter().flat_map(|leg| leg.limb.joints.iter().copied().chain(leg.toe)));
        let mut access = JointAccess::scalar(moves.collect(), &[]);
        let chains = legs
            .iter()
            .filter(|_| !self.plants_feet())
            .filter_map(|leg| leg.limb.two_bones.clone());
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

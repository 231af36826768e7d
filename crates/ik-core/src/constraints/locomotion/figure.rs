//! The parts of a model's body that locomotion poses, as nodes of the model.

use crate::body::{Recognition, StandingLeg, TwoBoneLimb};
use crate::math::{Affine, Quat};
use crate::skeleton::Skeleton;

/// Legs past this many are played as their clips have them.
pub(super) const MAX_LEGS: usize = 16;

#[derive(Debug)]
pub(super) struct Figure {
    /// The rotation from model space to body space, in which it stands along +Y and faces +Z.
    pub to_body: Quat,
    /// The joint above all legs. With none, there are no legs either.
    pub hips: Option<usize>,
    /// The joints that turn the chest back when the hips turn. Empty unless it is a humanoid.
    pub spine: Vec<usize>,
    /// In the order of a gait's contacts.
    pub legs: Vec<Leg>,
    /// The mean length of the legs, or half of the body's size, in the model's units.
    pub leg_length: f32,
}

#[derive(Debug)]
pub(super) struct Leg {
    pub upper: usize,
    pub mid: usize,
    pub end: usize,
    pub toe: Option<usize>,
    /// A foot that is not parented to its leg.
    pub loose_end: Option<usize>,
    /// Where the knee points, in the space of the thigh's parent, if the body knows.
    pub knee_direction: Option<glam::Vec3>,
}

impl Figure {
    pub fn new(body: &Recognition, skeleton: &Skeleton) -> Self {
        let rest = skeleton.affine_pose(&skeleton.rest_pose());
        let humanoid = body.humanoid.as_ref();
        let creature = body.creature();
        let own_legs = humanoid.into_iter().flat_map(|body| body.legs()).map(Leg::of_humanoid);
        let standing = creature.into_iter().flat_map(|body| &body.legs);
        let other_legs = standing.map(|leg| Leg::of_creature(leg, skeleton, &rest));
        let mut legs = Vec::from_iter(own_legs.chain(other_legs).take(MAX_LEGS));
        legs.iter_mut().zip(&body.soles).for_each(|(leg, sole)| leg.toe = sole.toe);
        let is_above_legs = |&hips: &usize| {
            legs.iter().all(|leg| skeleton.ancestors(leg.upper).any(|above| above == hips))
        };
        let hips = humanoid.and_then(|body| body.hips).or(creature.map(|body| body.body));
        let hips = hips.filter(is_above_legs).filter(|_| !legs.is_empty());
        legs.retain(|_| hips.is_some());
        let lengths = legs.iter().map(|leg| leg.length(&rest) / legs.len() as f32);
        Self {
            to_body: body.facing_in_clips.correction().into(),
            hips,
            spine: humanoid.map(|body| body.spine.clone()).unwrap_or_default(),
            leg_length: lengths.reduce(|a, b| a + b).unwrap_or(0.5 * body.size).max(f32::EPSILON),
            legs,
        }
    }
}

impl Leg {
    fn of_humanoid(limb: &TwoBoneLimb) -> Self {
        let &TwoBoneLimb { upper, mid, end, loose_end, pole_direction, .. } = limb;
        Self { upper, mid, end, toe: None, loose_end, knee_direction: Some(pole_direction) }
    }

    /// A leg of many bones bends at the joint that is farthest from its line.
    fn of_creature(leg: &StandingLeg, skeleton: &Skeleton, rest: &[Affine]) -> Self {
        let from_root = |joint: usize| rest[joint].position - rest[leg.root].position;
        let offset = |&joint: &usize| from_root(joint).cross(from_root(leg.foot)).length();
        let between = skeleton.ancestors(leg.foot).take_while(|&joint| joint != leg.root);
        let mid = between.max_by(|a, b| offset(a).total_cmp(&offset(b))).unwrap_or(leg.root);
        Self {
            upper: leg.root,
            mid,
            end: leg.foot,
            toe: None,
            loose_end: None,
            knee_direction: None,
        }
    }

    /// The length of its two parts in a pose.
    pub fn length(&self, pose: &[Affine]) -> f32 {
        let [upper, mid, end] = [self.upper, self.mid, self.end].map(|joint| pose[joint].position);
        (mid - upper).length() + (end - mid).length()
    }

    /// Whether a node is part of it.
    pub fn contains(&self, node: usize, skeleton: &Skeleton) -> bool {
        let mut upward = [node].into_iter().chain(skeleton.ancestors(node));
        upward.any(|above| above == self.upper || Some(above) == self.loose_end)
    }
}

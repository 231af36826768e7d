//! Bends the spine and the neck of a four-legged body with its gait, its turns and its jumps.
//!
//! The trunk bows between the hips and the shoulders: each of its joints turns in proportion to how
//! far it is from the middle, so that both ends stay where they are.

use super::leg::{Leg, Phase};
use crate::constraint::{BindContext, ScalarView};
use crate::constraints::common::{DampedVec3, Damping};
use crate::math::{DEGREE, Quat, Vec3};
use crate::reflect::record;

// Angles are in radians, and the legs' places in leg lengths.

/// How far the trunk's ends turn aside as the legs of one side come together, and for each radian a
/// second that the body turns.
const SWAY: f32 = 0.09;
const TURN_BEND: f32 = 0.1;
/// How far they turn down as the hind legs near the front legs, and as the feet rise.
const GATHER: f32 = 0.22;
const ARCH: f32 = 0.14;
const MAX_BEND: f32 = 12.0 * DEGREE;
/// How far the head rises with a front foot, and lowers for each leg length a second of speed.
const NOD: f32 = 0.32;
const STRETCH: f32 = 0.06;
const MAX_STRETCH: f32 = 16.0 * DEGREE;
/// The share of the body's pitch that the neck takes back, and how far it turns into a turn.
const LEVELLING: f32 = 0.6;
const TURN_LEAD: f32 = 0.2;
const MAX_NECK_BEND: f32 = 30.0 * DEGREE;
/// The rates of the springs, in radians a second. The head is heavy, and lags.
const TRUNK_RATE: f32 = 35.0;
const NECK_RATE: f32 = 20.0;
/// The limit on the `flex` field.
const MAX_FLEX: f32 = 3.0;

/// The joints that bend, the highest first. Both lists are empty unless there are four legs.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct SpineJoints {
    pub trunk: Vec<usize>,
    pub neck: Vec<usize>,
}

impl SpineJoints {
    /// The trunk is the joints under `body` that carry a pair of legs, or are named as a spine. The
    /// neck leads from there to the head of the model's body.
    pub fn find(context: &BindContext, body: usize, legs: &[usize]) -> Self {
        if legs.len() != 4 {
            return Self::default();
        }
        let carried =
            |joint: usize| legs.iter().filter(|&&leg| context.is_above(joint, leg)).count();
        let head = (context.node_of)(body)
            .and_then(|(model, _)| context.joint_of(model, model.body().head?.bone, body));
        let upward = head.into_iter().flat_map(|head| context.skeleton.ancestors(head));
        let neck =
            context.highest_first(upward.take_while(|&joint| joint != body && carried(joint) == 0));
        let is_trunk = |&joint: &usize| {
            let is_named = context.name(joint).to_lowercase().starts_with("spine");
            let is_in_leg = || legs.iter().any(|&leg| leg == joint || context.is_above(leg, joint));
            context.is_above(body, joint)
                && (carried(joint) == 2 || is_named && !neck.contains(&joint) && !is_in_leg())
        };
        let trunk = context.highest_first((0..context.skeleton.nodes().len()).filter(is_trunk));
        Self { trunk, neck }
    }
}

/// The pitch and the yaw of the trunk's front end and of the neck, as the X and Y of a vector.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Spine {
    trunk: DampedVec3,
    neck: DampedVec3,
}

record!(Spine { trunk, neck });

/// How the body moves in this frame, in world space.
pub(super) struct BodyTravel {
    /// The middle of the hips, and the body's tilt about it.
    pub centre: Vec3,
    pub tilt: Quat,
    /// The root's own forward axis.
    pub front: Vec3,
    pub velocity: Vec3,
    pub yaw_rate: f32,
}

impl Spine {
    /// Bends the joints, before the body is tilted or raised.
    pub fn bend(
        &mut self,
        joints: &SpineJoints,
        legs: &[Leg],
        body: &BodyTravel,
        flex: f32,
        view: &mut ScalarView,
    ) {
        if joints.trunk.is_empty() && joints.neck.is_empty() {
            return;
        }
        let centre = body.centre - view.origin();
        let to_neck = joints.neck.last().map(|&joint| view.transform(joint).position - centre);
        let front = to_neck.unwrap_or(body.front).horizontal().normalize_or(Vec3::FORWARD);
        let [trunk, neck] = targets(legs, body, front);
        self.trunk.follow(trunk, Damping::new(TRUNK_RATE, view.dt));
        self.neck.follow(neck, Damping::new(NECK_RATE, view.dt));

        let flex = flex.clamp(0.0, MAX_FLEX);
        let axis = |angles: Vec3| (Vec3::UP.cross(front) * angles.x + Vec3::UP * angles.y) * flex;
        let half_length = legs.iter().map(|leg| (leg.geometry.hip - body.centre).dot(front).abs());
        let half_length = half_length.sum::<f32>() / legs.len() as f32 + f32::MIN_POSITIVE;
        // A joint's share of the bend is that of its bone's middle, less what it has from its parent.
        let share = |joint: usize, view: &ScalarView| {
            let child = joints.trunk.iter().find(|&&child| view.parent(child) == Some(joint));
            let [from, to] =
                [joint, *child.unwrap_or(&joint)].map(|it| view.transform(it).position);
            ((from.lerp(to, 0.5) - centre).dot(front) / half_length).clamp(-1.0, 1.0)
        };
        for &joint in joints.trunk.iter().rev() {
            let parent = view.parent(joint).filter(|parent| joints.trunk.contains(parent));
            let own = share(joint, view) - parent.map_or(0.0, |parent| share(parent, view));
            view.rotate(joint, Quat::from_scaled_axis(axis(self.trunk.value) * own));
        }
        let each = Quat::from_scaled_axis(
            axis(self.neck.value) * (joints.neck.len().max(1) as f32).recip(),
        );
        joints.neck.iter().for_each(|&joint| view.rotate(joint, each));
    }
}

/// The angles that the trunk and the neck make for. A positive pitch lowers the front.
fn targets(legs: &[Leg], body: &BodyTravel, front: Vec3) -> [Vec3; 2] {
    let (left, length) = (Vec3::UP.cross(front), legs[0].geometry.length);
    let (mut sway, mut gather, mut lift, mut front_lift) = (0.0, 0.0, 0.0, 0.0);
    for leg in legs {
        let from_centre = leg.geometry.hip - body.centre;
        let (end, side) = (from_centre.dot(front).signum(), from_centre.dot(left).signum());
        let ahead = (leg.sole().0 - leg.geometry.neutral).dot(front) / length;
        let raised = match &leg.phase {
            Phase::Swinging(swing) => 4.0 * swing.progress * (1.0 - swing.progress),
            _ => 0.0,
        };
        sway -= ahead * end * side;
        gather -= 0.5 * ahead * end;
        lift += 0.25 * raised;
        front_lift += raised * f32::from(end > 0.0);
    }
    let speed = body.velocity.dot(front) / length;
    // Steps that only tidy the feet do not rock the body.
    let pace = (2.0 * body.velocity.length() / length).min(1.0);
    let turn = body.yaw_rate * speed.clamp(-1.0, 1.0);
    let within = |angles: [f32; 2], limit: f32| {
        let [pitch, yaw] = angles.map(|angle| angle.clamp(-limit, limit));
        Vec3::new(pitch, yaw, 0.0)
    };
    let trunk = [GATHER * gather + ARCH * (lift - 0.25) * pace, SWAY * sway + TURN_BEND * turn];
    let nod = NOD * (0.5 - front_lift) * pace + (STRETCH * speed.max(0.0)).min(MAX_STRETCH);
    let neck = [nod - LEVELLING * body.tilt.angle_about(left), TURN_LEAD * body.yaw_rate];
    [within(trunk, MAX_BEND), within(neck, MAX_NECK_BEND)]
}

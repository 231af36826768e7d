//! Turns an effector's weight, pull and pole into goals: one for the body, and one for its limb.
//!
//! A weight blends the target from the animated joint to its own position. That is not enough when
//! weights differ: a hand at weight 0 should ride on the trunk that another effector moves. So the
//! largest weight blends the target, and the ratio of a hand's own weight to that one scales its
//! pull, and blends its limb from wherever the trunk has carried it.

use super::goal::{Goal, Spring, Swivel};
use super::request::{EffectorRequest, EndRotation, Hold, Pole, PoleRequest};
use super::tree::Tree;
use crate::math::{Mirror, Rigid, Vec3, smoothstep};

/// A goal this many body sizes from the animation asks for full effort.
const FULL_EFFORT_DISTANCE: f32 = 0.35;
/// A limb reaches this fraction of its length with no help from the body.
const EASY_REACH: f32 = 0.9;

/// A position is held to about 0.01 mm, and a rotation to about 0.01°, until they meet these caps.
/// The force is enough to bend a trunk to its limits. The torque turns a limb and barely the trunk,
/// so that an awkward grip does not contort the body.
const POSITION: Spring = Spring::new(2e5, 10.0);
const ROTATION: Spring = Spring::new(2e3, 0.5);
/// The same for a head or a trunk, which wins against two hands.
const PRIORITY_POSITION: Spring = Spring::new(2e5, 40.0);
const PRIORITY_ROTATION: Spring = Spring::new(2e3, 4.0);
/// The same for a pinned foot, which wins against everything.
const PINNED_POSITION: Spring = Spring::new(2e6, 300.0);
const PINNED_ROTATION: Spring = Spring::new(1e5, 100.0);
/// These are twice as stiff as a neck and as a shoulder, and so undo two thirds of a tilt.
const LEVEL: Spring = Spring::new(1.0, 1.0);
const HANG: Spring = Spring::new(0.04, 1.0);
/// The stiffness and the cap of a pole, as multiples of the stiffness of its limb's upper joint.
const POLE: Spring = Spring::new(200.0, 10.0);

#[derive(Clone, Copy, Debug)]
pub(super) struct EffectorGoals {
    pub request: EffectorRequest,
    /// Its whole goal.
    pub goal: Goal,
    /// How much of that its limb works for, and how much the body does.
    limb_share: f32,
    pub body_share: f32,
    /// A factor on its springs.
    strength: f32,
    /// The target in the frame of the joint that carries it.
    carried_target: Rigid,
}

impl EffectorGoals {
    /// The rest pose of `tree` is the animation. `max_weight` is the largest weight of any effector.
    pub fn new(request: EffectorRequest, tree: &Tree, forward: Vec3, max_weight: f32) -> Self {
        let index = request.joint + 1;
        let link = &tree.links[index];
        let (weight, limb_share, strength) = match request.weight {
            0.0 => (0.0, 1.0, 0.0),
            weight if request.hold == Hold::Pin => (weight, 1.0, 1.0),
            weight if request.has_priority => {
                (weight, 1.0, weight * weight / (max_weight * max_weight).max(1e-30))
            }
            weight => (max_weight, weight / max_weight, 1.0),
        };
        let mut target = link.rest_frame;
        if weight > 0.0 {
            target.position = tree.inverse_transform_point(request.position);
            if let EndRotation::Match(axes) = request.rotation {
                let rotation = axes.mirrored_by(Mirror::of_scale(link.scale).0).rotation();
                target.rotation = rotation * link.range.after.inverse();
            }
            target = blend_from_rest(&request, tree, target, weight, forward);
        }
        let distance = (target.position - link.rest_frame.position).length();
        let effort = smoothstep(distance / FULL_EFFORT_DISTANCE);
        // A target that the body carries would be chased for ever.
        let carrier = request.carrier.map(|joint| tree.links[joint + 1].rest_frame);
        let pull = if carrier.is_some() { 0.0 } else { request.pull };
        Self {
            request,
            goal: Goal { link: index, target, effort, ..springs(&request, tree, strength) },
            limb_share,
            body_share: if weight > 0.0 { pull * limb_share } else { 1.0 },
            strength,
            carried_target: carrier.map_or(target, |carrier| carrier.offset_to(target)),
        }
    }

    /// Its goal for the whole body, which goes its share of the way beyond the limb's reach.
    pub fn body_goal(&self, tree: &Tree) -> Goal {
        let Self { goal, body_share: share, .. } = *self;
        if share >= 1.0 {
            return goal;
        }
        let target = match limb_of(tree, goal.link).filter(|_| self.request.hold != Hold::Pin) {
            Some((base, length)) => {
                let beyond = (goal.target.position - base).shortened_by(length * EASY_REACH);
                let animated = tree.links[goal.link].rest_frame.rotation;
                let rotation = animated.blend(goal.target.rotation, share);
                Rigid { position: goal.target.position - beyond * (1.0 - share), rotation }
            }
            None => tree.links[goal.link].rest_frame.lerp(goal.target, share),
        };
        // A small force is enough to hold the trunk back. Fading it linearly would release the trunk
        // all at once, near a weight of 0.
        let strength = self.strength * share * self.limb_share * self.limb_share;
        let springs = springs(&self.request, tree, strength);
        Goal { link: goal.link, target, effort: goal.effort * share, ..springs }
    }

    /// Its goal for its limb alone. The rest pose of `tree` is the animated limbs on the solved trunk.
    pub fn limb_goal(&self, tree: &Tree, forward: Vec3) -> Goal {
        let Self { request, goal, limb_share: share, .. } = self;
        if self.body_share >= 1.0 {
            return *goal;
        }
        let carrier = request.carrier.map(|joint| tree.links[joint + 1].rest_frame);
        let target = carrier.map_or(goal.target, |carrier| carrier.then(self.carried_target));
        let target = blend_from_rest(request, tree, target, *share, forward);
        let springs = springs(request, tree, self.strength * share);
        Goal { link: goal.link, target, effort: goal.effort * share, ..springs }
    }
}

/// Blends from where an effector's link rests toward `target`.
fn blend_from_rest(
    request: &EffectorRequest,
    tree: &Tree,
    target: Rigid,
    weight: f32,
    forward: Vec3,
) -> Rigid {
    if weight >= 1.0 {
        return target;
    }
    let rest = tree.links[request.joint + 1].rest_frame;
    let mut blend = rest.lerp(target, weight);
    if let Some((base, _)) = limb_of(tree, request.joint + 1).filter(|_| request.hold != Hold::Pin)
    {
        blend.position = base + arc(rest.position - base, target.position - base, weight, forward);
    }
    blend
}

/// A goal with only its springs: those of its hold, and its own at this fraction of their strength.
fn springs(request: &EffectorRequest, tree: &Tree, strength: f32) -> Goal {
    let own = if request.has_priority {
        [PRIORITY_POSITION, PRIORITY_ROTATION]
    } else {
        [POSITION, ROTATION]
    };
    let [mut position, mut rotation] = own.map(|spring| spring.scaled(strength));
    if matches!(request.rotation, EndRotation::Free) {
        rotation = Spring::default();
    }
    match request.hold {
        Hold::Nothing => {}
        Hold::Hang => rotation = rotation.max(HANG),
        Hold::Level => rotation = rotation.max(LEVEL),
        Hold::Pin => {
            // A pin lets go as its own effector takes over, but a foot stays stronger than a hand.
            let left = (1.0 - request.weight) * (1.0 - request.weight) * (1.0 - request.weight);
            position = PINNED_POSITION.scaled(left * left).max(POSITION.scaled(2.0));
            rotation = PINNED_ROTATION.scaled(left * left).max(rotation).max(LEVEL);
        }
    }
    let weight = request.weight.min(strength);
    let swivel = request.pole.filter(|_| weight > 0.0).map(|pole| pole.swivel(tree, weight));
    let is_pin = request.hold == Hold::Pin && request.weight == 0.0;
    Goal { position, rotation, swivel, is_pin, ..Goal::default() }
}

impl PoleRequest {
    fn swivel(self, tree: &Tree, weight: f32) -> Swivel {
        let (upper, mid) = (&tree.links[self.upper + 1], &tree.links[self.mid + 1]);
        let (pole, parent) = match self.pole {
            Pole::Point(point) => (tree.inverse_transform_point(point), None),
            Pole::Direction(direction) => {
                let parent = &tree.links[upper.parent];
                (parent.range.after * direction.mul_elements(parent.scale), Some(upper.parent))
            }
        };
        let stiffness = upper.stiffness.x.max(upper.stiffness.z);
        Swivel {
            upper: self.upper + 1,
            mid: self.mid + 1,
            bend_sign: if mid.is_hinge() { mid.range.bend_sign } else { 0.0 },
            pole,
            parent,
            spring: Spring::new(
                POLE.stiffness * stiffness * weight * weight,
                POLE.max_force * stiffness,
            ),
        }
    }
}

/// The rest position of the first joint of the limb that a link is in, and the length from there.
fn limb_of(tree: &Tree, mut index: usize) -> Option<(Vec3, f32)> {
    let mut length = 0.0;
    while let link = &tree.links[index]
        && link.is_limb
        && tree.links[link.parent].is_limb
    {
        length += link.offset.position.length();
        index = link.parent;
    }
    (length > 0.0).then_some((tree.links[index].rest_frame.position, length))
}

/// Blends two offsets from a shoulder along an arc, since the straight line may pass through it.
/// Between opposite directions the arc goes by `forward`.
fn arc(from: Vec3, to: Vec3, weight: f32, forward: Vec3) -> Vec3 {
    let (start, end) = (from.normalize_or(forward), to.normalize_or(forward));
    let opposed = (1.0 - start.dot(end)) * 0.5;
    let direction =
        start.lerp(end, weight) + forward * (3.0 * weight * (1.0 - weight) * opposed * opposed);
    direction.normalize_or(forward) * (from.length() + (to.length() - from.length()) * weight)
}

//! What a caller asks of the body, and the goals that this becomes.

use super::goal::{Goal, Spring, Swivel};
use super::range::Mirror;
use super::tree::Tree;
use crate::math::{Mat3, Rigid, Vec3, smoothstep};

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
const LEADING_POSITION: Spring = Spring::new(2e5, 40.0);
const LEADING_ROTATION: Spring = Spring::new(2e3, 4.0);
/// The same for a pinned foot, which wins against everything.
const PINNED_POSITION: Spring = Spring::new(2e6, 300.0);
const PINNED_ROTATION: Spring = Spring::new(1e5, 100.0);
/// These are twice as stiff as a neck and as a shoulder, and so undo two thirds of a tilt.
const LEVEL: Spring = Spring::new(1.0, 1.0);
const HANG: Spring = Spring::new(0.04, 1.0);
/// The stiffness and the cap of a pole, as multiples of the stiffness of its limb's upper joint.
const POLE: Spring = Spring::new(200.0, 10.0);

/// What holds a joint while its effector has no weight.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Hold {
    Nothing,
    /// It leans toward its animated orientation, as a free arm hangs.
    Hang,
    /// It prefers its animated orientation, as a head or a lifted foot does.
    Level,
    /// It stays where it is, as a foot on the ground does.
    Pin,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum EndRotation {
    Free,
    /// It keeps its animated orientation.
    Keep,
    /// It takes these axes.
    Match(Mat3),
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Pole {
    Point(Vec3),
    /// In the space of the upper joint's parent.
    Direction(Vec3),
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct PoleRequest {
    pub upper: usize,
    pub mid: usize,
    pub pole: Pole,
}

/// An effector, in the space of the root joint's parent.
#[derive(Clone, Copy, Debug)]
pub(crate) struct EffectorRequest {
    pub joint: usize,
    pub position: Vec3,
    pub rotation: EndRotation,
    pub pole: Option<PoleRequest>,
    /// Both from 0 to 1.
    pub weight: f32,
    pub pull: f32,
    pub hold: Hold,
    /// Whether it wins against the others, as a head does against hands.
    pub leads: bool,
    /// A joint that carries the target along.
    pub carrier: Option<usize>,
}

impl EffectorRequest {
    /// One with no target, which only holds its joint.
    pub fn holding(joint: usize, hold: Hold) -> Self {
        Self {
            joint,
            position: Vec3::ZERO,
            rotation: EndRotation::Free,
            pole: None,
            weight: 0.0,
            pull: 1.0,
            hold,
            leads: false,
            carrier: None,
        }
    }

    /// How far it draws the body. A target that the body carries would be chased for ever.
    pub(super) fn draw(&self) -> f32 {
        if self.carrier.is_some() { 0.0 } else { self.pull }
    }

    /// Whether its limb has more to do than the body does for it.
    pub(super) fn holds_back(&self) -> bool {
        self.weight > 0.0 && self.draw() < 1.0
    }

    /// As much of its goal as the whole body works for. `pull` is the share of the way beyond its
    /// limb's reach that the body goes.
    pub(super) fn body_goal(&self, goal: &Goal, tree: &Tree, heaviest: f32) -> Goal {
        if !self.holds_back() {
            return *goal;
        }
        let (pull, animated) = (self.draw(), tree.links[goal.link].rest_frame);
        let target = match limb_of(tree, goal.link) {
            Some((base, length)) if pull > 0.0 && self.hold != Hold::Pin => {
                let beyond = (goal.target.position - base).shortened_by(length * EASY_REACH);
                Rigid { position: goal.target.position - beyond * (1.0 - pull), ..goal.target }
            }
            _ => animated.lerp(goal.target, pull),
        };
        Goal {
            link: goal.link,
            target,
            effort: goal.effort * pull,
            ..self.springs(tree, pull, heaviest)
        }
    }

    /// Its goal in `tree`, whose rest pose is the animation.
    ///
    /// `heaviest` is the largest weight of any effector. Against that one it grows soft as it fades
    /// out, so that at 0 its joint is carried along, and not held where the animation has it.
    pub(super) fn goal(&self, tree: &Tree, forward: Vec3, heaviest: f32) -> Goal {
        let index = self.joint + 1;
        let link = &tree.links[index];
        let animated = link.rest_frame;
        let mut target = animated;
        if self.weight > 0.0 {
            let position = tree.to_inner(self.position);

            target.position = match limb_of(tree, index) {
                Some((base, _)) if self.hold != Hold::Pin => {
                    base + arc(animated.position - base, position - base, self.weight, forward)
                }
                _ => animated.position.lerp(position, self.weight),
            };
        }
        if let EndRotation::Match(axes) = self.rotation
            && self.weight > 0.0
        {
            let rotation = axes.mirrored_by(Mirror::of_scale(link.scale).0).rotation();
            target.rotation =
                animated.rotation.blend(rotation * link.range.after.inverse(), self.weight);
        }
        let distance = (target.position - animated.position).length();
        let effort = smoothstep(distance / FULL_EFFORT_DISTANCE);
        Goal { link: index, target, effort, ..self.springs(tree, 1.0, heaviest) }
    }

    /// A goal with only its springs, for this share of its full pull.
    fn springs(&self, tree: &Tree, share: f32, heaviest: f32) -> Goal {
        // From nothing to rigid. By a quarter it is stiffer than a trunk, and so the joint is where
        // the weight puts its target.
        let firmness = if self.weight > 0.0 { share * self.weight / heaviest } else { 0.0 };
        let squared = firmness * firmness;
        let firmness = squared * squared * 0.02 / (1.02 - firmness);
        let springs =
            if self.leads { [LEADING_POSITION, LEADING_ROTATION] } else { [POSITION, ROTATION] };
        let [mut position, mut rotation] =
            springs.map(|it| Spring::new(it.stiffness * firmness, it.max_force));
        if matches!(self.rotation, EndRotation::Free) {
            rotation = Spring::default();
        }
        match self.hold {
            Hold::Nothing => {}
            Hold::Hang => rotation = rotation.max(HANG),
            Hold::Level => rotation = rotation.max(LEVEL),
            Hold::Pin => {
                // A pin lets go as its own effector takes over.
                let left = (1.0 - self.weight) * (1.0 - self.weight) * (1.0 - self.weight);
                let left = left * left;
                let max_force = POSITION.max_force * 2.0 + PINNED_POSITION.max_force * left;
                position = Spring::new(PINNED_POSITION.stiffness, max_force);
                let pinned =
                    Spring::new(PINNED_ROTATION.stiffness * left, PINNED_ROTATION.max_force * left);
                rotation = rotation.max(LEVEL).max(pinned);
            }
        }
        let weight = self.weight * share;
        let swivel = self.pole.filter(|_| weight > 0.0).map(|pole| pole.swivel(tree, weight));
        let is_pin = self.hold == Hold::Pin && self.weight == 0.0;
        Goal { position, rotation, swivel, is_pin, ..Goal::default() }
    }
}

impl PoleRequest {
    fn swivel(self, tree: &Tree, weight: f32) -> Swivel {
        let (upper, mid) = (&tree.links[self.upper + 1], &tree.links[self.mid + 1]);
        let (pole, parent) = match self.pole {
            Pole::Point(point) => (tree.to_inner(point), None),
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
    if weight >= 1.0 {
        return to;
    }
    let (start, end) = (from.normalize_or(forward), to.normalize_or(forward));
    let opposed = (1.0 - start.dot(end)) * 0.5;
    let direction =
        start.lerp(end, weight) + forward * (3.0 * weight * (1.0 - weight) * opposed * opposed);
    direction.normalize_or(forward) * (from.length() + (to.length() - from.length()) * weight)
}

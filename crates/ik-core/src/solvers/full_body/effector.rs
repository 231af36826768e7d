//! What a caller asks of the body, and the goals that this becomes.

use super::goal::{Balance, Goal, Spring, Swivel};
use super::range::Mirror;
use super::tree::Tree;
use super::tune;
use crate::math::{Mat3, Quat, Rigid, Vec3, smoothstep};

/// A goal this many body sizes from the animation asks for full effort.
const FULL_EFFORT_DISTANCE: f32 = 0.35;
/// A target is taken as no farther than this many body sizes.
const MAX_DISTANCE: f32 = 1000.0;

/// What holds a joint while its effector has no weight.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Hold {
    Nothing,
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

/// Keeps the weight of a standing body over its feet.
#[derive(Clone, Copy, Debug)]
pub(crate) struct BalanceRequest {
    /// The top of the trunk, and a joint near its middle.
    pub top: usize,
    pub middle: usize,
    /// Unit vectors in the space of the root joint's parent.
    pub up: Vec3,
    pub forward: Vec3,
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

    /// Its goal in `tree`, whose rest pose is the animation.
    pub(super) fn goal(&self, tree: &Tree, forward: Vec3) -> Goal {
        let index = self.joint + 1;
        let link = &tree.links[index];
        let animated = link.rest_frame;
        let mut target = animated;
        if self.weight > 0.0 {
            let position = tree.to_inner(self.position);
            let position = position * (MAX_DISTANCE / position.length()).min(1.0);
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
        Goal { link: index, target, effort, ..self.springs(tree, self.weight) }
    }

    /// A goal with only its springs, as firm as this weight makes them.
    pub(super) fn springs(&self, tree: &Tree, weight: f32) -> Goal {
        // From nothing to rigid. By a weight of a third it is far stiffer than an arm, and so the
        // joint is where the weight puts its target.
        let firmness = weight * weight * weight / (1.001 - weight) * 0.001;
        let strength = if self.leads { tune("LEAD", 4.0) } else { 1.0 };
        let position = Spring::new(2e5 * firmness, tune("FORCE", 10.0) * strength);
        let rotation = match self.rotation {
            EndRotation::Free => Spring::default(),
            _ => Spring::new(2e3 * firmness, tune("TORQUE", 0.5) * strength * strength.sqrt()),
        };
        let level = Spring::new(tune("LEVEL", 1.0), 1.0);
        let stronger = |a: Spring, b: Spring| {
            Spring::new(a.stiffness.max(b.stiffness), a.max_force.max(b.max_force))
        };
        // A pin lets go as its own effector takes over.
        let left = (1.0 - self.weight) * (1.0 - self.weight);
        let left = left * left * left;
        let (position, rotation) = match self.hold {
            Hold::Nothing => (position, rotation),
            Hold::Level => (position, stronger(rotation, level)),
            Hold::Pin => (
                Spring::new(2e6, position.max_force * 2.0 + 300.0 * left),
                stronger(stronger(rotation, level), Spring::new(1e5 * left, 100.0 * left)),
            ),
        };
        let swivel = self.pole.filter(|_| weight > 0.0).map(|PoleRequest { upper, mid, pole }| {
            let (upper, mid) = (upper + 1, mid + 1);
            let parent = tree.links[upper].parent;
            let (pole, parent) = match pole {
                Pole::Point(point) => (tree.to_inner(point), None),
                Pole::Direction(direction) => {
                    let link = &tree.links[parent];
                    (link.range.after * direction.mul_elements(link.scale), Some(parent))
                }
            };
            let is_hinge = tree.links[mid].twists && !tree.links[mid].swings;
            let bend_sign = if is_hinge { tree.links[mid].bend_sign } else { 0.0 };
            let limb = tree.links[upper].stiffness.x.min(100.0);
            let spring = Spring::new(limb * 200.0 * weight * weight, limb * 10.0);
            Swivel { upper, mid, bend_sign, pole, parent, spring }
        });
        Goal { position, rotation, swivel, ..Goal::default() }
    }
}

/// The rest position of the first joint of the limb that a link is in, and the length from there.
pub(super) fn limb_of(tree: &Tree, mut index: usize) -> Option<(Vec3, f32)> {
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

impl BalanceRequest {
    /// `None` if no foot is pinned.
    pub(super) fn balance(&self, tree: &Tree, effectors: &[EffectorRequest]) -> Option<Balance> {
        let standing = effectors.iter().filter(|it| it.hold == Hold::Pin).map(|it| 1.0 - it.weight);
        let standing = standing.fold(0.0, f32::max);
        // A head or hips with a target know where they should be.
        let led = effectors.iter().filter(|it| it.leads).map(|it| it.weight * it.draw());
        let free = 1.0 - led.fold(0.0, f32::max);
        let frame = tree.links[self.middle + 1].rest_frame;
        // The upper body's centre of mass is a little over halfway up the trunk.
        let point = tree.links[self.top + 1].rest_frame.position * tune("COM", 0.6);
        (standing > 0.0).then(|| Balance {
            link: self.middle + 1,
            point: frame.offset_to(Rigid { position: point, rotation: Quat::IDENTITY }).position,
            up: self.up,
            center: point + self.forward * tune("AHEAD", 0.03),
            radius: tune("RADIUS", 0.06),
            wall: Spring::new(tune("WALL", 300.0) * standing * standing, 2.0 + 40.0 * free * free),
        })
    }
}

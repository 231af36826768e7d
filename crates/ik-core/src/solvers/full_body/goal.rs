//! The springs that pull on links: toward a position, a rotation or a pole.

use super::quadratic::{Quadratic, Spatial};
use super::tree::LinkFrames;
use crate::math::{Quat, Rigid, Vec3, rough_atan2};

/// A goal whose last force was under this fraction of its cap is stiffened, by this much for each
/// further fraction that it was under.
const EASY_FORCE_SHARE: f32 = 0.8;
const ANTICIPATION: f32 = 10.0;
/// The sine of the least angle from a limb's line at which a pole or a bend shows its side in full.
const CLEAR_SINE: f32 = 0.25;

/// A spring whose force levels off: its energy is the pseudo-Huber loss of its error.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Spring {
    pub stiffness: f32,
    pub max_force: f32,
}

impl Spring {
    pub const fn new(stiffness: f32, max_force: f32) -> Self {
        Self { stiffness, max_force }
    }

    pub fn is_on(self) -> bool {
        self.stiffness > 0.0 && self.max_force > 0.0
    }

    pub fn scaled(self, factor: f32) -> Self {
        Self::new(self.stiffness * factor, self.max_force * factor)
    }

    /// The stiffer and the stronger of two.
    pub fn max(self, other: Self) -> Self {
        Self::new(self.stiffness.max(other.stiffness), self.max_force.max(other.max_force))
    }

    /// Its force over its error: the weight of iteratively reweighted least squares.
    pub fn weight(self, error: f32) -> f32 {
        let share = self.stiffness * error / self.max_force;
        if self.is_on() { self.stiffness / (1.0 + share * share).sqrt() } else { 0.0 }
    }

    pub fn energy(self, error: f32) -> f32 {
        let weight = self.weight(error);
        if self.is_on() { weight * error * error / (1.0 + weight / self.stiffness) } else { 0.0 }
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Goal {
    pub link: usize,
    pub target: Rigid,
    pub position: Spring,
    pub rotation: Spring,
    pub swivel: Option<Swivel>,
    /// How far it is from the animation, from 0 to 1.
    pub effort: f32,
    /// Whether it holds a foot where the animation has it.
    pub is_pin: bool,
}

/// Turns a limb about the line between its ends, so that its middle joint points at a pole.
#[derive(Clone, Copy, Debug)]
pub(super) struct Swivel {
    pub upper: usize,
    pub mid: usize,
    /// The sense in which the middle joint bends about its Z, or 0 if it is no hinge.
    pub bend_sign: f32,
    /// A point, or else a direction in the frame of the link `parent`.
    pub pole: Vec3,
    pub parent: Option<usize>,
    pub spring: Spring,
}

/// A goal's errors and weights in one pose.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct LinearGoal {
    point: Vec3,
    pub position_error: Vec3,
    pub rotation_error: Vec3,
    position_weight: f32,
    rotation_weight: f32,
    swivel: LinearSwivel,
}

/// The angle in radians by which a limb should turn about its line.
#[derive(Clone, Copy, Debug, Default)]
struct LinearSwivel {
    line: Vec3,
    angle: f32,
    weight: f32,
}

impl Goal {
    pub fn is_on(&self) -> bool {
        self.position.is_on() || self.rotation.is_on()
    }

    pub fn linearize(&self, frames: &[LinkFrames]) -> LinearGoal {
        let Rigid { position, rotation } = frames[self.link].frame;
        let position_error = self.target.position - position;
        let rotation_error = match self.rotation.is_on() {
            true => rotation_between(rotation, self.target.rotation),
            false => Vec3::ZERO,
        };
        LinearGoal {
            point: position,
            position_error,
            rotation_error,
            position_weight: self.position.weight(position_error.length()),
            rotation_weight: self.rotation.weight(rotation_error.length()),
            swivel: self.swivel.map_or_else(Default::default, |it| it.linearize(position, frames)),
        }
    }

    /// Stiffens the spring if its last force was well below its cap. It will then reach its target,
    /// and reweighting alone would take many steps to find that out.
    pub fn anticipate(&self, linear: &mut LinearGoal, last_force: Vec3) {
        let spare = (EASY_FORCE_SHARE - last_force.length() / self.position.max_force).max(0.0);
        linear.position_weight =
            (linear.position_weight * (1.0 + ANTICIPATION * spare)).min(self.position.stiffness);
    }

    pub fn add_to(&self, linear: &LinearGoal, energies: &mut [Quadratic]) {
        let energy = &mut energies[self.link];
        if self.position.is_on() {
            energy.add_point_spring(linear.point, linear.position_weight, linear.position_error);
        }
        if self.rotation.is_on() {
            energy.add_rotation_spring(linear.rotation_weight, linear.rotation_error);
        }
        if let Some(swivel) = self.swivel {
            let LinearSwivel { line, angle, weight } = linear.swivel;
            let direction = Spatial::new(line, Vec3::ZERO);
            energies[swivel.upper].add_spring(&direction, weight.into(), angle.into());
        }
    }

    /// How it will pull after its link has made this motion.
    pub fn force(&self, linear: &LinearGoal, motion: &Spatial) -> Vec3 {
        if !self.position.is_on() {
            return Vec3::ZERO;
        }
        let force = motion.error_left(linear.position_error, linear.point) * linear.position_weight;
        force * (self.position.max_force / force.length()).min(1.0)
    }

    pub fn energy(&self, linear: &LinearGoal) -> f32 {
        let LinearSwivel { angle, weight, .. } = linear.swivel;
        self.position.energy(linear.position_error.length())
            + self.rotation.energy(linear.rotation_error.length())
            + weight * angle * angle
    }
}

impl Swivel {
    fn linearize(&self, end: Vec3, frames: &[LinkFrames]) -> LinearSwivel {
        let (upper, mid) = (frames[self.upper].frame.position, &frames[self.mid]);
        let line = (end - upper).normalize_or(Vec3::UP);
        let pole =
            self.parent.map_or(self.pole - upper, |it| frames[it].frame.rotation * self.pole);
        let wanted = pole.normalize_or(pole).cross(line);
        let normal = match self.bend_sign {
            0.0 => (mid.frame.position - upper).normalize_or(line).cross(line),
            sign => mid.base * Vec3::FORWARD * sign,
        };
        // A pole along the line, or a straight limb that is no hinge, shows no side.
        let clarity = |side: Vec3| (side.length_squared() / (CLEAR_SINE * CLEAR_SINE)).min(1.0);
        let (sin, cos) = (normal.cross(wanted).dot(line), normal.dot(wanted));
        let angle = rough_atan2(sin, cos);
        LinearSwivel {
            line,
            angle,
            weight: self.spring.weight(angle) * clarity(wanted) * clarity(normal),
        }
    }
}

/// The rotation vector from one orientation to another, with a length of four times the tangent of
/// a quarter of its angle.
pub(super) fn rotation_between(from: Quat, to: Quat) -> Vec3 {
    let Quat { v, w } = to * from.inverse();
    v * (4.0 / (1.0 + w.abs())).copysign(w)
}

//! IK for an animal's leg: finds, by bisection, one fold amount that drives all of its hinges.
//!
//! Such a leg zigzags, so it has no single side that a chain could bow to. Each joint keeps its own
//! hinge, and one number opens or closes them all, so the pose follows the target smoothly.

use arrayvec::ArrayVec;

use crate::constraint::ScalarView;
use crate::math::{Affine, Local, Quat, Vec3, atan2, bisect};

/// The maximum number of joints between the top and the end.
const MAX_HINGES: usize = 6;
/// In radians: the smallest bend that counts as a zigzag, and the bend of a fully folded joint.
const CLEAR_BEND: f32 = 0.2;
const FOLDED_BEND: f32 = 2.7;
/// Bisection steps when finding how far to fold the leg.
const BISECTION_STEPS: usize = 16;

struct Hinge {
    joint: usize,
    local: Local<f32>,
    /// The hinge axis in the parent's space, and the animated bend in radians.
    axis: Vec3,
    bend: f32,
}

pub(super) struct MultiHingeLeg {
    top: usize,
    top_local: Local<f32>,
    hinges: ArrayVec<Hinge, MAX_HINGES>,
    end: Vec3,
    max_bend: f32,
}

impl MultiHingeLeg {
    /// `None` for a leg that is straight, or has too many joints.
    pub fn new(joints: &[usize], local: impl Fn(usize) -> Local<f32>) -> Option<Self> {
        let mut hinges = ArrayVec::new();
        for pair in joints[1..].windows(2) {
            let joint = pair[0];
            let hinge_local = local(pair[0]);
            let (above, below) =
                (hinge_local.translation, hinge_local.axes() * local(pair[1]).translation);
            let normal = above.cross(below);
            let bend = atan2(normal.length(), above.dot(below));
            hinges
                .try_push(Hinge {
                    joint,
                    local: hinge_local,
                    axis: normal.normalize_or(normal),
                    bend,
                })
                .ok()?;
        }
        let max_bend = hinges.iter().map(|hinge| hinge.bend).fold(0.0, f32::max);
        let top = joints[0];
        let top_local = local(top);
        let end = local(*joints.last()?).translation;
        (max_bend > CLEAR_BEND).then_some(Self { top, top_local, hinges, end, max_bend })
    }

    /// A hinge's rotation, from straight at −1, through the animation at 0, to folded up at 1.
    fn rotation(&self, hinge: &Hinge, fold: f32) -> Quat {
        let room =
            if fold < 0.0 { 1.0 } else { (FOLDED_BEND - hinge.bend).max(0.0) / self.max_bend };
        Quat::from_axis_angle(hinge.axis, fold * room * hinge.bend) * hinge.local.rotation
    }

    /// The vector from the top to the end, in the space of the top's parent.
    fn span(&self, fold: f32) -> Vec3 {
        let top = Affine { axes: self.top_local.axes(), position: Vec3::default() };
        let locals = self
            .hinges
            .iter()
            .map(|hinge| Local { rotation: self.rotation(hinge, fold), ..hinge.local });
        locals.fold(top, |parent, local| parent.then(&local)).transform_point(self.end)
    }

    /// Bends the leg toward `target`, which is relative to the top, in the space of the top's
    /// parent.
    pub fn reach(&self, target: Vec3, view: &mut ScalarView) {
        let is_too_long = |fold| self.span(fold).length_squared() > target.length_squared();
        let [open, closed] = bisect([-1.0, 1.0], BISECTION_STEPS, is_too_long);
        let fold = (open + closed) * 0.5;
        for hinge in &self.hinges {
            view.set_rotation(hinge.joint, self.rotation(hinge, fold));
        }
        let line = self.span(fold).normalize_or(Vec3::UP);
        let aim =
            Quat::from_rotation_arc(line, target.normalize_or(line), line.any_perpendicular());
        view.set_rotation(self.top, aim * self.top_local.rotation);
    }
}

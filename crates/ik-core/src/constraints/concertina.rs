//! Folds and unfolds an animal's leg at all of its joints at once.
//!
//! Such a leg zigzags, so it has no one side that a chain could bow to. Each joint keeps its own
//! hinge here, and one number opens or closes them all, so the pose follows the target smoothly.

use arrayvec::ArrayVec;

use crate::math::{Frame, Local, Point, Turn, atan2};
use crate::pipeline::View;

/// The most joints between the top and the end.
const MOST_HINGES: usize = 6;
/// Radians: the least bend that shows a zigzag, and the bend of a joint that is folded up.
const CLEAR_BEND: f32 = 0.2;
const FOLDED: f32 = 2.7;
/// The search for the fold halves its doubt this often.
const HALVINGS: usize = 16;

struct Hinge {
    joint: usize,
    local: Local<f32>,
    /// In its parent's space, and in radians.
    axis: Point,
    bend: f32,
}

pub(super) struct Concertina {
    top: (usize, Local<f32>),
    hinges: ArrayVec<Hinge, MOST_HINGES>,
    end: Point,
    sharpest: f32,
}

impl Concertina {
    /// `None` for a leg that is straight, or has too many joints.
    pub fn new(joints: &[usize], local: impl Fn(usize) -> Local<f32>) -> Option<Self> {
        let mut hinges = ArrayVec::new();
        for pair in joints[1..].windows(2) {
            let (joint, own) = (pair[0], local(pair[0]));
            let (above, below) = (own.translation, own.axes() * local(pair[1]).translation);
            let normal = above.cross(below);
            let bend = atan2(normal.length(), above.dot(below));
            hinges
                .try_push(Hinge { joint, local: own, axis: normal.direction_or(normal), bend })
                .ok()?;
        }
        let sharpest = hinges.iter().map(|hinge| hinge.bend).fold(0.0, f32::max);
        let (top, end) = ((joints[0], local(joints[0])), local(*joints.last()?).translation);
        (sharpest > CLEAR_BEND).then_some(Self { top, hinges, end, sharpest })
    }

    /// A hinge's rotation, from straight at −1, through the animation at 0, to folded up at 1.
    fn rotation(&self, hinge: &Hinge, fold: f32) -> Turn {
        let room = if fold < 0.0 { 1.0 } else { (FOLDED - hinge.bend).max(0.0) / self.sharpest };
        Turn::about(hinge.axis, fold * room * hinge.bend) * hinge.local.rotation
    }

    /// From the top to the end, in the space of the top's parent.
    fn span(&self, fold: f32) -> Point {
        let top = Frame { axes: self.top.1.axes(), position: Point::default() };
        let locals =
            self.hinges.iter().map(|it| Local { rotation: self.rotation(it, fold), ..it.local });
        locals.fold(top, |frame, local| frame.then(&local)).point(self.end)
    }

    /// `target` is as `span` gives it.
    pub fn reach(&self, target: Point, view: &mut View) {
        let (mut open, mut closed) = (-1.0, 1.0);
        for _ in 0..HALVINGS {
            let fold = (open + closed) * 0.5;
            *if self.span(fold).square() > target.square() { &mut open } else { &mut closed } =
                fold;
        }
        let fold = (open + closed) * 0.5;
        for hinge in &self.hinges {
            view.set_rotation(hinge.joint, self.rotation(hinge, fold));
        }
        let line = self.span(fold).direction_or(Point::UP);
        let aim = Turn::arc(line, target.direction_or(line), line.any_perpendicular());
        view.set_rotation(self.top.0, aim * self.top.1.rotation);
    }
}

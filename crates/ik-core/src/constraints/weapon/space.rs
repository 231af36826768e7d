//! The root's space, in metres, where the rig does all its work. A mirrored character thus gets
//! the mirrored pose.

use glam::Vec3;

use crate::constraint::ScalarView;
use crate::math::{Affine, Mat3, Quat, Rigid, euler_degrees};

/// The root's frame, without its scale.
#[derive(Clone, Copy)]
pub(super) struct RootSpace(pub Affine);

impl RootSpace {
    pub fn new(root: usize, view: &ScalarView) -> Self {
        let frame = view.transform(root);
        Self(Affine { axes: frame.axes.unscaled(), ..frame })
    }

    pub fn place(&self, joint: usize, view: &ScalarView) -> Rigid {
        let (root, frame) = (&self.0, view.transform(joint));
        Rigid::from_affine(Affine {
            axes: root.axes.inverse_mul(frame.axes),
            position: root.axes.inverse_transform_vector(frame.position - root.position),
        })
    }

    /// A turn in this space, in world axes.
    pub fn outer(&self, turn: Quat) -> Quat {
        let Mat3 { x, y, z } = self.0.axes;
        let handedness = y.cross(z).dot(x).signum();
        Quat { v: self.0.axes * turn.v * handedness, w: turn.w }.normalize()
    }

    pub fn turn(&self, joint: usize, turn: Quat, view: &mut ScalarView) {
        if turn != Quat::IDENTITY {
            view.rotate(joint, self.outer(turn));
        }
    }

    pub fn put(&self, joint: usize, goal: Rigid, view: &mut ScalarView) {
        let now = self.place(joint, view);
        self.turn(joint, goal.rotation * now.rotation.inverse(), view);
        view.translate(joint, self.0.axes * (goal.position - now.position));
    }
}

pub(super) fn euler(degrees: Vec3) -> Quat {
    euler_degrees(degrees).into()
}

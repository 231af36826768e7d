//! The root's space, in metres, where the rig does all its work. A mirrored character thus gets
//! the mirrored pose.

use glam::Vec3;

use crate::euler_degrees;
use crate::math::{Axes, Frame, Rigid, Turn};
use crate::pipeline::View;

/// The root's frame, without its scale.
#[derive(Clone, Copy)]
pub(super) struct RootSpace(pub Frame<f32>);

impl RootSpace {
    pub fn new(root: usize, view: &View) -> Self {
        let frame = view.frame(root);
        Self(Frame { axes: frame.axes.unscaled(), ..frame })
    }

    pub fn place(&self, joint: usize, view: &View) -> Rigid {
        let (root, frame) = (&self.0, view.frame(joint));
        Rigid::of(Frame {
            axes: root.axes.axes_to_inner(frame.axes),
            position: root.axes.to_inner(frame.position - root.position),
        })
    }

    /// A turn in this space, in world axes.
    pub fn outer(&self, turn: Turn) -> Turn {
        let Axes { x, y, z } = self.0.axes;
        let handedness = y.cross(z).dot(x).signum();
        Turn { v: self.0.axes * turn.v * handedness, w: turn.w }.normalize()
    }

    pub fn turn(&self, joint: usize, turn: Turn, view: &mut View) {
        if turn != Turn::IDENTITY {
            view.turn(joint, self.outer(turn));
        }
    }

    pub fn put(&self, joint: usize, goal: Rigid, view: &mut View) {
        let now = self.place(joint, view);
        self.turn(joint, goal.rotation * now.rotation.inverse(), view);
        view.shift(joint, self.0.axes * (goal.position - now.position));
    }
}

pub(super) fn euler(degrees: Vec3) -> Turn {
    euler_degrees(degrees).into()
}

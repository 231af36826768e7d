//! The root's space, in metres, in which the rig does all its work. A mirrored character therefore
//! gets the mirrored pose.

use glam::Vec3;

use crate::constraint::ScalarView;
use crate::math::{Affine, Quat, Rigid, euler_degrees};

/// The root's transform, without its scale.
#[derive(Clone, Copy)]
pub(super) struct RootSpace {
    pub root: Affine,
}

impl RootSpace {
    pub fn new(root: usize, view: &ScalarView) -> Self {
        let transform = view.transform(root);
        Self { root: Affine { axes: transform.axes.unscaled(), ..transform } }
    }

    /// A joint's current transform in this space.
    pub fn transform_of(&self, joint: usize, view: &ScalarView) -> Rigid {
        let root = &self.root;
        let transform = view.transform(joint);
        Rigid::from_affine(Affine {
            axes: root.axes.inverse_mul(transform.axes),
            position: root.axes.inverse_transform_vector(transform.position - root.position),
        })
    }

    /// Converts a rotation from this space to world axes.
    pub fn rotation_in_world(&self, rotation: Quat) -> Quat {
        let handedness = self.root.axes.determinant().signum();
        Quat { v: self.root.axes * rotation.v * handedness, w: rotation.w }.normalize()
    }

    pub fn rotate(&self, joint: usize, rotation: Quat, view: &mut ScalarView) {
        if rotation != Quat::IDENTITY {
            view.rotate(joint, self.rotation_in_world(rotation));
        }
    }

    pub fn set_transform(&self, joint: usize, target: Rigid, view: &mut ScalarView) {
        let current = self.transform_of(joint, view);
        self.rotate(joint, target.rotation * current.rotation.inverse(), view);
        view.translate(joint, self.root.axes * (target.position - current.position));
    }
}

pub(super) fn euler(degrees: Vec3) -> Quat {
    euler_degrees(degrees).into()
}

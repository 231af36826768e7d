//! One character's pose, for a host's own steps.

use glam::{Affine3A, Quat, Vec3};

use super::View;
use crate::constraints::ViewLayout;
use crate::math::{Local, Point, Turn};
use crate::{Cast, Hit, Transform};

/// A joint of the character that a [`PoseView`] shows. It holds for that one call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Joint(usize);

/// One character's pose, as the steps before have left it.
///
/// Places are in world axes and metres, from [`origin`](Self::origin), which keeps them precise far
/// from the world's. Any joint can be read. Changes last only for the step's own joint and its
/// `bones`.
pub struct PoseView<'a> {
    pub(crate) view: View<'a>,
    pub(crate) layout: &'a ViewLayout,
    pub(crate) state: &'a mut [f32],
}

impl PoseView<'_> {
    /// Seconds since the last frame: finite, and not negative.
    pub fn dt(&self) -> f32 {
        self.view.dt
    }

    /// The world position that places are measured from. It moves with the character.
    pub fn origin(&self) -> Vec3 {
        self.view.origin().into()
    }

    /// The character's `length_scale`, to multiply lengths by.
    pub fn length_scale(&self) -> f32 {
        self.view.length_scale()
    }

    /// The joint that the step is on.
    pub fn joint(&self) -> Joint {
        Joint(self.layout.joint)
    }

    /// One of the step's `bones`.
    pub fn bone(&self, index: usize) -> Option<Joint> {
        self.layout.bones.get(index)?.map(Joint)
    }

    /// `None` for the character's root.
    pub fn parent(&self, joint: Joint) -> Option<Joint> {
        self.view.parent(joint.0).map(Joint)
    }

    /// Where one of the step's `targets` is.
    pub fn target(&self, index: usize) -> Option<Affine3A> {
        self.view.linked(*self.layout.targets.get(index)?).map(Affine3A::from)
    }

    /// Where a joint is, with this step's changes so far.
    pub fn place(&self, joint: Joint) -> Affine3A {
        self.view.frame(joint.0).into()
    }

    /// A joint's transform in its parent's space.
    pub fn local(&self, joint: Joint) -> Transform {
        self.view.local(joint.0).into()
    }

    /// Replaces a joint's transform in its parent's space.
    pub fn set_local(&mut self, joint: Joint, local: Transform) {
        self.view.set_local(joint.0, Local::from(&local));
    }

    /// Turns a joint where it stands, in world axes.
    pub fn turn(&mut self, joint: Joint, turn: Quat) {
        self.view.turn(joint.0, Turn::from(turn).sanitize());
    }

    /// Moves a joint by metres in world axes.
    pub fn shift(&mut self, joint: Joint, by: Vec3) {
        self.view.shift(joint.0, Point::from(by));
    }

    /// What the step keeps between frames. It is saved and restored with the character's state,
    /// and is all zeros in the first frame.
    pub fn state(&mut self) -> &mut [f32] {
        self.state
    }

    /// Whether the state has just started, or started afresh.
    pub fn is_first_frame(&self) -> bool {
        self.view.is_first_frame
    }

    /// Asks the ground, in world space, through the character's own colliders.
    pub fn cast(&self, cast: Cast) -> Option<Hit> {
        self.view.cast(cast)
    }
}

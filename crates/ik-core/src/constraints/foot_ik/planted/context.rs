//! What all feet share in one frame.

use std::cell::Cell;

use crate::constraint::ScalarView;
use crate::constraints::common::Damping;
use crate::constraints::foot_ik::{FootIk, SMOOTHING};
use crate::math::{Affine, Vec3};

/// The height of the person whom the default lengths suit, in metres.
pub(super) const PERSON: f32 = 1.8;
/// A body within these multiples of that height takes the default lengths as they are.
const PERSON_SIZES: std::ops::Range<f32> = 0.8..1.25;

pub(super) struct Context<'a> {
    pub settings: &'a FootIk,
    pub view: &'a ScalarView<'a>,
    pub root: Affine,
    /// The unit direction away from the ground.
    pub up: Vec3,
    /// The normal of the clip's floor, which tilts with the root.
    pub clip_up: Vec3,
    /// The direction that the root's turning is measured by.
    pub heading: Vec3,
    /// What the default lengths are multiplied by.
    pub size: f32,
    pub motion: Motion,
    /// Whether the ground has answered with a number that is not finite.
    pub has_bad_hit: Cell<bool>,
}

/// How the root moves against what it stands on.
#[derive(Clone, Copy, Default)]
pub(super) struct Motion {
    /// Its displacement in this frame, and its rotation about up in radians.
    pub step: Vec3,
    pub turn: f32,
    /// Its smoothed horizontal velocity.
    pub velocity: Vec3,
    /// The rise of its recent path, for each metre along the ground.
    pub gradient: Vec3,
    /// From 0 while it stands to 1 while it walks.
    pub walking: f32,
    /// Whether it has stood still for long enough to tidy its feet.
    pub is_resting: bool,
    pub is_airborne: bool,
    /// In the air: its height above the ground under it in metres, which may be infinite.
    pub gap: f32,
    /// True in the first frame and after a teleport, when nothing is smoothed.
    pub is_reset: bool,
}

impl<'a> Context<'a> {
    /// `stature` is the body's height in metres. The motion is left for `Root::update`.
    pub fn new(
        settings: &'a FootIk,
        view: &'a ScalarView<'a>,
        root: Affine,
        local_up: Vec3,
        stature: f32,
    ) -> Self {
        let clip_up = (root.axes * local_up).normalize();
        let up = Vec3::from(settings.up).normalize_or(clip_up);
        let heading = root.axes * local_up.perpendicular_near(Vec3::FORWARD);
        let of_body = Some(stature / PERSON).filter(|size| !PERSON_SIZES.contains(size));
        let size = of_body.filter(|_| view.length_scale() == 1.0).unwrap_or(view.length_scale());
        Self {
            settings,
            view,
            root,
            up,
            clip_up,
            heading,
            size,
            motion: Motion::default(),
            has_bad_hit: Cell::new(false),
        }
    }

    /// A length from the settings in world metres. One that is left at `default` follows the body.
    pub fn metres(&self, setting: f32, default: f32) -> f32 {
        setting * if setting == default { self.size } else { self.view.length_scale() }
    }

    /// The part of `vector` that is perpendicular to `up`.
    pub fn horizontal(&self, vector: Vec3) -> Vec3 {
        vector - self.up * self.up.dot(vector)
    }

    /// This frame's step of a spring that has this rate at the default `smoothing`.
    pub fn damping(&self, omega: f32) -> Damping {
        let smoothing = self.settings.smoothing.min(1e6);
        if self.motion.is_reset || smoothing <= 0.0 {
            return Damping::INSTANT;
        }
        Damping::new(omega * smoothing * SMOOTHING.recip(), self.view.dt)
    }
}

//! From the numbers of VRM's per-frame algorithm to accelerations. `docs/vrm.md` derives it.

use ik_core::glam::Vec3;
use serde::Deserialize;

/// VRM's motion depends on the frame rate. This is the one that we match.
const FRAMES_PER_SECOND: f32 = 60.0;
/// A bone with no length does not turn, and this keeps its numbers finite.
const SHORTEST_BONE: f32 = 1e-5;

/// What a file says of one bone. The two versions write a vector `V` differently.
#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Forces<V> {
    stiffness: Option<f32>,
    /// As 0.x spells it.
    stiffiness: Option<f32>,
    drag_force: Option<f32>,
    gravity_power: Option<f32>,
    gravity_dir: Option<V>,
    hit_radius: Option<f32>,
}

/// The same, in the units of `SpringBones`.
#[derive(Clone, Copy)]
pub(super) struct Tuning {
    pub stiffness: f32,
    pub damping: f32,
    pub drag: f32,
    pub gravity: Vec3,
    pub radius: f32,
}

impl<V: Into<Vec3>> Forces<V> {
    /// For a bone of this many metres.
    pub fn tuning(self, length: f32) -> Tuning {
        let pull = self.stiffiness.or(self.stiffness).unwrap_or(1.0).max(0.0);
        let loss = self.drag_force.unwrap_or(0.5).clamp(0.0, 1.0);
        let fall =
            self.gravity_dir.map_or(Vec3::NEG_Y, Into::into) * self.gravity_power.unwrap_or(0.0);

        // Both forces stretch the bone in each frame. Setting its length right again shrinks its
        // swing by as much, which is a second kind of damping.
        let length = length.max(SHORTEST_BONE);
        let stretch = |speed: f32| speed / (FRAMES_PER_SECOND * length);
        let weight = (fall.x * fall.x + fall.y * fall.y + fall.z * fall.z).sqrt();
        // Gives our steps, at twice the rate, the same ratios of mass, friction and spring.
        let rate = 4.0 * FRAMES_PER_SECOND / (4.0 + stretch(pull + weight) - 3.0 * loss);
        Tuning {
            stiffness: rate * pull / length,
            // Our own steps stretch a bone by gravity too, half as much.
            damping: rate * stretch(pull + weight / 2.0),
            drag: rate * loss,
            gravity: fall * rate,
            radius: self.hit_radius.unwrap_or(0.0).max(0.0),
        }
    }
}

impl Tuning {
    /// For a bone that keeps its angle to the one before.
    pub fn rigid(self) -> Self {
        Self { stiffness: 1e9, damping: 0.0, drag: 0.0, gravity: Vec3::ZERO, ..self }
    }

    pub fn is_finite(&self) -> bool {
        (self.stiffness + self.damping + self.drag + self.radius).is_finite()
            && self.gravity.is_finite()
    }
}

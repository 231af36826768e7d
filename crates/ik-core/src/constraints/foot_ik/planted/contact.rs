//! Foot contact detection: decides from height and speed thresholds, with hysteresis, whether the
//! clip has a foot planted.

use super::context::FootContext;
use super::pose::FootPose;
use crate::constraints::common::MIN_DT;
use crate::math::Vec3;
use crate::reflect::record;

/// A foot is planted once it is below both this height and this speed.
const PLANT_THRESHOLDS: Thresholds =
    Thresholds { height: 0.03, speed: 0.12, root_speed_fraction: 0.45 };
/// A foot is released once it is above either this height or this speed.
const RELEASE_THRESHOLDS: Thresholds =
    Thresholds { height: 0.05, speed: 0.2, root_speed_fraction: 0.7 };
/// Backward sliding up to this multiple of the root's speed counts as a mismatch between the clip's
/// speed and the root's, not as dragging.
const SPEED_MISMATCH: f32 = 0.3;
/// The fastest backward drag that still counts as contact, as a multiple of the root's speed.
const MAX_DRAG_SPEED: f32 = 5.0;
/// If a clip's feet never reach the floor, their lowest height is used as the floor, up to this
/// many leg lengths.
const MAX_FLOOR_HEIGHT: f32 = 0.1;
/// The current pivot counts as this many metres lower, so that it stays when points are almost
/// level.
const PIVOT_BIAS: f32 = 1e-4;

struct Thresholds {
    /// Height above the floor, in leg lengths.
    height: f32,
    /// Speed over the ground, in metres per second.
    speed: f32,
    /// The fraction of the root's speed that is added to `speed`, since no clip matches its travel
    /// exactly. A swinging foot moves at twice the root's speed or more.
    root_speed_fraction: f32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct ContactDetector {
    pub bears_weight: bool,
    /// Index of the sole point that stayed lowest through the last frame.
    pub pivot: usize,
    /// How far the clip has moved the foot over the ground in its latest stance.
    pub slide: Vec3,
    /// How far the clip has dragged the foot backward in this stance beyond `SPEED_MISMATCH`, in
    /// metres.
    pub dragged: f32,
    /// The sole points in the last frame, in the root's space, and their animated heights.
    points: [Vec3; 3],
    clip_heights: [f32; 3],
    /// The lowest height that the foot has had, in metres.
    floor: f32,
}

record!(ContactDetector {
    bears_weight, pivot, slide, dragged, points, clip_heights, floor
} where |detector| detector.pivot < 3);

impl ContactDetector {
    /// Updates the contact from `pose`. The root has moved by `root_delta` relative to its ground
    /// in the `dt` seconds before it.
    pub fn update(&mut self, pose: &FootPose, dt: f32, root_delta: Vec3, context: &FootContext) {
        let root = &context.root;
        let points =
            pose.points.map(|point| root.axes.inverse_transform_vector(point - root.position));
        if context.is_resetting {
            *self = Self {
                bears_weight: false,
                pivot: 0,
                slide: Vec3::default(),
                dragged: 0.0,
                points,
                clip_heights: pose.clip_heights,
                floor: MAX_FLOOR_HEIGHT * pose.leg_length,
            };
        } else if dt == 0.0 {
            return;
        }
        let point_height = |point: usize| {
            pose.clip_heights[point].max(self.clip_heights[point])
                - if point == self.pivot { PIVOT_BIAS } else { 0.0 }
        };
        self.pivot =
            (0..3).min_by(|&a, &b| point_height(a).total_cmp(&point_height(b))).unwrap_or(0);
        self.floor = self.floor.min(pose.min_clip_height()).max(0.0);

        // Leave out the root's rotation, which the lock resists.
        let displacement = context
            .horizontal(root.axes * (points[self.pivot] - self.points[self.pivot]) + root_delta);
        // A foot that the clip drags backward still bears weight.
        let drag_time = context.travel_time(displacement).clamp(-MAX_DRAG_SPEED * dt, 0.0);
        let Thresholds { height, speed, root_speed_fraction } =
            if self.bears_weight { RELEASE_THRESHOLDS } else { PLANT_THRESHOLDS };
        let max_speed = speed * context.view.length_scale().max(1.0)
            + root_speed_fraction * context.velocity.length();
        let is_still =
            (displacement - context.velocity * drag_time).length() <= max_speed * dt.max(MIN_DT);
        let was_bearing = self.bears_weight;
        self.bears_weight =
            is_still && pose.min_clip_height() < self.floor + height * pose.leg_length;
        if self.bears_weight {
            if !was_bearing {
                self.slide = Vec3::default();
                self.dragged = 0.0;
            }
            self.slide = self.slide + displacement;
            self.dragged += (-drag_time - SPEED_MISMATCH * dt).max(0.0) * context.velocity.length();
        }
        self.points = points;
        self.clip_heights = pose.clip_heights;
    }
}

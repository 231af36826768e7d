//! Whether the clip has a foot planted, from its height and its speed alone.

use super::footing::Surroundings;
use super::pose::FootPose;
use crate::math::Vec3;
use crate::reflect::record;

/// To be planted, and then to stay so: the most height, in legs; the most speed over the ground, in
/// metres a second; and the share of the root's speed that is added to that, since no clip matches
/// its travel exactly. A swinging foot goes at twice the root's speed or more.
const TO_PLANT: [f32; 3] = [0.03, 0.12, 0.45];
const TO_STAY: [f32; 3] = [0.05, 0.2, 0.7];
/// In times the root's speed: what a mismatch with the clip's accounts for, and the fastest drag.
const MISMATCH: f32 = 0.3;
const MOST_DRAG: f32 = 5.0;
/// A clip whose feet never reach the floor has a floor of its own, up to this many legs high.
const HIGHEST_FLOOR: f32 = 0.1;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Stance {
    pub bears_weight: bool,
    /// The point of the sole that has stayed lowest through the last frame.
    pub pivot: usize,
    /// How far the clip has moved the foot over the ground in its latest stance.
    pub slide: Vec3,
    /// How far the clip has itself dragged the foot back in this stance, faster than any mismatch of speed.
    pub dragged: f32,
    /// The sole in the last frame: in the root's space, and its heights.
    points: [Vec3; 3],
    lifts: [f32; 3],
    /// The least height that it has had.
    floor: f32,
}

record!(Stance {
    bears_weight, pivot, slide, dragged, points, lifts, floor
} where |it| it.pivot < 3);

impl Stance {
    /// In the `dt` seconds up to that pose, the root has `moved` over its ground.
    pub fn watch(&mut self, pose: &FootPose, (dt, moved): (f32, Vec3), around: &Surroundings) {
        let root = &around.root;
        let points =
            pose.points.map(|point| root.axes.inverse_transform_vector(point - root.position));
        if around.is_placing {
            *self = Self {
                bears_weight: false,
                pivot: 0,
                slide: Vec3::default(),
                dragged: 0.0,
                points,
                lifts: pose.lifts,
                floor: HIGHEST_FLOOR * pose.length,
            };
        } else if dt == 0.0 {
            return;
        }
        // Among points that are as good as level, the one that has it keeps it.
        let height = |point: usize| {
            pose.lifts[point].max(self.lifts[point]) - if point == self.pivot { 1e-4 } else { 0.0 }
        };
        self.pivot = (0..3).min_by(|&a, &b| height(a).total_cmp(&height(b))).unwrap_or(0);
        self.floor = self.floor.min(pose.lift()).max(0.0);

        // The root's turning is left out: that is for the lock to resist.
        let way = around.level(root.axes * (points[self.pivot] - self.points[self.pivot]) + moved);
        // A foot that the clip drags backward bears weight all the same.
        let dragged = around.seconds_of(way).clamp(-MOST_DRAG * dt, 0.0);
        let [height, speed, share] = if self.bears_weight { TO_STAY } else { TO_PLANT };
        let most = speed * around.view.length_scale().max(1.0) + share * around.velocity.length();
        let is_still = (way - around.velocity * dragged).length() <= most * dt.max(1e-4);
        let was_bearing = self.bears_weight;
        self.bears_weight = is_still && pose.lift() < self.floor + height * pose.length;
        if self.bears_weight {
            if !was_bearing {
                (self.slide, self.dragged) = Default::default();
            }
            self.slide = self.slide + way;
            self.dragged += (-dragged - MISMATCH * dt).max(0.0) * around.velocity.length();
        }
        (self.points, self.lifts) = (points, pose.lifts);
    }
}

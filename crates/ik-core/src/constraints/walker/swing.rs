//! The arc of a swinging foot, from one foothold to the next.

use super::foothold::MIN_GROUND_NORMAL_Y;
use crate::constraint::ScalarView;
use crate::constraints::common::Anchor;
use crate::math::{Lane, Quat, Vec3, smoothstep};
use crate::reflect::record;

/// After this fraction of a swing, the foothold no longer changes.
const COMMIT_PROGRESS: f32 = 0.7;
/// The longest that a foot waits at a ledge, as a fraction of half its swing.
const MAX_DELAY: f32 = 0.8;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Swing {
    pub from: Anchor,
    pub to: Anchor,
    /// Fraction of the swing that is done, from 0 to 1.
    pub progress: f32,
    /// Height of the arc above the highest ground along it, in metres.
    height: f32,
    /// Three points on the ground along the step, as offsets from `from`.
    ground_samples: [Vec3; 3],
    /// An offset that keeps the foot from jumping when its foothold changes. It fades out by
    /// touchdown.
    retarget_offset: Vec3,
}

record!(Swing { from, to, progress, height, ground_samples, retarget_offset });

impl Swing {
    pub fn new(from: Anchor, to: Anchor, height: f32, ground_samples: [Vec3; 3]) -> Self {
        Self {
            from,
            to,
            progress: 0.0,
            height,
            ground_samples: ground_samples.map(|point| point - from.point),
            retarget_offset: Vec3::default(),
        }
    }

    pub fn follow_ground(&mut self, view: &ScalarView) {
        self.from.follow_body(view.ground);
        self.to.follow_body(view.ground);
    }

    /// Turns its start about a point, so that it goes round with a body that spins.
    pub fn turn_start(&mut self, centre: Vec3, rotation: Quat, view: &ScalarView) {
        let Anchor { point, normal, body, .. } = self.from;
        self.from = Anchor::new(centre + rotation * (point - centre), normal, body, view.ground);
    }

    pub fn is_committed(&self) -> bool {
        self.progress >= COMMIT_PROGRESS
    }

    pub fn retarget(&mut self, to: Anchor) {
        if !self.is_committed() {
            let previous = self.arc();
            self.to = to;
            self.retarget_offset = self.retarget_offset
                + (previous - self.arc()) * (1.0 - smoothstep(self.progress)).recip();
        }
    }

    /// The sole's position, in world space.
    pub fn sole(&self) -> Vec3 {
        self.arc() + self.retarget_offset * (1.0 - smoothstep(self.progress))
    }

    /// The sole's progress along the straight line between the footholds, which the body treats as
    /// ground.
    pub fn ground(&self) -> Vec3 {
        self.from.point.lerp(self.to.point, smoothstep(self.progress))
    }

    pub fn normal(&self) -> Vec3 {
        self.from.normal.lerp(self.to.normal, smoothstep(self.progress)).normalize_or(Vec3::UP)
    }

    /// The point on the arc, which rises in the first half of the swing and falls in the second. At
    /// a ledge, the foot rises past it before moving forward, or arrives above it before coming
    /// down.
    fn arc(&self) -> Vec3 {
        let from = self.from.point;
        let to = self.to.point;
        let t = self.progress;
        let [first, second, third] = self.ground_samples.map(|offset| from + offset);
        let ground = [first, second, third, from, to];
        let top =
            ground.map(|point| point.y).into_iter().fold(from.y, Lane::at_least) + self.height;
        let delay_at = |end: &Anchor| {
            let from_plane = ground.map(|point| (point - end.point).dot(end.normal));
            let ledge = from_plane.into_iter().fold(0.0, Lane::at_least)
                / end.normal.y.max(MIN_GROUND_NORMAL_Y);
            // Half a swing times the square root of the height fraction is a little longer than the
            // rise takes.
            0.5 * (ledge / (top - end.point.y).max(1e-6)).sqrt().min(MAX_DELAY)
        };
        let (start_delay, end_delay) = (delay_at(&self.from), delay_at(&self.to));
        let (end, rise) = if t < 0.5 { (from.y, t) } else { (to.y, 1.0 - t) };
        from.lerp(to, smoothstep((t - start_delay) / (1.0 - start_delay - end_delay)))
            .with_y(end + (top - end) * smoothstep(rise * 2.0))
    }
}

//! A foot's way through the air.

use crate::constraint::ScalarView;
use crate::constraints::common::Anchor;
use crate::math::{Vec3, smoothstep};
use crate::reflect::record;

/// After this share of a swing, the foot keeps to the foothold that it has.
const COMMITTED: f32 = 0.7;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Swing {
    pub from: Anchor,
    pub to: Anchor,
    /// From 0 to 1.
    pub progress: f32,
    /// Of the arc, above the highest ground on its way.
    height: f32,
    /// That ground, as offsets from `from`.
    between: [Vec3; 3],
    /// What changes of foothold have added, so that none moves the foot. It is gone by the footfall.
    detour: Vec3,
}

record!(Swing { from, to, progress, height, between, detour });

impl Swing {
    pub fn new(from: Anchor, to: Anchor, height: f32, between: [Vec3; 3]) -> Self {
        Self {
            from,
            to,
            progress: 0.0,
            height,
            between: between.map(|point| point - from.point),
            detour: Vec3::default(),
        }
    }

    pub fn ride(&mut self, view: &ScalarView) {
        self.from.ride(view);
        self.to.ride(view);
    }

    pub fn is_committed(&self) -> bool {
        self.progress >= COMMITTED
    }

    pub fn retarget(&mut self, to: Anchor) {
        if !self.is_committed() {
            let was = self.arc();
            self.to = to;
            self.detour =
                self.detour + (was - self.arc()) * (1.0 - smoothstep(self.progress)).recip();
        }
    }

    /// Where the sole is.
    pub fn sole(&self) -> Vec3 {
        self.arc() + self.detour * (1.0 - smoothstep(self.progress))
    }

    /// The same with no arc: the ground that the body should count on.
    pub fn ground(&self) -> Vec3 {
        self.from.point.lerp(self.to.point, smoothstep(self.progress))
    }

    pub fn normal(&self) -> Vec3 {
        self.from.normal.lerp(self.to.normal, smoothstep(self.progress)).normalize_or(Vec3::UP)
    }

    /// Up to the top in the first half, and down in the second. Where there is a ledge, the foot
    /// rises past it before it sets off, or arrives above it before it comes down.
    fn arc(&self) -> Vec3 {
        let (from, to, t) = (self.from.point, self.to.point, self.progress);
        let ground = || self.between.iter().map(|&offset| from + offset).chain([from, to]);
        let top = ground().map(|point| point.y).fold(from.y, f32::max) + self.height;
        let wait = |end: &Anchor| {
            let over_its_plane =
                |point: Vec3| (point - end.point).dot(end.normal) / end.normal.y.max(0.3);
            let ledge = ground().map(over_its_plane).fold(0.0, f32::max);
            // Half a swing, and the root of the share, are a little more than the rise takes.
            0.5 * (ledge / (top - end.point.y).max(1e-6)).sqrt().min(0.8)
        };
        let (early, late) = (wait(&self.from), wait(&self.to));
        let (end, rise) = if t < 0.5 { (from.y, t) } else { (to.y, 1.0 - t) };
        from.lerp(to, smoothstep((t - early) / (1.0 - early - late)))
            .with_y(end + (top - end) * smoothstep(rise * 2.0))
    }
}

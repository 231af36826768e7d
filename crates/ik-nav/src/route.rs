//! A path, and how far along it a body is.

use glam::{Vec2, Vec3, Vec3Swizzles};

#[derive(Clone, Debug)]
pub(crate) struct Route {
    corners: Vec<Vec3>,
    /// The index of the corner being approached. Never 0, which is the start.
    next: usize,
}

impl Route {
    pub fn new(corners: Vec<Vec3>) -> Option<Self> {
        (corners.len() >= 2).then_some(Self { corners, next: 1 })
    }

    pub fn ahead(&self) -> &[Vec3] {
        &self.corners[self.next..]
    }

    pub fn end(&self) -> Vec2 {
        self.corners[self.corners.len() - 1].xz()
    }

    /// Skips the corners that are within `near` or have been overshot, except the last.
    pub fn advance(&mut self, position: Vec2, near: f32) {
        while self.next + 1 < self.corners.len() {
            let (from, to) = self.segment();
            if position.distance(to) > near && (to - position).dot(to - from) > 0.0 {
                break;
            }
            self.next += 1;
        }
    }

    /// The corner that the current segment starts from.
    pub fn previous_corner(&self) -> Vec3 {
        self.corners[self.next - 1]
    }

    /// The point of the current segment that is nearest to `position`.
    pub fn nearest(&self, position: Vec2) -> Vec2 {
        let (from, to) = self.segment();
        nearest_on_segment(from, to, position)
    }

    /// The rest of the route from `position`, as one vector for each segment.
    pub fn segments(&self, position: Vec2) -> impl Iterator<Item = Vec2> {
        let corners = self.ahead().iter().map(|corner| corner.xz());
        corners.scan(position, |last, corner| Some(corner - std::mem::replace(last, corner)))
    }

    /// The highest current speed at which the body runs at most `leeway` wide of any bend ahead.
    pub fn cornering_speed(&self, position: Vec2, leeway: f32, acceleration: f32) -> f32 {
        let heading = self.segments(position).next().unwrap_or_default().normalize_or_zero();
        let mut distance = 0.0;
        let mut speed_squared = f32::INFINITY;
        for segment in self.segments(position) {
            // At speed v and acceleration a, the body runs (v sin θ)² / 2a wide of a segment at an
            // angle θ to its heading. Until it gets there, it can brake at a / 2.
            let along = heading.dot(segment.normalize_or(heading)).max(0.0);
            let at_bend = 2.0 * acceleration * leeway / (1.0 - along * along).max(0.0);
            speed_squared = speed_squared.min(at_bend + acceleration * distance);
            distance += segment.length();
        }
        speed_squared.sqrt()
    }

    fn segment(&self) -> (Vec2, Vec2) {
        (self.previous_corner().xz(), self.corners[self.next].xz())
    }
}

fn nearest_on_segment(from: Vec2, to: Vec2, point: Vec2) -> Vec2 {
    let along = to - from;
    from + along
        * ((point - from).dot(along) / along.length_squared().max(f32::MIN_POSITIVE))
            .clamp(0.0, 1.0)
}

//! A path, and how far along it a body is.

use glam::{Vec2, Vec3, Vec3Swizzles};

#[derive(Clone, Debug)]
pub(crate) struct Route {
    corners: Vec<Vec3>,
    /// The corner that it heads for: never the first, which is where it started.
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

    /// Leaves behind the corners that are within `near`, or have been overshot. Not the last.
    pub fn advance(&mut self, position: Vec2, near: f32) {
        while self.next + 1 < self.corners.len() {
            let (from, to) = self.leg();
            if position.distance(to) > near && (to - position).dot(to - from) > 0.0 {
                break;
            }
            self.next += 1;
        }
    }

    /// The corner that the present leg starts from.
    pub fn behind(&self) -> Vec3 {
        self.corners[self.next - 1]
    }

    /// The point of the present leg that is nearest to `position`.
    pub fn nearest(&self, position: Vec2) -> Vec2 {
        let (from, to) = self.leg();
        nearest_on_segment(from, to, position)
    }

    /// What is left to go, as one vector for each leg.
    pub fn legs(&self, position: Vec2) -> impl Iterator<Item = Vec2> {
        let corners = self.ahead().iter().map(|corner| corner.xz());
        corners.scan(position, |last, corner| Some(corner - std::mem::replace(last, corner)))
    }

    /// The fastest that it may go now, so as to run at most `leeway` wide of any bend ahead.
    pub fn cornering_speed(&self, position: Vec2, leeway: f32, acceleration: f32) -> f32 {
        let heading = self.legs(position).next().unwrap_or_default().normalize_or_zero();
        let (mut distance, mut squared) = (0.0, f32::INFINITY);
        for leg in self.legs(position) {
            // Speed across a leg is shed within (v sin θ)² / 2a. Braking plans on half of a.
            let along = heading.dot(leg.normalize_or(heading)).max(0.0);
            let at_bend = 2.0 * acceleration * leeway / (1.0 - along * along).max(0.0);
            squared = squared.min(at_bend + acceleration * distance);
            distance += leg.length();
        }
        squared.sqrt()
    }

    fn leg(&self) -> (Vec2, Vec2) {
        (self.behind().xz(), self.corners[self.next].xz())
    }
}

fn nearest_on_segment(from: Vec2, to: Vec2, point: Vec2) -> Vec2 {
    let along = to - from;
    from + along
        * ((point - from).dot(along) / along.length_squared().max(f32::MIN_POSITIVE))
            .clamp(0.0, 1.0)
}

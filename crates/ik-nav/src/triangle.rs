//! A triangle of the level, and the heights at which it blocks a vertical capsule.
//!
//! This is the drop-cutter test of CNC machining: a ball touches either the face or an edge.

use glam::{DVec2, DVec3, Vec3Swizzles};

use crate::body::Body;

/// A face whose normal has a smaller Y is vertical: only its edges can be touched from above or
/// below.
const MIN_NORMAL_Y: f64 = 1e-6;

/// A triangle in cell units. It is solid from both sides.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Triangle {
    /// Counter-clockwise in (x, z).
    pub corners: [DVec3; 3],
    /// The unit normal, flipped so that it never points down.
    pub normal: DVec3,
    /// Whether the front faces up, by the triangle's winding in the level.
    pub faces_up: bool,
}

/// A range of heights of the capsule's bottom in which the capsule is blocked.
#[derive(Clone, Copy)]
pub(crate) struct Span {
    pub low: f64,
    pub high: f64,
    /// The point that the capsule touches at `high`.
    pub contact: DVec3,
}

impl Triangle {
    /// `None` if the triangle has no area.
    pub fn new([a, b, c]: [DVec3; 3]) -> Option<Self> {
        let normal = (b - a).cross(c - a).try_normalize()?;
        Some(match normal.y > 0.0 {
            true => Self { corners: [a, c, b], normal, faces_up: true },
            false => Self { corners: [a, b, c], normal: -normal, faces_up: false },
        })
    }

    pub fn is_walkable(&self, body: &Body) -> bool {
        self.normal.y >= body.min_normal_y
    }

    pub fn edges(&self) -> [(DVec3, DVec3); 3] {
        let [a, b, c] = self.corners;
        [(a, b), (b, c), (c, a)]
    }

    fn bounding_box(&self) -> (DVec3, DVec3) {
        let [a, b, c] = self.corners;
        (a.min(b).min(c), a.max(b).max(c))
    }

    /// The bounding rectangle in XZ.
    pub fn bounds(&self) -> (DVec2, DVec2) {
        let (min, max) = self.bounding_box();
        (min.xz(), max.xz())
    }

    /// Whether the triangle overlaps a box in XZ, by the separating axis test.
    pub fn overlaps(&self, (min, max): (DVec2, DVec2)) -> bool {
        let (low, high) = self.bounds();
        if low.x > max.x || low.y > max.y || high.x < min.x || high.y < min.y {
            return false;
        }
        let middle = (min + max) / 2.0;
        let half = (max - min) / 2.0;
        let is_partly_inside = |from: DVec3, to: DVec3| {
            let inward = (to - from).xz().perp();
            inward.dot(middle - from.xz()) + inward.abs().dot(half) >= 0.0
        };
        let [a, b, c] = self.corners;
        is_partly_inside(a, b) && is_partly_inside(b, c) && is_partly_inside(c, a)
    }

    /// The triangle's height at an (x, z) point. `None` outside the triangle, or if it is vertical.
    pub fn height_at(&self, at: DVec2) -> Option<f64> {
        let [a, b, c] = &self.corners;
        let normal = self.normal;
        let [p, q, r] = [a.xz() - at, b.xz() - at, c.xz() - at];
        let is_inside = p.perp_dot(q) >= 0.0 && q.perp_dot(r) >= 0.0 && r.perp_dot(p) >= 0.0;
        (is_inside && normal.y > MIN_NORMAL_Y).then(|| a.y + normal.xz().dot(p) / normal.y)
    }

    /// Conservative bounds on [`span`](Self::span), found quickly from the bounding box.
    pub fn span_bounds(&self, at: DVec2, body: &Body) -> Option<(f64, f64)> {
        let (min, max) = self.bounding_box();
        let rise_squared =
            body.radius * body.radius - at.clamp(min.xz(), max.xz()).distance_squared(at);
        let dip = (rise_squared > 0.0).then(|| body.radius - rise_squared.sqrt())?;
        Some((min.y + dip - body.height, max.y - dip))
    }

    /// The heights at which the triangle blocks a capsule whose axis is at `at`.
    pub fn span(&self, at: DVec2, body: &Body) -> Option<Span> {
        // These are heights of a ball's centre.
        let mut ball = Span { low: f64::INFINITY, high: f64::NEG_INFINITY, contact: DVec3::ZERO };
        let offset = self.normal.xz() * body.radius;
        let rise = self.normal.y * body.radius;
        let top = self.height_at(at - offset);
        let bottom = self.height_at(at + offset);
        if let Some(y) = top {
            ball.high = y + rise;
            ball.contact = DVec3::new(at.x - offset.x, y, at.y - offset.y);
        }
        if let Some(y) = bottom {
            ball.low = y - rise;
        }
        if top.is_none() || bottom.is_none() {
            for (from, to) in [(0, 1), (1, 2), (2, 0)] {
                ball.include_edge(self.corners[from], self.corners[to], at, body.radius);
            }
        }
        (ball.low < ball.high).then_some(Span {
            low: ball.low + body.radius - body.height,
            high: ball.high - body.radius,
            contact: ball.contact,
        })
    }
}

impl Span {
    /// Widens the span of a ball's centre to where it touches an edge.
    fn include_edge(&mut self, from: DVec3, to: DVec3, at: DVec2, radius: f64) {
        let edge = to - from;
        let to_axis = at - from.xz();
        let run_squared = edge.xz().length_squared();
        let aside = edge.xz().perp_dot(to_axis);
        // This also skips a vertical edge, whose ends belong to the other two edges.
        if aside * aside >= radius * radius * run_squared {
            return;
        }
        // The vertical plane through the edge cuts a circle out of the ball.
        let circle_squared = radius * radius - aside * aside / run_squared;
        let nearest = edge.xz().dot(to_axis) / run_squared;
        let uphill = edge.y * (circle_squared / (run_squared * edge.length_squared())).sqrt();
        let touch = |fraction: f64| {
            let point = from + edge * fraction.clamp(0.0, 1.0);
            let rise_squared = radius * radius - point.xz().distance_squared(at);
            (rise_squared > 0.0).then(|| (point, rise_squared.sqrt()))
        };
        if let Some((point, rise)) = touch(nearest + uphill)
            && point.y + rise > self.high
        {
            self.high = point.y + rise;
            self.contact = point;
        }
        if let Some((point, rise)) = touch(nearest - uphill) {
            self.low = self.low.min(point.y - rise);
        }
    }
}

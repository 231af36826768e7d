//! The ground that a foot finds: under one point, and under a whole sole.

use super::pose::FootPose;
use crate::constraint::ScalarView;
use crate::constraints::common::Anchor;
use crate::constraints::foot_ik::FootIk;
use crate::constraints::foot_ik::probe::Probe;
use crate::math::{Affine, DEGREE, Vec3, one_minus_exp};
use crate::query::{BodyId, Cast};

/// Heights further apart than this share of the leg are two sides of an edge.
const EDGE: f32 = 0.025;
/// A surface whose normal rises by less, 60° from level, is a wall.
const WALL: f32 = 0.5;
/// Metres that a foot stays off a wall.
const SKIN: f32 = 0.003;

/// What all feet share in one frame.
pub(super) struct Surroundings<'a> {
    pub settings: &'a FootIk,
    pub view: &'a ScalarView<'a>,
    pub probe: Probe<'a>,
    pub root: Affine,
    /// Away from the ground, and from the clip's floor, which tilts with the root.
    pub up: Vec3,
    pub clip_up: Vec3,
    /// The root's way over its ground in this frame, its turn in radians, and its level velocity.
    pub moved: Vec3,
    pub turned: f32,
    pub velocity: Vec3,
    /// Everything goes straight to its place.
    pub is_placing: bool,
}

/// A place on the ground.
#[derive(Clone, Copy)]
pub(super) struct Spot {
    pub point: Vec3,
    pub normal: Vec3,
    pub body: Option<BodyId>,
}

impl Surroundings<'_> {
    pub fn level(&self, way: Vec3) -> Vec3 {
        way - self.up * self.up.dot(way)
    }

    /// The share of its gap that something closes in this frame, at a multiple of `smoothing`.
    pub fn closing(&self, haste: f32) -> f32 {
        let smoothing = self.settings.smoothing.min(1e9);
        if self.is_placing || smoothing <= 0.0 {
            1.0
        } else {
            one_minus_exp(smoothing * haste * self.view.dt)
        }
    }

    pub fn anchor(&self, point: Vec3, normal: Vec3, body: Option<BodyId>) -> Anchor {
        Anchor::new(point + self.view.origin(), normal, body, self.view)
    }

    pub fn anchor_at(&self, spot: &Spot) -> Anchor {
        self.anchor(spot.point, spot.normal, spot.body)
    }

    pub fn spot_of(&self, anchor: &Anchor) -> Spot {
        Spot { point: anchor.point - self.view.origin(), normal: anchor.normal, body: anchor.body }
    }

    /// How far a spot's plane is above a point; negative below it.
    pub fn rise_to(&self, spot: &Spot, from: Vec3) -> f32 {
        (spot.point - from).dot(spot.normal) / spot.normal.dot(self.up).max(0.2)
    }

    /// The place on a spot's plane that is over or under a point.
    pub fn on_plane(&self, spot: &Spot, point: Vec3) -> Spot {
        Spot { point: point + self.up * self.rise_to(spot, point), ..*spot }
    }

    pub fn clip_floor(&self) -> Spot {
        Spot { point: self.root.position, normal: self.clip_up, body: None }
    }

    /// How long the root takes to go that far along its way; near 0 while it stands.
    pub fn seconds_of(&self, way: Vec3) -> f32 {
        way.dot(self.velocity) / (self.velocity.length_squared() + 0.01)
    }

    /// Whether the root walks, and has that foot behind it.
    pub fn is_trailing(&self, pose: &FootPose) -> bool {
        pose.span.dot(self.velocity) < 0.0 && self.velocity.length() > 0.3 * pose.length
    }

    /// The ground at a point that is near it, in a leg of that length.
    pub fn under(&self, point: Vec3, length: f32) -> Option<Spot> {
        let floor = self
            .probe
            .floor_under((point + self.up * (0.1 * length) + self.view.origin()).into())?;
        let spot = Spot {
            point: self.level(point) + self.up * floor.height,
            normal: floor.normal.into(),
            body: floor.body,
        };
        (spot.point.length_squared() + spot.normal.length_squared()).is_finite().then_some(spot)
    }

    /// Whether the ground breaks between two spots, instead of sloping or curving.
    pub fn has_edge(&self, one: &Spot, other: &Spot, length: f32) -> bool {
        ((other.point - one.point).dot(one.normal + other.normal) * 0.5).abs() > EDGE * length
    }

    /// The plane through the ground at a heel and at a toe.
    pub fn across(&self, heel: &Spot, toe: &Spot) -> Spot {
        let (mean, line) =
            ((heel.normal + toe.normal).normalize_or(self.up), toe.point - heel.point);
        // Over less than a centimetre, rounding would outweigh the slope.
        let normal = if line.length_squared() > 1e-4 {
            line.normalize().perpendicular_toward(mean, mean)
        } else {
            mean
        };
        Spot { normal, ..*heel }
    }

    /// The normal that a foot takes on that ground.
    pub fn sole_normal(&self, normal: Vec3) -> Vec3 {
        let most = if self.settings.align_to_ground {
            self.settings.max_slope.max(0.0) * DEGREE
        } else {
            0.0
        };
        self.clip_up.rotate_toward(normal, most, self.clip_up.any_perpendicular()).0
    }

    /// The plane that carries a sole with this ground under its heel, its ball and its tip.
    pub fn support(&self, spots: &[Option<Spot>; 3], length: f32) -> Option<Spot> {
        match spots {
            [Some(heel), _, Some(tip)] if !self.has_edge(heel, tip, length) => {
                Some(self.across(heel, tip))
            }
            _ => spots.iter().flatten().copied().reduce(|high, other| {
                if self.rise_to(&high, other.point) < 0.0 { other } else { high }
            }),
        }
    }

    /// The level push that keeps a point out of a wall which it meets on its way.
    pub fn push_from_wall(&self, from: Vec3, to: Vec3) -> Option<Vec3> {
        let (way, skin) = (self.level(to - from), SKIN * self.view.length_scale());
        if way.length_squared() < 1e-10 {
            return None;
        }
        let start = from + self.up * (self.up.dot(to - from).max(0.0) + skin * 0.5);
        let cast = Cast::ray(
            (start + self.view.origin()).into(),
            way.normalize().into(),
            way.length() + skin,
        );
        let hit = self.view.cast(cast).filter(|hit| self.up.dot(hit.normal.into()).abs() < WALL)?;
        let out = self.level(hit.normal.into()).normalize();
        let depth = (way.normalize() * hit.distance - way).dot(out) + skin;
        (depth > 0.0).then(|| out * depth)
    }
}

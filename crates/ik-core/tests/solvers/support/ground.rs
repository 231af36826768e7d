//! Ground made of planes and boxes.

use ik_core::glam::Vec3;
use ik_core::{BodyId, Cast, Caster, Ground, Hit, Transform};

/// An endless plane through the world's origin, given by its normal.
pub struct Slope(pub Vec3);

impl Slope {
    /// Rises by `degrees` toward a level direction.
    pub fn rising(toward: Vec3, degrees: f32) -> Self {
        let (sin, cos) = degrees.to_radians().sin_cos();
        Self(Vec3::Y * cos - toward.normalize() * sin)
    }

    pub fn height_under(&self, point: Vec3) -> f32 {
        -self.0.dot(point.with_y(0.0)) / self.0.y
    }
}

impl Ground for Slope {
    fn cast(&self, _: &Caster, casts: &[Cast], hits: &mut [Option<Hit>]) {
        for (cast, hit) in casts.iter().zip(hits) {
            assert!(cast.origin.is_finite() && cast.length.is_finite(), "{cast:?}");
            let closing = -self.0.dot(cast.direction);
            let distance = self.0.dot(cast.origin) / closing;
            *hit = (0.0..=cast.length).contains(&distance).then(|| {
                let point = cast.origin + cast.direction * distance;
                Hit::new(distance, point, self.0 * closing.signum())
            });
        }
    }
}

/// A solid that spans all of Z, met only by vertical rays.
#[derive(Clone, Copy)]
pub struct Block {
    pub x: [f32; 2],
    pub y: [f32; 2],
}

pub struct Blocks(pub Vec<Block>);

impl Blocks {
    /// A floor at each height on the left (+X) and the right; `None` is a void.
    pub fn floors(left: impl Into<Option<f32>>, right: impl Into<Option<f32>>) -> Self {
        let sides = [([0.0, 1e3], left.into()), ([-1e3, 0.0], right.into())];
        Self(sides.into_iter().filter_map(|(x, top)| Some(Block { x, y: [-1e3, top?] })).collect())
    }

    pub fn with_slab(mut self, underside: f32, top: f32) -> Self {
        self.0.push(Block { x: [-1e3, 1e3], y: [underside, top] });
        self
    }
}

impl Ground for Blocks {
    fn cast(&self, _: &Caster, casts: &[Cast], hits: &mut [Option<Hit>]) {
        for (cast, hit) in casts.iter().zip(hits) {
            let Cast { origin, direction, length, .. } = *cast;
            *hit = (self.0.iter())
                .filter(|block| (block.x[0]..block.x[1]).contains(&origin.x))
                .map(|block| (block.y[usize::from(direction.y < 0.0)] - origin.y) * direction.y)
                .filter(|distance| (0.0..=length).contains(distance))
                .min_by(f32::total_cmp)
                .map(|distance| Hit::new(distance, origin + direction * distance, -direction));
        }
    }
}

/// A height field with optional holes. A sphere cast is approximated by points under it.
pub struct HeightField<F>(pub F);

impl<F: Fn(Vec3) -> Option<f32> + Sync> Ground for HeightField<F> {
    fn cast(&self, _: &Caster, casts: &[Cast], hits: &mut [Option<Hit>]) {
        for (cast, hit) in casts.iter().zip(hits) {
            let under = [0.0, -0.5, 0.5].map(|aside| cast.origin + Vec3::X * aside * cast.radius);
            *hit = under.into_iter().find_map(|above| {
                let point = above.with_y(self.0(above)?);
                let distance = above.y - cast.radius - point.y;
                (0.0..=cast.length).contains(&distance).then(|| Hit::new(distance, point, Vec3::Y))
            });
        }
    }
}

/// An endless plane on a body.
pub struct Platform(pub Transform);

impl Ground for Platform {
    fn cast(&self, caster: &Caster, casts: &[Cast], hits: &mut [Option<Hit>]) {
        let (at, plane) = (self.0.translation, Slope(self.0.rotation * Vec3::Y));
        for (cast, hit) in casts.iter().zip(hits) {
            plane.cast(
                caster,
                &[Cast::ray(cast.origin - at, cast.direction, cast.length)],
                std::slice::from_mut(hit),
            );
            *hit = hit
                .map(|hit| Hit::new(hit.distance, hit.point + at, hit.normal).on(Some(BodyId(7))));
        }
    }

    fn place_of(&self, _: BodyId) -> Option<Transform> {
        Some(self.0)
    }
}

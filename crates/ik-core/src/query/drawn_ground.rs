//! Ground as it is drawn, for a host that steps physics at a fixed rate and interpolates.

use super::{BodyId, Cast, Caster, Ground, Hit};
use crate::math::{Rigid, Transform, Vec3};

/// Wraps a ground so that its bodies are at their rendered transforms, instead of those of the last
/// physics step.
///
/// Hits, and the feet that stand on them, follow the rendered bodies. The inner ground must
/// implement [`Ground::place_of`].
#[derive(Clone, Copy, Debug)]
pub struct DrawnGround<G, F> {
    ground: G,
    drawn: F,
}

impl<G: Ground, F: Fn(BodyId) -> Option<Transform> + Sync> DrawnGround<G, F> {
    /// `drawn` gives a body's rendered world transform, or `None` if it is not interpolated.
    pub fn new(ground: G, drawn: F) -> Self {
        Self { ground, drawn }
    }

    /// Converts a hit to the rendered body. The cast is moved into the body's physics pose and
    /// repeated, so that the body's edges are found where they are drawn.
    fn to_drawn(&self, caster: &Caster, cast: &Cast, hit: Hit) -> Option<Hit> {
        let transforms =
            hit.body.and_then(|body| Some([self.ground.place_of(body)?, (self.drawn)(body)?]));
        let Some([physics, drawn]) = transforms.filter(|[physics, drawn]| physics != drawn) else {
            return Some(hit);
        };
        let [physics, drawn] = [physics, drawn].map(Rigid::from);
        let convert = |from: Rigid, to: Rigid, point: Vec3, vector: Vec3| {
            let delta = to.rotation * from.rotation.inverse();
            ((to.position + delta * (point - from.position)).into(), (delta * vector).into())
        };
        let (origin, direction) =
            convert(drawn, physics, cast.origin.into(), cast.direction.into());
        let moved_cast = Cast { origin, direction, ..*cast };
        let mut found = [None];
        if !(origin + direction).is_finite() {
            return Some(hit);
        }
        self.ground.cast(caster, &[moved_cast], &mut found);
        let found = found[0]?;
        let (point, normal) = convert(physics, drawn, found.point.into(), found.normal.into());
        // Past the body's edge the cast hits other ground, which needs no conversion.
        Some(if found.body == hit.body { Hit { point, normal, ..found } } else { found })
    }
}

impl<G: Ground, F: Fn(BodyId) -> Option<Transform> + Sync> Ground for DrawnGround<G, F> {
    fn cast(&self, caster: &Caster, casts: &[Cast], hits: &mut [Option<Hit>]) {
        self.ground.cast(caster, casts, hits);
        for (cast, hit) in casts.iter().zip(hits) {
            *hit = hit.and_then(|hit| self.to_drawn(caster, cast, hit));
        }
    }

    fn place_of(&self, body: BodyId) -> Option<Transform> {
        (self.drawn)(body).or_else(|| self.ground.place_of(body))
    }

    fn is_absent(&self) -> bool {
        self.ground.is_absent()
    }
}

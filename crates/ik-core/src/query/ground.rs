//! Ground queries: the only thing that the runtime asks of a physics engine.

use glam::Vec3;

use super::EntityId;
use crate::math::Transform;

/// A world that answers ray and sphere casts. It is called from several threads at once.
pub trait Ground: Sync {
    /// Writes the nearest hit of each cast to the same index of `hits`, or `None`.
    ///
    /// The casts come from one character and lie close together. They are finite. Sensors and
    /// the caster's own parts are not ground, and neither is a solid that a cast starts inside.
    fn cast(&self, caster: &Caster, casts: &[Cast], hits: &mut [Option<Hit>]);

    /// The current world transform of a body that a [`Hit`] named, so that planted feet can move
    /// with it. Its scale is ignored. With `None` they stay where they are.
    fn place_of(&self, _body: BodyId) -> Option<Transform> {
        None
    }

    /// True where there is no physics at all, so that feet use their `fallback_ground_height`.
    fn is_absent(&self) -> bool {
        false
    }
}

/// A ray, or a sphere swept along one, in world space.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Cast {
    /// The start of the ray, or of the sphere's centre.
    pub origin: Vec3,
    /// A unit vector.
    pub direction: Vec3,
    /// The maximum distance, in metres.
    pub length: f32,
    /// The sphere's radius in metres, or zero for a ray.
    pub radius: f32,
}

impl Cast {
    /// A ray along a unit direction.
    pub fn ray(origin: Vec3, direction: Vec3, length: f32) -> Self {
        Self::sphere(origin, direction, length, 0.0)
    }

    /// A sphere whose centre moves along a unit direction.
    pub fn sphere(origin: Vec3, direction: Vec3, length: f32, radius: f32) -> Self {
        Self { origin, direction, length, radius }
    }
}

/// Where a cast met the ground, in world space.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hit {
    /// The distance along the cast, in metres.
    pub distance: f32,
    /// The contact point on the surface.
    pub point: Vec3,
    /// The unit surface normal, on the side that the cast came from.
    pub normal: Vec3,
    /// The rigid body that was hit, if the surface belongs to one.
    pub body: Option<BodyId>,
    /// Whether a one-sided surface was hit from behind, such as a ceiling from above.
    pub is_back_face: bool,
}

impl Hit {
    /// A hit on a surface that belongs to no body.
    pub fn new(distance: f32, point: Vec3, normal: Vec3) -> Self {
        Self { distance, point, normal, body: None, is_back_face: false }
    }

    /// Sets the body that was hit.
    #[must_use]
    pub fn on(self, body: Option<BodyId>) -> Self {
        Self { body, ..self }
    }
}

/// A physics engine's handle of a rigid body.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct BodyId(pub u64);

/// A physics engine's handle of a collider.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ColliderId(pub u64);

/// The bodies and colliders that belong to an entity or a character.
///
/// As a component it tells the runtime which collider is on which entity, so that feet do not stand
/// on their own capsule. It may also list a whole ragdoll that lies outside the hierarchy.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct PhysicsHandles {
    /// Rigid bodies, each with every collider attached to it.
    pub bodies: Vec<BodyId>,
    /// Single colliders.
    pub colliders: Vec<ColliderId>,
}

impl PhysicsHandles {
    const NONE: Self = Self { bodies: Vec::new(), colliders: Vec::new() };

    /// Lists these bodies and colliders.
    pub fn new(
        bodies: impl IntoIterator<Item = BodyId>,
        colliders: impl IntoIterator<Item = ColliderId>,
    ) -> Self {
        Self { bodies: bodies.into_iter().collect(), colliders: colliders.into_iter().collect() }
    }
}

/// Who a cast is made for, and what it ignores.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Caster {
    /// The entity that holds the constraint, where there is an ECS.
    pub entity: Option<EntityId>,
    /// The caster's own bodies and colliders, which its casts ignore.
    pub own: PhysicsHandles,
    /// Those on the entities above its character, which may be its controller or the level. Casts
    /// ignore a controller: a lone collider that is a capsule, or at most a metre across.
    pub above: PhysicsHandles,
}

impl Caster {
    pub(crate) const ANONYMOUS: Self =
        Self { entity: None, own: PhysicsHandles::NONE, above: PhysicsHandles::NONE };
}

/// An infinite horizontal plane.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct FlatGround {
    height: f32,
}

impl FlatGround {
    /// A floor at this world height.
    pub fn at(height: f32) -> Self {
        Self { height }
    }
}

impl Ground for FlatGround {
    fn cast(&self, _: &Caster, casts: &[Cast], hits: &mut [Option<Hit>]) {
        for (cast, hit) in casts.iter().zip(hits) {
            let distance = (cast.origin.y - cast.radius - self.height) / -cast.direction.y;
            let point = (cast.origin + cast.direction * distance).with_y(self.height);
            let is_hit = cast.direction.y < 0.0 && (0.0..=cast.length).contains(&distance);
            *hit = is_hit.then(|| Hit::new(distance, point, Vec3::Y));
        }
    }
}

/// No physics at all: each `FootIk` and `Walker` stands on a floor at its own
/// `fallback_ground_height`.
#[derive(Clone, Copy, Debug, Default)]
pub struct NoPhysics;

impl Ground for NoPhysics {
    fn cast(&self, _: &Caster, _: &[Cast], hits: &mut [Option<Hit>]) {
        hits.fill(None);
    }

    fn is_absent(&self) -> bool {
        true
    }
}

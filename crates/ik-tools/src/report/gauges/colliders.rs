//! How deep a bone or a link is in the spring colliders that it meets.

use glam::Vec3;
use ik_core::{ConstraintKind, SpringCollider};
use ik_scene::ik_world::BoundConstraint;

use crate::report::frame::Poses;

/// Steps of the search for a segment's deepest point. They leave 0.03% of its length.
const SEARCH_STEPS: usize = 20;

/// A collider in world space.
pub(super) struct Obstacle {
    head: Vec3,
    tail: Vec3,
    radius: f32,
    weight: f32,
    shape: Shape,
}

enum Shape {
    Solid,
    Hollow,
    /// Through the head, with its normal toward the tail.
    Plane,
}

impl Obstacle {
    /// The colliders of a chain or a cloth: those that it names, or all of its character's.
    pub fn all(poses: &Poses, bound: BoundConstraint, is_listed: bool) -> Vec<Self> {
        let scale = bound.character().settings().length_scale;
        let colliders = bound.character().constraints().filter(|other| {
            other.kind() == ConstraintKind::SpringCollider
                && (!is_listed || bound.linked("colliders").any(|named| named == other.bone()))
        });
        let placed = |other: BoundConstraint| {
            let collider = poses.settings::<SpringCollider>(other)?;
            let (tail, shape) = match (collider.normal, collider.inside) {
                (Some(normal), _) => (Some(collider.offset + normal), Shape::Plane),
                (None, true) => (collider.tail, Shape::Hollow),
                (None, false) => (collider.tail, Shape::Solid),
            };
            let [head, tail] = [collider.offset, tail.unwrap_or(collider.offset)]
                .map(|end| poses.offset_to_world(other.bone(), end * scale));
            let (radius, weight) = (collider.radius.max(0.0) * scale, collider.weight.min(1.0));
            // A boundary that is fading out has no place to measure from.
            let counts = weight == 1.0 || (weight > 0.0 && matches!(shape, Shape::Solid));
            counts.then_some(Self { head, tail, radius, weight, shape })
        };
        colliders.filter_map(placed).collect()
    }

    /// The depth of a sphere in it, in metres. Negative if it is clear.
    pub fn depth(&self, point: Vec3, radius: f32) -> f32 {
        let (axis, from_head) = (self.tail - self.head, point - self.head);
        let direction = axis.normalize_or_zero();
        let along = from_head.dot(direction);
        let distance = from_head.distance(direction * along.max(0.0).min(axis.length()));
        match self.shape {
            Shape::Solid => (self.radius + radius) * self.weight - distance,
            Shape::Hollow => distance - (self.radius - radius).max(0.0),
            Shape::Plane => radius - along,
        }
    }

    /// The greatest depth along a segment. In a solid the depth has one peak, which a ternary search
    /// finds; beyond a boundary it is greatest at an end.
    pub fn deepest(&self, [start, end]: [Vec3; 2], radius: f32) -> f32 {
        let at = |fraction: f32| self.depth(start.lerp(end, fraction), radius);
        let at_ends = at(0.0).max(at(1.0));
        if at_ends + start.distance(end) * 0.5 < 0.0 {
            return at_ends;
        }
        let (mut low, mut high) = (0.0, 1.0);
        for _ in 0..SEARCH_STEPS {
            let third = (high - low) / 3.0;
            if at(low + third) < at(high - third) { low += third } else { high -= third }
        }
        at((low + high) * 0.5).max(at_ends)
    }
}

//! A collider's shape, for drawing.

use glam::Vec3;
use hecs::Entity;

/// The triangles of a collider.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ColliderMesh {
    /// The entity that has the collider.
    pub entity: Entity,
    /// Vertices in the space of the entity's [`WorldPose`](crate::WorldPose), with its scale
    /// applied.
    pub positions: Vec<Vec3>,
    /// Vertex indices, counter-clockwise from outside.
    pub triangles: Vec<[u32; 3]>,
    /// Whether it approximates a curved surface, such as a ball or hills.
    pub is_smooth: bool,
    /// Whether feet pass through it.
    pub is_sensor: bool,
}

//! Written shapes as rapier's.

use glam::{Affine3A, Vec3};
use ik_core::Mesh;
use ik_physics_rapier::rapier3d::prelude::{Pose, SharedShape};

use super::terrain::heightfield;
use crate::Cause;
use crate::format::{Collider, Shape, Stairs};
use crate::models::SceneModel;

/// How much a shape may be shrunk or enlarged before rays can no longer be trusted on it.
const SCALES: std::ops::RangeInclusive<f32> = 1e-6..=1e6;
/// A ball or capsule that is stretched becomes a polyhedron with this many sides around.
const SIDES: u32 = 32;

/// A collider's shape at its final size. Copies in a crowd share it.
pub(crate) struct Solid {
    pub(super) shape: SharedShape,
    pub(super) is_sensor: bool,
}

impl Solid {
    /// `scale` is negative only along X, for a mirror. `model` is what a `Mesh` shape names.
    pub fn new(
        collider: &Collider,
        scale: Vec3,
        model: Option<&SceneModel>,
    ) -> Result<Self, Cause> {
        let needs = |needs| Cause::Needs { what: "this `Collider`", needs };
        if !scale.abs().to_array().iter().all(|factor| SCALES.contains(factor)) {
            return Err(needs("a scale between 1e-6 and 1e6 on every axis"));
        }
        let shape = match &collider.shape {
            Shape::Box(cuboid) => Some(cuboid_of(Vec3::from(cuboid.size) * scale.abs())),
            Shape::Ball(ball) => stretched(&SharedShape::ball(ball.radius), scale.abs()),
            Shape::Capsule(capsule) => {
                let half_straight = capsule.height / 2.0 - capsule.radius;
                stretched(&SharedShape::capsule_y(half_straight, capsule.radius), scale.abs())
            }
            Shape::Terrain(terrain) => Some(heightfield(terrain, scale)),
            Shape::Stairs(stairs) => Some(flight(stairs, scale.abs())),
            Shape::Mesh(_) => {
                let mesh = model.and_then(|model| triangles(model, scale));
                Some(mesh.ok_or(needs("a model with triangles of a finite size"))?)
            }
        };
        Ok(Self { shape: shape.ok_or(needs("a less extreme scale"))?, is_sensor: collider.sensor })
    }
}

fn cuboid_of(size: Vec3) -> SharedShape {
    SharedShape::cuboid(size.x / 2.0, size.y / 2.0, size.z / 2.0)
}

fn stretched(round: &SharedShape, scale: Vec3) -> Option<SharedShape> {
    // A rotation above it leaves rounding in the scale, which must not cost a ball its roundness.
    let is_uniform = scale.max_element() < scale.min_element() * 1.0001;
    let scale = if is_uniform { Vec3::splat(scale.y) } else { scale };
    round.scale_dyn(scale, SIDES).map(|shape| SharedShape(shape.into()))
}

/// Solid down to the origin's height, and rising along +Z from the origin.
fn flight(stairs: &Stairs, scale: Vec3) -> SharedShape {
    let step = Vec3::new(stairs.width, stairs.rise, stairs.run) * scale;
    let columns = (0..stairs.steps).map(|index| {
        let size = step.with_y(step.y * (index + 1) as f32);
        // Each reaches a little into the next, so that rounding leaves no crack for a ray.
        let overlap = if index + 1 < stairs.steps { step.z / 8.0 } else { 0.0 };
        let size = size.with_z(step.z + overlap);
        let centre = Vec3::new(0.0, size.y / 2.0, step.z * index as f32 + size.z / 2.0);
        (Pose::from_translation(centre), cuboid_of(size))
    });
    SharedShape::compound(columns.collect())
}

/// Every mesh of a model at rest, as one.
fn triangles(model: &SceneModel, scale: Vec3) -> Option<SharedShape> {
    let (mut vertices, mut triangles) = (Vec::new(), Vec::new());
    for mesh in model.model.meshes() {
        let first = u32::try_from(vertices.len()).ok()?;
        vertices
            .extend((0..mesh.positions.len()).map(|vertex| at_rest(model, mesh, vertex) * scale));
        triangles.extend(mesh.triangles.iter().map(|corners| corners.map(|corner| first + corner)));
    }
    let is_finite = vertices.iter().all(|vertex| vertex.length().is_finite());
    is_finite.then(|| SharedShape::trimesh(vertices, triangles).ok())?
}

fn at_rest(model: &SceneModel, mesh: &Mesh, vertex: usize) -> Vec3 {
    let moved = |by: Affine3A| by.transform_point3(mesh.positions[vertex]);
    let Some(skin) = mesh.skin.map(|skin| &model.model.skins()[skin]) else {
        return moved(model.rest[mesh.node]);
    };
    let influence = mesh.influences[vertex];
    let joints = influence.joints.map(usize::from).into_iter().zip(influence.weights);
    joints
        .map(|(joint, weight)| {
            moved(model.rest[skin.joints()[joint]] * skin.inverse_binds()[joint]) * weight
        })
        .sum()
}

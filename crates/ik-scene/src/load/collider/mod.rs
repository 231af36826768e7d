//! Builds rapier shapes from `Collider` components.

mod terrain;

use glam::{Affine3A, Vec3};
use ik_core::Mesh;
use ik_physics_rapier::rapier3d::prelude::{Pose, SharedShape};

use self::terrain::heightfield;
use crate::diagnostics::Cause;
use crate::format::{Collider, Shape, Stairs};
use crate::load::models::SceneModel;

/// The range of scale factors within which ray casts on a shape are reliable.
const SCALES: std::ops::RangeInclusive<f32> = 1e-6..=1e6;
/// A ball or capsule that is stretched becomes a polyhedron with this many sides around.
const SIDES: u32 = 32;
/// A scale whose largest and smallest factors are within this ratio counts as uniform.
const MAX_UNIFORM_RATIO: f32 = 1.0001;

/// A collider's shape at its final size. Copies in a crowd share it.
pub(crate) struct ColliderShape {
    pub shape: SharedShape,
    pub is_sensor: bool,
}

impl ColliderShape {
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
            Shape::Stairs(stairs) => Some(staircase(stairs, scale.abs())),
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
    // A rotated parent leaves rounding errors in the scale, which must not turn a ball into a hull.
    let is_uniform = scale.max_element() < scale.min_element() * MAX_UNIFORM_RATIO;
    let scale = if is_uniform { Vec3::splat(scale.y) } else { scale };
    round.scale_dyn(scale, SIDES).map(|shape| SharedShape(shape.into()))
}

/// Solid down to the origin's height, and rising along +Z from the origin.
fn staircase(stairs: &Stairs, scale: Vec3) -> SharedShape {
    let step = Vec3::new(stairs.width, stairs.rise, stairs.run) * scale;
    let columns = (0..stairs.steps).map(|index| {
        let size = step.with_y(step.y * (index + 1) as f32);
        // Each step overlaps the next a little, so that rounding leaves no crack for a ray.
        let overlap = if index + 1 < stairs.steps { step.z / 8.0 } else { 0.0 };
        let size = size.with_z(step.z + overlap);
        let centre = Vec3::new(0.0, size.y / 2.0, step.z * index as f32 + size.z / 2.0);
        (Pose::from_translation(centre), cuboid_of(size))
    });
    SharedShape::compound(columns.collect())
}

/// All meshes of a model in its rest pose, merged into one.
fn triangles(model: &SceneModel, scale: Vec3) -> Option<SharedShape> {
    let mut vertices = Vec::new();
    let mut triangles = Vec::new();
    for mesh in model.model.meshes() {
        let first = u32::try_from(vertices.len()).ok()?;
        vertices
            .extend((0..mesh.positions.len()).map(|vertex| at_rest(model, mesh, vertex) * scale));
        // Casts find a mesh's inside from its winding, which mirroring reverses.
        let is_mirrored = is_mirrored(model, mesh) != (scale.x < 0.0);
        let wound = |&[a, b, c]: &[u32; 3]| if is_mirrored { [c, b, a] } else { [a, b, c] };
        triangles.extend(
            mesh.triangles.iter().map(|triangle| wound(triangle).map(|corner| first + corner)),
        );
    }
    let is_finite = vertices.iter().all(|vertex| vertex.length().is_finite());
    is_finite.then(|| SharedShape::trimesh(vertices, triangles).ok())?
}

/// Whether the mesh's transform has a negative determinant. A skinned mesh uses its first joint's.
fn is_mirrored(model: &SceneModel, mesh: &Mesh) -> bool {
    let by_skin = mesh.skin.and_then(|skin| {
        let skin = &model.model.skins()[skin];
        Some(model.rest[*skin.joints().first()?] * skin.inverse_binds()[0])
    });
    by_skin.unwrap_or(model.rest[mesh.node]).matrix3.determinant() < 0.0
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

#[cfg(test)]
mod tests {
    use ik_core::{Cast, Caster, Ground, Model, Node, Skeleton, Transform};
    use ik_physics_rapier::RapierGround;
    use ik_physics_rapier::rapier3d::prelude::{ColliderBuilder, Cuboid, PhysicsWorld};

    use super::*;

    #[test]
    fn a_mirrored_mesh_is_still_solid_on_the_inside() {
        let plain = Vec3::ONE;
        let mirror = Vec3::new(-1.0, 1.0, 1.0);
        for (of_node, of_entity) in [(plain, mirror), (mirror, plain), (mirror, mirror)] {
            let node = Node::new("Crate", None, Transform::IDENTITY);
            let mut model = Model::new(Skeleton::new(vec![node]).unwrap());
            let (corners, faces) = Cuboid::new(Vec3::ONE).to_trimesh();
            model.add_mesh(Mesh::new(0, corners, faces)).unwrap();
            let rest = [Affine3A::from_scale(of_node)].into();
            let shape =
                triangles(&SceneModel { model: model.into(), rest, borrowed: None }, of_entity)
                    .unwrap();
            let mut physics = PhysicsWorld::new();
            physics.insert_collider(ColliderBuilder::new(shape), None);
            physics.step();

            let down = [2.0, 0.0].map(|y| Cast::ray(Vec3::new(0.3, y, 0.1), Vec3::NEG_Y, 5.0));
            let mut hits = [None; 2];
            RapierGround::new(&physics).cast(&Caster::default(), &down, &mut hits);
            let backs = hits.map(|hit| hit.map(|hit| hit.is_back_face));
            assert_eq!(backs, [Some(false), None], "{of_node} in {of_entity}");
        }
    }
}

//! Casts on one shape, in its own space.
//!
//! Rapier's own casts stop at the first surface, even when they start inside the shape. These
//! continue to what lies beyond, so composite shapes are cast on one part at a time.

mod convex;
mod heightfield;
mod hull;
mod mesh;
mod triangle;
mod voxels;

use ik_core::Hit;
use rapier3d::math::Pose;
use rapier3d::parry::shape::{CompositeShape, Shape, TypedShape};

use self::heightfield::Columns;
use crate::nearest::nearest_leaf;
use crate::sweep::Sweep;

/// A normal whose squared length is this close to 1 is not normalised again.
const UNIT_TOLERANCE: f32 = 1e-6;

/// A shape at a pose. Sweeps and hits are in the space that the pose is given in.
pub(crate) struct Posed<'a> {
    shape: &'a dyn Shape,
    pose: &'a Pose,
    /// For a heightfield that is not rotated.
    columns: Option<Columns<'a>>,
}

impl<'a> Posed<'a> {
    #[inline]
    pub fn new(shape: &'a dyn Shape, pose: &'a Pose) -> Self {
        let columns = match shape.as_typed_shape() {
            TypedShape::HeightField(field) if pose.rotation == Pose::IDENTITY.rotation => {
                Some(Columns::new(field))
            }
            _ => None,
        };
        Self { shape, pose, columns }
    }

    #[inline]
    pub fn cast(&self, sweep: &Sweep) -> Option<Hit> {
        let (origin, direction) = (sweep.origin - self.pose.translation, sweep.direction);
        let is_vertical = sweep.is_ray() && direction.x == 0.0 && direction.z == 0.0;
        let columns = self.columns.as_ref().filter(|_| is_vertical);
        let Some((height, normal)) = columns.and_then(|columns| columns.surface_at(origin)) else {
            return cast_posed(self.shape, self.pose, sweep);
        };
        let distance = (height - origin.y) * direction.y;
        let normal = if direction.y > 0.0 { -normal } else { normal };
        (0.0..=sweep.length).contains(&distance).then(|| sweep.hit(distance, normal))
    }
}

fn cast_posed(shape: &dyn Shape, pose: &Pose, sweep: &Sweep) -> Option<Hit> {
    // Most ground is not rotated.
    let is_rotated = pose.rotation != Pose::IDENTITY.rotation;
    let moved = Sweep { origin: sweep.origin - pose.translation, ..*sweep };
    let local = cast(shape, &if is_rotated { sweep.local_to(pose) } else { moved })?;
    // A shape with no area, such as a segment, may give no normal: nothing can stand on it.
    let normal = if is_rotated { pose.rotation * local.normal } else { local.normal };
    let is_unit = (normal.length_squared() - 1.0).abs() < UNIT_TOLERANCE;
    let normal = if is_unit { normal } else { normal.try_normalize()? };
    let mut hit = sweep.hit(local.distance, normal);
    hit.is_back_face = local.is_back_face;
    Some(hit)
}

fn cast(shape: &dyn Shape, sweep: &Sweep) -> Option<Hit> {
    match shape.as_typed_shape() {
        TypedShape::HeightField(field) => heightfield::cast(field, sweep),
        TypedShape::TriMesh(mesh) => mesh::cast(mesh, sweep),
        TypedShape::Voxels(voxels) => voxels::cast(voxels, sweep),
        TypedShape::RoundCuboid(shape) => convex::cast_rounded(shape, sweep),
        TypedShape::RoundTriangle(shape) => convex::cast_rounded(shape, sweep),
        TypedShape::RoundCylinder(shape) => convex::cast_rounded(shape, sweep),
        TypedShape::RoundCone(shape) => convex::cast_rounded(shape, sweep),
        TypedShape::RoundConvexPolyhedron(shape) => convex::cast_rounded(shape, sweep),
        _ => match shape.as_composite_shape() {
            Some(parts) => cast_on_parts(parts, sweep),
            None => convex::cast(shape, sweep),
        },
    }
}

fn cast_on_parts(parts: &dyn CompositeShape, sweep: &Sweep) -> Option<Hit> {
    let cast_on_part = |index| {
        let mut hit = None;
        parts.map_part_at(index, &mut |pose, part, _| {
            hit = cast_posed(part, pose.unwrap_or(&Pose::IDENTITY), sweep);
        });
        hit
    };
    nearest_leaf(parts.bvh(), sweep, cast_on_part).hit
}

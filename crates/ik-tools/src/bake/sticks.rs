//! A skin and a mesh for a bare skeleton: a viewer then shows it, and Blender makes it an armature.

use glam::{Affine3A, Vec3};
use ik_core::{Influence, Mesh, Model, ModelError, Skeleton, Skin};

const COLOR: [f32; 4] = [0.8, 0.72, 0.6, 1.0];
/// A bone's radius, and how far along it is widest, as shares of its length.
const BONE_RADIUS: f32 = 0.08;
const WIDEST_AT: f32 = 0.15;
/// A joint's radius, as a share of the median bone's length.
const JOINT_RADIUS: f32 = 0.08;
/// In metres, for a skeleton whose joints are all in one place.
const FALLBACK_LENGTH: f32 = 0.3;

/// A place at rest, and the joint that carries it.
type Point = (Vec3, u16);

/// Draws a knob at each joint, and a spindle from its parent to it. Node 0 is the root.
pub(super) fn model(skeleton: Skeleton) -> Result<Model, ModelError> {
    // A vertex cannot name a later joint.
    let rest: Vec<_> = skeleton.model_pose(&[]).into_iter().zip(0..=u16::MAX).collect();
    let point = |node: usize| rest.get(node).map(|&(at, joint)| (at.translation.into(), joint));
    let links = skeleton.nodes().iter().enumerate();
    let mut bones: Vec<(Point, Point)> =
        links.filter_map(|(index, node)| point(node.parent?).zip(point(index))).collect();
    // A root with several children is a stand for them, and some may be targets.
    if bones.iter().filter(|(from, _)| from.1 == 0).count() > 1 {
        bones.retain(|(from, _)| from.1 != 0);
    }
    let length = |(from, to): &(Point, Point)| from.0.distance(to.0);
    bones.retain(|bone| length(bone).is_normal());
    let mut lengths: Vec<_> = bones.iter().map(length).collect();
    lengths.sort_by(f32::total_cmp);
    let radius = lengths.get(lengths.len() / 2).unwrap_or(&FALLBACK_LENGTH) * JOINT_RADIUS;

    let mut mesh = Mesh::new(0, Vec::new(), Vec::new());
    for bone in &bones {
        add_spindle(&mut mesh, *bone, WIDEST_AT, length(bone) * BONE_RADIUS);
    }
    for (centre, joint) in (0..rest.len()).filter_map(point) {
        let [low, high] = [-radius, radius].map(|height| (centre + Vec3::Y * height, joint));
        add_spindle(&mut mesh, (low, high), 0.5, radius);
    }

    // Nothing undoes a scale of zero.
    let inverse = |at: Affine3A| Some(at.inverse()).filter(Affine3A::is_finite).unwrap_or_default();
    let skin = Skin::new(rest.iter().map(|&(at, joint)| (joint.into(), inverse(at))));
    let mut model = Model::new(skeleton);
    mesh.skin = Some(model.add_skin(skin)?);
    mesh.color = COLOR;
    model.add_mesh(mesh)?;
    Ok(model)
}

/// An octahedron. Only its tip follows the far joint, so it stretches with the bone.
fn add_spindle(mesh: &mut Mesh, (base, tip): (Point, Point), widest_at: f32, radius: f32) {
    let Some(direction) = (tip.0 - base.0).try_normalize() else { return };
    let (waist, side) = (base.0.lerp(tip.0, widest_at), direction.any_orthonormal_vector());
    let ring = [side, direction.cross(side), -side, -direction.cross(side)];
    let ring = ring.map(|out| (waist + out * radius, base.1));
    let first = mesh.positions.len() as u32;
    for (position, joint) in ring.into_iter().chain([base, tip]) {
        mesh.positions.push(position);
        mesh.influences.push(Influence { joints: [joint, 0, 0, 0], weights: [1.0, 0.0, 0.0, 0.0] });
    }
    for corner in 0..4 {
        let (this, next) = (first + corner, first + (corner + 1) % 4);
        mesh.triangles.extend([[next, this, first + 4], [this, next, first + 5]]);
    }
}

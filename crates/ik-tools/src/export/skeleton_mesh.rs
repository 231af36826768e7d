//! Generates a skinned mesh for a bare skeleton, so that viewers show it and Blender imports it as
//! an armature.

use glam::{Affine3A, Vec3};
use ik_core::{Influence, Mesh, Model, ModelError, Skeleton, Skin};

const COLOR: [f32; 4] = [0.8, 0.72, 0.6, 1.0];
/// A bone's radius and the position of its widest point, as fractions of its length.
const BONE_RADIUS: f32 = 0.08;
const WIDEST_AT: f32 = 0.15;
/// A joint's radius, as a fraction of the median bone's length.
const JOINT_RADIUS: f32 = 0.08;
/// The bone length to assume if all joints coincide, in metres.
const FALLBACK_LENGTH: f32 = 0.3;

/// A rest position in model space, and the joint that it is skinned to.
#[derive(Clone, Copy)]
struct SkinnedPoint {
    position: Vec3,
    joint: u16,
}

/// Builds a model with an octahedron at each joint and one along each bone. Node 0 is the root.
pub(crate) fn model(skeleton: Skeleton) -> Result<Model, ModelError> {
    // Joint indices are 16 bits, so any further joints are left out.
    let rest: Vec<_> = skeleton.model_pose(&[]).into_iter().zip(0..=u16::MAX).collect();
    let point = |node: usize| {
        rest.get(node).map(|&(transform, joint)| SkinnedPoint {
            position: transform.translation.into(),
            joint,
        })
    };
    let links = skeleton.nodes().iter().enumerate();
    let mut bones: Vec<(SkinnedPoint, SkinnedPoint)> =
        links.filter_map(|(index, node)| point(node.parent?).zip(point(index))).collect();
    // A root with several children only groups them, and some may be targets: draw no bones from
    // it.
    if bones.iter().filter(|(from, _)| from.joint == 0).count() > 1 {
        bones.retain(|(from, _)| from.joint != 0);
    }
    let length = |(from, to): &(SkinnedPoint, SkinnedPoint)| from.position.distance(to.position);
    bones.retain(|bone| length(bone).is_normal());
    let mut lengths: Vec<_> = bones.iter().map(length).collect();
    lengths.sort_by(f32::total_cmp);
    let radius = lengths.get(lengths.len() / 2).unwrap_or(&FALLBACK_LENGTH) * JOINT_RADIUS;

    let mut mesh = Mesh::new(0, Vec::new(), Vec::new());
    for bone in &bones {
        add_octahedron(&mut mesh, *bone, WIDEST_AT, length(bone) * BONE_RADIUS);
    }
    for SkinnedPoint { position: centre, joint } in (0..rest.len()).filter_map(point) {
        let [low, high] = [-radius, radius]
            .map(|height| SkinnedPoint { position: centre + Vec3::Y * height, joint });
        let widest_at = 0.5;
        add_octahedron(&mut mesh, (low, high), widest_at, radius);
    }

    // A transform with zero scale has no inverse.
    let inverse = |transform: Affine3A| {
        Some(transform.inverse()).filter(Affine3A::is_finite).unwrap_or_default()
    };
    let skin = Skin::new(rest.iter().map(|&(transform, joint)| (joint.into(), inverse(transform))));
    let mut model = Model::new(skeleton);
    mesh.skin = Some(model.add_skin(skin)?);
    mesh.color = COLOR;
    model.add_mesh(mesh)?;
    Ok(model)
}

/// Adds an octahedron. Only its tip follows the far joint, so it stretches with the bone.
fn add_octahedron(
    mesh: &mut Mesh,
    (base, tip): (SkinnedPoint, SkinnedPoint),
    widest_at: f32,
    radius: f32,
) {
    let Some(direction) = (tip.position - base.position).try_normalize() else { return };
    let waist = base.position.lerp(tip.position, widest_at);
    let side = direction.any_orthonormal_vector();
    let ring = [side, direction.cross(side), -side, -direction.cross(side)];
    let ring = ring.map(|out| SkinnedPoint { position: waist + out * radius, joint: base.joint });
    let first = mesh.positions.len() as u32;
    for SkinnedPoint { position, joint } in ring.into_iter().chain([base, tip]) {
        mesh.positions.push(position);
        mesh.influences.push(Influence { joints: [joint, 0, 0, 0], weights: [1.0, 0.0, 0.0, 0.0] });
    }
    for corner in 0..4 {
        let this = first + corner;
        let next = first + (corner + 1) % 4;
        mesh.triangles.extend([[next, this, first + 4], [this, next, first + 5]]);
    }
}

//! A few vertices that stand for the bulk of a humanoid, to keep it out of the floor.

use std::collections::BTreeMap;

use glam::Vec3;

use super::Recognition;
use super::anatomy::Anatomy;
use crate::skeleton::HumanBone;

/// The outermost vertices of the trunk, the head and the thighs at rest, each with its joint.
///
/// Those below the knees are left out: they are a robe's, which may drag on the floor.
pub(super) fn find(anatomy: &Anatomy, body: &Recognition) -> Vec<(usize, Vec3)> {
    let Some(humanoid) = &body.humanoid else { return Vec::new() };
    let height = |point: Vec3| point.dot(body.facing.up);
    let knees = humanoid.legs().map(|leg| height(anatomy.position(leg.mid)));
    let lowest = knees.fold(f32::MIN, f32::max);
    let ends =
        [HumanBone::Hips, HumanBone::Head, HumanBone::LeftUpperLeg, HumanBone::RightUpperLeg];
    // Some rigs weight the skull to a tip above the head. Longer chains there are hair, which swings.
    let under_head =
        body.bone(HumanBone::Head).into_iter().flat_map(|head| &anatomy.children[head]);
    let skull = under_head.filter(|&&child| anatomy.children[child].is_empty());
    let others = humanoid.spine.iter().chain(&humanoid.neck).chain(skull).copied();
    let joints = ends.into_iter().filter_map(|role| body.bone(role)).chain(others);

    let mut owned = BTreeMap::from_iter(joints.map(|joint| (joint, Vec::new())));
    for vertex in anatomy.skin.owned_vertices().filter(|vertex| height(vertex.position) > lowest) {
        owned.entry(vertex.owner).and_modify(|vertices| vertices.push(vertex));
    }
    let mut outline = Vec::new();
    for (joint, mut vertices) in owned {
        // A rigid mesh on a skinned trunk is a cape or a shield, and bears no weight. A helmet does.
        if Some(joint) != body.bone(HumanBone::Head)
            && vertices.iter().any(|vertex| vertex.is_skinned)
        {
            vertices.retain(|vertex| vertex.is_skinned);
        }
        let farthest = |direction: Vec3| {
            let positions = vertices.iter().map(|vertex| vertex.position);
            positions.max_by(|a, b| a.dot(direction).total_cmp(&b.dot(direction)))
        };
        outline.extend(directions().filter_map(farthest).map(|position| (joint, position)));
    }
    outline
}

/// Toward the faces, edges and corners of a cube.
fn directions() -> impl Iterator<Item = Vec3> {
    let cells = (0..27)
        .map(|cell| Vec3::from([cell % 3, cell / 3 % 3, cell / 9].map(|step| step as f32 - 1.0)));
    cells.filter(|&direction| direction != Vec3::ZERO)
}

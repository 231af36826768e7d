//! A few vertices that stand for the bulk of a humanoid, to keep it out of the floor.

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
    let joints =
        ends.into_iter().filter_map(|role| body.bone(role)).chain(humanoid.spine.iter().copied());

    let mut vertices = vec![None; anatomy.rest.len()];
    joints.for_each(|joint| vertices[joint] = Some(Vec::new()));
    for (joint, vertex) in
        anatomy.skin.owned_vertices().filter(|&(_, vertex)| height(vertex) > lowest)
    {
        vertices[joint].iter_mut().for_each(|owned| owned.push(vertex));
    }
    let mut outline = Vec::new();
    for (joint, owned) in
        vertices.iter().enumerate().filter_map(|(joint, owned)| Some((joint, owned.as_ref()?)))
    {
        let farthest = |direction: Vec3| {
            owned.iter().copied().max_by(|a, b| a.dot(direction).total_cmp(&b.dot(direction)))
        };
        outline.extend(directions().filter_map(farthest).map(|vertex| (joint, vertex)));
    }
    outline
}

/// Toward the faces, edges and corners of a cube.
fn directions() -> impl Iterator<Item = Vec3> {
    let cells = (0..27)
        .map(|cell| Vec3::from([cell % 3, cell / 3 % 3, cell / 9].map(|step| step as f32 - 1.0)));
    cells.filter(|&direction| direction != Vec3::ZERO)
}

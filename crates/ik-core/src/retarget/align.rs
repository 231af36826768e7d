//! Brings two skeletons that share their bones' names to one reference pose: the rest pose of the
//! clip's own.

use super::RestRig;
use super::source::Source;
use crate::math::{Mat3, Quat, Vec3};

/// Another quarter turn must fit the rest poses this much better than the last best one. A fit is
/// 1 if all bones agree.
const MIN_BETTER_FIT: f32 = 0.05;

/// Sets how both lie in standard space, and leaves `source` at rest. `sources` has the namesake of
/// each node of `rig`. Returns the lengths of the bones that they share: the clip's, then the model's.
pub(super) fn align(
    source: &mut Source,
    rig: &mut RestRig,
    sources: &[Option<usize>],
) -> Vec<[f32; 2]> {
    let upright = Quat::from(source.rig.body.facing.correction());
    source.rig.to_standard = upright;
    source.rig.to_reference.fill(upright);
    source.rig.origin = Vec3::UP * source.rig.body.bottom;
    source.rest();
    let bones = shared_bones(source, rig, sources);
    turn_model(rig, &bones, upright);
    swing_chains(rig, &bones);
    bones.iter().map(|bone| [bone.in_clip.length(), bone.in_model.length()]).collect()
}

/// A bone that both skeletons have, as the vector from a joint to its child at rest.
struct SharedBone {
    /// The joint, in the model.
    joint: usize,
    /// In standard space.
    in_clip: Vec3,
    /// In the model's space.
    in_model: Vec3,
}

/// The bones in which the two can be compared, parents first. Those that place the body say where
/// it is and not how it is built, so they count only if there are no others.
fn shared_bones(source: &Source, rig: &RestRig, sources: &[Option<usize>]) -> Vec<SharedBone> {
    let is_placing = rig.placing_nodes();
    let linked_above = rig.nearest(|node| sources[node].is_some());
    let bone = |&child: &usize| {
        let joint = linked_above[rig.parent(child)?]?;
        let in_clip =
            source.nodes[sources[child]?].position - source.nodes[sources[joint]?].position;
        Some((child, SharedBone { joint, in_clip, in_model: rig.offset(joint, child) }))
    };
    let bones =
        rig.skeleton.parent_first().iter().filter(|&&node| rig.body.is_bone[node]).filter_map(bone);
    let (placing, others): (Vec<_>, Vec<_>) = bones.partition(|&(child, _)| is_placing[child]);
    (if others.is_empty() { placing } else { others }).into_iter().map(|(_, bone)| bone).collect()
}

/// Turns the whole model by the quarter turns that best lay it along the clip's skeleton.
fn turn_model(rig: &mut RestRig, bones: &[SharedBone], same_axes: Quat) {
    let total: f32 = bones.iter().map(|bone| bone.in_model.length()).sum();
    let fit = |turn: Quat| {
        bones
            .iter()
            .map(|bone| (turn * bone.in_model).dot(bone.in_clip.normalize_or(Vec3::ZERO)))
            .sum::<f32>()
    };
    let better = |best: Quat, turn: Quat| {
        if fit(turn) > fit(best) + MIN_BETTER_FIT * total { turn } else { best }
    };
    rig.to_standard = quarter_turns().fold(same_axes, better);
    let is_upright = (rig.to_standard * Vec3::from(rig.body.facing.up)).y > 0.5;
    rig.origin = Vec3::UP * if is_upright { rig.body.bottom } else { 0.0 };
}

/// Swings each joint that has one child to point as its namesake does.
fn swing_chains(rig: &mut RestRig, bones: &[SharedBone]) {
    let mut below = vec![Vec::new(); rig.len()];
    bones.iter().for_each(|bone| below[bone.joint].push(bone));
    for &node in rig.skeleton.parent_first() {
        let inherited = rig.parent(node).map_or(rig.to_standard, |parent| rig.to_reference[parent]);
        rig.to_reference[node] = match below[node][..] {
            [bone] => Quat::swing(inherited * bone.in_model, bone.in_clip) * inherited,
            _ => inherited,
        };
    }
}

/// The 24 rotations that take axes to axes.
fn quarter_turns() -> impl Iterator<Item = Quat> {
    let axes = || [Vec3::LEFT, Vec3::UP, Vec3::FORWARD].into_iter().flat_map(|axis| [axis, -axis]);
    let pairs =
        axes().flat_map(move |y| axes().map(move |x| (x, y))).filter(|&(x, y)| x.dot(y) == 0.0);
    pairs.map(|(x, y)| Mat3 { x, y, z: x.cross(y) }.orthonormal_rotation())
}

//! Gives a humanoid's joints their roles, from the limbs and the head that were found.

use std::collections::BTreeMap;

use super::humanoid::FoundHumanoid;
use super::labels::Labels;
use super::{Humanoid, Part, Sole, fingers};
use crate::skeleton::HumanBone::{self, *};

pub(super) type Roles = BTreeMap<HumanBone, usize>;

/// The joints of the spine and of the neck, from below.
pub(super) fn spine_and_neck(
    labels: &Labels,
    body: &FoundHumanoid,
    head: Option<usize>,
) -> [Vec<usize>; 2] {
    let anatomy = labels.anatomy;
    let Some(hips) = body.humanoid.hips else { return Default::default() };
    let to_head = head.map_or_else(Vec::new, |head| anatomy.path(hips, head));
    let Some((_, below_head)) = to_head.split_last() else {
        return [body.chest.map_or_else(Vec::new, |chest| anatomy.path(hips, chest)), Vec::new()];
    };
    // 3ds Max hangs the collars on the neck, so the neck may start below where the arms meet.
    let is_neck =
        |&joint: &usize| labels.mapped(Neck) == Some(joint) || labels.stem(joint) == "neck";
    let is_above_chest =
        |&joint: &usize| body.chest.is_some_and(|chest| !anatomy.subtree_contains(joint, chest));
    let place_of = |role| below_head.iter().position(|&j| labels.corrected(role) == Some(Some(j)));
    let lowest_neck =
        [UpperChest, Chest, Spine].into_iter().find_map(place_of).map_or(0, |at| at + 1);
    let first_of_neck = match labels.corrected(Neck) {
        Some(_) => place_of(Neck),
        None => below_head
            .iter()
            .position(|joint| is_neck(joint) || is_above_chest(joint))
            .map(|first| first.max(lowest_neck)),
    };
    let (spine, neck) = below_head.split_at(first_of_neck.unwrap_or(below_head.len()));
    [spine.iter().skip(place_of(Spine).unwrap_or(0)).copied().collect(), neck.to_vec()]
}

/// The roles of a humanoid. The humanoid map has the last word on those that it gives.
pub(super) fn of_humanoid(
    labels: &Labels,
    body: &Humanoid,
    head: Option<usize>,
    soles: &[Sole],
) -> Roles {
    let spine = &body.spine[..];
    let mut found = vec![
        (Hips, body.hips),
        (Spine, spine.first().copied()),
        (Chest, spine.get((spine.len() / 2).max(1)).copied()),
        (UpperChest, spine.last().copied().filter(|_| spine.len() > 2)),
        (Neck, body.neck.first().copied()),
        (Head, head),
    ];
    if let Some(head) = head {
        found.extend([Jaw, LeftEye, RightEye].map(|role| (role, labels.face(head, role))));
    }
    let mut has_swapped_sides = false;
    for part in Part::ALL {
        let Some(limb) = body.limb(part) else { continue };
        has_swapped_sides |= labels.mapped(part.roles()[0].mirrored()) == Some(limb.upper);
        found.extend(part.roles().into_iter().zip(limb.joints().map(Some)));
        if part.is_leg() {
            let sole = soles.iter().find(|sole| sole.ankle == limb.end);
            found.push((part.on_its_side(LeftToes), sole.and_then(|sole| sole.toe)));
        } else {
            found.push((part.on_its_side(LeftShoulder), collar(labels, body, limb.upper)));
            let fingers = fingers::find(labels, limb.end);
            found.extend(fingers.map(|(role, joint)| (part.on_its_side(role), Some(joint))));
        }
    }
    let map = labels.anatomy.model.map;
    let is_free = |node: &usize| !map.values().any(|mapped| mapped == node);
    let guessed = found.into_iter().filter_map(|(role, node)| Some((role, node.filter(is_free)?)));
    let has_corrected_toe = |role: HumanBone| {
        let foot = if role == LeftToes { body.left_leg } else { body.right_leg };
        let sole = foot.and_then(|leg| labels.anatomy.model.corrected.soles.get(&leg.end));
        matches!(role, LeftToes | RightToes) && sole.is_some_and(|sole| sole.toe.is_some())
    };
    let mapped = map
        .iter()
        .map(|(&role, &node)| (if has_swapped_sides { role.mirrored() } else { role }, node));
    guessed.chain(mapped.filter(|&(role, _)| !has_corrected_toe(role))).collect()
}

/// The first joint on the way from the trunk to an arm's shoulder, if there is one.
fn collar(labels: &Labels, body: &Humanoid, shoulder: usize) -> Option<usize> {
    let anatomy = labels.anatomy;
    let others =
        body.arms().chain(body.legs()).map(|limb| limb.upper).filter(|&upper| upper != shoulder);
    let others = Vec::from_iter(others.chain(body.spine.last().copied()));
    let is_off_trunk = |&joint: &usize| {
        !others.is_empty() && !others.iter().any(|&other| anatomy.subtree_contains(joint, other))
    };
    anatomy.self_and_ancestors(shoulder).skip(1).take_while(is_off_trunk).last()
}

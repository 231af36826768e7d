//! Finds a bone by name or path, at or under one entity.

use ik_core::{HumanBone, Name};

use super::ControlError;
use crate::bind::is_skin_joint;
use crate::hierarchy::{Hierarchy, Id, Region};

/// Limits the names compared for a suggestion, so that a typo in a large level does not cost a
/// frame.
const MAX_TRIED_NAMES: usize = 2000;

/// What calls on `top` can reach under it: its own character, or from outside any body, its scope.
pub(super) fn region_of(tree: &Hierarchy, top: Id) -> Region {
    if tree.is_outside_bodies(top) {
        Region::Scope(tree.scope(top))
    } else {
        Region::Character(tree.character(top))
    }
}

/// The bone that a name or a path such as `LeftArm/Hand` leads to from `top`.
pub(super) fn find(
    tree: &Hierarchy,
    top: Id,
    bone: &str,
    suits: &dyn Fn(Id) -> bool,
) -> Result<Id, ControlError> {
    let step = |above, name: &str, suits: &dyn Fn(Id) -> bool| {
        best_match(tree, above, name, suits)
            .or_else(|| by_role(tree, above, name, suits))
            .ok_or_else(|| ControlError::NoSuchBone {
                bone: bone.into(),
                near: Name::suggest(name, names_under(tree, above)),
            })
    };
    let Some((path, last)) = bone.rsplit_once('/') else { return step(top, bone, suits) };
    // A name may contain a slash, so it is tried whole before it is read as a path.
    if let Some(whole) = best_match(tree, top, bone, suits) {
        return Ok(whole);
    }
    let above = path.split('/').try_fold(top, |above, name| step(above, name, &|_| true))?;
    step(above, last, suits)
}

/// An exact name beats a loose one. Then one that `suits` the call wins, then a skin joint, then
/// the nearest.
fn best_match(tree: &Hierarchy, top: Id, name: &str, suits: &dyn Fn(Id) -> bool) -> Option<Id> {
    let key = Name::match_key(name);
    let region = region_of(tree, top);
    let listed = || tree.named(key, region);
    let same_key = tree.filter_subtree(top, region, listed, |id| tree.name_key(id) == Some(key));
    let matches = same_key.filter_map(|id| Some((tree.name(id).answers_to(name)?, id)));
    let rank = |(quality, id)| (quality, !suits(id), !is_skin_joint(tree, id), tree.depth(id), id);
    // Unlike `min_by_key`, this ranks nothing where there is only one match.
    matches.min_by(|&one, &other| rank(one).cmp(&rank(other))).map(|(_, id)| id)
}

/// The bone under `top` that has the role of that name. One that `suits` the call wins.
fn by_role(tree: &Hierarchy, top: Id, name: &str, suits: &dyn Fn(Id) -> bool) -> Option<Id> {
    let role = HumanBone::from_name(name)?;
    let bones = || {
        let bones = tree
            .role_sources(top, region_of(tree, top))
            .filter_map(|owner| tree.bone_with_role(owner, role));
        bones.filter(|&bone| tree.is_under(bone, top))
    };
    bones().find(|&bone| suits(bone)).or_else(|| bones().next())
}

fn names_under(tree: &Hierarchy, top: Id) -> impl Iterator<Item = &Name> {
    let can_be_found =
        move |&id: &Id| region_of(tree, top).contains(tree, id) && tree.name_key(id).is_some();
    tree.walk(top).take(MAX_TRIED_NAMES).filter(can_be_found).map(|id| tree.name(id))
}

//! The name rules, at or under one entity.

use ik_core::Name;

use super::ControlError;
use crate::bind::is_skin_joint;
use crate::hierarchy::{Hierarchy, Id};

/// The most names that are tried for a suggestion, so that a slip in a level does not cost a frame.
const MAX_TRIED_NAMES: usize = 2000;

/// The bone that a name or a path such as `LeftArm/Hand` leads to from `top`.
pub(super) fn find(tree: &Hierarchy, top: Id, bone: &str) -> Result<Id, ControlError> {
    // A name may hold a slash of its own, so it is tried whole before it is read as a path.
    if let Some(id) = best_match(tree, top, bone) {
        return Ok(id);
    }
    bone.split('/').try_fold(top, |above, step| {
        best_match(tree, above, step).ok_or_else(|| ControlError::NoSuchBone {
            bone: bone.into(),
            near: Name::suggest(step, names_under(tree, above)),
        })
    })
}

/// An exact name beats a loose one, then a skin joint another node, then the nearer the farther.
fn best_match(tree: &Hierarchy, top: Id, name: &str) -> Option<Id> {
    let key = Name::match_key(name);
    let listed = || tree.named(key, Some(tree.scope(top)));
    let alike = tree.among(top, listed, |id| tree.name_key(id) == Some(key));
    let matches = alike.filter_map(|id| Some((tree.record(id).name.answers_to(name)?, id)));
    let rank = |(quality, id)| (quality, !is_skin_joint(tree, id), tree.depth(id), id);
    // Unlike `min_by_key`, this ranks nothing where there is only one match.
    matches.min_by(|&one, &other| rank(one).cmp(&rank(other))).map(|(_, id)| id)
}

fn names_under(tree: &Hierarchy, top: Id) -> impl Iterator<Item = &Name> {
    let can_be_found =
        move |&id: &Id| tree.scope(id) == tree.scope(top) && tree.name_key(id).is_some();
    tree.walk(top).take(MAX_TRIED_NAMES).filter(can_be_found).map(|id| &tree.record(id).name)
}

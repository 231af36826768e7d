//! Resolves a role name, such as `LeftFoot`, that no entity has.

use ik_core::HumanBone;

use super::watch::Watch;
use crate::hierarchy::{Hierarchy, Id};

/// The first bone that `fits` and has the role of that name in a model at, above or under `from`.
pub(super) fn find_by_role(
    tree: &Hierarchy,
    from: Id,
    name: &str,
    fits: impl Fn(Id) -> bool,
    watches: &mut Vec<Watch>,
) -> Option<Id> {
    let role = HumanBone::from_name(name)?;
    tree.role_sources(from).find_map(|owner| {
        // Any of these may get a model, or a child that has one.
        watches.push(Watch::Entity(owner));
        let bone = tree.bone_with_role(owner, role).filter(|&bone| fits(bone));
        match bone {
            Some(bone) => watches.push(Watch::Entity(bone.owner())),
            None if tree.is_under(owner, from) => watches.push(Watch::ChildrenOf(owner)),
            None => {}
        }
        bone
    })
}

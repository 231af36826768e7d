//! Resolves a role name, such as `LeftFoot`, that no entity has.

use ik_core::HumanBone;

use super::watch::Watch;
use crate::hierarchy::{Hierarchy, Id, Region};

/// The first bone that `fits` and has the role of that name in a model near `from`.
pub(super) fn find_by_role(
    tree: &Hierarchy,
    from: Id,
    region: Region,
    name: &str,
    fits: impl Fn(Id) -> bool,
    watches: &mut Vec<Watch>,
) -> Option<Id> {
    let role = HumanBone::from_name(name)?;
    tree.role_sources(from, region).find_map(|owner| {
        // Any of these may get a model, or a child that has one.
        watches.push(Watch::Entity(owner));
        let bone = tree.bone_with_role(owner, role).filter(|&bone| fits(bone));
        watches.push(bone.map_or(Watch::ChildrenOf(owner), |bone| Watch::Entity(bone.owner())));
        bone
    })
}

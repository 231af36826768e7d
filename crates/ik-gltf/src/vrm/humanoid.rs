//! The humanoid map.

use ik_core::{HumanBone, Model};

use super::entry::{Entry, OrWarn};
use crate::error::Result;
use crate::{Cause, Loss, Warning};

/// The thumb's joints as 0.x names them.
const OLD_THUMBS: [(&str, HumanBone); 4] = [
    ("leftThumbProximal", HumanBone::LeftThumbMetacarpal),
    ("leftThumbIntermediate", HumanBone::LeftThumbProximal),
    ("rightThumbProximal", HumanBone::RightThumbMetacarpal),
    ("rightThumbIntermediate", HumanBone::RightThumbProximal),
];

pub(super) fn add_map(model: &mut Model, extensions: &Entry, warnings: &mut Vec<Warning>) {
    let map_in = |extension| extensions.member(extension).member("humanoid").member("humanBones");
    // A VRM animation maps its own nodes, in the form that a 1.0 avatar does.
    let avatar = Some(map_in("VRMC_vrm")).filter(Entry::is_present);
    let vrm1 = avatar.unwrap_or_else(|| map_in("VRMC_vrm_animation"));
    let vrm0 = map_in("VRM");
    let added = if vrm1.is_present() {
        let add = |name| add_bone(model, &vrm1.member(name), name, &[]);
        vrm1.keys().map(|names| Vec::from_iter(names.into_iter().map(add)))
    } else {
        let add = |entry| add_old_bone(model, entry);
        vrm0.items().map(|entries| Vec::from_iter(entries.into_iter().map(add)))
    };
    for outcome in added.unwrap_or_else(|error| vec![Err(error)]) {
        outcome.or_warn(Loss::HumanBone, warnings);
    }
}

fn add_old_bone(model: &mut Model, entry: Entry) -> Result<()> {
    if entry.member("node").is_no_node() {
        return Ok(());
    }
    add_bone(model, &entry, entry.member("bone").read()?, &OLD_THUMBS)
}

fn add_bone(
    model: &mut Model,
    entry: &Entry,
    name: &str,
    renamed: &[(&str, HumanBone)],
) -> Result<()> {
    let standard = HumanBone::ALL.iter().map(|&bone| (bone.name(), bone));
    let mut bones = renamed.iter().copied().chain(standard);
    let unknown = || entry.locate(Cause::unexpected("the bone", name, "one of VRM's human bones"));
    let (_, bone) =
        bones.find(|(bone_name, _)| bone_name.eq_ignore_ascii_case(name)).ok_or_else(unknown)?;
    Ok(model.set_human_bone(bone, entry.member("node").node()?)?)
}

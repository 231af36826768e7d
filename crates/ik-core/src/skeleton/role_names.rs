//! The names that stand for a role: its own, and Mixamo's.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use super::HumanBone::{self, *};
use crate::query::Name;

/// Mixamo's names where they differ from the role's. Those on the right are mirrored from these.
const MIXAMO: [(&str, HumanBone); 7] = [
    ("Spine1", Chest),
    ("Spine2", UpperChest),
    ("LeftUpLeg", LeftUpperLeg),
    ("LeftLeg", LeftLowerLeg),
    ("LeftToeBase", LeftToes),
    ("LeftArm", LeftUpperArm),
    ("LeftForeArm", LeftLowerArm),
];
const MIXAMO_FINGERS: [&str; 5] = ["Thumb", "Index", "Middle", "Ring", "Pinky"];

/// Every spelling, by its [`Name::match_key`].
static SPELLINGS: LazyLock<BTreeMap<u64, (Name, HumanBone)>> = LazyLock::new(|| {
    let own = HumanBone::ALL.iter().map(|&role| (role.name().to_owned(), role));
    let fingers = MIXAMO_FINGERS.iter().zip(HumanBone::LEFT_FINGERS).flat_map(|(finger, roles)| {
        (1..).zip(roles).map(move |(joint, role)| (format!("LeftHand{finger}{joint}"), role))
    });
    let left = MIXAMO.iter().map(|&(name, role)| (name.to_owned(), role)).chain(fingers);
    let mixamo = left
        .flat_map(|(name, role)| [(name.replace("Left", "Right"), role.mirrored()), (name, role)]);
    own.chain(mixamo).map(|(name, role)| (Name::match_key(&name), (name.into(), role))).collect()
});

impl HumanBone {
    /// The role that a name stands for: its own name, or Mixamo's, such as `LeftForeArm`. Letter
    /// case and an exporter's prefix are ignored.
    pub fn from_name(name: &str) -> Option<Self> {
        let (spelling, role) = SPELLINGS.get(&Name::match_key(name))?;
        spelling.answers_to(name).map(|_| *role)
    }

    /// Every name that [`from_name`](Self::from_name) knows.
    pub(crate) fn spellings() -> impl Iterator<Item = &'static Name> {
        SPELLINGS.values().map(|(name, _)| name)
    }
}

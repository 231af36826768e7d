//! The order in which constraints run within a frame.

use crate::reflect::named_variants;

/// The stages of a frame, in order. Each sees the pose as those before it left it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Stage {
    /// Constraints with [`Run::Early`].
    Early,
    /// `CopyRotation`, `CopyPosition` and `CopyTransform`.
    Copies,
    /// `ReverseFk`.
    Pivots,
    /// `Walker`.
    Walkers,
    /// `FootIk`.
    Feet,
    /// `FullBodyIk`.
    FullBody,
    /// `WeaponRig`.
    Weapons,
    /// `TwoBoneIk`.
    Limbs,
    /// `ChainIk` and `SplineIk`.
    Chains,
    /// `LookAt`.
    Looks,
    /// `RotationLimit`.
    Limits,
    /// `Ragdoll`.
    Ragdoll,
    /// `TwistBones`.
    Twists,
    /// Constraints with [`Run::Late`].
    Late,
    /// `SpringBones` and `BoneCloth`.
    Springs,
}

/// When in the frame a copy, a limb, a chain or a look-at runs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Deserialize, serde::Serialize))]
#[non_exhaustive]
pub enum Run {
    /// Before everything else: a spine that turns before the hands reach.
    Early,
    /// In the [`Stage`] of its kind.
    #[default]
    InOrder,
    /// Just before the springs: a prop that follows a solved hand.
    Late,
}

named_variants!(Run: Early, InOrder, Late);

impl Run {
    /// The order of a constraint whose kind normally runs in the stage `usual`.
    pub(crate) fn or(self, usual: Stage) -> Order {
        Order::during(match self {
            Self::Early => Stage::Early,
            Self::InOrder => usual,
            Self::Late => Stage::Late,
        })
    }
}

/// When in the frame a constraint runs: just before a [`Stage`], in it, or just after it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Order(Stage, Side);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Side {
    Before,
    During,
    After,
}

impl Order {
    /// Just before every constraint of that stage.
    pub const fn before(stage: Stage) -> Self {
        Self(stage, Side::Before)
    }

    /// Just after every constraint of that stage.
    pub const fn after(stage: Stage) -> Self {
        Self(stage, Side::After)
    }

    pub(crate) const fn during(stage: Stage) -> Self {
        Self(stage, Side::During)
    }
}

//! The fixed order of a frame.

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
    /// `TwistBones`.
    Twists,
    /// Constraints with [`Run::Late`].
    Late,
    /// `SpringBones`.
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

impl Run {
    pub(super) fn or(self, usual: Stage) -> Moment {
        Moment::during(match self {
            Self::Early => Stage::Early,
            Self::InOrder => usual,
            Self::Late => Stage::Late,
        })
    }
}

/// A place in the order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Moment(pub Stage, pub Side);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Side {
    Before,
    During,
    After,
}

impl Moment {
    pub fn during(stage: Stage) -> Self {
        Self(stage, Side::During)
    }
}

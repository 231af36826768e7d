//! The standard bones of a humanoid.

use std::fmt;

macro_rules! human_bones {
    ($($bone:ident,)+) => {
        /// A part of a human body, as VRM 1.0 divides it. It displays as its variant's name.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[non_exhaustive]
        #[allow(missing_docs)]
        pub enum HumanBone {
            $($bone,)+
        }

        impl HumanBone {
            /// Every bone: trunk and head, legs, arms, then fingers.
            pub const ALL: &[Self] = &[$(Self::$bone,)+];

            /// Its variant's name.
            pub fn name(self) -> &'static str {
                match self { $(Self::$bone => stringify!($bone),)+ }
            }
        }
    };
}

human_bones! {
    Hips, Spine, Chest, UpperChest, Neck, Head, LeftEye, RightEye, Jaw,
    LeftUpperLeg, LeftLowerLeg, LeftFoot, LeftToes,
    RightUpperLeg, RightLowerLeg, RightFoot, RightToes,
    LeftShoulder, LeftUpperArm, LeftLowerArm, LeftHand,
    RightShoulder, RightUpperArm, RightLowerArm, RightHand,
    LeftThumbMetacarpal, LeftThumbProximal, LeftThumbDistal,
    LeftIndexProximal, LeftIndexIntermediate, LeftIndexDistal,
    LeftMiddleProximal, LeftMiddleIntermediate, LeftMiddleDistal,
    LeftRingProximal, LeftRingIntermediate, LeftRingDistal,
    LeftLittleProximal, LeftLittleIntermediate, LeftLittleDistal,
    RightThumbMetacarpal, RightThumbProximal, RightThumbDistal,
    RightIndexProximal, RightIndexIntermediate, RightIndexDistal,
    RightMiddleProximal, RightMiddleIntermediate, RightMiddleDistal,
    RightRingProximal, RightRingIntermediate, RightRingDistal,
    RightLittleProximal, RightLittleIntermediate, RightLittleDistal,
}

impl HumanBone {
    /// The roles of each finger of the left hand from its base out, the thumb first.
    pub(crate) const LEFT_FINGERS: [[Self; 3]; 5] = [
        [Self::LeftThumbMetacarpal, Self::LeftThumbProximal, Self::LeftThumbDistal],
        [Self::LeftIndexProximal, Self::LeftIndexIntermediate, Self::LeftIndexDistal],
        [Self::LeftMiddleProximal, Self::LeftMiddleIntermediate, Self::LeftMiddleDistal],
        [Self::LeftRingProximal, Self::LeftRingIntermediate, Self::LeftRingDistal],
        [Self::LeftLittleProximal, Self::LeftLittleIntermediate, Self::LeftLittleDistal],
    ];

    /// The same bone on the other side. One in the middle is its own.
    pub fn mirrored(self) -> Self {
        let sided = |bone: Self| {
            bone.name().strip_prefix("Left").or_else(|| bone.name().strip_prefix("Right"))
        };
        let is_twin =
            |&other: &Self| other != self && sided(other).is_some() && sided(other) == sided(self);
        Self::ALL.iter().copied().find(is_twin).unwrap_or(self)
    }
}

impl fmt::Display for HumanBone {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(self.name())
    }
}

//! What was not recognised, and why.

use std::fmt;

use crate::query::Name;
use crate::skeleton::HumanBone;

/// One of a humanoid's limbs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "the names say what they are")]
#[non_exhaustive]
pub enum Part {
    LeftLeg,
    RightLeg,
    LeftArm,
    RightArm,
}

impl Part {
    /// The legs and then the arms, left first.
    pub(crate) const ALL: [Self; 4] =
        [Self::LeftLeg, Self::RightLeg, Self::LeftArm, Self::RightArm];

    pub(crate) fn is_leg(self) -> bool {
        matches!(self, Self::LeftLeg | Self::RightLeg)
    }

    pub(crate) fn is_left(self) -> bool {
        matches!(self, Self::LeftLeg | Self::LeftArm)
    }

    /// The roles of its upper, middle and end joints.
    pub(crate) fn roles(self) -> [HumanBone; 3] {
        use HumanBone::*;
        let left = match self.is_leg() {
            true => [LeftUpperLeg, LeftLowerLeg, LeftFoot],
            false => [LeftUpperArm, LeftLowerArm, LeftHand],
        };
        left.map(|role| self.on_its_side(role))
    }

    /// The role on this limb's side that matches one on the left.
    pub(crate) fn on_its_side(self, left: HumanBone) -> HumanBone {
        if self.is_left() { left } else { left.mirrored() }
    }
}

impl fmt::Display for Part {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::LeftLeg => "left leg",
            Self::RightLeg => "right leg",
            Self::LeftArm => "left arm",
            Self::RightArm => "right arm",
        })
    }
}

/// Something that a humanoid has and this rig lacks. It displays as one line for the user.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages below say what they are")]
pub enum Gap {
    NotHumanoid { limbs: usize },
    NoLimb(Part),
    OneBone { part: Part, bone: Name },
    LooseEnd { part: Part, end: Name },
    NoHead,
    HeadCarriesBody { head: Name },
    FrontUnknown,
}

impl fmt::Display for Gap {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        const NOT_HUMANOID: &str = "not a humanoid, so no foot IK or reach";
        match self {
            Self::NotHumanoid { limbs: 0 } => {
                write!(f, "{NOT_HUMANOID}: no two chains of bones are alike, as limbs would be")
            }
            Self::NotHumanoid { limbs } => write!(
                f,
                "{NOT_HUMANOID}: its {limbs} limbs are not two legs under an upright torso with two arms"
            ),
            Self::NoLimb(part) => {
                write!(f, "no {part}: neither the bones' names nor the skeleton's shape show one")
            }
            Self::OneBone { part, bone } => write!(
                f,
                "the {part} at {bone:?} is a single bone; IK needs two, and a joint at their end"
            ),
            Self::LooseEnd { part, end } => write!(
                f,
                "{end:?} does not hang on the {part}, so bending the limb does not move it"
            ),
            Self::NoHead => write!(
                f,
                "no head, so no look-at: no bone has that name or stands above the shoulders"
            ),
            Self::HeadCarriesBody { head } => {
                write!(f, "no look-at: the body hangs on {head:?}, and would turn with it")
            }
            Self::FrontUnknown => write!(
                f,
                "no toes, bent knees or named sides tell its front from its back, so that is a guess"
            ),
        }
    }
}

impl std::error::Error for Gap {}

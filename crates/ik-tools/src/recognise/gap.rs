//! What was not recognised, and why.

use std::fmt;

use ik_core::Name;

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
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say what they are")]
pub enum Gap {
    #[error("not a humanoid, so no foot IK or reach: {}", match limbs {
        0 => "no two chains of bones are alike, as limbs would be".into(),
        _ => format!("its {limbs} limbs are not two legs under an upright torso with two arms"),
    })]
    NotHumanoid { limbs: usize },
    #[error("no {0}: neither the bones' names nor the skeleton's shape show one")]
    NoLimb(Part),
    #[error("the {part} at {bone:?} is a single bone; IK needs two, and a joint at their end")]
    OneBone { part: Part, bone: Name },
    #[error("{end:?} does not hang on the {part}, so bending the limb does not move it")]
    LooseEnd { part: Part, end: Name },
    #[error("no head, so no look-at: no bone has that name or stands above the shoulders")]
    NoHead,
    #[error("no look-at: the body hangs on {head:?}, and would turn with it")]
    HeadCarriesBody { head: Name },
    #[error("no toes, bent knees or named sides tell its front from its back, so that is a guess")]
    FrontUnknown,
}

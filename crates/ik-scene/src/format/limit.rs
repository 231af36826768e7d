//! The bounds that a scene sets on the quality of its motion. `ik-tools` measures and judges them.

use std::fmt;

use ik_core::Name;
use serde::{Deserialize, Serialize};

use crate::diagnostics::Cause;

/// Something that a quality report measures. It displays as it is written in a scene.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize, Serialize)]
#[non_exhaustive]
pub enum Measure {
    /// The distance from a limb's end to its target.
    ReachError,
    /// The angle between a look's aim and the direction to its target.
    AimError,
    /// How deep a heel, sole or toe is in the ground.
    FootPenetration,
    /// How much higher above the ground a planted foot is than its clip has it.
    FootHover,
    /// How far a planted foot has moved over what it stands on, since it was planted.
    FootSlide,
    /// How deep a spring joint is in a collider.
    SpringPenetration,
    /// The angle between a spring bone and its animated direction.
    SpringSwing,
    /// How long a chain goes on moving after it was last shaken.
    SettlingTime,
    /// How far a joint is from where its velocity in the previous frame would have taken it.
    JointJump,
    /// How far a joint rotates relative to its parent in one frame.
    JointTurn,
}

/// The unit of a [`Measure`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Unit {
    Metres,
    Degrees,
    Seconds,
}

impl Measure {
    /// The unit of its measurements and limits.
    pub fn unit(self) -> Unit {
        match self {
            Self::ReachError | Self::SpringPenetration | Self::JointJump => Unit::Metres,
            Self::FootPenetration | Self::FootHover | Self::FootSlide => Unit::Metres,
            Self::AimError | Self::SpringSwing | Self::JointTurn => Unit::Degrees,
            Self::SettlingTime => Unit::Seconds,
        }
    }
}

impl fmt::Display for Measure {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Debug::fmt(self, f)
    }
}

/// One of a scene's `limits`. It has at least one of `worst` and `p99`.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Limit {
    /// What is limited.
    pub measure: Measure,
    /// A character, a constraint's bone, or a path such as `Hero/Head`. Empty means all.
    #[serde(default, skip_serializing_if = "str::is_empty")]
    pub on: Name,
    /// The maximum allowed in any frame.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub worst: Option<f32>,
    /// The maximum allowed for the 99th percentile of frames.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub p99: Option<f32>,
    /// True lets the constraint be at weight 0 for a part of the run.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub intermittent: bool,
}

impl Limit {
    pub(super) fn validate(&self) -> Vec<Cause> {
        if self.worst.or(self.p99).is_none() {
            return vec![Cause::Needs { what: "a limit", needs: "`worst`, `p99` or both" }];
        }
        let bounds = [("worst", self.worst), ("p99", self.p99)].into_iter();
        let negative = bounds.filter(|(_, bound)| bound.is_some_and(|bound| bound < 0.0));
        negative.map(|(field, _)| Cause::out_of_range(field, "0 or more")).collect()
    }
}

//! The bounds that a scene sets on the quality of its motion. `ik-tools` measures and judges them.

use ik_core::Name;
use serde::{Deserialize, Serialize};

use super::Measure;
use crate::diagnostics::Cause;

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

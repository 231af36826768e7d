//! Why a solver gave no result.

use std::fmt;

/// Why a solver gave no result. A target that is out of reach is not an error.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SolveError {
    /// An input is NaN, infinite or so large that its square overflows, or an axis or a scale of
    /// zero leaves the result undefined.
    NotFinite,
    /// A chain or a body has fewer than two joints.
    TooFewJoints,
    /// A slice that needs an entry for each joint has another length.
    LengthMismatch,
    /// A goal names a joint that does not exist, or a joint's parent does not come before it.
    BadIndex,
}

impl SolveError {
    pub(super) fn check_finite(is_finite: bool) -> Result<(), Self> {
        if is_finite { Ok(()) } else { Err(Self::NotFinite) }
    }
}

impl fmt::Display for SolveError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::NotFinite => "an input is not finite, or an axis or a scale is zero",
            Self::TooFewJoints => "a chain or a body needs at least two joints",
            Self::LengthMismatch => "a slice does not have one entry for each joint",
            Self::BadIndex => "a goal's joint does not exist, or a parent is not before its child",
        })
    }
}

impl std::error::Error for SolveError {}

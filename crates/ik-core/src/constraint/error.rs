//! The errors of binding a constraint to a skeleton.

use std::fmt;

use super::Field;
use crate::query::Name;

/// Why a constraint cannot be set up. It displays the cause and the likely fix.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum SetupError {
    /// A name matches nothing.
    #[non_exhaustive]
    NotFound {
        /// The field that holds it; `None` for the bone that the constraint was to go on.
        field: Option<Field>,
        /// The name that was not found.
        name: Name,
        /// Similar names that it may be a typo of.
        near: Vec<Name>,
    },
    /// The index names no joint of the skeleton.
    NoSuchJoint(usize),
    /// This bone, the end of a limb, has no parent and grandparent to bend.
    #[non_exhaustive]
    LimbTooShort {
        /// The field that names it; `None` for the constraint's own bone.
        field: Option<Field>,
        /// The bone's name.
        end: Name,
    },
    /// A joint that must be above another is not.
    #[non_exhaustive]
    NotAbove {
        /// The field that names it.
        field: Field,
        /// The bone's name.
        bone: Name,
        /// The joint that it should be above.
        lower: Name,
    },
    /// The feet are not on separate legs under the hips or the body.
    #[non_exhaustive]
    NotOnALeg {
        /// The field that names the foot.
        field: Field,
        /// The foot's name.
        foot: Name,
    },
    /// A field that must name a bone is empty.
    Unnamed(Field),
    /// A list names one bone twice, or the constraint's own.
    #[non_exhaustive]
    Repeated {
        /// The field that holds the list.
        field: Field,
        /// The bone's name.
        bone: Name,
    },
    /// A bone that must be on a chain, below the chain's first bone, is not.
    #[non_exhaustive]
    NotOnChain {
        /// The field that names it.
        field: Field,
        /// The bone's name.
        bone: Name,
    },
    /// The settings break a rule of their own kind of constraint.
    #[non_exhaustive]
    Invalid {
        /// The field at fault, if there is a single one.
        field: Option<Field>,
        /// The cause and the likely fix.
        message: String,
    },
}

impl SetupError {
    /// A [`NotFound`](Self::NotFound) error for `name`, with suggestions taken from `known`.
    pub fn not_found<'a>(
        field: Option<Field>,
        name: &str,
        known: impl IntoIterator<Item = &'a Name>,
    ) -> Self {
        // In a path, it is the last part that is usually mistyped.
        let last = name.rsplit('/').next().unwrap_or(name);
        Self::NotFound { field, name: name.into(), near: Name::suggest(last, known) }
    }

    pub(crate) fn invalid(field: Option<Field>, message: impl Into<String>) -> Self {
        Self::Invalid { field, message: message.into() }
    }

    /// The field at fault, if there is a single one.
    pub fn field(&self) -> Option<Field> {
        match *self {
            Self::NotFound { field, .. }
            | Self::LimbTooShort { field, .. }
            | Self::Invalid { field, .. } => field,
            Self::Unnamed(field)
            | Self::Repeated { field, .. }
            | Self::NotAbove { field, .. }
            | Self::NotOnALeg { field, .. }
            | Self::NotOnChain { field, .. } => Some(field),
            Self::NoSuchJoint(_) => None,
        }
    }
}

impl fmt::Display for SetupError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if let Some(field) = self.field() {
            write!(f, "{field} ")?;
        }
        match self {
            Self::NotFound { name, near, .. } => {
                write!(f, "{name:?} matches nothing{}", Name::did_you_mean(near))
            }
            Self::NoSuchJoint(joint) => write!(f, "the skeleton has no joint {joint}"),
            Self::LimbTooShort { end, .. } => write!(
                f,
                "{end:?} needs two joints above it in the same character; choose the hand or foot at the end of a limb"
            ),
            Self::NotAbove { bone, lower, .. } => {
                write!(f, "{bone:?} is not above {lower:?}; name one of that bone's ancestors")
            }
            Self::NotOnALeg { foot, .. } => write!(
                f,
                "{foot:?} does not hang on a leg of its own under the hips or the body; name the ankle joint below the knee"
            ),
            Self::NotOnChain { bone, .. } => write!(
                f,
                "{bone:?} is not on the chain below its first bone; name a descendant, and set tip if the chain forks"
            ),
            Self::Unnamed(_) => write!(f, "is empty; name a bone"),
            Self::Repeated { bone, .. } => write!(
                f,
                "{bone:?} is listed twice, or is the constraint's own bone; take it off the list"
            ),
            Self::Invalid { message, .. } => f.write_str(message),
        }
    }
}

impl std::error::Error for SetupError {}

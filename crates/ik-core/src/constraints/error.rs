use std::fmt;

use super::Field;
use crate::Name;

/// Why a constraint cannot be set up. It displays the cause and the likely fix.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum SetupError {
    /// A name matches nothing.
    #[non_exhaustive]
    NotFound {
        /// The field that holds it; `None` for the bone that the constraint was to go on.
        field: Option<Field>,
        /// The name.
        name: Name,
        /// Names that it may be a slip for.
        near: Vec<Name>,
    },
    /// The index names no joint of the skeleton.
    NoSuchJoint(usize),
    /// This bone, the end of a limb, has no parent and grandparent to bend.
    #[non_exhaustive]
    LimbTooShort {
        /// The field that names it; `None` for the constraint's own bone.
        field: Option<Field>,
        /// Its name.
        end: Name,
    },
    /// A joint that must be above another is not.
    #[non_exhaustive]
    NotAbove {
        /// The field that names it.
        field: Field,
        /// Its name.
        bone: Name,
        /// The joint that it should be above.
        lower: Name,
    },
    /// The feet are not on separate legs under the hips or the body.
    #[non_exhaustive]
    NotOnALeg {
        /// The field that names the foot.
        field: Field,
        /// Its name.
        foot: Name,
    },
    /// A field that must name a bone is empty.
    Unnamed(Field),
    /// A list names one bone twice, or the constraint's own.
    #[non_exhaustive]
    Repeated {
        /// The list.
        field: Field,
        /// The bone's name.
        bone: Name,
    },
    /// A walker has fewer than two legs.
    TooFewLegs,
    /// A weapon rig has no weapons.
    NoWeapons,
    /// A weapon's bone is above a hand, a foot or the camera, which would move with it.
    #[non_exhaustive]
    WeaponCarries {
        /// The weapon's bone.
        bone: Name,
        /// What is under it.
        lower: Name,
    },
    /// The shoulders carry all of the legs, or none.
    #[non_exhaustive]
    NotShoulders {
        /// The bone that they name.
        bone: Name,
    },
    /// Both feet are empty.
    NoFeet,
    /// A spring chain is one bone with no virtual end, so nothing can swing.
    ChainTooShort,
    /// A bone that must be on a chain, below its first, is not.
    #[non_exhaustive]
    NotOnChain {
        /// The field that names it.
        field: Field,
        /// Its name.
        bone: Name,
    },
    /// A name among a chain's colliders is that of a bone with no `SpringCollider`.
    #[non_exhaustive]
    NotACollider {
        /// The name.
        name: Name,
    },
}

impl SetupError {
    /// `name` matches none of `known`, from which the suggestions are drawn.
    pub fn not_found<'a>(
        field: Option<Field>,
        name: &str,
        known: impl IntoIterator<Item = &'a Name>,
    ) -> Self {
        // In a path, it is the last part that is usually mistyped.
        let last = name.rsplit('/').next().unwrap_or(name);
        Self::NotFound { field, name: name.into(), near: Name::suggest(last, known) }
    }

    /// The field at fault, if it is one.
    pub fn field(&self) -> Option<Field> {
        match *self {
            Self::NotFound { field, .. } | Self::LimbTooShort { field, .. } => field,
            Self::Unnamed(field)
            | Self::Repeated { field, .. }
            | Self::NotAbove { field, .. }
            | Self::NotOnALeg { field, .. }
            | Self::NotOnChain { field, .. } => Some(field),
            Self::TooFewLegs => Some(Field::Legs),
            Self::NotShoulders { .. } => Some(Field::Shoulders),
            Self::NotACollider { .. } => Some(Field::Colliders),
            Self::WeaponCarries { .. } => Some(Field::Bone),
            Self::NoSuchJoint(_) | Self::NoWeapons | Self::NoFeet | Self::ChainTooShort => None,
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
            Self::ChainTooShort => write!(
                f,
                "the chain is one bone, so nothing can swing; give it a child, or set tip_length"
            ),
            Self::NotOnChain { bone, .. } => write!(
                f,
                "{bone:?} is not on the chain below its first bone; name a descendant, and set tip if the chain forks"
            ),
            Self::NotACollider { name } => {
                write!(f, "{name:?} has no SpringCollider; add one to it first")
            }
            Self::Unnamed(_) => write!(f, "is empty; name a bone"),
            Self::Repeated { bone, .. } => write!(
                f,
                "{bone:?} is listed twice, or is the constraint's own bone; take it off the list"
            ),
            Self::TooFewLegs => {
                write!(f, "must list at least two, as in [(foot: \"Foot0\"), (foot: \"Foot1\")]")
            }
            Self::NoWeapons => {
                write!(f, "weapons is empty; list at least one, as in [(bone: \"Weapon\")]")
            }
            Self::WeaponCarries { bone, lower } => write!(
                f,
                "{bone:?} is above {lower:?}, so it cannot be the weapon's; name a bone or an entity that carries only the weapon"
            ),
            Self::NotShoulders { bone } => write!(
                f,
                "{bone:?} must carry some of the legs and not the others; name the joint above the front legs"
            ),
            Self::NoFeet => write!(f, "left_foot and right_foot are both empty; name at least one"),
        }
    }
}

impl std::error::Error for SetupError {}

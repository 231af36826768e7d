//! The error type of the control API.

use std::fmt;

use ik_core::{ClipRef, FieldError, Name};

/// Why a call of the control API did nothing. It displays the cause and the likely fix.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum ControlError {
    /// The entity that the call was made on is despawned.
    EntityGone,
    /// Nothing at or under the entity, in its character, matches the name.
    #[non_exhaustive]
    NoSuchBone {
        /// The name.
        bone: Name,
        /// Names that it may be a typo for.
        near: Vec<Name>,
    },
    /// The component that the call acts on is not there.
    #[non_exhaustive]
    ComponentMissing {
        /// The name of the component's type.
        component: &'static str,
        /// The bone that lacks it; empty if nothing at or under the entity has one.
        bone: Name,
        /// A few bones that have one.
        near: Vec<Name>,
    },
    /// A path does not start with the name of a registered component.
    #[non_exhaustive]
    UnknownComponent {
        /// The first part of the path.
        name: Name,
        /// Components that it may be a typo for.
        near: Vec<Name>,
    },
    /// The rest of a path names no field, or the value does not suit the field.
    #[non_exhaustive]
    Field {
        /// The component's type.
        component: &'static str,
        /// The field, and what is wrong.
        error: FieldError,
    },
    /// A number is infinite or NaN.
    #[non_exhaustive]
    NotFinite {
        /// The argument that holds it.
        argument: &'static str,
    },
    /// The `AnimationPlayer`'s entity has no model.
    NoModel,
    /// There is no model at, above or under the entity, in its character.
    NoBody,
    /// A weapon's index is out of range for a `WeaponRig`.
    #[non_exhaustive]
    NoSuchWeapon {
        /// The requested index, counted from 0.
        index: u32,
        /// The number of weapons in the rig.
        count: usize,
    },
    /// A `WeaponRig` has no keyed motion of that name.
    #[non_exhaustive]
    NoSuchMotion {
        /// The name.
        name: Name,
        /// Motions that it may be a typo for.
        near: Vec<Name>,
    },
    /// The player's model lacks the clip.
    #[non_exhaustive]
    NoSuchClip {
        /// The clip.
        clip: ClipRef,
        /// Clips that it may be a typo for.
        near: Vec<Name>,
    },
}

impl fmt::Display for ControlError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::EntityGone => write!(f, "the entity is despawned"),
            Self::NoSuchBone { bone, near } => {
                write!(
                    f,
                    "there is no bone {bone:?} at or under the entity{}",
                    Name::did_you_mean(near)
                )
            }
            Self::ComponentMissing { component, bone, .. } if bone.is_empty() => {
                write!(f, "there is no {component} at or under the entity")
            }
            Self::ComponentMissing { component, bone, near } => {
                write!(f, "{bone:?} has no {component}{}", Name::did_you_mean(near))
            }
            Self::UnknownComponent { name, near } if near.is_empty() => {
                write!(f, "{name:?} is not a component; a path looks like \"TwoBoneIk.weight\"")
            }
            Self::UnknownComponent { name, near } => {
                write!(f, "{name:?} is not a component{}", Name::did_you_mean(near))
            }
            Self::Field { component, error } => {
                write!(f, "{component}{}{error}", if error.path.is_empty() { ' ' } else { '.' })
            }
            Self::NotFinite { argument } => write!(f, "the {argument} must be finite"),
            Self::NoSuchWeapon { index, count } => {
                write!(f, "there is no weapon {index}; the WeaponRig has {count}, counted from 0")
            }
            Self::NoSuchMotion { name, near } => {
                write!(f, "the WeaponRig has no motion {name:?}{}", Name::did_you_mean(near))
            }
            Self::NoBody => write!(f, "the entity has no body: there is no model in its character"),
            Self::NoModel => {
                write!(f, "the AnimationPlayer has no model; put the player where the model is")
            }
            Self::NoSuchClip { clip, near } => {
                write!(
                    f,
                    "the model has no clip {:?}{}",
                    clip.to_string(),
                    Name::did_you_mean(near)
                )
            }
        }
    }
}

impl std::error::Error for ControlError {}

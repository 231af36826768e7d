//! Diagnostics: the problems that the runtime finds in a world, and their messages.

use std::fmt;

use hecs::Entity;
use ik_core::{ClipRef, ConstraintKind, Field, Name, SetupError};

/// A current problem in the world. Its message gives the location, the cause and the fix.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Diagnostic {
    /// The entity with the problem; `None` if it concerns the whole frame.
    pub entity: Option<Entity>,
    /// The node of that entity's `PackedModel`, if it is on one.
    pub node: Option<usize>,
    /// The name of that entity or node.
    pub name: Name,
    /// The name of the root of its character, if that is another entity.
    pub character: Name,
    /// The constraint at fault, if any.
    pub constraint: Option<ConstraintKind>,
    /// The constraint's field at fault, if any.
    pub field: Option<Field>,
    /// What is wrong.
    pub problem: Problem,
}

/// The cause of a [`Diagnostic`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Problem {
    /// The constraint cannot be set up, and is off until this is fixed.
    Setup(SetupError),
    /// A name matches several entities equally well. The one with the lowest id is used.
    #[non_exhaustive]
    Ambiguous {
        /// The name.
        name: Name,
        /// The number of entities that it matches.
        count: usize,
    },
    /// A target given as an entity is despawned or has no transform, so the constraint is off.
    TargetGone,
    /// The constraint had input that it cannot use, and left the pose alone in this frame.
    BadInput,
    /// A custom constraint returned this error, and left the pose alone in this frame.
    Custom(&'static str),
    /// The entity of an `AnimationPlayer` or a `Ragdoll` has no `ModelInstance` or `PackedModel`.
    NoModel,
    /// The model lacks a clip. If it is the `AnimationPlayer`'s main clip, the authored pose shows;
    /// if it is a layer's, that layer is off.
    #[non_exhaustive]
    NoSuchClip {
        /// The index in `layers`, if the clip is a layer's.
        layer: Option<usize>,
        /// The clip.
        clip: ClipRef,
        /// Clips with a similar name, or else the model's first few.
        near: Vec<Name>,
        /// How many clips the model has.
        count: usize,
    },
    /// The `AnimationPlayer`'s speed or time is not finite, and counts as 0.
    BadPlayback,
    /// The model lacks a bone of a layer's mask, so the layer plays on the rest of the mask.
    #[non_exhaustive]
    NoSuchMaskBone {
        /// The layer's index in the `AnimationPlayer`'s `layers`.
        layer: usize,
        /// The bone.
        bone: Name,
        /// Bones with a similar name.
        near: Vec<Name>,
    },
    /// The weight, speed or time of the layer at this index is not finite, and counts as 0.
    BadLayer(usize),
    /// The blend space of this name is not [valid](ik_core::BlendSpace::is_valid), and plays nothing.
    BadSpace(Name),
    /// The entity's parent is despawned, so it counts as top-level.
    ParentGone,
    /// The entity is its own ancestor, so it counts as top-level.
    ParentCycle,
    /// The entity's `Socket` is not a node of a `PackedModel` on its parent, so the entity is
    /// attached to the parent itself.
    NoSuchSocket,
    /// This `dt` is negative or not finite, so no time passed.
    BadTimeStep(f32),
}

impl Diagnostic {
    pub(crate) fn of_frame(problem: Problem) -> Self {
        Self {
            entity: None,
            node: None,
            name: Name::default(),
            character: Name::default(),
            constraint: None,
            field: None,
            problem,
        }
    }

    pub(crate) fn in_constraint(self, kind: ConstraintKind, field: Option<Field>) -> Self {
        Self { constraint: Some(kind), field, ..self }
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match (self.constraint, &self.problem) {
            (Some(kind), _) => write!(f, "{kind} on ")?,
            (
                None,
                Problem::NoModel
                | Problem::NoSuchClip { .. }
                | Problem::BadPlayback
                | Problem::NoSuchMaskBone { .. }
                | Problem::BadLayer(_)
                | Problem::BadSpace(_),
            ) => write!(f, "AnimationPlayer on ")?,
            _ => {}
        }
        if let Some(entity) = self.entity {
            match self.name.as_str() {
                "" => write!(f, "entity {entity:?}")?,
                name => write!(f, "{name:?}")?,
            }
            if !self.character.is_empty() {
                write!(f, " in {:?}", self.character)?;
            }
            write!(f, ": ")?;
        }
        // A set-up error names its own field.
        if let Some(field) = self.field
            && !matches!(self.problem, Problem::Setup(_))
        {
            write!(f, "{field} ")?;
        }
        self.problem.fmt(f)
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Setup(error) => error.fmt(f),
            Self::Ambiguous { name, count } => write!(
                f,
                "{name:?} matches {count} entities, and the first is used; rename them, or give a path such as \"Guard/Head\""
            ),
            Self::TargetGone => write!(f, "is an entity that is despawned or has no transform"),
            Self::BadInput => write!(
                f,
                "the pose was left alone, because a setting, a target or a bone is not finite or far too large, or an axis or a scale is zero"
            ),
            Self::Custom(error) => f.write_str(error),
            Self::NoModel => {
                write!(f, "there is no model on this entity; put it where the model is")
            }
            Self::NoSuchClip { layer, clip, near, count } => {
                if let Some(layer) = layer {
                    write!(f, "layers[{layer}]: ")?;
                }
                write!(f, "clip {:?} is not among the model's {count}", clip.to_string())?;
                Name::did_you_mean(near).fmt(f)
            }
            Self::NoSuchMaskBone { layer, bone, near } => {
                write!(f, "layers[{layer}]: the mask's {bone:?} is not a bone of the model")?;
                Name::did_you_mean(near).fmt(f)
            }
            Self::BadLayer(layer) => {
                write!(f, "layers[{layer}]: weight, speed or time is not finite, and counts as 0")
            }
            Self::BadSpace(name) => write!(
                f,
                "the blend space {name:?} must have from 1 to {} points, at finite places",
                ik_core::BlendSpace::MAX_POINTS
            ),
            Self::BadPlayback => write!(f, "speed or time is not finite, and counts as 0"),
            Self::ParentGone => write!(
                f,
                "its parent is despawned, so it counts as top-level; despawn or re-parent it"
            ),
            Self::ParentCycle => write!(
                f,
                "it is its own ancestor, so it counts as top-level; remove a parent in the cycle"
            ),
            Self::NoSuchSocket => write!(
                f,
                "its socket is not a node of a packed model on its parent, so it follows the parent itself"
            ),
            Self::BadTimeStep(dt) => {
                write!(f, "dt is {dt}, so no time passed; it must be finite and not negative")
            }
        }
    }
}

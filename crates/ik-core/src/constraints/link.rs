//! How a constraint refers to other things, and what those references resolve to.

use std::fmt;

use crate::Name;

/// A host's handle of something in its world. In `ik-world` it stands for a `hecs::Entity`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct EntityId(pub u64);

/// What a constraint reaches for, looks at or bends toward.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Target {
    /// No entity: the constraint uses its own position or direction field.
    #[default]
    None,
    /// Looked up in the character, then in the world. `Guard/Head` is `Head` under `Guard`.
    Name(Name),
    /// This entity, which needs no name.
    Entity(EntityId),
    /// The bone of that name under this entity.
    Bone(EntityId, Name),
}

impl Target {
    pub(super) fn is_none(&self) -> bool {
        matches!(self, Self::None) || matches!(self, Self::Name(name) if name.is_empty())
    }
}

impl From<&str> for Target {
    fn from(name: &str) -> Self {
        Name::from(name).into()
    }
}

impl From<Name> for Target {
    fn from(name: Name) -> Self {
        if name.is_empty() { Self::None } else { Self::Name(name) }
    }
}

impl From<EntityId> for Target {
    fn from(entity: EntityId) -> Self {
        Self::Entity(entity)
    }
}

/// A field of a constraint that refers to a bone or an entity. It displays as the field's name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Field {
    Target,
    PoleTarget,
    Upper,
    Mid,
    LeftFoot,
    RightFoot,
    Hips,
    Source,
    Tip,
    Center,
    Colliders,
    Joints,
    Bones,
    Targets,
    Root,
    Pivot,
    Controls,
    Points,
    Sources,
    Body,
    Legs,
    Pelvis,
    Spine,
    Head,
    Camera,
    RightArm,
    LeftArm,
    RightLeg,
    LeftLeg,
    RightSocket,
    LeftSocket,
    Bone,
    Sights,
    Grip,
    Muzzle,
    LeftToe,
    RightToe,
    Toe,
    Shoulders,
}

impl fmt::Display for Field {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::Target => "target",
            Self::PoleTarget => "pole_target",
            Self::Upper => "upper",
            Self::Mid => "mid",
            Self::LeftFoot => "left_foot",
            Self::RightFoot => "right_foot",
            Self::Hips => "hips",
            Self::Source => "source",
            Self::Tip => "tip",
            Self::Center => "center",
            Self::Colliders => "colliders",
            Self::Joints => "joints",
            Self::Bones => "bones",
            Self::Targets => "targets",
            Self::Root => "root",
            Self::Pivot => "pivot",
            Self::Controls => "controls",
            Self::Points => "points",
            Self::Sources => "sources",
            Self::Body => "body",
            Self::Legs => "legs",
            Self::Pelvis => "pelvis",
            Self::Spine => "spine",
            Self::Head => "head",
            Self::Camera => "camera",
            Self::RightArm => "right_arm",
            Self::LeftArm => "left_arm",
            Self::RightLeg => "right_leg",
            Self::LeftLeg => "left_leg",
            Self::RightSocket => "right_socket",
            Self::LeftSocket => "left_socket",
            Self::Bone => "bone",
            Self::Sights => "sights",
            Self::Grip => "grip",
            Self::Muzzle => "muzzle",
            Self::LeftToe => "left_toe",
            Self::RightToe => "right_toe",
            Self::Toe => "toe",
            Self::Shoulders => "shoulders",
        })
    }
}

/// The value of a [`Field`], for whoever resolves it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Link<'a> {
    /// Anything in the world.
    Target(&'a Target),
    /// A bone of the same character, expected above the constraint's own. Empty for none.
    BoneAbove(&'a Name),
    /// A bone of the same character, expected at or below the constraint's own. Empty for none.
    BoneBelow(&'a Name),
    /// As `BoneBelow`, but empty is the leaf that first children lead to.
    ChainEnd(&'a Name),
}

/// What a [`Link`] leads to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Resolved {
    /// The field is empty.
    Unset,
    /// It names something that does not exist, which switches the constraint off.
    Missing,
    /// A joint of the character.
    Joint(usize),
    /// Something outside the character, whose place the host supplies.
    Outside(EntityId),
}

//! The errors of building a skeleton, a mesh or a clip.

use std::fmt;

use super::HumanBone;
use crate::query::Name;

/// How many bones a message names.
const MAX_NAMED_BONES: usize = 3;

/// Why a part of a model cannot be built.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum ModelError {
    /// An index names no node of the skeleton.
    NoSuchNode(usize),
    /// This node is its own ancestor.
    ParentCycle(usize),
    /// This node's rest transform holds NaN or infinity.
    RestNotFinite(usize),
    /// An index names no clip of the model.
    NoSuchClip(usize),
    /// A mesh names a skin that the model does not have.
    NoSuchSkin(usize),
    /// A triangle names a vertex that its mesh does not have.
    NoSuchVertex(usize),
    /// A vertex names a joint that its skin does not have.
    NoSuchSkinJoint(usize),
    /// A mesh has more or fewer normals, influences or texture coordinates than positions.
    UnevenAttributes,
    /// This node's track has no keys, or not the number of values that its keys need.
    UnevenKeys(usize),
    /// This node's track has times that are negative or run backward.
    KeysOutOfOrder(usize),
    /// This node's track holds NaN or infinity.
    KeysNotFinite(usize),
    /// A clip's table would hold more than this many values.
    ClipTooLarge(usize),
    /// A clip cannot be adopted: the skeletons share too few names, and one is no whole humanoid.
    #[non_exhaustive]
    MissingRoles {
        /// The roles that the model lacks.
        in_model: Vec<HumanBone>,
        /// The roles that the clip's own skeleton lacks.
        in_clip: Vec<HumanBone>,
    },
    /// A clip cannot be adopted: neither skeleton is a humanoid, and the model lacks these bones.
    MissingBones(Vec<Name>),
}

impl fmt::Display for ModelError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::NoSuchNode(node) => write!(f, "there is no node {node}"),
            Self::ParentCycle(node) => write!(f, "node {node} is its own ancestor"),
            Self::RestNotFinite(node) => write!(f, "the transform of node {node} is not finite"),
            Self::NoSuchClip(clip) => write!(f, "there is no clip {clip}"),
            Self::NoSuchSkin(skin) => write!(f, "there is no skin {skin}"),
            Self::NoSuchVertex(vertex) => write!(f, "the mesh has no vertex {vertex}"),
            Self::NoSuchSkinJoint(joint) => write!(f, "the skin has no joint {joint}"),
            Self::UnevenAttributes => write!(f, "the mesh's attributes differ in length"),
            Self::UnevenKeys(node) => {
                write!(f, "a track of node {node} has no keys, or values that do not fit its keys")
            }
            Self::KeysOutOfOrder(node) => {
                write!(f, "a track of node {node} has key times that are negative or run backward")
            }
            Self::KeysNotFinite(node) => {
                write!(f, "a track of node {node} holds a number that is not finite")
            }
            Self::ClipTooLarge(limit) => {
                write!(f, "the clip needs more than the limit of {limit} values once resampled")
            }
            Self::MissingRoles { in_model, in_clip } => {
                write!(f, "the two skeletons share too few bone names")?;
                for (owner, roles) in [("the model", in_model), ("the clip's skeleton", in_clip)] {
                    let names = Vec::from_iter(roles.iter().map(|role| role.name()));
                    if !names.is_empty() {
                        write!(f, ", and {owner} has no bones for the roles {}", names.join(", "))?;
                    }
                }
                Ok(())
            }
            Self::MissingBones(bones) => write!(
                f,
                "neither skeleton is a humanoid, so bones go by name, and the model lacks {}",
                NameList(bones)
            ),
        }
    }
}

impl std::error::Error for ModelError {}

/// Displays the first few names, and how many more there are.
pub(crate) struct NameList<'a>(pub &'a [Name]);

impl fmt::Display for NameList<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        for (index, name) in self.0.iter().take(MAX_NAMED_BONES).enumerate() {
            write!(f, "{}{name:?}", if index == 0 { "" } else { ", " })?;
        }
        match self.0.len().saturating_sub(MAX_NAMED_BONES) {
            0 => Ok(()),
            more => write!(f, " and {more} more"),
        }
    }
}

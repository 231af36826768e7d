//! The errors of building a skeleton, a mesh or a clip.

use std::fmt;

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
    /// A mesh has more or fewer normals or influences than positions.
    UnevenAttributes,
    /// This node's track has no keys, or not the number of values that its keys need.
    UnevenKeys(usize),
    /// This node's track has times that are negative or run backward.
    KeysOutOfOrder(usize),
    /// This node's track holds NaN or infinity.
    KeysNotFinite(usize),
    /// A clip's table would hold more than this many values.
    ClipTooLarge(usize),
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
        }
    }
}

impl std::error::Error for ModelError {}

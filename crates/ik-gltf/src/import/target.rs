//! What an animation channel drives. A `KHR_animation_pointer` to a node's transform or weights
//! is the same as a plain target.

use crate::schema::ChannelTarget;

pub(crate) const POINTER: &str = "KHR_animation_pointer";

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Target {
    Transform(usize, Part),
    /// A node's morph weights.
    Weights(usize),
    /// Anything else, by its JSON pointer.
    Pointer(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Part {
    Translation,
    Rotation,
    Scale,
}

impl Target {
    /// Parses a channel's target. Also returns the morph target's index, if the channel animates
    /// only one. `None` for the target of an unknown extension.
    pub fn parse(target: &ChannelTarget) -> Option<(Self, Option<usize>)> {
        if target.path != "pointer" {
            return Self::on_node(target.node?, &target.path);
        }
        let pointer = target.extensions[POINTER]["pointer"].as_str()?;
        let on_node = in_node(pointer).and_then(|(node, path)| Self::on_node(node, path));
        on_node.or_else(|| Some((Self::Pointer(pointer.into()), None)))
    }

    fn on_node(node: usize, path: &str) -> Option<(Self, Option<usize>)> {
        Some(match path {
            "translation" => (Self::Transform(node, Part::Translation), None),
            "rotation" => (Self::Transform(node, Part::Rotation), None),
            "scale" => (Self::Transform(node, Part::Scale), None),
            "weights" => (Self::Weights(node), None),
            _ => (Self::Weights(node), Some(path.strip_prefix("weights/")?.parse().ok()?)),
        })
    }

    /// The node that the target belongs to.
    pub fn node(&self) -> Option<usize> {
        match self {
            Self::Transform(node, _) | Self::Weights(node) => Some(*node),
            Self::Pointer(pointer) => in_node(pointer).map(|(node, _)| node),
        }
    }

    /// Whether it points at a node's matrix, or at one number of its transform. The extension
    /// allows neither.
    pub fn is_unplayable_transform(&self) -> bool {
        let Self::Pointer(pointer) = self else { return false };
        let property = in_node(pointer).and_then(|(_, path)| path.split('/').next());
        matches!(property, Some("translation" | "rotation" | "scale" | "matrix"))
    }
}

impl Part {
    pub fn name(self) -> &'static str {
        match self {
            Self::Translation => "translation",
            Self::Rotation => "rotation",
            Self::Scale => "scale",
        }
    }
}

/// The node that a pointer leads into, and the rest of the pointer.
fn in_node(pointer: &str) -> Option<(usize, &str)> {
    let (node, path) = pointer.strip_prefix("/nodes/")?.split_once('/')?;
    Some((node.parse().ok()?, path))
}

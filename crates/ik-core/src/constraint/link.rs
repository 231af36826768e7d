//! How a constraint refers to other things, and what those references resolve to.

use crate::query::{EntityId, Name, Target};
use crate::reflect::BoneMap;

/// The name of a constraint's field that refers to a bone or an entity, such as `"pole_target"`.
pub type Field = &'static str;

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
    /// Like `BoneBelow`, but empty means the leaf that is reached by following first children.
    ChainEnd(&'a Name),
    /// The leaf that is reached by following first children from a `BoneBelow` of this name. A
    /// name that matches nothing is reported only for that other link.
    LeafUnder(&'a Name),
}

/// What a [`Link`] resolves to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Resolved {
    /// The field is empty.
    Unset,
    /// It names something that does not exist, which switches the constraint off.
    Missing,
    /// A joint of the character.
    Joint(usize),
    /// Something outside the character, whose transform the host supplies.
    Outside(EntityId),
}

impl Link<'_> {
    /// What identifies it among the constraint's links: the address of its field, and whether it is
    /// the `LeafUnder` that.
    pub(crate) fn key(self) -> (usize, bool) {
        match self {
            Self::Target(target) => (std::ptr::from_ref(target).addr(), false),
            Self::BoneAbove(name) | Self::BoneBelow(name) | Self::ChainEnd(name) => {
                (std::ptr::from_ref(name).addr(), false)
            }
            Self::LeafUnder(name) => (std::ptr::from_ref(name).addr(), true),
        }
    }
}

/// Where a solver finds what one of its links refers to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Source {
    Joint(usize),
    /// Not a joint of the rig. It holds the link's index within the constraint. Each character
    /// resolves it separately, so a new outside target needs no new rig.
    Input(usize),
}

impl Source {
    pub fn renumbered(self, number: impl FnOnce(usize) -> usize) -> Self {
        self.joint().map(number).map_or(self, Self::Joint)
    }

    pub fn joint(self) -> Option<usize> {
        match self {
            Self::Joint(joint) => Some(joint),
            Self::Input(_) => None,
        }
    }
}

impl<T: Copy> BoneMap<T> {
    /// A link to each bone in the map. `field` is the name of the field that holds the map.
    pub fn links(&self, field: Field) -> impl Iterator<Item = (Field, Link<'_>)> {
        self.iter().map(move |(name, _)| (field, Link::BoneBelow(name)))
    }
}

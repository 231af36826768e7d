//! Bone masks, which restrict a layer to part of the body.

use std::fmt::Debug;
use std::ops::Deref;
use std::panic::RefUnwindSafe;

use super::ClipLibrary;
use crate::query::Name;
use crate::reflect::{FieldError, FieldType, Path, Record, Value};

/// Bones by name, each including its descendants. An empty mask is the whole body.
///
/// Names match as in [`Model::find_node`](crate::Model::find_node). A name that matches nothing
/// adds nothing to the mask.
#[derive(Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Deserialize, serde::Serialize), serde(transparent))]
pub struct BoneMask(Vec<Name>);

impl<N: Into<Name>> FromIterator<N> for BoneMask {
    fn from_iter<I: IntoIterator<Item = N>>(bones: I) -> Self {
        Self(bones.into_iter().map(Into::into).collect())
    }
}

impl<N: Into<Name>, const COUNT: usize> From<[N; COUNT]> for BoneMask {
    fn from(bones: [N; COUNT]) -> Self {
        bones.into_iter().collect()
    }
}

impl Deref for BoneMask {
    type Target = [Name];
    fn deref(&self) -> &[Name] {
        &self.0
    }
}

// A derived `clone_from` would reallocate the list.
impl Clone for BoneMask {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }

    fn clone_from(&mut self, source: &Self) {
        self.0.clone_from(&source.0);
    }
}

impl Record for BoneMask {
    fn save(&self, out: &mut Vec<u8>) {
        self.0.save(out);
    }

    fn load(&mut self, from: &mut &[u8]) -> Option<()> {
        self.0.load(from)
    }
}

impl FieldType for BoneMask {
    fn to_value(&self) -> Value {
        self.0.to_value()
    }

    fn from_value(value: &Value) -> Result<Self, FieldError> {
        Vec::from_value(value).map(Self)
    }

    fn get_part(&self, part: &str, rest: Path) -> Result<Value, FieldError> {
        self.0.get_part(part, rest)
    }

    fn set_part(&mut self, part: &str, rest: Path, value: &Value) -> Result<(), FieldError> {
        self.0.set_part(part, rest, value)
    }
}

/// Looks up the bones of a mask. Role names need the whole model, which playback does not know.
pub(crate) trait BoneNames: Debug + Send + Sync + RefUnwindSafe {
    fn find_node(&self, name: &str) -> Option<usize>;
}

/// A mask whose names have been looked up in a model. The default is the whole body.
#[derive(Clone, Debug, Default)]
pub(super) struct ResolvedMask {
    mask: BoneMask,
    /// Whether each of the model's nodes is in the mask. Unused if the mask is empty.
    is_included: Vec<bool>,
    pub has_missing_bone: bool,
}

impl ResolvedMask {
    /// Resolves the mask's names, unless they are unchanged since the last call.
    pub fn resolve(&mut self, mask: &BoneMask, library: &ClipLibrary, names: &dyn BoneNames) {
        if self.mask == *mask {
            return;
        }
        let skeleton = &library.skeleton;
        self.mask.clone_from(mask);
        self.is_included.clear();
        self.is_included.resize(skeleton.nodes().len(), false);
        self.has_missing_bone = false;
        for bone in mask.iter() {
            match names.find_node(bone) {
                Some(node) => self.is_included[node] = true,
                None => self.has_missing_bone = true,
            }
        }
        for &node in skeleton.parent_first() {
            if let Some(parent) = skeleton.nodes()[node].parent {
                self.is_included[node] |= self.is_included[parent];
            }
        }
    }

    pub fn contains(&self, node: usize) -> bool {
        self.mask.is_empty() || self.is_included[node]
    }
}

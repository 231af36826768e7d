//! Bone masks, which restrict a layer to part of the body.

use super::ModelLookup;
use crate::query::Name;
use crate::reflect::list_of;

list_of! {
    /// Bones by name, each including its descendants. An empty mask is the whole body.
    ///
    /// Names match as in [`Model::find_node`](crate::Model::find_node). A name that matches nothing
    /// adds nothing to the mask.
    pub struct BoneMask(Name);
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
    pub fn resolve(&mut self, mask: &BoneMask, model: &dyn ModelLookup) {
        if self.mask == *mask {
            return;
        }
        let skeleton = &model.library().skeleton;
        self.mask.clone_from(mask);
        self.is_included.clear();
        self.is_included.resize(skeleton.nodes().len(), false);
        self.has_missing_bone = false;
        for bone in mask.iter() {
            match model.find_node(bone) {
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

//! The part of a model that playback needs.

use super::{Clip, ClipRef};
use crate::skeleton::{NodeFinder, Skeleton, find_fingers};

/// A skeleton and its clips.
#[derive(Clone, Debug)]
pub(crate) struct ClipLibrary {
    pub skeleton: Skeleton,
    /// The small bones that a level of detail may skip, sorted by index.
    pub fingers: Vec<usize>,
    /// For each node, whether a skin is bound to it.
    pub is_skin_joint: Vec<bool>,
    pub clips: Vec<Clip>,
}

impl ClipLibrary {
    pub fn new(skeleton: Skeleton) -> Self {
        let is_skin_joint = vec![false; skeleton.nodes().len()];
        Self { fingers: find_fingers(&skeleton), is_skin_joint, clips: Vec::new(), skeleton }
    }

    pub fn node_finder(&self) -> NodeFinder<'_> {
        NodeFinder { skeleton: &self.skeleton, is_skin_joint: &self.is_skin_joint }
    }

    /// The index of a clip. Names match as bone names do.
    pub fn find_clip(&self, clip: &ClipRef) -> Option<usize> {
        match clip {
            ClipRef::None => None,
            ClipRef::Index(index) => (*index < self.clips.len()).then_some(*index),
            ClipRef::Name(name) => {
                let clips = self.clips.iter().enumerate();
                let matches =
                    clips.filter_map(|(index, clip)| Some((clip.name().answers_to(name)?, index)));
                matches.min().map(|(_, index)| index)
            }
        }
    }
}

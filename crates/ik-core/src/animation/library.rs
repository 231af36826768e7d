//! The part of a model that playback needs.

use std::fmt::Debug;
use std::panic::RefUnwindSafe;
use std::sync::Arc;

use super::{Clip, ClipRef, Gait};
use crate::skeleton::{NodeFinder, Skeleton, find_fingers};

/// What playback asks of a model. Role names and gaits need its body, which is a later layer.
pub(crate) trait ModelLookup: Debug + Send + Sync + RefUnwindSafe {
    fn library(&self) -> &Arc<ClipLibrary>;
    fn find_node(&self, name: &str) -> Option<usize>;
    /// `clip` must be one of the library's.
    fn gait_of(&self, clip: usize) -> &Gait;
}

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
                if let Some(exact) = self.clips.iter().position(|clip| clip.name() == name) {
                    return Some(exact);
                }
                let clips = self.clips.iter().enumerate();
                let matches =
                    clips.filter_map(|(index, clip)| Some((clip.name().answers_to(name)?, index)));
                matches.min().map(|(_, index)| index)
            }
        }
    }
}

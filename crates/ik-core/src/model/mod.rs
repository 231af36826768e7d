//! What a model file holds: a skeleton, skins, meshes, clips, a humanoid map and springs.

mod adopt;
mod error;
mod fingers;
mod humanoid;
mod mesh;
mod mismatch;
mod names;
mod skeleton;
mod springs;

use std::collections::BTreeMap;

pub use error::ModelError;
pub use humanoid::HumanBone;
pub use mesh::{Influence, Mesh, Skin};
pub use mismatch::ClipMismatch;
pub use skeleton::{Node, Skeleton};
pub use springs::{ModelChain, ModelCollider};

use crate::{Clip, ClipRef};

/// A skeleton with its skins, meshes and clips. Characters share one through an `Arc`.
#[derive(Clone, Debug)]
pub struct Model {
    skeleton: Skeleton,
    fingers: Vec<usize>,
    skins: Vec<Skin>,
    meshes: Vec<Mesh>,
    clips: Vec<Clip>,
    human_bones: BTreeMap<HumanBone, usize>,
    spring_chains: Vec<ModelChain>,
    spring_colliders: Vec<ModelCollider>,
}

impl Model {
    /// A bare skeleton.
    pub fn new(skeleton: Skeleton) -> Self {
        let (skins, meshes, clips, human_bones, spring_chains, spring_colliders) =
            Default::default();
        let fingers = fingers::find(&skeleton);
        Self {
            skeleton,
            fingers,
            skins,
            meshes,
            clips,
            human_bones,
            spring_chains,
            spring_colliders,
        }
    }

    /// Adds a skin, and returns its index.
    pub fn add_skin(&mut self, skin: Skin) -> Result<usize, ModelError> {
        skin.joints().iter().try_for_each(|&node| self.skeleton.check(node))?;
        self.skins.push(skin);
        Ok(self.skins.len() - 1)
    }

    /// Adds a mesh, after its skin if it has one, and returns its index.
    pub fn add_mesh(&mut self, mesh: Mesh) -> Result<usize, ModelError> {
        self.skeleton.check(mesh.node)?;
        mesh.check(&self.skins)?;
        self.meshes.push(mesh);
        Ok(self.meshes.len() - 1)
    }

    /// Adds a clip, finds its root motion, and returns its index.
    pub fn add_clip(&mut self, mut clip: Clip) -> Result<usize, ModelError> {
        clip.nodes().try_for_each(|node| self.skeleton.check(node))?;
        clip.fit_to(&self.skeleton, &self.fingers);
        self.clips.push(clip);
        Ok(self.clips.len() - 1)
    }

    /// Every node of the file, whether a skin uses it or not.
    pub fn skeleton(&self) -> &Skeleton {
        &self.skeleton
    }

    /// In the order they were added.
    pub fn skins(&self) -> &[Skin] {
        &self.skins
    }

    /// In the order they were added.
    pub fn meshes(&self) -> &[Mesh] {
        &self.meshes
    }

    /// In the order they were added.
    pub fn clips(&self) -> &[Clip] {
        &self.clips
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

    /// The nodes that [`Lod::fingers`](crate::Lod#structfield.fingers) means, in order.
    pub fn fingers(&self) -> &[usize] {
        &self.fingers
    }

    /// Whether any skin is bound to this node.
    pub fn is_skin_joint(&self, node: usize) -> bool {
        self.skins.iter().any(|skin| skin.joints().contains(&node))
    }
}

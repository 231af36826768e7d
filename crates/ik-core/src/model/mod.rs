//! What a model file holds: a skeleton, skins, meshes, clips, a humanoid map and springs.

mod adopt;
mod body;
mod gaits;
mod legs;
mod names;
mod node_constraints;
mod springs;

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

pub use body::recognise;
pub use springs::{ModelChain, ModelCloth, ModelCollider};

use crate::animation::{AnimationPlayer, Clip, ClipLibrary, ClipRef};
use crate::body::{Corrected, Recognition};
use crate::constraints::NodeConstraint;
use crate::math::Transform;
use crate::mesh::{Mesh, Skin};
use crate::skeleton::{HumanBone, ModelError, Skeleton};

/// A skeleton with its skins, meshes and clips. Characters share one through an `Arc`.
#[derive(Clone, Debug)]
pub struct Model {
    /// The skeleton and the clips, shared with the characters that play them.
    pub(crate) library: Arc<ClipLibrary>,
    skins: Vec<Skin>,
    meshes: Vec<Mesh>,
    human_bones: BTreeMap<HumanBone, usize>,
    corrected: Corrected,
    /// Found when it is first asked for, and dropped when what it was found from changes.
    body: OnceLock<Recognition>,
    measurements: gaits::Measurements,
    spring_chains: Vec<ModelChain>,
    cloths: Vec<ModelCloth>,
    spring_colliders: Vec<ModelCollider>,
    node_constraints: Vec<(usize, NodeConstraint)>,
}

impl Model {
    /// A model with only a skeleton.
    pub fn new(skeleton: Skeleton) -> Self {
        Self {
            library: Arc::new(ClipLibrary::new(skeleton)),
            skins: Vec::new(),
            meshes: Vec::new(),
            human_bones: BTreeMap::new(),
            corrected: Corrected::default(),
            body: OnceLock::new(),
            measurements: Default::default(),
            spring_chains: Vec::new(),
            cloths: Vec::new(),
            spring_colliders: Vec::new(),
            node_constraints: Vec::new(),
        }
    }

    /// Adds a skin, and returns its index.
    pub fn add_skin(&mut self, skin: Skin) -> Result<usize, ModelError> {
        skin.joints().iter().try_for_each(|&node| self.library.skeleton.check(node))?;
        let library = Arc::make_mut(&mut self.library);
        skin.joints().iter().for_each(|&node| library.is_skin_joint[node] = true);
        self.forget_body();
        self.skins.push(skin);
        Ok(self.skins.len() - 1)
    }

    /// Adds a mesh, after its skin if it has one, and returns its index.
    pub fn add_mesh(&mut self, mesh: Mesh) -> Result<usize, ModelError> {
        self.library.skeleton.check(mesh.node)?;
        mesh.check(&self.skins)?;
        self.forget_body();
        self.meshes.push(mesh);
        Ok(self.meshes.len() - 1)
    }

    /// Adds a clip, finds its root motion, and returns its index.
    pub fn add_clip(&mut self, clip: Clip) -> Result<usize, ModelError> {
        self.forget_body();
        self.push_clip(clip)
    }

    /// As `add_clip`, for a clip that says nothing new about the body.
    fn push_clip(&mut self, mut clip: Clip) -> Result<usize, ModelError> {
        clip.nodes().try_for_each(|node| self.library.skeleton.check(node))?;
        self.measurements = Default::default();
        let library = Arc::make_mut(&mut self.library);
        clip.prepare_for(&library.skeleton, &library.fingers);
        library.clips.push(clip);
        Ok(library.clips.len() - 1)
    }

    /// Every node of the file, whether a skin uses it or not.
    pub fn skeleton(&self) -> &Skeleton {
        &self.library.skeleton
    }

    /// The skins, in the order they were added.
    pub fn skins(&self) -> &[Skin] {
        &self.skins
    }

    /// The meshes, in the order they were added.
    pub fn meshes(&self) -> &[Mesh] {
        &self.meshes
    }

    /// The clips, in the order they were added.
    pub fn clips(&self) -> &[Clip] {
        &self.library.clips
    }

    /// The index of a clip. Names match as bone names do.
    pub fn find_clip(&self, clip: &ClipRef) -> Option<usize> {
        self.library.find_clip(clip)
    }

    /// The nodes that [`Lod::fingers`](crate::Lod#structfield.fingers) applies to, sorted by index.
    pub fn fingers(&self) -> &[usize] {
        &self.library.fingers
    }

    /// Whether any skin is bound to this node.
    pub fn is_skin_joint(&self, node: usize) -> bool {
        self.library.is_skin_joint.get(node) == Some(&true)
    }
}

impl AnimationPlayer {
    /// The root motion over the next `dt` seconds, in model space.
    ///
    /// To move a character by it with no lag, pass this to [`Transform::stepped`] before the
    /// update of that `dt`. It is reported whatever `root_motion` is set to. Layers add none.
    pub fn travel(&self, model: &Model, dt: f32) -> Transform {
        self.root_motion_over(model, dt)
    }
}

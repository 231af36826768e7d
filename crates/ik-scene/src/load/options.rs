//! How a scene is run, apart from what its file says.

use std::path::PathBuf;
use std::sync::Arc;

use ik_world::{Model, Simd};

use super::{Override, SharedCache};

/// How a scene is run, apart from what its file says.
#[derive(Clone, Debug, PartialEq)]
pub struct Options {
    pub(crate) fps: f64,
    pub(crate) simd: Simd,
    pub(crate) crowd_count: Option<usize>,
    pub(crate) constraints: bool,
    pub(crate) solved_transforms: bool,
    pub(crate) packing: bool,
    pub(crate) overrides: Vec<Override>,
    pub(crate) allowed_folders: Vec<PathBuf>,
    pub(crate) textures: bool,
    pub(crate) skin_matrices: bool,
    /// The bytes that another scene takes of the limit on memory.
    pub(crate) bytes_taken: u128,
    /// Without one, each load reads its files.
    pub(crate) cache: Option<SharedCache>,
    models: Vec<GivenModel>,
}

/// A model that is in memory, and what scenes call it.
#[derive(Clone, Debug)]
struct GivenModel(String, Arc<Model>);

impl PartialEq for GivenModel {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0 && Arc::ptr_eq(&self.1, &other.1)
    }
}

impl Default for Options {
    fn default() -> Self {
        Self {
            fps: 60.0,
            simd: Simd::Auto,
            crowd_count: None,
            constraints: true,
            solved_transforms: false,
            packing: true,
            overrides: Vec::new(),
            allowed_folders: Vec::new(),
            textures: false,
            skin_matrices: false,
            bytes_taken: 0,
            cache: None,
            models: Vec::new(),
        }
    }
}

impl Options {
    /// Frames a second, above 0. The default is 60.
    #[must_use]
    pub fn fps(self, fps: f64) -> Self {
        Self { fps, ..self }
    }

    /// The instructions that the solvers may use. It changes the speed, never the result.
    #[must_use]
    pub fn simd(self, simd: Simd) -> Self {
        Self { simd, ..self }
    }

    /// Replaces the `count` of each crowd. A scene with no crowd then fails to load.
    #[must_use]
    pub fn crowd_count(self, count: usize) -> Self {
        Self { crowd_count: Some(count), ..self }
    }

    /// Adds an override, which applies after earlier ones. It is an error if it matches nothing,
    /// and it is not saved with the scene.
    #[must_use]
    pub fn set(mut self, field: Override) -> Self {
        self.overrides.push(field);
        self
    }

    /// Lets models take their buffers and images from this folder or below it, as well as from
    /// their own.
    #[must_use]
    pub fn allow_folder(mut self, folder: impl Into<PathBuf>) -> Self {
        self.allowed_folders.push(folder.into());
        self
    }

    /// Wherever a scene writes this path, it gets `model`, and no file is read.
    #[must_use]
    pub fn model(mut self, path: impl Into<String>, model: Arc<Model>) -> Self {
        self.models.push(GivenModel(path.into(), model));
        self
    }

    pub(crate) fn cache(self, cache: &SharedCache) -> Self {
        Self { cache: Some(cache.clone()), ..self }
    }

    pub(crate) fn given_model(&self, path: &str) -> Option<&Arc<Model>> {
        self.models.iter().rfind(|given| given.0 == path).map(|given| &given.1)
    }

    /// The glTF loader for model files, with the allowed folders.
    #[cfg(feature = "gltf")]
    pub fn loader(&self) -> ik_gltf::Loader {
        let loader = ik_gltf::Loader::new().textures(self.textures);
        self.allowed_folders.iter().fold(loader, ik_gltf::Loader::allow_folder)
    }

    /// True reads the textures of the models' base colours, for a picture.
    #[must_use]
    pub fn textures(self, textures: bool) -> Self {
        Self { textures, ..self }
    }

    /// True gives each entity with a model [`SkinMatrices`](ik_world::SkinMatrices), from frame 0 on.
    #[must_use]
    pub fn skin_matrices(self, skin_matrices: bool) -> Self {
        Self { skin_matrices, ..self }
    }

    /// False plays the scene with its clips and movement alone, to compare the two.
    #[must_use]
    pub fn constraints(self, constraints: bool) -> Self {
        Self { constraints, ..self }
    }

    /// False spawns an entity for each bone, even where the file says `packed`. The poses are the
    /// same.
    #[must_use]
    pub fn packing(self, packing: bool) -> Self {
        Self { packing, ..self }
    }

    /// True gives each entity a [`SolvedTransform`](ik_world::SolvedTransform), from frame 0 on.
    /// No model is packed then.
    #[must_use]
    pub fn solved_transforms(self, solved_transforms: bool) -> Self {
        Self { solved_transforms, ..self }
    }
}

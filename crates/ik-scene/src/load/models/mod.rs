//! Models by the names that scenes give them: `builtin:mannequin`, or a path.

mod body;
mod clips;
mod file;
mod format;
mod import;
mod takes;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub(crate) use body::{corrected_copy, role_named, with_whole_limbs};
pub use clips::find_clip;
pub(crate) use clips::{check_events, check_playable, check_spaces};
pub use file::{BorrowedClips, ModelFile};
pub use format::ModelFormat;
use glam::Affine3A;
use ik_core::Model;
pub use takes::takes;

use self::import::{Import, Loss, import};
use crate::diagnostics::{Cause, Located, Location, Problem, Problems};
use crate::format::{check_path, is_builtin};
use crate::load::Options;

/// Maximum number of choices that the warning about an ambiguous name offers.
const MAX_CHOICES: usize = 4;

/// The result of [`load_model`].
#[derive(Debug)]
#[non_exhaustive]
pub struct LoadedModel {
    /// The model.
    pub model: Model,
    /// The parts of the file that could not be read.
    pub warnings: Vec<Problem>,
    /// Its file, and the buffers and images that it refers to. A built-in model has none.
    pub files: Vec<PathBuf>,
}

/// Loads a model as a scene would, from a path or a name such as `builtin:mannequin`.
pub fn load_model(name: &Path, options: &Options) -> Result<LoadedModel, Problem> {
    let Import { model, losses, files } = import(name, options)?;
    let warnings = losses.into_iter().map(|(cause, _)| cause.into()).collect();
    Ok(LoadedModel { model, warnings, files })
}

/// A model that a scene uses.
#[derive(Clone)]
pub(crate) struct SceneModel {
    pub model: Arc<Model>,
    /// Each node's rest transform in model space.
    pub rest: Arc<[Affine3A]>,
    pub borrowed: Option<BorrowedClips>,
}

/// Looks up a node by name. If several match, it warns and takes the first.
pub(crate) fn find_node(
    model: &Model,
    name: &Located<String>,
    problems: &mut Problems,
) -> Option<usize> {
    problems.found.extend(ambiguity(model, name));
    model.find_node(&name.value)
}

/// The warning for a name that matches several nodes.
pub(crate) fn ambiguity(model: &Model, name: &Located<String>) -> Option<Problem> {
    let nodes = Vec::from_iter(model.find_nodes(&name.value));
    (nodes.len() > 1).then(|| {
        let choices = nodes.iter().take(MAX_CHOICES).map(|&node| model.node_path(node)).collect();
        let cause = Cause::AmbiguousBone { name: name.value.clone(), count: nodes.len(), choices };
        Problem::at(&name.location, cause)
    })
}

/// What a scene uses a model for, which decides the import warnings that are reported.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Use {
    Skeleton,
    Meshes,
    #[cfg(feature = "gltf")]
    Colors,
}

/// A cache that loads each file once, however its path is spelled.
pub(crate) struct Models<'a> {
    options: &'a Options,
    /// Each model, with its import warnings that have not been reported yet.
    loaded: HashMap<PathBuf, (SceneModel, Vec<Loss>)>,
    /// The corrected copies of each loaded model, by its address.
    corrected: HashMap<usize, Vec<Arc<Model>>>,
    with_clips: HashMap<clips::ClipSetKey, Option<SceneModel>>,
    /// The copy of a model that has fitted colliders, by that model's address.
    with_colliders: HashMap<usize, Arc<Model>>,
    /// Every model file that has been read, and the files that those refer to.
    pub files: Vec<PathBuf>,
}

impl<'a> Models<'a> {
    pub fn new(options: &'a Options) -> Self {
        Self {
            options,
            loaded: HashMap::new(),
            corrected: HashMap::new(),
            with_clips: HashMap::new(),
            with_colliders: HashMap::new(),
            files: Vec::new(),
        }
    }

    pub fn with_colliders(&mut self, plain: SceneModel) -> SceneModel {
        let fitted =
            self.with_colliders.entry(Arc::as_ptr(&plain.model).addr()).or_insert_with(|| {
                let mut model = Model::clone(&plain.model);
                model.fit_spring_colliders();
                model.into()
            });
        SceneModel { model: Arc::clone(fitted), ..plain }
    }

    pub fn get(
        &mut self,
        name: &str,
        location: &Location,
        purpose: Use,
        problems: &mut Problems,
    ) -> Option<SceneModel> {
        problems.or_add(location, check_path(name))?;
        let (path, key) = if is_builtin(name) {
            (name.into(), name.into())
        } else {
            let path = location.resolve(name);
            (path.clone(), path.canonicalize().unwrap_or(path))
        };
        if !self.loaded.contains_key(&key) {
            let (model, losses, files) = match self.options.given_model(name) {
                Some(model) => (Arc::clone(model), Vec::new(), Vec::new()),
                None => {
                    let Import { model, losses, files } =
                        problems.or_add(location, import(&path, self.options))?;
                    (model.into(), losses, files)
                }
            };
            let rest = model.skeleton().model_pose(&[]).into();
            let model = SceneModel { model, rest, borrowed: None };
            self.loaded.insert(key.clone(), (model, losses));
            self.files.extend(files);
        }
        let (model, losses) = self.loaded.get_mut(&key)?;
        let matters =
            |(_, affected): &mut Loss| affected.is_none_or(|affected| affected == purpose);
        losses.extract_if(.., matters).for_each(|(cause, _)| problems.add(location, cause));
        Some(model.clone())
    }
}

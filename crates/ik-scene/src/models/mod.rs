//! Models by the names that scenes give them: `builtin:mannequin`, or a path.

mod clips;
mod file;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub(crate) use clips::check_clip;
pub use clips::find_clip;
pub use file::ModelFile;
use glam::Affine3A;
use ik_core::Model;

use crate::place::Place;
use crate::problem::Problems;
use crate::{Cause, Noun, Problem};

const BUILTIN: &str = "builtin:";

/// Loads a model as a scene would, from a path or a name such as `builtin:mannequin`. The
/// problems that come with it are warnings about what could not be read.
pub fn load_model(name: &Path) -> Result<(Model, Vec<Problem>), Problem> {
    let (model, losses) = import(name)?;
    Ok((model, losses.into_iter().map(|(cause, _)| cause.into()).collect()))
}

/// Whether a scene takes this for the name of a built-in model, and not for a path.
pub fn is_builtin(name: &str) -> bool {
    name.starts_with(BUILTIN)
}

/// Something in a model's file that could not be read, and the one use that it spoils, if only one.
type Loss = (Cause, Option<Use>);

fn import(name: &Path) -> Result<(Model, Vec<Loss>), Cause> {
    let Some(builtin) = name.to_str().and_then(|name| name.strip_prefix(BUILTIN)) else {
        return import_file(name);
    };
    let unknown =
        || Cause::unknown(Noun::Builtin, builtin, ik_samples::BUILTIN_NAMES.iter().copied());
    Ok((ik_samples::builtin(builtin).ok_or_else(unknown)?, Vec::new()))
}

#[cfg(feature = "gltf")]
fn import_file(path: &Path) -> Result<(Model, Vec<Loss>), Cause> {
    let import = ik_gltf::load(path).map_err(Cause::Model)?;
    let losses = import.warnings.into_iter().map(|warning| {
        let spoiled = match warning.loss {
            ik_gltf::Loss::Color => Some(Use::Colors),
            ik_gltf::Loss::Mesh => Some(Use::Meshes),
            _ => None,
        };
        (Cause::ModelLoss(warning), spoiled)
    });
    Ok((import.model, losses.collect()))
}

#[cfg(not(feature = "gltf"))]
fn import_file(_: &Path) -> Result<(Model, Vec<Loss>), Cause> {
    Err(Cause::Needs { what: "a model's file", needs: "ik-scene's `gltf` feature" })
}

/// A model that a scene uses.
#[derive(Clone)]
pub(crate) struct SceneModel {
    pub model: Arc<Model>,
    /// Each node's transform in the model's space.
    pub rest: Arc<[Affine3A]>,
}

impl SceneModel {
    /// The node that a name means, by the same rules as in constraints.
    pub fn find_node(&self, name: &str, noun: Noun) -> Result<usize, Cause> {
        let nodes = self.model.skeleton().nodes();
        let unknown = || Cause::unknown(noun, name, nodes.iter().map(|node| node.name.as_str()));
        self.model.find_node(name).ok_or_else(unknown)
    }
}

/// What a scene takes from a model, and so which of its losses matter.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Use {
    Skeleton,
    Meshes,
    #[cfg(feature = "gltf")]
    Colors,
}

/// Loads each file once, however its path is spelled.
#[derive(Default)]
pub(crate) struct Models {
    /// With the losses that have not been reported yet.
    loaded: HashMap<PathBuf, (SceneModel, Vec<Loss>)>,
    with_clips: HashMap<clips::Recipe, Arc<Model>>,
}

impl Models {
    /// Every file that has been read.
    pub fn files(&self) -> impl Iterator<Item = PathBuf> {
        self.loaded.keys().filter(|key| !key.to_str().is_some_and(is_builtin)).cloned()
    }

    pub fn get(
        &mut self,
        name: &str,
        place: &Place,
        purpose: Use,
        problems: &mut Problems,
    ) -> Option<SceneModel> {
        let (path, key) = if is_builtin(name) {
            (name.into(), name.into())
        } else {
            let path = place.resolve(name);
            (path.clone(), path.canonicalize().unwrap_or(path))
        };
        if !self.loaded.contains_key(&key) {
            let (model, losses) = problems.or_add(place, import(&path))?;
            let rest = model.skeleton().model_pose(&[]).into();
            self.loaded.insert(key.clone(), (SceneModel { model: model.into(), rest }, losses));
        }
        let (model, losses) = self.loaded.get_mut(&key)?;
        let matters = |(_, spoiled): &mut Loss| spoiled.is_none_or(|spoiled| spoiled == purpose);
        losses.extract_if(.., matters).for_each(|(cause, _)| problems.add(place, cause));
        Some(model.clone())
    }
}

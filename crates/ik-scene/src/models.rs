//! Models by the names that scenes give them: `builtin:mannequin`, or a path.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use glam::Affine3A;
use ik_core::{ClipRef, Model};
use ik_gltf::{Loss, Warning};

use crate::problem::Problems;
use crate::source::Span;
use crate::{Cause, Noun, Problem};

const BUILTIN: &str = "builtin:";

/// Loads a model as a scene would, from a path or a name such as `builtin:mannequin`. The
/// problems that come with it are warnings about what could not be read.
pub fn load_model(name: &Path) -> Result<(Model, Vec<Problem>), Problem> {
    let (model, losses) = import(name)?;
    Ok((model, losses.into_iter().map(|loss| Cause::ModelLoss(loss).into()).collect()))
}

/// The index of a clip, given by its name or as `#2`.
pub fn find_clip(model: &Model, clip: &ClipRef) -> Result<usize, Cause> {
    model.find_clip(clip).ok_or_else(|| {
        let names =
            model.clips().iter().enumerate().map(|(index, clip)| match clip.name().as_str() {
                "" => format!("#{index}"),
                name => name.into(),
            });
        let names: Vec<_> = names.collect();
        Cause::unknown(Noun::Clip, &clip.to_string(), names.iter().map(String::as_str))
    })
}

fn import(name: &Path) -> Result<(Model, Vec<Warning>), Cause> {
    let Some(builtin) = name.to_str().and_then(|name| name.strip_prefix(BUILTIN)) else {
        return ik_gltf::load(name)
            .map(|import| (import.model, import.warnings))
            .map_err(Cause::Model);
    };
    let unknown =
        || Cause::unknown(Noun::Builtin, builtin, ik_samples::BUILTIN_NAMES.iter().copied());
    Ok((ik_samples::builtin(builtin).ok_or_else(unknown)?, Vec::new()))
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
}

/// Loads each file once, however its path is spelled.
#[derive(Default)]
pub(crate) struct Models {
    /// With the losses that have not been reported yet.
    loaded: HashMap<PathBuf, (SceneModel, Vec<Warning>)>,
}

impl Models {
    pub fn get(
        &mut self,
        name: &str,
        span: &Span,
        purpose: Use,
        problems: &mut Problems,
    ) -> Option<SceneModel> {
        let (path, key) = if name.starts_with(BUILTIN) {
            (name.into(), name.into())
        } else {
            let path = problems.source.folder().join(name);
            (path.clone(), path.canonicalize().unwrap_or(path))
        };
        if !self.loaded.contains_key(&key) {
            let (model, losses) = problems.or_add(span, import(&path))?;
            let rest = model.skeleton().model_pose(&[]).into();
            self.loaded.insert(key.clone(), (SceneModel { model: model.into(), rest }, losses));
        }
        let (model, losses) = self.loaded.get_mut(&key)?;
        let matters = |warning: &mut Warning| match warning.loss {
            Loss::Color => false,
            Loss::Mesh => purpose == Use::Meshes,
            _ => true,
        };
        losses.extract_if(.., matters).for_each(|loss| problems.add(span, Cause::ModelLoss(loss)));
        Some(model.clone())
    }
}

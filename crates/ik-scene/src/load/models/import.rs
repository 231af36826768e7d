//! Reads a built-in model, or a file with the reader for its format.

use std::path::{Path, PathBuf};

use ik_core::Model;

use super::{ModelFormat, Use};
use crate::diagnostics::{Cause, Noun};
use crate::format::BUILTIN_PREFIX;
use crate::load::Options;

/// A part of a model's file that could not be read, and the only use that it affects, if there is
/// just one.
pub(super) type Loss = (Cause, Option<Use>);

pub(super) struct Import {
    pub model: Model,
    pub losses: Vec<Loss>,
    pub files: Vec<PathBuf>,
}

#[cfg_attr(not(feature = "gltf"), allow(unused_variables, reason = "only glTF has options"))]
pub(super) fn import(name: &Path, options: &Options) -> Result<Import, Cause> {
    if let Some(builtin) = name.to_str().and_then(|name| name.strip_prefix(BUILTIN_PREFIX)) {
        let unknown =
            || Cause::unknown(Noun::Builtin, builtin, ik_samples::BUILTIN_NAMES.iter().copied());
        let model = ik_samples::builtin(builtin).ok_or_else(unknown)?;
        return Ok(Import { model, losses: Vec::new(), files: Vec::new() });
    }
    match ModelFormat::of(name) {
        #[cfg(feature = "gltf")]
        ModelFormat::Gltf => gltf(name, options),
        #[cfg(not(feature = "gltf"))]
        ModelFormat::Gltf => {
            Err(Cause::Needs { what: "a model's file", needs: "ik-scene's `gltf` feature" })
        }
        #[cfg(feature = "fbx")]
        ModelFormat::Fbx => fbx(name),
        #[cfg(not(feature = "fbx"))]
        ModelFormat::Fbx => {
            Err(Cause::Needs { what: "an FBX file", needs: "ik-scene's `fbx` feature" })
        }
        #[cfg(feature = "bvh")]
        ModelFormat::Bvh => bvh(name),
        #[cfg(not(feature = "bvh"))]
        ModelFormat::Bvh => {
            Err(Cause::Needs { what: "a BVH file", needs: "ik-scene's `bvh` feature" })
        }
    }
}

#[cfg(feature = "gltf")]
fn gltf(path: &Path, options: &Options) -> Result<Import, Cause> {
    let import = options.loader().load(path).map_err(|error| match error.cause {
        ik_gltf::Cause::NotGltf => Cause::NotAModel { path: path.into() },
        _ => Cause::Model(error),
    })?;
    let losses = import.warnings.into_iter().map(|warning| {
        let affected = match warning.loss {
            ik_gltf::Loss::Color => Some(Use::Colors),
            ik_gltf::Loss::Mesh => Some(Use::Meshes),
            _ => None,
        };
        (Cause::ModelLoss(warning), affected)
    });
    let files = [path.into()].into_iter().chain(import.attachments).collect();
    Ok(Import { model: import.model, losses: losses.collect(), files })
}

#[cfg(feature = "fbx")]
fn fbx(path: &Path) -> Result<Import, Cause> {
    let import = ik_fbx::from_slice(&read(path, ik_fbx::MAX_FILE_BYTES)?)
        .map_err(|error| Cause::Fbx { path: path.into(), error })?;
    let losses = import.warnings.into_iter().map(|warning| {
        let affected = matches!(warning, ik_fbx::Warning::Mesh(_)).then_some(Use::Meshes);
        (Cause::FbxLoss { path: path.into(), warning }, affected)
    });
    Ok(Import { model: import.model, losses: losses.collect(), files: vec![path.into()] })
}

/// The clip takes the file's name.
#[cfg(feature = "bvh")]
fn bvh(path: &Path) -> Result<Import, Cause> {
    let name = path.file_stem().unwrap_or_default().to_string_lossy();
    let import = ik_bvh::from_slice(&read(path, ik_bvh::MAX_FILE_BYTES)?, &name)
        .map_err(|error| Cause::Bvh { path: path.into(), error })?;
    let loss = |warning| (Cause::BvhLoss { path: path.into(), warning }, None);
    let losses = import.warnings.into_iter().map(loss).collect();
    Ok(Import { model: import.model, losses, files: vec![path.into()] })
}

/// Reads a whole file. One above the limit is refused unread.
#[cfg(any(feature = "bvh", feature = "fbx"))]
fn read(path: &Path, limit: usize) -> Result<Vec<u8>, Cause> {
    let unreadable = |error| Cause::Unreadable { path: path.into(), error };
    if path.metadata().map_err(unreadable)?.len() > limit as u64 {
        return Err(Cause::ModelTooLarge { path: path.into(), limit });
    }
    std::fs::read(path).map_err(unreadable)
}

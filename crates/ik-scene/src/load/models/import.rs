//! Reads a built-in model, or a file with the reader for its format.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use ik_core::Model;

use super::{ModelFormat, Use};
use crate::diagnostics::{Cause, Noun};
use crate::format::BUILTIN_PREFIX;
use crate::load::Options;

/// A part of a model's file that could not be read.
#[derive(Clone)]
pub(super) struct Loss {
    /// Makes the warning, which a cached model gives in each load.
    pub cause: Arc<dyn Fn() -> Cause + Send + Sync>,
    /// The only use that it affects, if there is just one.
    pub affects: Option<Use>,
}

pub(super) struct Import {
    pub model: Model,
    pub losses: Vec<Loss>,
    pub files: Vec<PathBuf>,
}

#[allow(unused_variables, reason = "only glTF and FBX, which are features, have options")]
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
        ModelFormat::Fbx => fbx(name, options),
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
        let affects = match warning.loss {
            ik_gltf::Loss::Color | ik_gltf::Loss::Texture => Some(Use::Colors),
            ik_gltf::Loss::Mesh => Some(Use::Meshes),
            _ => None,
        };
        Loss { cause: Arc::new(move || Cause::ModelLoss(warning.clone())), affects }
    });
    let files = [path.into()].into_iter().chain(import.attachments).collect();
    Ok(Import { model: import.model, losses: losses.collect(), files })
}

#[cfg(feature = "fbx")]
fn fbx(path: &Path, options: &Options) -> Result<Import, Cause> {
    let bytes = read(path, ik_fbx::MAX_FILE_BYTES)?;
    let mut files = vec![path.to_owned()];
    let read_image = |image: &str| {
        let file = fbx_image(path, image, options).ok_or(std::io::ErrorKind::NotFound)?;
        files.push(file.clone());
        crate::diagnostics::read_up_to(&file, ik_fbx::MAX_FILE_BYTES as u64)
    };
    let import = match options.textures {
        true => ik_fbx::from_slice_with_textures(&bytes, read_image),
        false => ik_fbx::from_slice(&bytes),
    };
    let import = import.map_err(|error| Cause::Fbx { path: path.into(), error })?;
    let losses = import.warnings.into_iter().map(|warning| {
        let affects = match warning {
            ik_fbx::Warning::Mesh(_) => Some(Use::Meshes),
            ik_fbx::Warning::Texture { .. } => Some(Use::Colors),
            _ => None,
        };
        let path = path.to_owned();
        let cause = move || Cause::FbxLoss { path: path.clone(), warning: warning.clone() };
        Loss { cause: Arc::new(cause), affects }
    });
    Ok(Import { model: import.model, losses: losses.collect(), files })
}

/// The file of an FBX model's image, if it is in the model's folder or an allowed one. Exporters
/// often write the artist's own path, so the bare name is tried as well.
#[cfg(feature = "fbx")]
fn fbx_image(model: &Path, image: &str, options: &Options) -> Option<PathBuf> {
    let folder = model.canonicalize().ok()?.parent()?.to_owned();
    let allowed = options.allowed_folders.iter().filter_map(|folder| folder.canonicalize().ok());
    let allowed = Vec::from_iter(allowed.chain([folder.clone()]));
    let image = image.replace('\\', "/");
    let names =
        [Some(image.as_str()).filter(|it| Path::new(it).is_relative()), image.rsplit('/').next()];
    let mut files = names.into_iter().filter_map(|name| folder.join(name?).canonicalize().ok());
    files.find(|file| file.is_file() && allowed.iter().any(|folder| file.starts_with(folder)))
}

/// The clip takes the file's name.
#[cfg(feature = "bvh")]
fn bvh(path: &Path) -> Result<Import, Cause> {
    let name = path.file_stem().unwrap_or_default().to_string_lossy();
    let import = ik_bvh::from_slice(&read(path, ik_bvh::MAX_FILE_BYTES)?, &name)
        .map_err(|error| Cause::Bvh { path: path.into(), error })?;
    let loss = |warning: ik_bvh::Warning| {
        let path = path.to_owned();
        let cause = move || Cause::BvhLoss { path: path.clone(), warning: warning.clone() };
        Loss { cause: Arc::new(cause), affects: None }
    };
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

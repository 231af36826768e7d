//! Reads skeletons, skins, clips and meshes from glTF 2.0, GLB and VRM files.
//!
//! Nodes, skins and clips keep the file's order, so its indices are the model's. A fault in any of
//! them is an [`Error`]. A mesh that cannot be read is left out with a [`Warning`], and textures
//! are never opened. An [`Export`] adds nodes and clips to a file, and writes it as a GLB.
//!
//! ```
//! let file = r#"{
//!     "asset": { "version": "2.0" },
//!     "nodes": [{ "name": "Hips", "children": [1] }, { "translation": [0, 0.5, 0] }]
//! }"#;
//! let import = ik_gltf::from_slice(file.as_bytes(), None)?;
//!
//! let nodes = import.model.skeleton().nodes();
//! assert_eq!(nodes[1].name.as_str(), "node_1");
//! assert_eq!(nodes[1].parent, Some(0));
//! # Ok::<(), ik_gltf::Error>(())
//! ```

mod cause;
mod container;
mod data;
mod document;
mod error;
mod export;
mod file;
mod import;
mod limits;
mod schema;
mod vrm;
mod warning;

use std::path::Path;

pub use cause::Cause;
pub use error::Error;
pub use export::{Curve, Export, Morphs};
use ik_core::Model;
pub use warning::{Loss, Warning};

use crate::container::Container;
use crate::data::Data;
use crate::document::Document;
use crate::limits::Budget;

/// A model, and what was lost in reading it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Import {
    /// Every node, skin and clip of the file, and the meshes that could be read.
    pub model: Model,
    /// Empty for most files.
    pub warnings: Vec<Warning>,
}

/// Reads a `.gltf`, `.glb` or `.vrm` file. Its content decides which it is, not its name.
///
/// External buffers must lie in the file's folder, or below it.
pub fn load(path: impl AsRef<Path>) -> Result<Import, Error> {
    let path = path.as_ref();
    let read = || from_slice(&file::read(path)?, path.parent());
    let mut import = read().map_err(|error| Error { file: Some(path.into()), ..error })?;
    for warning in &mut import.warnings {
        warning.reason.file = Some(path.into());
    }
    Ok(import)
}

/// Reads a file that is already in memory.
///
/// External buffers must lie in `folder`, or below it. With no folder, no file is opened.
pub fn from_slice(bytes: &[u8], folder: Option<&Path>) -> Result<Import, Error> {
    let Container { json, binary } = Container::open(bytes)?;
    let document = Document::parse(&json)?;
    let data = Data::new(&document, binary, folder, Budget::for_input(bytes.len()));
    import::import(&document, &data)
}

//! Writes a GLB: a source file with more in it, or one made from nothing.

mod clips;
mod embed;
mod glb;
mod json;
mod meshes;
mod morphs;
mod nodes;

use std::collections::BTreeSet;
use std::path::Path;

pub use clips::Curve;
use ik_core::Node;
pub use morphs::Morphs;
use serde_json::json;

use self::glb::Glb;
use crate::container::Container;
use crate::data::Data;
use crate::document::Document;
use crate::limits::Budget;
use crate::{Cause, Error, Warning, file, import};

/// A glTF file that is being added to.
///
/// The source's JSON is kept and appended to, so every index stays valid, and whatever this crate
/// does not read survives: textures, cameras, extensions and extras.
///
/// ```
/// use ik_core::{Node, Transform, glam::Vec3};
/// use ik_gltf::{Curve, Export};
///
/// let mut export = Export::new();
/// let node = export.add_node(Node::new("Lift", None, Transform::IDENTITY))?;
/// let keys = vec![Transform::IDENTITY, Transform::at(Vec3::Y)];
/// export.add_clip("Rise", &[0.0, 2.0], &[Curve::Transform { node, keys }])?;
///
/// let model = ik_gltf::from_slice(&export.into_glb()?, None)?.model;
/// assert_eq!(model.clips()[0].duration(), 2.0);
/// # Ok::<(), ik_gltf::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Export {
    glb: Glb,
    nodes: Vec<Node>,
    /// Each node and property that any clip drives.
    driven: BTreeSet<(usize, String)>,
    morphs: Morphs,
    warnings: Vec<Warning>,
}

impl Export {
    /// A file with nothing in it.
    pub fn new() -> Self {
        Self {
            glb: Glb::new(json!({ "asset": { "version": "2.0", "generator": "ik" } })),
            nodes: Vec::new(),
            driven: BTreeSet::new(),
            morphs: Morphs::default(),
            warnings: Vec::new(),
        }
    }

    /// Starts from a `.gltf`, `.glb` or `.vrm` file, and embeds its buffers and images.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        let read = || Self::from_slice(&file::read(path)?, path.parent());
        let mut export = read().map_err(|error| Error { file: Some(path.into()), ..error })?;
        export.warnings.iter_mut().for_each(|warning| warning.reason.file = Some(path.into()));
        Ok(export)
    }

    /// Starts from a file in memory. Only buffers and images in `folder`, or below it, are opened.
    pub fn from_slice(bytes: &[u8], folder: Option<&Path>) -> Result<Self, Error> {
        let Container { json, binary } = Container::open(bytes)?;
        let document = Document::parse(&json)?;
        let data = Data::new(&document, binary, folder, Budget::for_input(bytes.len()));
        let json = serde_json::from_slice(&json).map_err(|error| Cause::Json(error.to_string()))?;

        let mut glb = Glb::new(json);
        let mut warnings = embed::buffers(&mut glb, &data);
        warnings.extend(embed::images(&mut glb, &data));
        Ok(Self {
            // The skeleton's warnings are about the import: the file keeps its matrices.
            nodes: import::nodes::skeleton(&document, &mut Vec::new())?.nodes().to_vec(),
            driven: clips::driven(&document)?,
            morphs: Morphs::read(&glb.json, &document, &data, &mut warnings),
            glb,
            warnings,
        })
    }

    /// The source's nodes, and then those that have been added.
    pub fn nodes(&self) -> &[Node] {
        &self.nodes
    }

    /// The morph weights that the source's clips drive.
    pub fn morphs(&self) -> &Morphs {
        &self.morphs
    }

    /// What could not be embedded or read.
    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }

    /// The bytes of the GLB. Fails only if they would be too many to load again.
    pub fn into_glb(self) -> Result<Vec<u8>, Error> {
        Ok(self.glb.into_bytes()?)
    }
}

impl Default for Export {
    fn default() -> Self {
        Self::new()
    }
}

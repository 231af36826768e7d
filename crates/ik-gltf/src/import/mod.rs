//! Builds a model from a document and its data.

pub(crate) mod clips;
mod decompose;
mod influences;
mod meshes;
pub(crate) mod nodes;
mod primitive;
mod skins;

use ik_core::Model;

use crate::cause::excerpt;
use crate::data::Data;
use crate::document::Document;
use crate::error::Result;
use crate::{Cause, Import, Loss, Warning, vrm};

/// The starts of the names of extensions that are read, or that change nothing that is read.
const HARMLESS_EXTENSIONS: [&str; 12] = [
    "EXT_lights_",
    "EXT_meshopt_compression",
    "EXT_texture_",
    "KHR_animation_pointer",
    // Each mesh that needs it has a warning of its own.
    "KHR_draco_mesh_compression",
    "KHR_lights_",
    "KHR_materials_",
    "KHR_mesh_quantization",
    "KHR_meshopt_compression",
    "KHR_texture_",
    "MSFT_texture_",
    "VRM",
];
/// Extensions of the springs are the exception: they change colliders and joints.
const SPRING_EXTENSIONS: &str = "VRMC_springBone_";

pub(crate) fn import(document: &Document, data: &Data) -> Result<Import> {
    let mut warnings = unknown_extensions(document)?;
    let mut model = Model::new(nodes::skeleton(document, &mut warnings)?);
    skins::add_skins(&mut model, document, data)?;
    clips::add_clips(&mut model, document, data)?;
    vrm::add_extensions(&mut model, document, &mut warnings);
    // Last, so that they cannot use up the budget of the parts that must not fail.
    meshes::add_meshes(&mut model, document, data, &mut warnings)?;
    Ok(Import { model, warnings })
}

fn unknown_extensions(document: &Document) -> Result<Vec<Warning>> {
    let required = &document.extensions_required;
    let warnings = required.read_all(|index, name| {
        let harmless = HARMLESS_EXTENSIONS.iter().any(|start| name.starts_with(start))
            && !name.starts_with(SPRING_EXTENSIONS);
        let reason = || required.locate(index, Cause::UnknownExtension(excerpt(name)));
        Ok((!harmless).then(|| Loss::Extension.because(reason())))
    })?;
    Ok(warnings.into_iter().flatten().collect())
}

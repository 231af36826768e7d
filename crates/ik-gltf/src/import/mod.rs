//! Builds a model from a document and its data.

mod attributes;
pub(crate) mod clips;
mod decompose;
mod influences;
mod instances;
mod meshes;
pub(crate) mod nodes;
mod primitive;
mod skins;
pub(crate) mod target;
mod textures;

use ik_core::Model;

use crate::cause::excerpt;
use crate::data::Data;
use crate::document::Document;
use crate::error::Result;
use crate::{Cause, Loss, Warning, vrm};

const READ_EXTENSIONS: &[&str] = &[
    instances::INSTANCING,
    "EXT_meshopt_compression",
    target::POINTER,
    "KHR_draco_mesh_compression",
    "KHR_mesh_quantization",
    "KHR_meshopt_compression",
    "VRM",
    vrm::NODE_CONSTRAINT,
    "VRMC_springBone",
    vrm::EXTENDED_COLLIDER,
    "VRMC_vrm",
    "VRMC_vrm_animation",
];
/// Name prefixes of the extensions that change no pose and no surface.
const COSMETIC_EXTENSIONS: [&str; 8] = [
    "EXT_lights_",
    "EXT_texture_",
    "KHR_lights_",
    "KHR_materials_",
    "KHR_texture_",
    "KHR_xmp",
    "MSFT_texture_",
    "VRMC_materials_",
];

pub(crate) fn import(
    document: &Document,
    data: &Data,
    reads_textures: bool,
) -> Result<(Model, Vec<Warning>)> {
    let mut warnings = unknown_extensions(document)?;
    let mut model = Model::new(nodes::skeleton(document, &mut warnings)?);
    skins::add_skins(&mut model, document, data)?;
    clips::add_clips(&mut model, document, data, &mut warnings)?;
    vrm::add_extensions(&mut model, document, &mut warnings);
    // Meshes come last, so that they cannot use up the budget of the parts that must not fail.
    meshes::add_meshes(&mut model, document, data, reads_textures, &mut warnings)?;
    Ok((model, warnings))
}

fn unknown_extensions(document: &Document) -> Result<Vec<Warning>> {
    let required = &document.extensions_required;
    let warnings = required.read_all(|index, name| {
        // A material's displacement moves the surface that feet stand on.
        let is_cosmetic = COSMETIC_EXTENSIONS.iter().any(|start| name.starts_with(start))
            && !name.contains("displacement");
        let is_unknown = !is_cosmetic && !READ_EXTENSIONS.contains(&name.as_str());
        let reason = || required.locate(index, Cause::UnknownExtension(excerpt(name)));
        Ok(is_unknown.then(|| Loss::Extension.because(reason())))
    })?;
    Ok(warnings.into_iter().flatten().collect())
}

//! The textures of materials' base colours. Images stay encoded.

use std::collections::HashMap;
use std::sync::Arc;

use ik_core::glam::{Affine2, Vec2};
use ik_core::{Texture, Wrap};

use super::attributes::Attributes;
use crate::Cause;
use crate::data::Data;
use crate::document::{Document, typed};
use crate::error::{Result, Within};
use crate::schema::{Material, Primitive, TextureInfo};

const CLAMP_TO_EDGE: u32 = 33071;
const MIRRORED_REPEAT: u32 = 33648;
/// glTF's default for `MASK`. It stands in for `BLEND` too.
const DEFAULT_CUTOFF: f32 = 0.5;

/// Reads each image once.
#[derive(Default)]
pub(super) struct Textures {
    images: HashMap<usize, Result<Arc<[u8]>>>,
}

/// A primitive's texture, and how its coordinates are found.
pub(super) struct Mapping {
    pub texture: Texture,
    set: u32,
    transform: Affine2,
}

impl Textures {
    /// `None` if the primitive has no texture.
    pub fn of(
        &mut self,
        primitive: &Primitive,
        document: &Document,
        data: &Data,
    ) -> Result<Option<Mapping>> {
        let Some(material) = primitive.material else { return Ok(None) };
        document.materials.read(material, |material| {
            let info = material.pbr_metallic_roughness.base_color_texture.as_ref();
            let mapping = info.map(|info| self.mapping(&typed(info)?, material, document, data));
            mapping.transpose().within("baseColorTexture")
        })
    }

    fn mapping(
        &mut self,
        info: &TextureInfo,
        material: &Material,
        document: &Document,
        data: &Data,
    ) -> Result<Mapping> {
        let textures = document.textures.as_ref().map_err(Clone::clone)?;
        let mut texture = textures.read(info.index, |texture| {
            let webp = texture.extensions["EXT_texture_webp"]["source"].as_u64();
            let source = texture.source.or(webp.map(|source| source as usize));
            let source = source.ok_or(Cause::Invalid("it has no PNG, JPEG or WebP image"))?;
            let image = self.images.entry(source).or_insert_with(|| image(source, document, data));
            let mut read = Texture::new(image.clone()?);
            if let Some(sampler) = texture.sampler {
                let samplers = document.samplers.as_ref().map_err(Clone::clone)?;
                read.wrap = samplers.read(sampler, |it| Ok([it.wrap_s, it.wrap_t].map(wrap)))?;
            }
            Ok(read)
        })?;
        texture.alpha_cutoff = match material.alpha_mode.as_str() {
            Some("MASK") => material.alpha_cutoff.as_f64().map_or(DEFAULT_CUTOFF, |it| it as f32),
            Some("BLEND") => DEFAULT_CUTOFF,
            _ => 0.0,
        };
        let placed = &info.extensions.transform;
        let scale = placed.scale.map_or(Vec2::ONE, Vec2::from);
        // The rotation is counter-clockwise in an image whose V points down.
        let transform =
            Affine2::from_scale_angle_translation(scale, -placed.rotation, placed.offset.into());
        Ok(Mapping { texture, set: placed.tex_coord.unwrap_or(info.tex_coord), transform })
    }
}

impl Mapping {
    /// The texture coordinates of each of `count` vertices.
    pub fn uvs(&self, attributes: &Attributes, count: usize) -> Result<Vec<Vec2>> {
        let name = format!("TEXCOORD_{}", self.set);
        let stored = attributes.floats(&name)?.into_iter();
        let uvs = Vec::from_iter(stored.map(|uv| self.transform.transform_point2(uv.into())));
        if uvs.len() == count && uvs.iter().all(|uv| uv.is_finite()) {
            Ok(uvs)
        } else {
            Err(Cause::Invalid("the texture needs finite coordinates for each vertex")).within(name)
        }
    }
}

fn image(index: usize, document: &Document, data: &Data) -> Result<Arc<[u8]>> {
    let images = document.images.as_ref().map_err(Clone::clone)?;
    images.read(index, |image| match (&image.uri, image.buffer_view) {
        (Some(uri), _) => Ok(data.fetch(uri)?.into()),
        (None, Some(view)) => {
            let (bytes, _) = data.view(view)?;
            data.budget.spend(bytes.len(), 1)?;
            Ok(bytes.into())
        }
        (None, None) => Err(Cause::Invalid("the image has no uri and no bufferView").into()),
    })
}

fn wrap(mode: Option<u32>) -> Wrap {
    match mode {
        Some(CLAMP_TO_EDGE) => Wrap::Clamp,
        Some(MIRRORED_REPEAT) => Wrap::Mirror,
        _ => Wrap::Repeat,
    }
}

//! The textures of materials' base colours, embedded or in files. Images stay encoded.

use std::collections::HashMap;
use std::io;
use std::sync::Arc;

use glam::{DAffine3, Vec2};
use ik_core::{Texture, Wrap};
use ufbx::{Material, VertexVec2, WrapMode};

use crate::Warning;
use crate::convert::affine;

type ReadImage<'a> = &'a mut dyn FnMut(&str) -> io::Result<Vec<u8>>;

/// Reads each image once.
pub(crate) struct Textures<'a> {
    read_image: ReadImage<'a>,
    images: HashMap<String, Option<Arc<[u8]>>>,
}

/// A material's texture on one mesh.
pub(crate) struct Mapping<'a> {
    pub texture: Texture,
    uvs: &'a VertexVec2,
    transform: DAffine3,
}

impl<'a> Textures<'a> {
    pub fn new(read_image: ReadImage<'a>) -> Self {
        Self { read_image, images: HashMap::new() }
    }

    /// `None` if the material has no texture that can be read, or the mesh has no coordinates.
    pub fn of<'m>(
        &mut self,
        material: &Material,
        mesh: &'m ufbx::Mesh,
        warnings: &mut Vec<Warning>,
    ) -> Option<Mapping<'m>> {
        let source = material.pbr.base_color.texture.as_ref()?.file_textures.first()?;
        let named = mesh.uv_sets.iter().find(|set| *set.name == *source.uv_set);
        let uvs =
            Some(named.map_or(&mesh.vertex_uv, |set| &set.vertex_uv)).filter(|it| it.exists)?;
        let paths = [&source.relative_filename, &source.filename];
        let path = paths.into_iter().find(|path| !path.is_empty()).map_or("", |path| path);
        let image = self.images.entry(path.into()).or_insert_with(|| {
            if !source.content.is_empty() {
                return Some(source.content[..].into());
            }
            let warning = |error: io::Error| Warning::Texture {
                path: path.into(),
                reason: error.to_string(),
            };
            (self.read_image)(path)
                .map(Arc::from)
                .map_err(|error| warnings.push(warning(error)))
                .ok()
        });
        let mut texture = Texture::new(image.clone()?);
        texture.wrap = [source.wrap_u, source.wrap_v].map(|mode| match mode {
            WrapMode::Repeat => Wrap::Repeat,
            WrapMode::Clamp => Wrap::Clamp,
        });
        Some(Mapping { texture, uvs, transform: affine(&source.uv_to_texture) })
    }
}

impl Mapping<'_> {
    /// The coordinates at a face's corner. In FBX, V points up.
    pub fn uv(&self, corner: usize) -> Vec2 {
        let ufbx::Vec2 { x, y } = self.uvs[corner];
        let uv = self.transform.transform_point3([x, y, 0.0].into()).as_vec3();
        if uv.is_finite() { Vec2::new(uv.x, 1.0 - uv.y) } else { Vec2::ZERO }
    }
}

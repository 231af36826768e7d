//! `EXT_mesh_gpu_instancing`: a node's mesh appears at each of its instances, and not at the node.

use ik_core::glam::{Affine3A, Quat, Vec3};
use ik_core::{ModelError, Transform};

use super::primitive::Geometry;
use crate::data::Data;
use crate::document::typed;
use crate::error::{Result, Within};
use crate::{Cause, schema};

pub(super) const INSTANCING: &str = "EXT_mesh_gpu_instancing";

/// Each instance's transform in the node's space. `None` if the mesh is not instanced.
pub(super) fn read(node: &schema::Node, data: &Data) -> Result<Option<Vec<Affine3A>>> {
    let Some(extension) = node.extensions.get(INSTANCING) else { return Ok(None) };
    let transforms = typed(extension).and_then(|extension| transforms(&extension, data));
    transforms.within(format_args!("extensions > {INSTANCING}"))
}

fn transforms(extension: &schema::Instancing, data: &Data) -> Result<Option<Vec<Affine3A>>> {
    let translations = attribute::<3>(extension, "TRANSLATION", data)?;
    let rotations = attribute::<4>(extension, "ROTATION", data)?;
    let scales = attribute::<3>(extension, "SCALE", data)?;
    let counts = [translations.len(), rotations.len(), scales.len()];
    let Some(count) = counts.into_iter().find(|&count| count > 0) else { return Ok(None) };
    if counts.iter().any(|other| ![0, count].contains(other)) {
        return Err(Cause::Invalid("the attributes differ in their counts").into());
    }
    data.budget.spend(count, size_of::<Affine3A>())?;
    let transform_at = |index: usize| {
        let transform = Transform {
            translation: translations.get(index).copied().map_or(Vec3::ZERO, Vec3::from),
            rotation: rotations.get(index).copied().map_or(Quat::IDENTITY, Quat::from_array),
            scale: scales.get(index).copied().map_or(Vec3::ONE, Vec3::from),
        };
        transform.to_affine()
    };
    Ok(Some((0..count).map(transform_at).collect()))
}

/// Reads one instance attribute. Empty if it is absent.
fn attribute<const N: usize>(
    extension: &schema::Instancing,
    name: &str,
    data: &Data,
) -> Result<Vec<[f32; N]>> {
    let accessor = extension.attributes.get(name);
    accessor.map_or(Ok(Vec::new()), |&accessor| data.floats(accessor)).within(name)
}

impl Geometry {
    /// Merges a copy of the geometry at each of these transforms.
    pub fn repeated(&self, transforms: &[Affine3A]) -> Result<Self, Cause> {
        let too_many = |_| Cause::TooLarge { limit: u32::MAX as usize, of: "vertices in a mesh" };
        u32::try_from(self.positions.len().saturating_mul(transforms.len())).map_err(too_many)?;
        let mut corners = self.triangles.iter().flatten().map(|&corner| corner as usize);
        if let Some(corner) = corners.find(|&corner| corner >= self.positions.len()) {
            return Err(Cause::Model(ModelError::NoSuchVertex(corner)));
        }
        let mut all = Self::default();
        for transform in transforms {
            let first = all.positions.len() as u32;
            all.positions
                .extend(self.positions.iter().map(|&point| transform.transform_point3(point)));
            let normal_matrix = transform.matrix3.inverse().transpose();
            all.normals.extend(
                self.normals.iter().map(|&normal| (normal_matrix * normal).normalize_or_zero()),
            );
            // A mirror reverses the winding.
            let is_mirrored = transform.matrix3.determinant() < 0.0;
            all.triangles.extend(self.triangles.iter().map(|&[a, b, c]| {
                if is_mirrored { [a, c, b] } else { [a, b, c] }.map(|corner| first + corner)
            }));
            all.influences.extend(&self.influences);
            all.uvs.extend(&self.uvs);
        }
        let is_finite = all.positions.iter().all(|point| point.is_finite());
        is_finite.then_some(all).ok_or(Cause::Invalid("an instance's place is not finite"))
    }
}

//! Decodes `KHR_draco_mesh_compression`.

use draco_core::{DecodeLimits, DecoderBuffer, Mesh, MeshDecoder};

use super::Data;
use super::accessor::shape_of;
use super::component::Component;
use crate::Cause;
use crate::cause::excerpt;
use crate::error::Result;
use crate::schema::{Draco, Primitive};

/// What the decoder's tables take for each triangle.
const BYTES_PER_FACE: usize = 64;
/// The largest value of an attribute: four floats.
const BYTES_PER_VALUE: usize = 16;

/// A primitive's decoded stream.
pub(crate) struct DracoMesh(Mesh);

impl DracoMesh {
    pub fn corners(&self) -> Vec<u32> {
        self.0.faces().iter().flatten().map(|point| point.0).collect()
    }
}

impl Data<'_> {
    /// Decodes a primitive whose positions are described by the accessor `positions`.
    ///
    /// A few bytes may decode to millions of triangles. So the counts that the accessors state are
    /// paid for first, and the stream is held to them.
    pub fn draco(
        &self,
        primitive: &Primitive,
        draco: &Draco,
        positions: usize,
    ) -> Result<DracoMesh> {
        let count = |index| self.document.accessors.read(index, |accessor| Ok(accessor.count));
        let points = count(positions)?;
        let faces = primitive.indices.map_or(Ok(points), count)? / 3;
        let values = points.saturating_mul(draco.attributes.len());
        self.budget.spend(faces, BYTES_PER_FACE)?;
        self.budget.spend(values, BYTES_PER_VALUE)?;
        // Encoding splits and merges vertices, and some exporters state the counts from before it.
        let with_slack = |count: usize| count as u64 * 2 + 64;
        let limits = DecodeLimits::default()
            .with_max_faces(with_slack(faces))
            .with_max_decoded_bytes(with_slack(values) * BYTES_PER_VALUE as u64);

        let (stream, _) = self.view(draco.buffer_view)?;
        let mut mesh = Mesh::new();
        MeshDecoder::new()
            .decode(&mut DecoderBuffer::new(stream).with_limits(limits), &mut mesh)
            .map_err(|error| Cause::Draco(excerpt(&error.to_string())))?;
        Ok(DracoMesh(mesh))
    }

    /// The elements of the stream's attribute `id`, which `accessor` describes.
    pub fn draco_floats<const N: usize>(
        &self,
        DracoMesh(mesh): &DracoMesh,
        id: u32,
        accessor: usize,
    ) -> Result<Vec<[f32; N]>> {
        let attribute = mesh.attribute_by_unique_id(id);
        let attribute = attribute.filter(|found| usize::from(found.num_components()) == N);
        let attribute = attribute.ok_or_else(|| {
            Cause::Draco(format!("it has no attribute {id} of type {}", const { shape_of(N) }))
        })?;
        self.budget.spend(mesh.num_points(), size_of::<[f32; N]>())?;
        let mut numbers = attribute.read_f32s(mesh.num_points(), N);
        self.document.accessors.read(accessor, |accessor| {
            let component = Component::from_code(accessor.component_type)?;
            if accessor.normalized && !matches!(component, Component::F32) {
                let normalize =
                    |number: &mut f32| *number = component.float(*number as i64 as u32, true);
                numbers.iter_mut().for_each(normalize);
            }
            Ok(())
        })?;
        Ok(numbers.as_chunks().0.to_vec())
    }
}

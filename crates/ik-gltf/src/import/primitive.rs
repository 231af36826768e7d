//! The vertices and triangles of one primitive.

use ik_core::Influence;
use ik_core::glam::{Vec2, Vec3};

use super::attributes::Attributes;
use super::influences::influences;
use super::textures::Mapping;
use crate::data::Data;
use crate::error::{Result, Within};
use crate::schema::Primitive;
use crate::{Cause, Error};

#[derive(Clone, Default)]
pub(super) struct Geometry {
    pub positions: Vec<Vec3>,
    pub normals: Vec<Vec3>,
    pub triangles: Vec<[u32; 3]>,
    pub influences: Vec<Influence>,
    pub uvs: Vec<Vec2>,
}

#[derive(Clone, Copy)]
enum Topology {
    List,
    Strip,
    Fan,
}

impl Geometry {
    /// None for a primitive with no surface: points, lines, or no positions at all. Texture
    /// coordinates that cannot be read are left out, and passed to `warn`.
    pub fn read(
        primitive: &Primitive,
        mapping: Option<&Mapping>,
        data: &Data,
        warn: impl FnOnce(Error),
    ) -> Result<Option<Self>> {
        let topology = match primitive.mode {
            Some(0..=3) => return Ok(None),
            Some(4) | None => Topology::List,
            Some(5) => Topology::Strip,
            Some(6) => Topology::Fan,
            Some(mode) => return Err(Cause::unexpected("mode", mode, "0 to 6").into()),
        };
        let attributes = Attributes::open(primitive, data)?;
        if !attributes.has("POSITION") {
            return Ok(None);
        }
        let positions = vectors(&attributes, "POSITION")?;
        let normals = vectors(&attributes, "NORMAL")?;
        let in_order = || (0..=u32::MAX).take(positions.len()).collect();
        let corners = attributes.corners()?.unwrap_or_else(in_order);
        let topology = if attributes.is_compressed() { Topology::List } else { topology };
        let triangles = topology.triangles(&corners);
        let influences = influences(&attributes, positions.len())?;
        // Quantised normals are a little off unit length.
        let normals = normals.into_iter().map(Vec3::normalize_or_zero).collect();
        let uvs = mapping.and_then(|it| it.uvs(&attributes, positions.len()).map_err(warn).ok());
        let geometry =
            Self { positions, normals, triangles, influences, uvs: uvs.unwrap_or_default() };
        Ok((!geometry.triangles.is_empty()).then_some(geometry))
    }

    pub fn size_in_bytes(&self) -> usize {
        size_of_val(&*self.positions)
            + size_of_val(&*self.normals)
            + size_of_val(&*self.triangles)
            + size_of_val(&*self.influences)
            + size_of_val(&*self.uvs)
    }
}

impl Topology {
    /// Builds the triangles, dropping the degenerate ones that strips use to join their runs.
    fn triangles(self, corners: &[u32]) -> Vec<[u32; 3]> {
        let runs = corners.array_windows();
        let mut triangles: Vec<_> = match self {
            Self::List => corners.as_chunks().0.to_vec(),
            // Every other triangle of a strip winds the other way.
            Self::Strip => runs
                .enumerate()
                .map(|(at, &[a, b, c])| if at % 2 == 0 { [a, b, c] } else { [a, c, b] })
                .collect(),
            Self::Fan => runs.map(|&[_, b, c]| [b, c, corners[0]]).collect(),
        };
        triangles.retain(|[a, b, c]| a != b && b != c && c != a);
        triangles
    }
}

fn vectors(attributes: &Attributes, name: &str) -> Result<Vec<Vec3>> {
    let vectors: Vec<_> = attributes.floats(name)?.into_iter().map(Vec3::from_array).collect();
    if vectors.iter().all(|vector| vector.is_finite()) {
        Ok(vectors)
    } else {
        Err(Cause::Invalid("a vertex holds a number that is not finite")).within(name)
    }
}

//! A primitive's vertex attributes and indices, from its accessors or from its Draco stream.

use crate::data::{Data, DracoMesh};
use crate::error::{Result, Within};
use crate::schema::Primitive;

pub(super) struct Attributes<'a> {
    primitive: &'a Primitive,
    data: &'a Data<'a>,
    draco: Option<DracoMesh>,
}

impl<'a> Attributes<'a> {
    pub fn open(primitive: &'a Primitive, data: &'a Data<'a>) -> Result<Self> {
        let draco = match (&primitive.extensions.draco, primitive.attributes.get("POSITION")) {
            // A Draco primitive may carry an uncompressed copy, which is exact.
            (Some(draco), Some(&positions)) if !data.is_stored(positions)? => {
                Some(data.draco(primitive, draco, positions).within("KHR_draco_mesh_compression")?)
            }
            _ => None,
        };
        Ok(Self { primitive, data, draco })
    }

    pub fn has(&self, name: &str) -> bool {
        self.primitive.attributes.contains_key(name)
    }

    /// Whether the corners are a list of triangles, whatever the primitive's mode.
    pub fn is_compressed(&self) -> bool {
        self.draco.is_some()
    }

    /// The vertex at each corner, if the primitive is indexed.
    pub fn corners(&self) -> Result<Option<Vec<u32>>> {
        Ok(match (&self.draco, self.primitive.indices) {
            (Some(draco), _) => Some(draco.corners()),
            (None, Some(indices)) => {
                Some(self.data.integers::<1>(indices).within("indices")?.into_flattened())
            }
            (None, None) => None,
        })
    }

    /// Empty if there is no such attribute.
    pub fn floats<const N: usize>(&self, name: &str) -> Result<Vec<[f32; N]>> {
        let Some(&accessor) = self.primitive.attributes.get(name) else { return Ok(Vec::new()) };
        match self.in_stream(name) {
            Some((mesh, id)) => self.data.draco_floats(mesh, id, accessor),
            None => self.data.floats(accessor),
        }
        .within(name)
    }

    /// Empty if there is no such attribute.
    pub fn integers<const N: usize>(&self, name: &str) -> Result<Vec<[u32; N]>> {
        match self.primitive.attributes.get(name) {
            Some(&accessor) if self.in_stream(name).is_none() => {
                self.data.integers(accessor).within(name)
            }
            _ => Ok(self.floats(name)?.into_iter().map(|row| row.map(|at| at as u32)).collect()),
        }
    }

    fn in_stream(&self, name: &str) -> Option<(&DracoMesh, u32)> {
        let id = self.primitive.extensions.draco.as_ref()?.attributes.get(name)?;
        Some((self.draco.as_ref()?, *id))
    }
}

//! Puts each mesh on the nodes that carry it. A fault in one costs only that mesh.

use std::collections::BTreeMap;

use ik_core::{Mesh, Model};

use super::primitive::Geometry;
use crate::data::Data;
use crate::document::Document;
use crate::error::{Result, Within};
use crate::schema::Primitive;
use crate::{Error, Loss, Warning};

const WHITE: [f32; 4] = [1.0; 4];

/// A node that carries a mesh.
struct Carrier {
    node: usize,
    skin: Option<usize>,
}

pub(super) fn add_meshes(
    model: &mut Model,
    document: &Document,
    data: &Data,
    warnings: &mut Vec<Warning>,
) -> Result<()> {
    for (mesh, carriers) in carriers_by_mesh(document)? {
        let primitives = document.meshes.read(mesh, |mesh| Ok(&mesh.primitives[..]));
        let primitives = primitives.unwrap_or_else(|error| {
            warnings.push(Loss::Mesh.because(error));
            &[]
        });
        for (index, primitive) in primitives.iter().enumerate() {
            let mut warn = |loss: Loss, error: Error| {
                let error = error.within(format_args!("primitives[{index}]"));
                warnings.push(loss.because(document.meshes.locate(mesh, error)));
            };
            let color = color(primitive, document).unwrap_or_else(|error| {
                warn(Loss::Color, error);
                WHITE
            });
            if let Err(error) = add_primitive(model, primitive, color, &carriers, data) {
                warn(Loss::Mesh, error);
            }
        }
    }
    Ok(())
}

fn carriers_by_mesh(document: &Document) -> Result<BTreeMap<usize, Vec<Carrier>>> {
    let mut carriers = BTreeMap::<_, Vec<_>>::new();
    document.nodes.read_all(|index, node| {
        if let Some(mesh) = node.mesh {
            carriers.entry(mesh).or_default().push(Carrier { node: index, skin: node.skin });
        }
        Ok(())
    })?;
    Ok(carriers)
}

fn color(primitive: &Primitive, document: &Document) -> Result<[f32; 4]> {
    let Some(material) = primitive.material else { return Ok(WHITE) };
    document.materials.read(material, |material| {
        let factor = material.pbr_metallic_roughness.base_color_factor.unwrap_or(WHITE);
        Ok(factor.map(|share| share.clamp(0.0, 1.0)))
    })
}

fn add_primitive(
    model: &mut Model,
    primitive: &Primitive,
    color: [f32; 4],
    carriers: &[Carrier],
    data: &Data,
) -> Result<()> {
    let Some(geometry) = Geometry::read(primitive, data)? else { return Ok(()) };
    data.budget.spend(carriers.len(), size_of::<Mesh>() + geometry.size_in_bytes())?;
    for &Carrier { node, skin } in carriers {
        let mut mesh = Mesh::new(node, geometry.positions.clone(), geometry.triangles.clone());
        mesh.normals = geometry.normals.clone();
        mesh.color = color;
        if skin.is_some() && !geometry.influences.is_empty() {
            mesh.skin = skin;
            mesh.influences = geometry.influences.clone();
        }
        model.add_mesh(mesh).within(format_args!("nodes[{node}]"))?;
    }
    Ok(())
}

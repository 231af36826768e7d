//! Puts each mesh on the nodes that carry it in the default scene. A fault in one costs only that mesh.

use std::collections::BTreeMap;

use ik_core::glam::Affine3A;
use ik_core::{Mesh, Model};

use super::primitive::Geometry;
use super::{instances, nodes};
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
    instances: Option<Vec<Affine3A>>,
}

pub(super) fn add_meshes(
    model: &mut Model,
    document: &Document,
    data: &Data,
    warnings: &mut Vec<Warning>,
) -> Result<()> {
    let is_shown = nodes::shown(model.skeleton(), document).unwrap_or_else(|error| {
        warnings.push(Loss::Scene.because(error));
        vec![true; document.nodes.len()]
    });
    for (mesh, carriers) in carriers_by_mesh(&is_shown, document, data, warnings)? {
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

fn carriers_by_mesh(
    is_shown: &[bool],
    document: &Document,
    data: &Data,
    warnings: &mut Vec<Warning>,
) -> Result<BTreeMap<usize, Vec<Carrier>>> {
    let mut carriers = BTreeMap::<_, Vec<_>>::new();
    document.nodes.read_all(|index, node| {
        let Some(mesh) = node.mesh.filter(|_| is_shown[index]) else { return Ok(()) };
        match instances::read(node, data) {
            Ok(instances) => {
                let carrier = Carrier { node: index, skin: node.skin, instances };
                carriers.entry(mesh).or_default().push(carrier);
            }
            Err(error) => warnings.push(Loss::Mesh.because(document.nodes.locate(index, error))),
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
    let copies = carriers.iter().map(|carrier| carrier.instances.as_ref().map_or(1, Vec::len));
    data.budget.spend(copies.sum(), geometry.size_in_bytes())?;
    data.budget.spend(carriers.len(), size_of::<Mesh>())?;
    for &Carrier { node, skin, ref instances } in carriers {
        let Geometry { positions, normals, triangles, influences } = match instances {
            Some(places) => geometry.repeated(places).within(format_args!("nodes[{node}]"))?,
            None => geometry.clone(),
        };
        let mut mesh = Mesh::new(node, positions, triangles);
        (mesh.normals, mesh.color) = (normals, color);
        if skin.is_some() && !influences.is_empty() {
            (mesh.skin, mesh.influences) = (skin, influences);
        }
        model.add_mesh(mesh).within(format_args!("nodes[{node}]"))?;
    }
    Ok(())
}

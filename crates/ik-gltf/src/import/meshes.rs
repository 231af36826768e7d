//! Adds each mesh to the nodes that use it in the default scene. An error in a mesh drops only that
//! mesh.

use std::collections::BTreeMap;

use ik_core::glam::Affine3A;
use ik_core::{Mesh, Model, Texture};

use super::primitive::Geometry;
use super::textures::Textures;
use super::{instances, nodes};
use crate::data::Data;
use crate::document::Document;
use crate::error::{Result, Within};
use crate::schema::Primitive;
use crate::{Error, Loss, Warning};

const WHITE: [f32; 4] = [1.0; 4];

/// A node that has a mesh.
struct MeshNode {
    node: usize,
    skin: Option<usize>,
    instances: Option<Vec<Affine3A>>,
}

pub(super) fn add_meshes(
    model: &mut Model,
    document: &Document,
    data: &Data,
    reads_textures: bool,
    warnings: &mut Vec<Warning>,
) -> Result<()> {
    let mut textures = reads_textures.then(Textures::default);
    let is_shown = nodes::shown(model.skeleton(), document).unwrap_or_else(|error| {
        warnings.push(Loss::Scene.because(error));
        vec![true; document.nodes.len()]
    });
    for (mesh, mesh_nodes) in nodes_by_mesh(&is_shown, document, data, warnings)? {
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
            let color = color(primitive, document).map_err(|error| warn(Loss::Color, error)).ok();
            let mapping = color.and(textures.as_mut()).and_then(|textures| {
                textures
                    .of(primitive, document, data)
                    .map_err(|error| warn(Loss::Texture, error))
                    .ok()?
            });
            let geometry = Geometry::read(primitive, mapping.as_ref(), data, |error| {
                warn(Loss::Texture, error)
            });
            let material = (color.unwrap_or(WHITE), mapping.map(|mapping| mapping.texture));
            let added = geometry.and_then(|geometry| {
                geometry.map_or(Ok(()), |geometry| {
                    add_geometry(model, &geometry, material, &mesh_nodes, data)
                })
            });
            if let Err(error) = added {
                warn(Loss::Mesh, error);
            }
        }
    }
    Ok(())
}

fn nodes_by_mesh(
    is_shown: &[bool],
    document: &Document,
    data: &Data,
    warnings: &mut Vec<Warning>,
) -> Result<BTreeMap<usize, Vec<MeshNode>>> {
    let mut mesh_nodes = BTreeMap::<_, Vec<_>>::new();
    document.nodes.read_all(|index, node| {
        let Some(mesh) = node.mesh.filter(|_| is_shown[index]) else { return Ok(()) };
        match instances::read(node, data) {
            Ok(instances) => {
                let mesh_node = MeshNode { node: index, skin: node.skin, instances };
                mesh_nodes.entry(mesh).or_default().push(mesh_node);
            }
            Err(error) => warnings.push(Loss::Mesh.because(document.nodes.locate(index, error))),
        }
        Ok(())
    })?;
    Ok(mesh_nodes)
}

fn color(primitive: &Primitive, document: &Document) -> Result<[f32; 4]> {
    let Some(material) = primitive.material else { return Ok(WHITE) };
    document.materials.read(material, |material| {
        let factor = material.pbr_metallic_roughness.base_color_factor.unwrap_or(WHITE);
        Ok(factor.map(|channel| channel.clamp(0.0, 1.0)))
    })
}

fn add_geometry(
    model: &mut Model,
    geometry: &Geometry,
    (color, texture): ([f32; 4], Option<Texture>),
    mesh_nodes: &[MeshNode],
    data: &Data,
) -> Result<()> {
    let copies =
        mesh_nodes.iter().map(|mesh_node| mesh_node.instances.as_ref().map_or(1, Vec::len));
    data.budget.spend(copies.sum(), geometry.size_in_bytes())?;
    data.budget.spend(mesh_nodes.len(), size_of::<Mesh>())?;
    for &MeshNode { node, skin, ref instances } in mesh_nodes {
        let Geometry { positions, normals, triangles, influences, uvs } = match instances {
            Some(transforms) => {
                geometry.repeated(transforms).within(format_args!("nodes[{node}]"))?
            }
            None => geometry.clone(),
        };
        let mut mesh = Mesh::new(node, positions, triangles);
        mesh.normals = normals;
        mesh.color = color;
        mesh.texture = texture.clone().filter(|_| !uvs.is_empty());
        mesh.uvs = uvs;
        if skin.is_some() && !influences.is_empty() {
            mesh.skin = skin;
            mesh.influences = influences;
        }
        model.add_mesh(mesh).within(format_args!("nodes[{node}]"))?;
    }
    Ok(())
}

//! A triangle mesh for each material of each node's mesh. An error drops only that node's meshes.

use std::collections::HashMap;

use glam::DAffine3;
use ik_core::{Influence, Mesh, Model};
use ufbx::{Material, MeshPart, Node, Scene};

use crate::convert::{affine, vector};
use crate::limits::Budget;
use crate::textures::{Mapping, Textures};
use crate::{Cause, Warning, skins};

/// What one corner of a face may add: a position, a normal, texture coordinates, an influence and
/// a triangle.
const BYTES_PER_CORNER: usize = 68;

pub(crate) fn add_meshes(
    model: &mut Model,
    scene: &Scene,
    textures: &mut Option<Textures>,
    budget: &mut Budget,
    warnings: &mut Vec<Warning>,
) {
    for (index, node) in scene.nodes.iter().skip(1).enumerate() {
        if let Some(source) = node.mesh.as_ref().filter(|mesh| mesh.num_triangles > 0)
            && let Err(cause) = add_mesh(model, index, node, source, textures, budget, warnings)
        {
            warnings.push(Warning::Mesh(cause.at("mesh", &node.element)));
        }
    }
}

fn add_mesh(
    model: &mut Model,
    index: usize,
    node: &Node,
    source: &ufbx::Mesh,
    textures: &mut Option<Textures>,
    budget: &mut Budget,
    warnings: &mut Vec<Warning>,
) -> Result<(), Cause> {
    let deformer = source.skin_deformers.first().filter(|skin| !skin.clusters.is_empty());
    let bones = deformer.map_or(0, |skin| skin.clusters.len());
    budget.spend(source.num_indices + source.num_vertices + bones, BYTES_PER_CORNER)?;
    budget.spend(source.material_parts.len(), size_of::<Mesh>())?;
    let skin = deformer.map(|skin| skins::read(skin, node, source.num_vertices)).transpose()?;
    let (skin, influences) = skin.unzip();
    // A geometry transform moves the mesh and not the node's children. A skin's matrices hold it.
    let to_node = if skin.is_some() { DAffine3::IDENTITY } else { affine(&node.geometry_to_node) };

    let mut meshes = Vec::new();
    for part in source.material_parts.iter().filter(|part| part.num_triangles > 0) {
        let material = node.materials.get(part.index as usize);
        let mapping = material.and_then(|it| textures.as_mut()?.of(it, source, warnings));
        let mut mesh =
            triangulate(index, source, part, &to_node, influences.as_deref(), mapping.as_ref());
        mesh.texture = mapping.map(|mapping| mapping.texture);
        if !mesh.positions.iter().all(|position| position.is_finite()) {
            return Err(Cause::NotFinite);
        }
        if let Some(material) = material {
            mesh.color = color(material);
        }
        meshes.push(mesh);
    }
    let skin = skin.map(|skin| model.add_skin(skin)).transpose()?;
    for mut mesh in meshes {
        mesh.skin = skin;
        model.add_mesh(mesh)?;
    }
    Ok(())
}

/// FBX gives each corner of a face a normal and texture coordinates. Corners share a vertex where
/// those are equal.
fn triangulate(
    node: usize,
    source: &ufbx::Mesh,
    part: &MeshPart,
    to_node: &DAffine3,
    influences: Option<&[Influence]>,
    mapping: Option<&Mapping>,
) -> Mesh {
    let mut mesh = Mesh::new(node, Vec::new(), Vec::new());
    let normal_matrix = to_node.matrix3.inverse().transpose();
    let is_mirrored = to_node.matrix3.determinant() < 0.0;
    let mut vertices = HashMap::new();
    let mut vertex_at = |corner: u32| {
        let corner = corner as usize;
        let vertex = source.vertex_indices[corner] as usize;
        let normal = source.vertex_normal.exists.then(|| {
            (normal_matrix * vector(source.vertex_normal[corner])).normalize_or_zero().as_vec3()
        });
        let uv = mapping.map(|mapping| mapping.uv(corner));
        let key = (
            vertex,
            normal.map(|normal| normal.to_array().map(f32::to_bits)),
            uv.map(|uv| uv.to_array().map(f32::to_bits)),
        );
        *vertices.entry(key).or_insert_with(|| {
            let position = to_node.transform_point3(vector(source.vertices[vertex]));
            mesh.positions.push(position.as_vec3());
            mesh.normals.extend(normal);
            mesh.uvs.extend(uv);
            mesh.influences.extend(influences.map(|influences| influences[vertex]));
            (mesh.positions.len() - 1) as u32
        })
    };
    let mut corners = Vec::new();
    for &face in &part.face_indices {
        let count = ufbx::triangulate_face_vec(&mut corners, source, source.faces[face as usize]);
        for triangle in &corners.as_chunks::<3>().0[..count as usize] {
            let [a, b, c] = triangle.map(&mut vertex_at);
            if a != b && b != c && c != a {
                mesh.triangles.push(if is_mirrored { [a, c, b] } else { [a, b, c] });
            }
        }
    }
    mesh
}

/// The diffuse colour. A texture replaces it, so a textured material is white.
fn color(material: &Material) -> [f32; 4] {
    let ufbx::MaterialPbrMaps { base_color, base_factor, .. } = &material.pbr;
    if !base_color.has_value || base_color.texture.is_some() {
        return [1.0; 4];
    }
    let factor = if base_factor.has_value { base_factor.value_vec4.x } else { 1.0 };
    let ufbx::Vec4 { x, y, z, .. } = base_color.value_vec4;
    let channels = [x * factor, y * factor, z * factor, 1.0];
    channels.map(|channel| if channel.is_nan() { 1.0 } else { channel.clamp(0.0, 1.0) as f32 })
}

//! Meshes and textures on the GPU. Each is uploaded when it is first drawn.

use std::collections::HashMap;
use std::ops::Range;
use std::ptr;

use eframe::wgpu::util::{DeviceExt, TextureDataOrder};
use eframe::wgpu::{self, BindingResource, BufferUsages, Device, Queue, TextureView};
use ik_core::{Influence, Mesh, Wrap};
use ik_tools::render::drawables::{Bitmap, Draw};

use super::{bind_group, buffer};

/// The shader's `Vertex`: the bits of a position, a normal, texture coordinates, four joints of 16
/// bits, and their weights.
pub type Vertex = [u32; 14];

const RIGID: Influence = Influence { joints: [0; 4], weights: [1.0, 0.0, 0.0, 0.0] };

/// Keyed by the addresses that the drawables keep steady.
#[derive(Default)]
pub struct Meshes {
    /// `None` for a mesh that is larger than the device allows.
    meshes: HashMap<*const Mesh, Option<Uploaded>>,
    textures: HashMap<Option<*const Bitmap>, TextureView>,
    materials: HashMap<(Option<*const Bitmap>, [Wrap; 2]), wgpu::BindGroup>,
}

struct Uploaded {
    vertices: wgpu::Buffer,
    indices: wgpu::Buffer,
    material: wgpu::BindGroup,
}

impl Meshes {
    pub fn upload(
        &mut self,
        draw: &Draw,
        device: &Device,
        queue: &Queue,
        layout: &wgpu::BindGroupLayout,
    ) {
        let mesh = draw.mesh;
        self.meshes.entry(mesh).or_insert_with(|| {
            let bytes =
                (mesh.positions.len() * size_of::<Vertex>()).max(size_of_val(&*mesh.triangles));
            (bytes as u64 <= device.limits().max_buffer_size).then_some(())?;
            let bitmap = draw.bitmap.map(ptr::from_ref);
            let wrap = mesh.texture.as_ref().map_or([Wrap::Repeat; 2], |texture| texture.wrap);
            let material = self.materials.entry((bitmap, wrap)).or_insert_with(|| {
                let view = self
                    .textures
                    .entry(bitmap)
                    .or_insert_with(|| texture(draw.bitmap, device, queue));
                let sampler = sampler(wrap, device);
                bind_group(
                    device,
                    layout,
                    [BindingResource::TextureView(view), BindingResource::Sampler(&sampler)],
                )
            });
            let vertices =
                Vec::from_iter((0..mesh.positions.len()).map(|index| vertex(mesh, index)));
            Some(Uploaded {
                vertices: buffer(device, BufferUsages::VERTEX, &vertices),
                indices: buffer(device, BufferUsages::INDEX, &mesh.triangles),
                material: material.clone(),
            })
        });
    }

    pub fn draw(&self, draw: &Draw, instances: Range<u32>, pass: &mut wgpu::RenderPass) {
        let Some(Some(mesh)) = self.meshes.get(&ptr::from_ref(draw.mesh)) else { return };
        pass.set_bind_group(1, &mesh.material, &[]);
        pass.set_vertex_buffer(0, mesh.vertices.slice(..));
        pass.set_index_buffer(mesh.indices.slice(..), wgpu::IndexFormat::Uint32);
        pass.draw_indexed(0..3 * draw.mesh.triangles.len() as u32, 0, instances);
    }
}

fn vertex(mesh: &Mesh, index: usize) -> Vertex {
    let Influence { joints, weights } = mesh.influences.get(index).copied().unwrap_or(RIGID);
    let mut vertex = Vertex::default();
    let floats = bytemuck::cast_slice_mut(&mut vertex);
    mesh.positions[index].write_to_slice(&mut floats[0..]);
    mesh.normals.get(index).copied().unwrap_or_default().write_to_slice(&mut floats[3..]);
    mesh.uvs.get(index).copied().unwrap_or_default().write_to_slice(&mut floats[6..]);
    floats[10..].copy_from_slice(&weights);
    bytemuck::cast_slice_mut(&mut vertex[8..10]).copy_from_slice(&joints);
    vertex
}

/// A bitmap with its mipmaps, or else one white texel.
fn texture(bitmap: Option<&Bitmap>, device: &Device, queue: &Queue) -> TextureView {
    let levels = bitmap.map_or(vec![(1, 1, &[255; 4][..])], |bitmap| bitmap.levels().collect());
    let (width, height, _) = levels[0];
    let descriptor = wgpu::TextureDescriptor {
        mip_level_count: levels.len() as u32,
        ..super::target::descriptor(
            [width, height, 1],
            wgpu::TextureFormat::Rgba8UnormSrgb,
            wgpu::TextureUsages::TEXTURE_BINDING,
        )
    };
    let bytes = Vec::from_iter(levels.iter().map(|&(_, _, bytes)| bytes)).concat();
    let texture =
        device.create_texture_with_data(queue, &descriptor, TextureDataOrder::LayerMajor, &bytes);
    texture.create_view(&Default::default())
}

fn sampler(wrap: [Wrap; 2], device: &Device) -> wgpu::Sampler {
    let [address_mode_u, address_mode_v] = wrap.map(|wrap| match wrap {
        Wrap::Repeat => wgpu::AddressMode::Repeat,
        Wrap::Mirror => wgpu::AddressMode::MirrorRepeat,
        Wrap::Clamp => wgpu::AddressMode::ClampToEdge,
    });
    device.create_sampler(&wgpu::SamplerDescriptor {
        address_mode_u,
        address_mode_v,
        mag_filter: wgpu::FilterMode::Linear,
        min_filter: wgpu::FilterMode::Linear,
        mipmap_filter: wgpu::MipmapFilterMode::Linear,
        ..Default::default()
    })
}

//! The textures that are drawn into.

use eframe::wgpu::{self, BindingResource, Device, TextureFormat, TextureUsages, TextureView};

use super::bind_group;

/// The shader encodes sRGB itself, since egui takes textures that way.
pub const COLOR_FORMAT: TextureFormat = TextureFormat::Rgba8Unorm;
pub const DEPTH_FORMAT: TextureFormat = TextureFormat::Depth32Float;
pub const SAMPLES: u32 = 4;
pub const SHADOW_SIDE: u32 = 2048;

/// One picture.
pub struct Target {
    pub size: [usize; 2],
    pub picture: TextureView,
    samples: TextureView,
    depths: TextureView,
}

impl Target {
    pub fn new(device: &Device, size: [usize; 2]) -> Self {
        let view = |format, sample_count, usage| {
            let usage = TextureUsages::RENDER_ATTACHMENT | usage;
            let descriptor = descriptor([size[0] as u32, size[1] as u32, 1], format, usage);
            let texture =
                device.create_texture(&wgpu::TextureDescriptor { sample_count, ..descriptor });
            texture.create_view(&Default::default())
        };
        Self {
            size,
            picture: view(COLOR_FORMAT, 1, TextureUsages::TEXTURE_BINDING),
            samples: view(COLOR_FORMAT, SAMPLES, TextureUsages::empty()),
            depths: view(DEPTH_FORMAT, SAMPLES, TextureUsages::empty()),
        }
    }

    pub(super) fn begin_pass<'a>(
        &self,
        encoder: &'a mut wgpu::CommandEncoder,
    ) -> wgpu::RenderPass<'a> {
        let color = wgpu::RenderPassColorAttachment {
            view: &self.samples,
            resolve_target: Some(&self.picture),
            ops: wgpu::Operations::default(),
            depth_slice: None,
        };
        encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(color)],
            depth_stencil_attachment: Some(clear_depth(&self.depths)),
            ..Default::default()
        })
    }
}

pub(super) struct ShadowMaps {
    pub layers: [TextureView; 2],
    pub bind_group: wgpu::BindGroup,
}

impl ShadowMaps {
    pub fn new(device: &Device, layout: &wgpu::BindGroupLayout) -> Self {
        let usage = TextureUsages::RENDER_ATTACHMENT | TextureUsages::TEXTURE_BINDING;
        let texture =
            device.create_texture(&descriptor([SHADOW_SIDE, SHADOW_SIDE, 2], DEPTH_FORMAT, usage));
        let layers = [0, 1].map(|base_array_layer| {
            texture.create_view(&wgpu::TextureViewDescriptor {
                dimension: Some(wgpu::TextureViewDimension::D2),
                base_array_layer,
                array_layer_count: Some(1),
                ..Default::default()
            })
        });
        let sampler = device.create_sampler(&wgpu::SamplerDescriptor {
            mag_filter: wgpu::FilterMode::Linear,
            min_filter: wgpu::FilterMode::Linear,
            compare: Some(wgpu::CompareFunction::GreaterEqual),
            ..Default::default()
        });
        let both = texture.create_view(&Default::default());
        let resources = [BindingResource::TextureView(&both), BindingResource::Sampler(&sampler)];
        Self { layers, bind_group: bind_group(device, layout, resources) }
    }
}

/// A texture of this width, height and number of layers, with one sample and no mipmaps.
pub(super) fn descriptor(
    [width, height, layers]: [u32; 3],
    format: TextureFormat,
    usage: TextureUsages,
) -> wgpu::TextureDescriptor<'static> {
    wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width, height, depth_or_array_layers: layers },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage,
        view_formats: &[],
    }
}

pub(super) fn clear_depth(view: &TextureView) -> wgpu::RenderPassDepthStencilAttachment<'_> {
    let depth_ops =
        wgpu::Operations { load: wgpu::LoadOp::Clear(0.0), store: wgpu::StoreOp::Store };
    wgpu::RenderPassDepthStencilAttachment { view, depth_ops: Some(depth_ops), stencil_ops: None }
}

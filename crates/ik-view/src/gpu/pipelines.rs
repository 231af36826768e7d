//! The shader's three passes, and the layouts of what they bind.

use eframe::wgpu::{self, BindGroupLayout, BindingType, Device, RenderPipeline};

use super::batches::Instance;
use super::meshes::Vertex;
use super::target::{COLOR_FORMAT, DEPTH_FORMAT, SAMPLES};

const BUFFERS: [Option<wgpu::VertexBufferLayout>; 2] = [
    Some(wgpu::VertexBufferLayout {
        array_stride: size_of::<Vertex>() as u64,
        step_mode: wgpu::VertexStepMode::Vertex,
        attributes: &wgpu::vertex_attr_array![
            0 => Float32x3, 1 => Float32x3, 2 => Float32x2, 3 => Uint16x4, 4 => Float32x4
        ],
    }),
    Some(wgpu::VertexBufferLayout {
        array_stride: size_of::<Instance>() as u64,
        step_mode: wgpu::VertexStepMode::Instance,
        attributes: &wgpu::vertex_attr_array![5 => Float32x4, 6 => Uint32x2],
    }),
];

pub struct Pipelines {
    pub shadow: RenderPipeline,
    pub surface: RenderPipeline,
    pub sky: RenderPipeline,
    pub globals_layout: BindGroupLayout,
    pub material_layout: BindGroupLayout,
    pub shadow_layout: BindGroupLayout,
}

impl Pipelines {
    pub fn new(device: &Device) -> Self {
        use wgpu::{BufferBindingType as Buffer, SamplerBindingType as Sampler};
        use wgpu::{TextureSampleType as Sample, TextureViewDimension as Dimension};

        let buffer =
            |ty| BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None };
        let texture = |sample_type, view_dimension| BindingType::Texture {
            sample_type,
            view_dimension,
            multisampled: false,
        };
        let globals_layout =
            layout(device, [buffer(Buffer::Uniform), buffer(Buffer::Storage { read_only: true })]);
        let color = texture(Sample::Float { filterable: true }, Dimension::D2);
        let material_layout = layout(device, [color, BindingType::Sampler(Sampler::Filtering)]);
        let depth = texture(Sample::Depth, Dimension::D2Array);
        let shadow_layout = layout(device, [depth, BindingType::Sampler(Sampler::Comparison)]);

        let module = &device.create_shader_module(wgpu::include_wgsl!("shader.wgsl"));
        let groups = [Some(&globals_layout), Some(&material_layout), Some(&shadow_layout)];
        let pipeline = |[vertex, fragment]: [&str; 2],
                        groups: &[_],
                        buffers: &[_],
                        targets: &[_]| {
            let layout =
                wgpu::PipelineLayoutDescriptor { bind_group_layouts: groups, ..Default::default() };
            device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
                label: Some(fragment),
                layout: Some(&device.create_pipeline_layout(&layout)),
                vertex: wgpu::VertexState {
                    module,
                    entry_point: Some(vertex),
                    buffers,
                    compilation_options: Default::default(),
                },
                fragment: Some(wgpu::FragmentState {
                    module,
                    entry_point: Some(fragment),
                    targets,
                    compilation_options: Default::default(),
                }),
                primitive: Default::default(),
                depth_stencil: Some(wgpu::DepthStencilState {
                    format: DEPTH_FORMAT,
                    depth_write_enabled: Some(true),
                    depth_compare: Some(wgpu::CompareFunction::GreaterEqual),
                    stencil: Default::default(),
                    bias: Default::default(),
                }),
                multisample: wgpu::MultisampleState {
                    count: if targets.is_empty() { 1 } else { SAMPLES },
                    ..Default::default()
                },
                multiview_mask: None,
                cache: None,
            })
        };
        let picture = [Some(COLOR_FORMAT.into())];
        Self {
            shadow: pipeline(["skin", "cast_shadow"], &groups[..2], &BUFFERS, &[]),
            surface: pipeline(["skin", "shade"], &groups, &BUFFERS, &picture),
            sky: pipeline(["cover", "shade_sky"], &groups[..1], &[], &picture),
            globals_layout,
            material_layout,
            shadow_layout,
        }
    }
}

/// A layout whose bindings count from 0.
fn layout(device: &Device, types: [BindingType; 2]) -> BindGroupLayout {
    let visibility = wgpu::ShaderStages::VERTEX_FRAGMENT;
    let entries = (0..).zip(types).map(|(binding, ty)| wgpu::BindGroupLayoutEntry {
        binding,
        visibility,
        ty,
        count: None,
    });
    device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
        label: None,
        entries: &Vec::from_iter(entries),
    })
}

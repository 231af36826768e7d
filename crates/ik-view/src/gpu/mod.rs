//! Draws the runtime's output with wgpu: an example for a game's own renderer.
//!
//! Each frame, every character's `SkinMatrices` go into one storage buffer. An instance of a mesh
//! holds only the index of its first matrix there, so a crowd takes one draw call for each mesh. The
//! matrices are in world space: a skinned mesh needs no transform of its own.

mod batches;
mod globals;
mod meshes;
mod pipelines;
mod target;

use eframe::wgpu::util::{BufferInitDescriptor, DeviceExt};
use eframe::wgpu::{self, BindingResource, BufferUsages, Device, Queue, RenderPass};
use ik_tools::render::drawables::{Camera, Drawables};
pub use target::Target;

use self::batches::Batches;
use self::globals::Globals;
use self::meshes::Meshes;
use self::pipelines::Pipelines;
use self::target::{ShadowMaps, clear_depth};
use crate::session::Frame;

pub struct Renderer {
    device: Device,
    queue: Queue,
    pipelines: Pipelines,
    shadows: ShadowMaps,
    meshes: Meshes,
}

impl Renderer {
    /// `None` if the device cannot read matrices in a vertex shader, as under old OpenGL.
    pub fn new(device: &Device, queue: &Queue) -> Option<Self> {
        (device.limits().max_storage_buffers_per_shader_stage > 0).then_some(())?;
        let pipelines = Pipelines::new(device);
        let shadows = ShadowMaps::new(device, &pipelines.shadow_layout);
        Some(Self {
            device: device.clone(),
            queue: queue.clone(),
            pipelines,
            shadows,
            meshes: Meshes::default(),
        })
    }

    /// Frees all meshes and textures. Call it before drawing other drawables.
    pub fn forget_meshes(&mut self) {
        self.meshes = Meshes::default();
    }

    /// `lowest` is the height of the characters' lowest point, for a scene with no ground.
    pub fn draw(
        &mut self,
        target: &Target,
        drawables: &Drawables,
        frame: &Frame,
        camera: &Camera,
        lowest: f32,
    ) {
        let mut draws = drawables.draws(&frame.poses, camera);
        draws.extend(drawables.floor(camera, lowest));
        let batches =
            Batches::new(&draws, frame, self.device.limits().max_storage_buffer_binding_size);
        for batch in &batches.batches {
            self.meshes.upload(
                &batch.draw,
                &self.device,
                &self.queue,
                &self.pipelines.material_layout,
            );
        }
        let matrices = buffer(&self.device, BufferUsages::STORAGE, &batches.matrices);
        let instances = buffer(&self.device, BufferUsages::VERTEX, &batches.instances);
        let globals = Globals::new(camera, drawables.tile_size());
        let bind_globals = |pass: &mut RenderPass, globals: &Globals| {
            let uniform = buffer(&self.device, BufferUsages::UNIFORM, &globals.to_floats());
            let resources = [uniform.as_entire_binding(), matrices.as_entire_binding()];
            pass.set_bind_group(
                0,
                &bind_group(&self.device, &self.pipelines.globals_layout, resources),
                &[],
            );
        };
        let draw_batches = |pass: &mut RenderPass| {
            for batch in &batches.batches {
                pass.set_vertex_buffer(1, instances.slice(..));
                self.meshes.draw(&batch.draw, batch.instances.clone(), pass);
            }
        };

        let mut encoder = self.device.create_command_encoder(&Default::default());
        for (map, layer) in self.shadows.layers.iter().enumerate() {
            let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
                depth_stencil_attachment: Some(clear_depth(layer)),
                ..Default::default()
            });
            pass.set_pipeline(&self.pipelines.shadow);
            bind_globals(&mut pass, &globals.seen_from_sun(map));
            draw_batches(&mut pass);
        }
        let mut pass = target.begin_pass(&mut encoder);
        pass.set_pipeline(&self.pipelines.surface);
        bind_globals(&mut pass, &globals);
        pass.set_bind_group(2, &self.shadows.bind_group, &[]);
        draw_batches(&mut pass);
        pass.set_pipeline(&self.pipelines.sky);
        pass.draw(0..3, 0..1);
        drop(pass);
        self.queue.submit([encoder.finish()]);
    }
}

fn buffer(
    device: &Device,
    usage: BufferUsages,
    contents: &[impl bytemuck::NoUninit],
) -> wgpu::Buffer {
    let contents = bytemuck::cast_slice(contents);
    device.create_buffer_init(&BufferInitDescriptor { label: None, contents, usage })
}

/// A group whose bindings count from 0.
fn bind_group(
    device: &Device,
    layout: &wgpu::BindGroupLayout,
    resources: [BindingResource; 2],
) -> wgpu::BindGroup {
    let entries =
        (0..).zip(resources).map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource });
    device.create_bind_group(&wgpu::BindGroupDescriptor {
        label: None,
        layout,
        entries: &Vec::from_iter(entries),
    })
}

//! A picture of the scene as a texture of egui's, which is drawn again only when it would differ.

use eframe::egui_wgpu::RenderState;
use eframe::wgpu::FilterMode;
use egui::{Color32, Painter, Rect, TextureId, pos2};
use ik_tools::render::drawables::Camera;

use crate::gpu::{Renderer, Target};
use crate::session::{Frame, Orbit, Session};

pub struct Pictures {
    state: RenderState,
    renderer: Renderer,
    /// The session's generation that the renderer's meshes are of, and its lowest point then.
    uploaded: Option<(u64, f32)>,
    slots: [Option<Slot>; 2],
}

struct Slot {
    target: Target,
    texture: TextureId,
    drawn: Option<(u64, u64, Orbit)>,
}

impl Pictures {
    pub fn new(state: &RenderState) -> Option<Self> {
        let renderer = Renderer::new(&state.device, &state.queue)?;
        Some(Self { state: state.clone(), renderer, uploaded: None, slots: [None, None] })
    }

    /// Fills the painter's area with a frame. Each view on screen has its own `slot`, 0 or 1.
    pub fn paint(
        &mut self,
        painter: &Painter,
        slot: usize,
        session: &Session,
        frame: &Frame,
        camera: &Camera,
    ) {
        let device = &self.state.device;
        let scale = painter.pixels_per_point();
        let max_side = device.limits().max_texture_dimension_2d as usize;
        let size = camera
            .lens
            .size
            .map(|side| ((side as f32 * scale).round() as usize).clamp(1, max_side));
        let slot = &mut self.slots[slot];
        if let Some(old) = slot.take_if(|slot| slot.target.size != size) {
            self.state.renderer.write().free_texture(&old.texture);
        }
        let slot = slot.get_or_insert_with(|| {
            let target = Target::new(device, size);
            let texture = self.state.renderer.write().register_native_texture(
                device,
                &target.picture,
                FilterMode::Linear,
            );
            Slot { target, texture, drawn: None }
        });

        self.uploaded.take_if(|(generation, _)| *generation != session.generation());
        let &mut (_, lowest) = self.uploaded.get_or_insert_with(|| {
            self.renderer.forget_meshes();
            let bounds = session.drawables.bounds(&frame.poses, None);
            (session.generation(), bounds.center().y - bounds.size().y / 2.0)
        });
        let wanted = Some((session.generation(), session.revision(), session.camera));
        if std::mem::replace(&mut slot.drawn, wanted) != wanted {
            let mut camera = *camera;
            camera.lens.focal *= size[1] as f32 / camera.lens.size[1] as f32;
            camera.lens.size = size;
            self.renderer.draw(&slot.target, &session.drawables, frame, &camera, lowest);
        }
        let whole = Rect::from_min_max(pos2(0.0, 0.0), pos2(1.0, 1.0));
        painter.image(slot.texture, painter.clip_rect(), whole, Color32::WHITE);
    }
}

//! Combines the drawables, the camera and the lighting into a picture.

use std::f32::consts::PI;
use std::sync::OnceLock;

use glam::{Affine3A, Quat, Vec3};
use ik_core::{Gizmo, euler_degrees};
use ik_scene::{Scene, WorldPose};
use rayon::prelude::*;

use super::draw::{Lighting, Surface, draw};
use super::drawables::{Bounds, Camera, Drawables, Gizmos, Lens};
use super::framing::{Framing, SubjectSample};
use super::{Picture, RenderError, View};

const DEFAULT_YAW: f32 = -35.0;
/// How far the camera looks down, in degrees.
const DEFAULT_PITCH: f32 = 14.0;
/// How far it looks down at a flat subject, in degrees.
const FLAT_SUBJECT_PITCH: f32 = 28.0;
/// The vertical field of view, in degrees.
const DEFAULT_FOV: f32 = 30.0;
/// The vertical field of view through an entity, in degrees.
const ENTITY_FOV: f32 = 70.0;
/// The smallest radius that is framed, as a fraction of a character's size.
const MIN_SUBJECT_RADIUS: f32 = 0.08;

/// Draws frames of one scene file, in the caller's rayon pool.
///
/// It works with any [`Scene`] loaded from that file with the same crowds, so one camera can show
/// the scene with and without its constraints. For textures, load it with
/// [`Options::textures`](ik_scene::Options::textures).
pub struct Renderer {
    view: View,
    drawables: Drawables,
    /// The hierarchy index of the entity that the view looks through.
    viewer: Option<usize>,
    lens: Lens,
    samples: Vec<SubjectSample>,
    /// Fitted to the samples when it is first needed.
    framing: OnceLock<Framing>,
    /// The kinds of gizmo in all surveyed frames, so that the legend does not change between
    /// frames.
    legend: Vec<Gizmo>,
}

impl Renderer {
    /// Collects what there is to draw. The scene's current pose sets the size of markers and
    /// patterns.
    pub fn new(scene: &Scene, view: &View) -> Result<Self, RenderError> {
        view.check()?;
        let drawables = Drawables::new(scene, view, None)?;
        let poses = drawables.poses(scene);

        let viewers = view.camera.as_ref().map(|name| drawables.hierarchy.find(name, view.copy));
        let viewer = viewers.transpose()?.and_then(|found| found.first().copied());

        let [bounding_points, _] = drawables.subject.bounding_points(&drawables, &poses);
        let size = Bounds::around(bounding_points).size();
        // A crowd or a snake is seen better from above.
        let is_flat = size.x.max(size.z) > 3.0 * size.y;
        let pitch = view.pitch.unwrap_or(if is_flat { FLAT_SUBJECT_PITCH } else { DEFAULT_PITCH });
        let rotation = euler_degrees(Vec3::new(-pitch, view.yaw.unwrap_or(DEFAULT_YAW), 0.0));
        let lens = Lens::new(rotation, view.pixels(), view.fov.unwrap_or(DEFAULT_FOV));

        Ok(Self {
            view: view.clone(),
            drawables,
            viewer,
            lens,
            samples: Vec::new(),
            framing: OnceLock::new(),
            legend: Vec::new(),
        })
    }

    /// Why textures cannot be drawn, as lines for a terminal.
    pub fn warnings(&self) -> Vec<String> {
        self.drawables.warnings()
    }

    /// Extends the framing to include the subject's current pose. Call it for each frame before
    /// drawing any. With no survey, each picture is framed by itself.
    pub fn survey(&mut self, scene: &Scene) {
        let poses = self.drawables.poses(scene);
        self.samples.extend(self.sample(scene.time(), &poses));
        self.framing.take();
        for kind in self.gizmos(scene, &poses).kinds() {
            if !self.legend.contains(&kind) {
                self.legend.push(kind);
            }
        }
    }

    /// Draws the scene's latest frame.
    pub fn draw(&self, scene: &Scene) -> Picture {
        self.draw_later(scene)()
    }

    /// Takes what it needs from the scene's latest frame, to draw it on any thread while the scene
    /// plays on.
    pub fn draw_later<'a>(&'a self, scene: &Scene) -> impl FnOnce() -> Picture + Send + use<'a> {
        let (time, poses) = (scene.time(), self.drawables.poses(scene));
        let gizmos = self.gizmos(scene, &poses);
        move || self.draw_moment(time, &poses, &gizmos)
    }

    fn draw_moment(&self, time: f64, poses: &[Affine3A], gizmos: &Gizmos) -> Picture {
        let character_size = self.drawables.character_size();
        let fit = |samples| {
            Framing::new(samples, self.lens, &self.view, MIN_SUBJECT_RADIUS * character_size)
        };
        let framing = match self.samples.is_empty() {
            true => &fit(Vec::from_iter(self.sample(time, poses))),
            false => self.framing.get_or_init(|| fit(self.samples.clone())),
        };
        let camera = match self.viewer {
            Some(viewer) => self.entity_camera(poses[viewer].into()),
            None => framing.camera(time),
        };

        let mut draws = self.drawables.draws(poses, &camera);
        if self.viewer.is_some() {
            // Cull back faces, so that a camera inside a head can see out.
            draws.iter_mut().for_each(|draw| draw.is_two_sided = false);
        }
        draws.extend(self.drawables.floor(&camera, framing.lowest()));
        let surfaces: Vec<_> =
            draws.par_iter().map(|draw| Surface::new(draw, &self.drawables, poses)).collect();

        // The sun is always over the camera's left shoulder.
        let heading = self.view.yaw.unwrap_or(DEFAULT_YAW) - 55.0;
        let sun = euler_degrees(Vec3::new(-48.0, heading, 0.0)) * Vec3::Z;
        let (mut picture, inverse_depth) =
            draw(&surfaces, &camera, &Lighting::new(&camera, sun, &self.drawables, &surfaces));

        gizmos.paint(&mut picture, &inverse_depth, &camera, character_size);
        let kinds = gizmos.kinds();
        if !kinds.is_empty() {
            let legend = if self.legend.is_empty() { &kinds } else { &self.legend };
            picture.legend(
                legend.iter().map(|kind| (format!("{kind:?}").to_lowercase(), kind.color())),
            );
        }
        picture
    }

    fn sample(&self, time: f64, poses: &[Affine3A]) -> Option<SubjectSample> {
        let [points, extras] = self.drawables.subject.bounding_points(&self.drawables, poses);
        SubjectSample::new(time, &self.lens, &points, &extras)
    }

    fn entity_camera(&self, WorldPose { position, rotation }: WorldPose) -> Camera {
        let character_size = self.drawables.character_size();
        let fov = self.view.fov.unwrap_or(ENTITY_FOV);
        Camera {
            eye: position,
            lens: Lens::new(rotation * Quat::from_rotation_y(PI), self.lens.size, fov),
            focus: position + rotation * Vec3::Z * character_size,
            radius: 2.0 * character_size,
            near: 0.005 * character_size,
        }
    }

    fn gizmos(&self, scene: &Scene, poses: &[Affine3A]) -> Gizmos {
        match self.view.gizmos {
            true => self.drawables.gizmos(scene, poses, &self.drawables.subject.chosen),
            false => Gizmos::default(),
        }
    }
}

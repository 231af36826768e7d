//! Combines the drawables, the camera and the lighting into a picture.

use std::f32::consts::PI;

use glam::{Affine3A, Quat, Vec3};
use ik_core::{FootIk, Gizmo, Mesh, euler_degrees};
use ik_scene::{Scene, WorldPose};

use super::bounds::Bounds;
use super::camera::{Camera, Lens};
use super::draw::{Gizmos, Lighting, Surface, colors, draw};
use super::drawables::{Drawables, Subject};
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
/// the scene with and without its constraints.
pub struct Renderer {
    view: View,
    drawables: Drawables,
    subject: Subject,
    /// The hierarchy index of the entity that the view looks through.
    viewer: Option<usize>,
    lens: Lens,
    samples: Vec<SubjectSample>,
    /// The kinds of gizmo in all surveyed frames, so that the legend does not change between
    /// frames.
    legend: Vec<Gizmo>,
}

impl Renderer {
    /// Collects what there is to draw. The scene's current pose sets the size of markers and
    /// patterns.
    pub fn new(scene: &Scene, view: &View) -> Result<Self, RenderError> {
        view.check()?;
        if scene.has_packed_models() {
            return Err(RenderError::Packed);
        }
        let mut drawables = Drawables::new(scene, view.bones);
        let poses = drawables.hierarchy.poses(scene);
        let subject = Subject::new(&drawables, &poses, view)?;
        drawables.assign_roles(&subject);
        let viewers = view.camera.as_ref().map(|name| drawables.hierarchy.find(name, view.copy));
        let viewer = viewers.transpose()?.and_then(|found| found.first().copied());

        let [bounding_points, _] = subject.bounding_points(&drawables, &poses);
        let size = Bounds::around(bounding_points).size();
        // A crowd or a snake is seen better from above.
        let is_flat = size.x.max(size.z) > 3.0 * size.y;
        let pitch = view.pitch.unwrap_or(if is_flat { FLAT_SUBJECT_PITCH } else { DEFAULT_PITCH });
        let rotation = euler_degrees(Vec3::new(-pitch, view.yaw.unwrap_or(DEFAULT_YAW), 0.0));
        let lens = Lens::new(rotation, view.pixels(), view.fov.unwrap_or(DEFAULT_FOV));

        Ok(Self {
            view: view.clone(),
            drawables,
            subject,
            viewer,
            lens,
            samples: Vec::new(),
            legend: Vec::new(),
        })
    }

    /// Extends the framing to include the subject's current pose. Call it for each frame before
    /// drawing any. With no survey, each picture is framed by itself.
    pub fn survey(&mut self, scene: &Scene) {
        let poses = self.drawables.hierarchy.poses(scene);
        self.samples.extend(self.sample(scene, &poses));
        for kind in self.gizmos(scene, &poses).kinds() {
            if !self.legend.contains(&kind) {
                self.legend.push(kind);
            }
        }
    }

    /// Draws the scene's latest frame.
    pub fn draw(&self, scene: &Scene) -> Picture {
        let poses = self.drawables.hierarchy.poses(scene);
        let character_size = self.subject.character_size;
        let current = self.samples.is_empty().then(|| self.sample(scene, &poses)).flatten();
        let samples = if current.is_some() { current.as_slice() } else { &self.samples };
        let framing = Framing { samples, lens: self.lens, view: &self.view };
        let camera = match self.viewer {
            Some(viewer) => self.entity_camera(poses[viewer].into()),
            None => framing.camera(scene.time(), MIN_SUBJECT_RADIUS * character_size),
        };

        let floor = self.floor(scene, &camera, framing.lowest());
        let mut surfaces = self.drawables.surfaces(&poses, &camera, character_size);
        if self.viewer.is_some() {
            // Cull back faces, so that a camera inside a head can see out.
            surfaces.iter_mut().for_each(|surface| surface.is_two_sided = false);
        }
        surfaces.extend(floor.as_ref().map(|floor| Surface {
            pattern: Some(Affine3A::IDENTITY),
            ..Surface::rigid(floor, &Affine3A::IDENTITY, colors::FLOOR)
        }));

        // The sun is always over the camera's left shoulder.
        let heading = self.view.yaw.unwrap_or(DEFAULT_YAW) - 55.0;
        let sun = euler_degrees(Vec3::new(-48.0, heading, 0.0)) * Vec3::Z;
        let (mut picture, inverse_depth) =
            draw(&surfaces, &camera, &Lighting::new(&camera, sun, character_size, &surfaces));

        let gizmos = self.gizmos(scene, &poses);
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

    fn sample(&self, scene: &Scene, poses: &[Affine3A]) -> Option<SubjectSample> {
        let [points, extras] = self.subject.bounding_points(&self.drawables, poses);
        SubjectSample::new(scene.time(), &self.lens, &points, &extras)
    }

    fn entity_camera(&self, WorldPose { position, rotation }: WorldPose) -> Camera {
        let character_size = self.subject.character_size;
        let fov = self.view.fov.unwrap_or(ENTITY_FOV);
        Camera {
            eye: position,
            lens: Lens::new(rotation * Quat::from_rotation_y(PI), self.lens.size, fov),
            focus: position + rotation * Vec3::Z * character_size,
            radius: 2.0 * character_size,
            near: 0.005 * character_size,
        }
    }

    /// A floor for a scene with no ground. It is at `FootIk`'s fallback height if there is one,
    /// otherwise at 0, or under the subject if that is far from 0.
    fn floor(&self, scene: &Scene, camera: &Camera, lowest: f32) -> Option<Mesh> {
        if self.drawables.has_ground {
            return None;
        }
        let feet = scene.world().view::<&FootIk>();
        let mut entries = self.drawables.hierarchy.entries.iter();
        let stated = entries.find_map(|entry| Some(feet.get(entry.entity)?.fallback_ground_height));
        let clearance = lowest / self.subject.character_size;
        let is_far_from_zero = clearance.is_finite() && !(-0.12..3.0).contains(&clearance);
        let height = stated.unwrap_or(if is_far_from_zero { lowest } else { 0.0 });
        let corners = [(-1.0, -1.0), (-1.0, 1.0), (1.0, 1.0), (1.0, -1.0)]
            .map(|(x, z)| camera.eye.with_y(height) + Vec3::new(x, 0.0, z) * camera.fog().end);
        Some(Mesh::new(0, corners.into(), vec![[0, 1, 2], [0, 2, 3]]))
    }

    fn gizmos(&self, scene: &Scene, poses: &[Affine3A]) -> Gizmos {
        let mut gizmos = Gizmos::default();
        if self.view.gizmos {
            for &entry in &self.subject.chosen {
                scene.debug_draw_character(
                    self.drawables.hierarchy.entries[entry].entity,
                    &mut gizmos,
                );
            }
            if !self.subject.has_chosen_character() {
                scene.debug_draw(&mut gizmos);
            }
            self.drawables
                .volumes(poses)
                .for_each(|corners| gizmos.cuboid(Gizmo::Collider, corners));
        }
        gizmos
    }
}

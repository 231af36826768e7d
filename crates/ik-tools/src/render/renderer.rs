//! Puts the cast, the camera and the light together.

use std::f32::consts::PI;

use glam::{Affine3A, Quat, Vec3};
use ik_core::{FootIk, Gizmo, Mesh, euler_degrees};
use ik_scene::{Scene, WorldPose};

use super::bounds::Bounds;
use super::camera::{Camera, Lens};
use super::cast::{Cast, Subject};
use super::draw::{Gizmos, Lighting, Surface, colors, draw};
use super::framing::{Framing, Sighting};
use super::{Picture, RenderError, View};

const DEFAULT_YAW: f32 = -35.0;

/// Draws the moments of one scene file, in the caller's rayon pool.
///
/// It serves any [`Scene`] loaded from that file with the same crowds, so one camera can show the
/// scene with its constraints and without.
pub struct Renderer {
    view: View,
    cast: Cast,
    subject: Subject,
    /// The member that the view looks through.
    viewer: Option<usize>,
    lens: Lens,
    sightings: Vec<Sighting>,
    /// The kinds of gizmo in any surveyed moment, so that the legend stays as it is.
    legend: Vec<Gizmo>,
}

impl Renderer {
    /// Finds what there is to draw. The scene's present pose sets the scale of the picture's style.
    pub fn new(scene: &Scene, view: &View) -> Result<Self, RenderError> {
        view.check()?;
        if scene.has_packed_models() {
            return Err(RenderError::Packed);
        }
        let mut cast = Cast::of(scene, view.bones);
        let poses = cast.family.poses(scene);
        let subject = Subject::new(&cast, &poses, view)?;
        cast.assign_roles(&subject);
        let viewers = view.camera.as_ref().map(|name| cast.family.find(name, view.copy));
        let viewer = viewers.transpose()?.and_then(|found| found.first().copied());

        let [outline, _] = subject.outline(&cast, &poses);
        let size = Bounds::around(outline).size();
        // A crowd or a snake is seen better from above.
        let is_flat = size.x.max(size.z) > 3.0 * size.y;
        let pitch = view.pitch.unwrap_or(if is_flat { 28.0 } else { 14.0 });
        let rotation = euler_degrees(Vec3::new(-pitch, view.yaw.unwrap_or(DEFAULT_YAW), 0.0));
        let lens = Lens::new(rotation, view.pixels(), view.fov.unwrap_or(30.0));
        let (sightings, legend) = Default::default();
        Ok(Self { view: view.clone(), cast, subject, viewer, lens, sightings, legend })
    }

    /// Makes room in the frame for the subject as it is now. Call it for each moment before drawing
    /// any. With no survey, each picture is framed by itself.
    pub fn survey(&mut self, scene: &Scene) {
        let poses = self.cast.family.poses(scene);
        self.sightings.extend(self.sighting(scene, &poses));
        for kind in self.gizmos(scene, &poses).kinds() {
            if !self.legend.contains(&kind) {
                self.legend.push(kind);
            }
        }
    }

    /// The scene's latest frame.
    pub fn draw(&self, scene: &Scene) -> Picture {
        let (poses, unit) = (self.cast.family.poses(scene), self.subject.unit);
        let alone = self.sightings.is_empty().then(|| self.sighting(scene, &poses)).flatten();
        let sightings = if alone.is_some() { alone.as_slice() } else { &self.sightings };
        let framing = Framing { sightings, lens: self.lens, view: &self.view };
        let camera = match self.viewer {
            Some(viewer) => self.through(poses[viewer].into()),
            None => framing.camera(scene.time(), 0.08 * unit),
        };

        let floor = self.floor(scene, &camera, framing.lowest());
        let mut surfaces = self.cast.surfaces(&poses, &camera, unit);
        if self.viewer.is_some() {
            // As in a game, so that a camera in a head looks out of it.
            surfaces.iter_mut().for_each(|surface| surface.is_two_sided = false);
        }
        surfaces.extend(floor.as_ref().map(|floor| Surface {
            pattern: Some(Affine3A::IDENTITY),
            ..Surface::rigid(floor, &Affine3A::IDENTITY, colors::FLOOR)
        }));

        // Over the camera's left shoulder, wherever that is.
        let heading = self.view.yaw.unwrap_or(DEFAULT_YAW) - 55.0;
        let sun = euler_degrees(Vec3::new(-48.0, heading, 0.0)) * Vec3::Z;
        let (mut picture, nearness) =
            draw(&surfaces, &camera, &Lighting::new(&camera, sun, unit, &surfaces));

        let gizmos = self.gizmos(scene, &poses);
        gizmos.paint(&mut picture, &nearness, &camera, unit);
        let kinds = gizmos.kinds();
        if !kinds.is_empty() {
            let legend = if self.legend.is_empty() { &kinds } else { &self.legend };
            picture.legend(
                legend.iter().map(|kind| (format!("{kind:?}").to_lowercase(), kind.color())),
            );
        }
        picture
    }

    fn sighting(&self, scene: &Scene, poses: &[Affine3A]) -> Option<Sighting> {
        let [points, extras] = self.subject.outline(&self.cast, poses);
        Sighting::new(scene.time(), &self.lens, &points, &extras)
    }

    fn through(&self, WorldPose { position, rotation }: WorldPose) -> Camera {
        let (unit, fov) = (self.subject.unit, self.view.fov.unwrap_or(70.0));
        Camera {
            eye: position,
            lens: Lens::new(rotation * Quat::from_rotation_y(PI), self.lens.size, fov),
            focus: position + rotation * Vec3::Z * unit,
            radius: 2.0 * unit,
            near: 0.005 * unit,
        }
    }

    /// For a scene with no ground: where its feet would stand, unless the subject is far from there.
    fn floor(&self, scene: &Scene, camera: &Camera, lowest: f32) -> Option<Mesh> {
        if self.cast.has_ground {
            return None;
        }
        let feet = scene.world().view::<&FootIk>();
        let mut members = self.cast.family.members.iter();
        let stated =
            members.find_map(|member| Some(feet.get(member.entity)?.fallback_ground_height));
        let clearance = lowest / self.subject.unit;
        let is_astray = clearance.is_finite() && !(-0.12..3.0).contains(&clearance);
        let height = stated.unwrap_or(if is_astray { lowest } else { 0.0 });
        let corners = [(-1.0, -1.0), (-1.0, 1.0), (1.0, 1.0), (1.0, -1.0)]
            .map(|(x, z)| camera.eye.with_y(height) + Vec3::new(x, 0.0, z) * camera.haze()[1]);
        Some(Mesh::new(0, corners.into(), vec![[0, 1, 2], [0, 2, 3]]))
    }

    fn gizmos(&self, scene: &Scene, poses: &[Affine3A]) -> Gizmos {
        let mut gizmos = Gizmos::default();
        if self.view.gizmos {
            for &member in &self.subject.chosen {
                scene.debug_draw_character(self.cast.family.members[member].entity, &mut gizmos);
            }
            if !self.subject.has_chosen_character() {
                scene.debug_draw(&mut gizmos);
            }
            self.cast.volumes(poses).for_each(|corners| gizmos.cuboid(Gizmo::Collider, corners));
        }
        gizmos
    }
}

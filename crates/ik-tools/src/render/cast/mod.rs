//! Sorts a scene's entities into what is drawn: figures, skeletons, solids and markers.

mod family;
mod figure;
mod shapes;
mod solid;
mod sticks;
mod subject;

use std::sync::Arc;

pub(super) use family::Family;
use glam::{Affine3A, Vec3};
use ik_scene::Scene;
use ik_scene::ik_world::ModelInstance;
use rayon::prelude::*;
pub(super) use subject::Subject;

use self::figure::{Body, Figure};
use self::solid::{Role, Solid};
use self::sticks::{Sticks, ball_at, is_turned};
use super::bounds::Bounds;
use super::camera::Camera;
use super::draw::{Surface, colors};

/// A marker's radius, as a share of a character's size.
const MARKER: f32 = 0.022;

pub(super) struct Cast {
    pub family: Family,
    figures: Vec<Figure>,
    skeletons: Vec<Sticks>,
    solids: Vec<Solid>,
    /// Members with nothing else to show for them, such as targets.
    markers: Vec<usize>,
    /// Whether there is anything to stand on.
    pub has_ground: bool,
}

impl Cast {
    pub fn of(scene: &Scene, bones: bool) -> Self {
        let family = Family::of(scene);
        let (poses, figures) = (family.poses(scene), figures(scene, &family, bones));
        let colliders = scene.collider_meshes();
        let solids: Vec<_> = colliders
            .filter_map(|mesh| Some(Solid::new(family.index(mesh.entity)?, mesh)))
            .collect();

        let mut bare = vec![true; poses.len()];
        for solid in &solids {
            bare[solid.member] = is_turned(scene.world(), family.members[solid.member].entity);
        }
        for figure in &figures {
            figure.nodes.iter().chain([&figure.owner]).for_each(|&member| bare[member] = false);
        }
        let mut skeletons = Sticks::of_entities(&bare, &family, scene.world(), &poses);
        let joints = skeletons.iter().flat_map(|sticks| sticks.joints.iter().copied());
        let parents = family.members.iter().filter_map(|member| member.parent);
        let shown = joints.chain(parents).chain(solids.iter().map(|solid| solid.member));
        shown.for_each(|member| bare[member] = false);
        let markers = (0..bare.len()).filter(|&member| bare[member]).collect();

        let stripped = figures.iter().filter(|figure| figure.is_bare);
        skeletons.extend(stripped.map(|figure| Sticks::of_figure(figure, &family, &poses)));
        Self { family, figures, skeletons, solids, markers, has_ground: false }
    }

    /// Decides how each collider shows, which depends on what is a character and how large.
    pub fn assign_roles(&mut self, subject: &Subject) {
        let mut is_modelled = vec![false; self.family.members.len()];
        for figure in self.figures.iter().filter(|figure| !figure.is_bare) {
            figure.nodes.iter().chain([&figure.owner]).for_each(|&node| is_modelled[node] = true);
        }
        for solid in &mut self.solids {
            let is_bulky = solid.bounds.size().min_element() > subject.unit / 4.0;
            let is_ground = solid.role == Role::Ground && !subject.in_character[solid.member];
            self.has_ground |= is_ground;
            solid.role = match (is_modelled[solid.member], is_ground, is_bulky) {
                (false, true, _) => Role::Ground,
                (false, false, false) => Role::Prop,
                _ => Role::Volume,
            };
        }
    }

    /// The corners of the boxes around the colliders that are not drawn solid.
    pub fn volumes(&self, poses: &[Affine3A]) -> impl Iterator<Item = [Vec3; 8]> {
        let volumes = self.solids.iter().filter(|solid| solid.role == Role::Volume);
        volumes.map(|solid| solid.corners(poses))
    }

    pub fn surfaces(&self, poses: &[Affine3A], camera: &Camera, unit: f32) -> Vec<Surface<'_>> {
        let figures = self.figures.par_iter().flat_map_iter(|it| it.surfaces(poses, camera));
        let solids = self.solids.par_iter().flat_map_iter(|it| it.surfaces(poses, camera, unit));
        let mut surfaces: Vec<_> = figures.chain(solids).collect();
        let sticks: Vec<_> =
            self.skeletons.par_iter().map(|it| it.surfaces(poses, camera)).collect();
        for stick in sticks.into_iter().flatten() {
            surfaces.push(stick);
        }
        for &marker in &self.markers {
            let at = poses[marker].translation.into();
            // One at the eye, such as the camera's own, would fill the picture.
            let is_clear = camera.eye.distance(at) > 3.0 * MARKER * unit;
            if is_clear && camera.sees(&Bounds::around([at]), unit) {
                surfaces.push(ball_at(at, MARKER * unit, colors::TARGET, camera));
            }
        }
        surfaces
    }
}

fn figures(scene: &Scene, family: &Family, bones: bool) -> Vec<Figure> {
    let instances = scene.world().view::<&ModelInstance>();
    let mut bodies: Vec<Arc<Body>> = Vec::new();
    let figures = family.members.iter().enumerate().filter_map(|(owner, member)| {
        let instance = instances.get(member.entity)?;
        let nodes: Vec<_> =
            instance.nodes().iter().filter_map(|&node| family.index(node)).collect();
        let model = instance.model();
        let known = bodies.iter().find(|body| Arc::ptr_eq(&body.model, model)).cloned();
        let body = known.unwrap_or_else(|| {
            bodies.push(Arc::new(Body::new(model)));
            Arc::clone(&bodies[bodies.len() - 1])
        });
        // A prop has no skeleton to show, so it keeps its meshes.
        let is_deep =
            (0..nodes.len()).any(|node| model.skeleton().ancestors(node).nth(2).is_some());
        let is_rig = !model.skins().is_empty() || (is_deep && !member.is_mounted);
        let is_bare = !body.has_flesh() || (bones && is_rig);
        let is_whole = nodes.len() == model.skeleton().nodes().len();
        is_whole.then_some(Figure { body, owner, nodes, is_bare })
    });
    figures.collect()
}

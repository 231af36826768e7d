//! Sorts a scene's entities into what is drawn: models, skeletons, colliders and markers.

mod collider;
mod hierarchy;
mod model;
mod shapes;
mod skeleton;
mod subject;

use std::sync::Arc;

use glam::{Affine3A, Vec3};
pub(super) use hierarchy::Hierarchy;
use ik_scene::Scene;
use ik_scene::ik_world::ModelInstance;
use rayon::prelude::*;
pub(super) use subject::Subject;

use self::collider::{ColliderDrawable, Role};
use self::model::{ModelDrawable, SharedModel};
use self::skeleton::{SkeletonDrawable, has_rotation_constraint, sphere_at};
use super::bounds::Bounds;
use super::camera::Camera;
use super::draw::{Surface, colors};

/// A marker's radius, as a fraction of a character's size.
const MARKER_RADIUS: f32 = 0.022;

pub(super) struct Drawables {
    pub hierarchy: Hierarchy,
    models: Vec<ModelDrawable>,
    skeletons: Vec<SkeletonDrawable>,
    colliders: Vec<ColliderDrawable>,
    /// The entries that have nothing else to draw, such as targets.
    markers: Vec<usize>,
    /// Whether there is anything to stand on.
    pub has_ground: bool,
}

impl Drawables {
    pub fn new(scene: &Scene, bones: bool) -> Self {
        let hierarchy = Hierarchy::new(scene);
        let poses = hierarchy.poses(scene);
        let models = collect_models(scene, &hierarchy, bones);
        let meshes = scene.collider_meshes();
        let colliders: Vec<_> = meshes
            .filter_map(|mesh| Some(ColliderDrawable::new(hierarchy.index(mesh.entity)?, mesh)))
            .collect();

        let mut unclaimed = vec![true; poses.len()];
        for collider in &colliders {
            unclaimed[collider.entry] =
                has_rotation_constraint(scene.world(), hierarchy.entries[collider.entry].entity);
        }
        for model in &models {
            model.nodes.iter().chain([&model.owner]).for_each(|&entry| unclaimed[entry] = false);
        }
        let mut skeletons =
            SkeletonDrawable::of_entities(&unclaimed, &hierarchy, scene.world(), &poses);
        let joints = skeletons.iter().flat_map(|skeleton| skeleton.joints.iter().copied());
        let parents = hierarchy.entries.iter().filter_map(|entry| entry.parent);
        let shown = joints.chain(parents).chain(colliders.iter().map(|collider| collider.entry));
        shown.for_each(|entry| unclaimed[entry] = false);
        let markers = (0..unclaimed.len()).filter(|&entry| unclaimed[entry]).collect();

        let as_skeletons = models.iter().filter(|model| model.shows_skeleton);
        skeletons.extend(
            as_skeletons.map(|model| SkeletonDrawable::of_model(model, &hierarchy, &poses)),
        );
        Self { hierarchy, models, skeletons, colliders, markers, has_ground: false }
    }

    /// Decides how each collider is drawn, which depends on the characters and their size.
    pub fn assign_roles(&mut self, subject: &Subject) {
        let mut is_modelled = vec![false; self.hierarchy.entries.len()];
        for model in self.models.iter().filter(|model| !model.shows_skeleton) {
            model.nodes.iter().chain([&model.owner]).for_each(|&node| is_modelled[node] = true);
        }
        for collider in &mut self.colliders {
            let is_bulky = collider.bounds.size().min_element() > subject.character_size / 4.0;
            let is_ground = collider.role == Role::Ground && !subject.in_character[collider.entry];
            self.has_ground |= is_ground;
            collider.role = match (is_modelled[collider.entry], is_ground, is_bulky) {
                (false, true, _) => Role::Ground,
                (false, false, false) => Role::Prop,
                _ => Role::Volume,
            };
        }
    }

    /// The corners of the boxes around the colliders that are not drawn solid.
    pub fn volumes(&self, poses: &[Affine3A]) -> impl Iterator<Item = [Vec3; 8]> {
        let volumes = self.colliders.iter().filter(|collider| collider.role == Role::Volume);
        volumes.map(|collider| collider.corners(poses))
    }

    pub fn surfaces(
        &self,
        poses: &[Affine3A],
        camera: &Camera,
        character_size: f32,
    ) -> Vec<Surface<'_>> {
        let models = self.models.par_iter().flat_map_iter(|model| model.surfaces(poses, camera));
        let colliders = self
            .colliders
            .par_iter()
            .flat_map_iter(|collider| collider.surfaces(poses, camera, character_size));
        let mut surfaces: Vec<_> = models.chain(colliders).collect();
        let skeletons: Vec<_> =
            self.skeletons.par_iter().map(|skeleton| skeleton.surfaces(poses, camera)).collect();
        for surface in skeletons.into_iter().flatten() {
            surfaces.push(surface);
        }
        for &marker in &self.markers {
            let position = poses[marker].translation.into();
            // A marker at the eye, such as the camera's own entity, would fill the picture.
            let is_clear = camera.eye.distance(position) > 3.0 * MARKER_RADIUS * character_size;
            if is_clear && camera.sees(&Bounds::around([position]), character_size) {
                surfaces.push(sphere_at(
                    position,
                    MARKER_RADIUS * character_size,
                    colors::TARGET,
                    camera,
                ));
            }
        }
        surfaces
    }
}

fn collect_models(scene: &Scene, hierarchy: &Hierarchy, bones: bool) -> Vec<ModelDrawable> {
    let instances = scene.world().view::<&ModelInstance>();
    let mut shared_models: Vec<Arc<SharedModel>> = Vec::new();
    let models = hierarchy.entries.iter().enumerate().filter_map(|(owner, entry)| {
        let instance = instances.get(entry.entity)?;
        let nodes: Vec<_> =
            instance.nodes().iter().filter_map(|&node| hierarchy.index(node)).collect();
        let model = instance.model();
        let cached = shared_models.iter().find(|shared| Arc::ptr_eq(&shared.model, model)).cloned();
        let shared = cached.unwrap_or_else(|| {
            shared_models.push(Arc::new(SharedModel::new(model)));
            Arc::clone(&shared_models[shared_models.len() - 1])
        });
        // A prop has no skeleton to show, so it keeps its meshes.
        let is_deep =
            (0..nodes.len()).any(|node| model.skeleton().ancestors(node).nth(2).is_some());
        let is_rig = !model.skins().is_empty() || (is_deep && !entry.is_on_socket);
        let shows_skeleton = !shared.has_body_mesh() || (bones && is_rig);
        let has_all_nodes = nodes.len() == model.skeleton().nodes().len();
        has_all_nodes.then_some(ModelDrawable { shared, owner, nodes, shows_skeleton })
    });
    models.collect()
}

//! Gathers what is drawn of a scene: models, skeletons, colliders and markers. The software
//! renderer and the viewer both draw from this.
//!
//! An *entry* is an index into [`Scene::entities`], as they were when they were gathered.

mod bitmap;
mod bounds;
mod camera;
mod collider;
pub mod colors;
mod draw;
mod gizmos;
mod ground;
mod hierarchy;
mod model;
mod picking;
mod shapes;
mod skeleton;
mod subject;

use std::collections::HashMap;
use std::sync::Arc;

pub use bitmap::Bitmap;
pub use bounds::Bounds;
pub use camera::{Camera, Lens};
pub use draw::{Draw, MeshTransform};
pub use gizmos::Gizmos;
use glam::Affine3A;
use hecs::Entity;
use ik_core::{FootIk, Gizmo, Model};
use ik_scene::ik_world::{ModelInstance, PackedModel};
use ik_scene::{Scene, printable};
use rayon::prelude::*;

use self::bitmap::Bitmaps;
use self::collider::{ColliderDrawable, Role};
use self::hierarchy::Hierarchy;
use self::model::{ModelDrawable, SharedModel};
use self::skeleton::{SkeletonDrawable, has_rotation_constraint, sphere_at};
use self::subject::Subject;
use super::{RenderError, View};

/// A marker's radius, as a fraction of a character's size.
const MARKER_RADIUS: f32 = 0.022;

/// All that is drawn of a scene. It serves any [`Scene`] that is loaded from the same text.
pub struct Drawables {
    pub(super) hierarchy: Hierarchy,
    pub(super) subject: Subject,
    models: Vec<ModelDrawable>,
    skeletons: Vec<SkeletonDrawable>,
    colliders: Vec<ColliderDrawable>,
    /// The entries that have nothing else to draw, such as targets.
    markers: Vec<usize>,
    bitmaps: Bitmaps,
    /// Whether there is anything to stand on.
    has_ground: bool,
    /// The height at which feet stand if there is not.
    fallback_ground_height: Option<f32>,
}

impl Drawables {
    /// Gathers a scene. Its present pose sets the size of markers and patterns. Models and images
    /// that it shares with an `earlier` scene are not prepared again.
    pub fn new(scene: &Scene, view: &View, earlier: Option<&Self>) -> Result<Self, RenderError> {
        let hierarchy = Hierarchy::new(scene);
        let poses = hierarchy.poses(scene);
        let models = collect_models(scene, &hierarchy, view.bones, earlier);
        let all_meshes = models.iter().flat_map(|model| model.shared.model.meshes());
        let images = all_meshes.filter_map(|mesh| Some(&mesh.texture.as_ref()?.image));
        let bitmaps = Bitmaps::new(images, earlier.map(|earlier| &earlier.bitmaps));
        let meshes = scene.collider_meshes();
        let meshes = Vec::from_iter(
            meshes.filter_map(|mesh| Some((hierarchy.place_of(scene, mesh.entity)?, mesh))),
        );
        let colliders: Vec<_> = meshes
            .into_par_iter()
            .map(|(entry, mesh)| ColliderDrawable::new(entry, mesh))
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

        let feet = scene.world().view::<&FootIk>();
        let mut feet = hierarchy.entries.iter().filter_map(|entry| feet.get(entry.entity));
        let fallback_ground_height = feet.next().map(|feet| feet.fallback_ground_height);
        let mut all = Self {
            hierarchy,
            subject: Subject::default(),
            models,
            skeletons,
            colliders,
            markers,
            bitmaps,
            has_ground: false,
            fallback_ground_height,
        };
        all.subject = Subject::new(&all, &poses, view)?;
        all.assign_roles();
        Ok(all)
    }

    /// Decides how each collider is drawn, which depends on the characters and their size.
    fn assign_roles(&mut self) {
        let mut is_modelled = vec![false; self.hierarchy.entries.len()];
        for model in self.models.iter().filter(|model| !model.shows_skeleton) {
            model.nodes.iter().chain([&model.owner]).for_each(|&node| is_modelled[node] = true);
        }
        let subject = &self.subject;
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

    /// Why images cannot be decoded, as lines for a terminal. Their meshes are drawn plain.
    pub fn warnings(&self) -> Vec<String> {
        let mut warnings = Vec::new();
        for model in &self.models {
            let textures = model.shared.model.meshes().iter().filter_map(|it| it.texture.as_ref());
            for error in textures.filter_map(|it| self.bitmaps.get(&it.image)?.as_ref().err()) {
                let name = &self.hierarchy.entries[model.owner].name;
                let warning = printable(&format!("a texture of `{name}` is not drawn: {error}"));
                if !warnings.contains(&warning) {
                    warnings.push(warning);
                }
            }
        }
        warnings
    }

    /// The size of a character, in metres.
    pub fn character_size(&self) -> f32 {
        self.subject.character_size
    }

    /// The entity and the model of each model that is drawn. The entities are those of the scene
    /// that was gathered.
    pub fn models(&self) -> impl Iterator<Item = (Entity, &Model)> {
        self.models.iter().map(|it| (self.hierarchy.entries[it.owner].entity, &*it.shared.model))
    }

    /// An entry's entity in the scene that was gathered. For a packed bone it is its model's.
    pub fn entity(&self, entry: usize) -> Option<Entity> {
        Some(self.hierarchy.entries.get(entry)?.entity)
    }

    /// The entries that are drawn as balls, since they have nothing else to show: mostly targets.
    pub fn markers(&self) -> &[usize] {
        &self.markers
    }

    /// Each entry's world transform in the scene's latest frame. It is NaN for one that is gone.
    pub fn poses(&self, scene: &Scene) -> Vec<Affine3A> {
        self.hierarchy.poses(scene)
    }

    /// The meshes that the camera may see, or whose shadows it may, each as detailed as it needs.
    pub fn draws(&self, poses: &[Affine3A], camera: &Camera) -> Vec<Draw<'_>> {
        let size = self.subject.character_size;
        let models = self.models.par_iter().enumerate();
        let models =
            models.flat_map_iter(|(index, it)| it.draws(index, poses, camera, &self.bitmaps));
        let colliders = self.colliders.par_iter().flat_map_iter(|it| it.draws(poses, camera, size));
        let skeletons = self.skeletons.par_iter().map(|skeleton| skeleton.draws(poses, camera));
        let mut draws: Vec<_> = models.chain(colliders).collect();
        skeletons.collect::<Vec<_>>().into_iter().flatten().for_each(|draw| draws.push(draw));
        for &marker in &self.markers {
            let position = poses[marker].translation.into();
            // A marker at the eye, such as the camera's own entity, would fill the picture.
            let is_clear = camera.eye.distance(position) > 3.0 * MARKER_RADIUS * size;
            if is_clear && camera.sees(&Bounds::around([position]), size) {
                draws.push(sphere_at(position, MARKER_RADIUS * size, colors::TARGET, camera));
            }
        }
        draws
    }

    pub(super) fn skin_matrices(
        &self,
        model: usize,
        skin: usize,
        poses: &[Affine3A],
    ) -> Vec<Affine3A> {
        self.models[model].skin_matrices(skin, poses)
    }

    /// The gizmos of the characters that the `chosen` entries are in, or else of all, and boxes
    /// around the colliders that are not drawn solid.
    pub fn gizmos(&self, scene: &Scene, poses: &[Affine3A], chosen: &[usize]) -> Gizmos {
        let mut gizmos = Gizmos::default();
        for &entry in chosen {
            scene.debug_draw_character(self.hierarchy.entries[entry].entity, &mut gizmos);
        }
        if !chosen.iter().any(|&entry| self.subject.in_character[entry]) {
            scene.debug_draw(&mut gizmos);
        }
        let volumes = self.colliders.iter().filter(|collider| collider.role == Role::Volume);
        volumes.for_each(|collider| gizmos.cuboid(Gizmo::Collider, collider.corners(poses)));
        gizmos
    }
}

fn collect_models(
    scene: &Scene,
    hierarchy: &Hierarchy,
    bones: bool,
    earlier: Option<&Drawables>,
) -> Vec<ModelDrawable> {
    let instances = scene.world().view::<(Option<&ModelInstance>, Option<&PackedModel>)>();
    let prepared = earlier.iter().flat_map(|earlier| &earlier.models);
    let mut shared_models: HashMap<_, _> =
        prepared.map(|it| (Arc::as_ptr(&it.shared.model), it.shared.clone())).collect();
    let owners = hierarchy.entries.iter().enumerate().filter(|(_, entry)| entry.node.is_none());
    let models = owners.filter_map(|(owner, entry)| {
        let (model, nodes): (_, Vec<_>) = match instances.get(entry.entity)? {
            (Some(it), _) => {
                (it.model(), it.nodes().iter().filter_map(|&node| hierarchy.index(node)).collect())
            }
            (_, Some(it)) => {
                (it.model(), (owner + 1..).take(it.model().skeleton().nodes().len()).collect())
            }
            _ => return None,
        };
        let shared = shared_models
            .entry(Arc::as_ptr(model))
            .or_insert_with(|| SharedModel::new(model).into())
            .clone();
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

//! Chooses what the camera frames, and measures its size.

use glam::{Affine3A, Vec3};

use super::Bounds;
use super::Drawables;
use super::collider::Role;
use crate::render::{RenderError, View};

/// The size to assume in a scene with no rig, in metres.
const DEFAULT_CHARACTER_SIZE: f32 = 1.8;

#[derive(Default)]
pub struct Subject {
    /// For each entry, whether it is framed.
    framed: Vec<bool>,
    /// The entries that the view selects. If empty, all characters are the subject.
    pub chosen: Vec<usize>,
    /// For each entry, whether it is part of a rig or attached to one.
    pub(super) in_character: Vec<bool>,
    /// The size of a character, in metres. Marker sizes and other stylistic lengths scale with it.
    pub character_size: f32,
}

impl Subject {
    pub fn new(
        drawables: &Drawables,
        poses: &[Affine3A],
        view: &View,
    ) -> Result<Self, RenderError> {
        let Drawables { hierarchy, models, skeletons, .. } = drawables;
        let last = hierarchy.entries.iter().map(|entry| entry.copy).max().unwrap_or_default();
        if let Some(copy) = view.copy.filter(|&copy| copy > last) {
            return Err(RenderError::NoSuchCopy { copy, last });
        }
        let mut chosen = Vec::new();
        for name in &view.subjects {
            chosen.extend(hierarchy.find(name, view.copy)?);
        }

        // Each rig's root and size. A model with no skin and no clip is scenery, if there are other
        // rigs.
        let size = |bounds: Bounds| bounds.size().max_element();
        let mut rigs = Vec::new();
        let mut scenery = Vec::new();
        for instance in models {
            let model = &instance.shared.model;
            let is_static = model.skins().is_empty() && model.clips().is_empty();
            let entry =
                (instance.owner, size(Bounds::around(instance.bounding_points(poses, |_| true))));
            if is_static { scenery.push(entry) } else { rigs.push(entry) }
        }
        for skeleton in skeletons {
            rigs.extend(skeleton.joints.first().map(|&root| (root, size(skeleton.bounds(poses)))));
        }
        let in_character = hierarchy.subtree_mask(rigs.iter().map(|&(root, _)| root));
        let rigs = if rigs.is_empty() { scenery } else { rigs };

        let mut roots: Vec<_> = rigs.iter().map(|&(root, _)| root).collect();
        if roots.is_empty() {
            roots.extend(0..poses.len());
        }
        if chosen.is_empty() {
            chosen.extend(
                roots.iter().filter(|&&root| Some(hierarchy.entries[root].copy) == view.copy),
            );
        }
        let roots = if chosen.is_empty() { &roots } else { &chosen };
        let framed = hierarchy.subtree_mask(roots.iter().copied());

        let mut involved = framed.clone();
        roots
            .iter()
            .flat_map(|&root| hierarchy.self_and_ancestors(root))
            .for_each(|ancestor| involved[ancestor] = true);
        let largest = |among: &dyn Fn(usize) -> bool| {
            let sizes = rigs.iter().filter(|&&(root, size)| among(root) && size.is_normal());
            sizes.map(|&(_, size)| size).reduce(f32::max)
        };
        let character_size = largest(&|root| involved[root])
            .or_else(|| largest(&|_| true))
            .unwrap_or(DEFAULT_CHARACTER_SIZE);
        Ok(Self { framed, chosen, in_character, character_size })
    }

    /// Returns points that bound the subject and, separately, points for targets near enough to
    /// include.
    pub fn bounding_points(&self, drawables: &Drawables, poses: &[Affine3A]) -> [Vec<Vec3>; 2] {
        let position = |entry: usize| Vec3::from(poses[entry].translation);
        let sphere = |point: Vec3, radius: f32| {
            Vec3::AXES.map(|axis| [point + axis * radius, point - axis * radius])
        };
        let mut points = Vec::new();
        for instance in drawables.models.iter().filter(|instance| !instance.shows_skeleton) {
            points.extend(instance.bounding_points(poses, |node| self.framed[node]));
        }
        for skeleton in &drawables.skeletons {
            for &joint in skeleton.joints.iter().filter(|&&joint| self.framed[joint]) {
                points.extend(sphere(position(joint), skeleton.thickness).as_flattened());
            }
        }
        for collider in drawables.colliders.iter().filter(|collider| self.framed[collider.entry]) {
            if collider.role != Role::Volume {
                points.extend(collider.corners(poses));
            }
        }
        let named =
            self.chosen.iter().filter(|entry| drawables.markers.binary_search(entry).is_ok());
        points.extend(named.copied().map(position));
        if points.is_empty() {
            points.extend((0..poses.len()).filter(|&entry| self.framed[entry]).map(position));
        }

        let bounds = Bounds::around(points.iter().copied());
        let is_near = |point: &Vec3| {
            point.distance(point.max(bounds.min).min(bounds.max)) < 0.5 * self.character_size
        };
        let wanted = drawables
            .markers
            .iter()
            .copied()
            .filter(|&marker| self.chosen.is_empty() || self.framed[marker]);
        let extras = wanted
            .map(position)
            .filter(is_near)
            .flat_map(|point| sphere(point, super::MARKER_RADIUS * self.character_size));
        [points, extras.flatten().collect()]
    }
}

//! Where things are, for an editor: under a ray, and within bounds.

use glam::{Affine3A, Vec3};

use super::{Bounds, Drawables};

impl Drawables {
    /// The nearest entry that a ray meets, and its distance in lengths of `direction`. A model is
    /// met at the box around one of its bones.
    pub fn pick(&self, poses: &[Affine3A], origin: Vec3, direction: Vec3) -> Option<(f32, usize)> {
        let bones = self.models.iter().flat_map(|model| model.hits(poses, origin, direction));
        let colliders = self.colliders.iter();
        let colliders =
            colliders.filter_map(|it| Some((it.hit(poses, origin, direction)?, it.entry)));
        bones.chain(colliders).min_by(|(a, _), (b, _)| a.total_cmp(b))
    }

    /// The box around an entry and all that is under it. With none, it is around all characters and
    /// the targets near them.
    pub fn bounds(&self, poses: &[Affine3A], entry: Option<usize>) -> Bounds {
        let Some(entry) = entry else {
            return Bounds::around(self.subject.bounding_points(self, poses).concat());
        };
        let is_under = self.hierarchy.subtree_mask([entry]);
        let origins = poses.iter().zip(&is_under).filter(|(_, is_under)| **is_under);
        let meshes =
            self.models.iter().flat_map(|it| it.bounding_points(poses, |node| is_under[node]));
        let colliders = self.colliders.iter().filter(|collider| is_under[collider.entry]);
        let points = meshes.chain(colliders.flat_map(|collider| collider.corners(poses)));
        Bounds::around(points.chain(origins.map(|(pose, _)| pose.translation.into())))
    }
}

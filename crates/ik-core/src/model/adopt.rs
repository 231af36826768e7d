//! Takes a clip from another model, whose nodes are matched with this one's by name.

use std::sync::Arc;

use super::Model;
use super::mismatch::{self, ClipMismatch};
use crate::query::{Name, NameMatch};
use crate::skeleton::ModelError;

impl Model {
    /// Copies a clip of another model under a new name, replacing any clip of that name. Returns
    /// its index in this model, and the ways in which the two skeletons differ.
    ///
    /// Nodes are matched by name, as in [`find_node`](Self::find_node), and no two source nodes
    /// drive the same node. Keys are copied unchanged: this shares clips between files of one
    /// skeleton, and does not retarget them.
    ///
    /// ```
    /// # use ik_core::{glam::Vec3, *};
    /// # let hips = |name| Skeleton::new(vec![Node::new(name, None, Transform::IDENTITY)]);
    /// # let (mut hero, mut library) = (Model::new(hips("Hips")?), Model::new(hips("mixamorig:Hips")?));
    /// # let hop = Track::translation(0, Interpolation::Linear, vec![0.0, 1.0], &[Vec3::ZERO, Vec3::Y]);
    /// # library.add_clip(Clip::new("mixamo.com", &[hop])?)?;
    /// let (index, mismatches) = hero.adopt_clip("Jump", &library, 0)?;
    /// assert_eq!(hero.find_clip(&"Jump".into()), Some(index));
    /// assert_eq!(mismatches, []);
    /// # Ok::<(), ModelError>(())
    /// ```
    pub fn adopt_clip(
        &mut self,
        name: impl Into<Name>,
        from: &Model,
        clip: usize,
    ) -> Result<(usize, Vec<ClipMismatch>), ModelError> {
        let clip = from.clips().get(clip).ok_or(ModelError::NoSuchClip(clip))?;
        let mut driven = vec![false; from.library.skeleton.nodes().len()];
        clip.nodes().for_each(|node| driven[node] = true);
        let targets = match_nodes(from, &driven, self);
        let mismatches =
            mismatch::find(&from.library.skeleton, &driven, &targets, &self.library.skeleton);

        let name = name.into();
        let same_name = self.clips().iter().position(|old| !name.is_empty() && *old.name() == name);
        let added = self.add_clip(clip.remapped(name, &targets))?;
        if let Some(same_name) = same_name {
            Arc::make_mut(&mut self.library).clips.swap_remove(same_name);
        }
        Ok((same_name.unwrap_or(added), mismatches))
    }
}

/// For each node of `from`, the node of `to` that it drives.
///
/// Undriven nodes are matched too. Otherwise a mesh node could take the joint that shares its name.
fn match_nodes(from: &Model, driven: &[bool], to: &Model) -> Vec<Option<usize>> {
    let sources = from.library.skeleton.nodes();
    let nodes = to.library.skeleton.nodes();
    let mut by_priority: Vec<_> = (0..sources.len()).collect();
    by_priority.sort_by_cached_key(|&source| (!from.is_skin_joint(source), !driven[source]));
    let parents_match = |source: usize, node: usize| {
        (sources[source].parent.zip(nodes[node].parent)).is_some_and(|(above, parent)| {
            nodes[parent].name.answers_to(&sources[above].name).is_some()
        })
    };

    let mut targets = vec![None; sources.len()];
    let mut taken = vec![false; nodes.len()];
    for quality in [NameMatch::Exact, NameMatch::Loose] {
        for &source in &by_priority {
            if targets[source].is_some() {
                continue;
            }
            let match_quality = |node: usize| nodes[node].name.answers_to(&sources[source].name);
            targets[source] = (0..nodes.len())
                .filter(|&node| !taken[node] && match_quality(node) == Some(quality))
                .min_by_key(|&node| (!to.is_skin_joint(node), !parents_match(source, node)));
            if let Some(node) = targets[source] {
                taken[node] = true;
            }
        }
    }
    targets
}

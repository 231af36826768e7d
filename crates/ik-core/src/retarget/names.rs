//! Matches the nodes of two skeletons by name.

use std::collections::HashMap;

use super::RestRig;
use crate::animation::Clip;
use crate::query::{Name, NameMatch};

/// Only this many nodes of one name are told apart.
const MAX_NAMESAKES: usize = 256;

/// Each field has an entry for each node of the clip's own skeleton.
pub(super) struct Matches {
    /// The node of the same name in the other skeleton. No two nodes have the same one.
    pub targets: Vec<Option<usize>>,
    pub is_driven: Vec<bool>,
}

impl Matches {
    /// Undriven nodes are matched too. Otherwise a mesh node could take the joint that shares its
    /// name.
    pub fn new(clip: &Clip, from: &RestRig, to: &RestRig) -> Self {
        let (sources, nodes) = (from.skeleton.nodes(), to.skeleton.nodes());
        let mut is_driven = vec![false; sources.len()];
        clip.nodes().for_each(|node| is_driven[node] = true);
        let mut by_priority = Vec::from_iter(0..sources.len());
        by_priority.sort_by_key(|&source| (!from.is_skin_joint[source], !is_driven[source]));
        let mut by_key: HashMap<u64, Vec<usize>> = HashMap::new();
        for (index, node) in nodes.iter().enumerate() {
            by_key.entry(Name::match_key(&node.name)).or_default().push(index);
        }
        let parents_match = |source: usize, node: usize| {
            (sources[source].parent.zip(nodes[node].parent)).is_some_and(|(above, parent)| {
                nodes[parent].name.answers_to(&sources[above].name).is_some()
            })
        };

        let mut targets = vec![None; sources.len()];
        for quality in [NameMatch::Exact, NameMatch::Loose] {
            for &source in &by_priority {
                let name = &sources[source].name;
                let free =
                    by_key.get_mut(&Name::match_key(name)).filter(|_| targets[source].is_none());
                let Some(free) = free else { continue };
                let best = (free.iter().take(MAX_NAMESAKES).enumerate())
                    .filter(|&(_, &node)| nodes[node].name.answers_to(name) == Some(quality))
                    .min_by_key(|&(_, &node)| {
                        (!to.is_skin_joint[node], !parents_match(source, node))
                    });
                targets[source] = best.map(|(place, _)| place).map(|place| free.remove(place));
            }
        }
        Self { targets, is_driven }
    }

    /// Each node that has a match, and that match.
    pub fn pairs(&self) -> impl Iterator<Item = (usize, usize)> {
        self.targets.iter().enumerate().filter_map(|(source, &target)| Some((source, target?)))
    }

    /// The driven nodes that have none.
    pub fn unmatched(&self) -> impl Iterator<Item = usize> {
        (0..self.targets.len()).filter(|&node| self.is_driven[node] && self.targets[node].is_none())
    }

    /// Whether names can carry the clip: half of the bones that it drives have a match, or it
    /// drives half of the other skeleton's. A shared `Hips` and `Head` do not make a fox a man.
    pub fn are_enough(&self, from: &RestRig, to: &RestRig) -> bool {
        let matched = self.pairs().filter(|&(source, _)| self.is_driven[source]).count();
        let lost = self.unmatched().filter(|&node| from.body.is_bone[node]).count();
        let bones = to.body.is_bone.iter().filter(|&&is_bone| is_bone).count();
        self.unmatched().next().is_none()
            || matched > 0 && (matched >= lost || 2 * matched >= bones)
    }
}

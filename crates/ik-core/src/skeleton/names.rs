//! Finds a node by its name, a path such as `B/Head`, or its index.

use super::Skeleton;

/// Looks nodes up by name. A skin joint wins over another node of the same name.
#[derive(Clone, Copy)]
pub(crate) struct NodeFinder<'a> {
    pub skeleton: &'a Skeleton,
    pub is_skin_joint: &'a [bool],
}

impl NodeFinder<'_> {
    /// The best matches, in order, by the rules of [`Model::find_nodes`](crate::Model::find_nodes).
    pub fn find(self, name: &str) -> impl Iterator<Item = usize> {
        let mut whole = self.best_named(name, None).peekable();
        let is_name = whole.peek().is_some();
        let by_path = if is_name { Vec::new() } else { self.follow_path(name) };
        let numbered = self.skeleton.numbered(name).filter(|_| !is_name && by_path.is_empty());
        whole.chain(by_path).chain(numbered)
    }

    /// The best matches among all nodes, or only among those that `among` marks.
    fn best_named(self, name: &str, among: Option<&[bool]>) -> impl Iterator<Item = usize> {
        let named = self.skeleton.named(name);
        let ranked = named
            .filter(move |&(_, node)| among.is_none_or(|among| among[node]))
            .map(move |(quality, node)| ((quality, !self.is_skin_joint[node]), node));
        let best = ranked.clone().map(|(rank, _)| rank).min();
        ranked.filter(move |&(rank, _)| Some(rank) == best).map(|(_, node)| node)
    }

    fn follow_path(self, path: &str) -> Vec<usize> {
        let Some((ancestors, last)) = path.rsplit_once('/') else { return Vec::new() };
        let nodes = self.skeleton.nodes();
        let mut is_reached = vec![true; nodes.len()];
        for ancestor in ancestors.split('/') {
            let (mut is_named, mut is_below) = (vec![false; nodes.len()], vec![false; nodes.len()]);
            self.skeleton.named(ancestor).for_each(|(_, node)| is_named[node] = is_reached[node]);
            for &node in self.skeleton.parent_first() {
                is_below[node] =
                    nodes[node].parent.is_some_and(|parent| is_below[parent] || is_named[parent]);
            }
            is_reached = is_below;
            if !is_reached.contains(&true) {
                break;
            }
        }
        self.best_named(last, Some(&is_reached)).collect()
    }
}

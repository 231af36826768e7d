//! From a name to a model's node, and back.

use crate::{Model, Name};

/// Each try searches every node, and a chain may be thousands deep.
const MOST_ANCESTORS_TRIED: usize = 64;

impl Model {
    /// The first of [`find_nodes`](Self::find_nodes).
    pub fn find_node(&self, name: &str) -> Option<usize> {
        self.find_nodes(name).next()
    }

    /// The nodes that answer to a name equally well, in order. More than one means that the name
    /// is ambiguous.
    ///
    /// An exact name beats one that differs by letter case or an exporter's prefix, and then a
    /// skin joint beats another node. Where no node has the name, `B/Head` is `Head` at any depth
    /// under `B`, and `#12` is the node of that index.
    pub fn find_nodes(&self, name: &str) -> impl Iterator<Item = usize> {
        let mut whole = self.best_named(name, None).peekable();
        let is_name = whole.peek().is_some();
        let by_path = if is_name { Vec::new() } else { self.follow_path(name) };
        let numbered = self.skeleton.numbered(name).filter(|_| !is_name && by_path.is_empty());
        whole.chain(by_path).chain(numbered)
    }

    /// A name that singles a node out: its own if no other node has it, else one such as `#12`.
    pub fn node_label(&self, node: usize) -> Name {
        let nodes = self.skeleton.nodes();
        let is_unique =
            |name: &&Name| nodes.iter().filter(|other| other.name == **name).count() == 1;
        let own = nodes.get(node).map(|node| &node.name).filter(|name| !name.is_empty());
        own.filter(is_unique).cloned().unwrap_or_else(|| format!("#{node}").into())
    }

    /// What a person would write for [`find_node`](Self::find_node) to find this node alone: its
    /// name, else a path such as `B/Head`, else its index.
    pub fn node_path(&self, node: usize) -> Name {
        let nodes = self.skeleton.nodes();
        let own = nodes.get(node).map(|node| node.name.clone()).unwrap_or_default();
        let above = self.skeleton.ancestors(node).take(MOST_ANCESTORS_TRIED);
        let paths = above.map(|above| Name::from(format!("{}/{own}", nodes[above].name)));
        let found =
            [own.clone()].into_iter().chain(paths).find(|it| self.find_nodes(it).eq([node]));
        found.unwrap_or_else(|| format!("#{node}").into())
    }

    /// Of all nodes, or of those that `among` marks.
    fn best_named(&self, name: &str, among: Option<&[bool]>) -> impl Iterator<Item = usize> {
        let nodes = self.skeleton.nodes();
        let rank = move |node: usize| {
            let quality = nodes[node].name.answers_to(name)?;
            among.is_none_or(|among| among[node]).then(|| (quality, !self.is_skin_joint(node)))
        };
        let best = (0..nodes.len()).filter_map(|node| Some((rank(node)?, node))).min();
        let from_first = best.map_or(0..0, |(_, first)| first..nodes.len());
        from_first.filter(move |&node| rank(node) == best.map(|(rank, _)| rank))
    }

    fn follow_path(&self, path: &str) -> Vec<usize> {
        let Some((steps, last)) = path.rsplit_once('/') else { return Vec::new() };
        let nodes = self.skeleton.nodes();
        let mut is_reached = vec![true; nodes.len()];
        for step in steps.split('/') {
            let mut is_below = vec![false; nodes.len()];
            for &node in self.skeleton.parent_first() {
                is_below[node] = nodes[node].parent.is_some_and(|parent| {
                    is_below[parent]
                        || is_reached[parent] && nodes[parent].name.answers_to(step).is_some()
                });
            }
            is_reached = is_below;
            if !is_reached.contains(&true) {
                break;
            }
        }
        self.best_named(last, Some(&is_reached)).collect()
    }
}

//! Finds a model's nodes by name, and unambiguous names for its nodes and clips.

use super::Model;
use crate::animation::ClipRef;
use crate::query::Name;
use crate::skeleton::HumanBone;

/// The limit on the ancestors that [`Model::node_path`] tries. Each try searches every node, and a
/// chain may be thousands deep.
const MAX_ANCESTORS_TRIED: usize = 64;

impl Model {
    /// The first of [`find_nodes`](Self::find_nodes).
    pub fn find_node(&self, name: &str) -> Option<usize> {
        self.find_nodes(name).next()
    }

    /// The nodes that match a name best, sorted by index. More than one means that the name is
    /// ambiguous.
    ///
    /// An exact name beats one that differs by letter case or an exporter's prefix, and then a
    /// skin joint beats another node. Where no node has the name, `B/Head` is `Head` at any depth
    /// under `B`, and `#12` is the node of that index. Failing those, a
    /// [role name](HumanBone::from_name) such as `LeftFoot` is the node that has that role in the
    /// [`body`](Self::body).
    pub fn find_nodes(&self, name: &str) -> impl Iterator<Item = usize> {
        let mut named = self.library.node_finder().find(name).peekable();
        let by_role = if named.peek().is_none() { self.find_by_role(name) } else { None };
        named.chain(by_role)
    }

    /// The node for a role name, or for a path whose steps may be role names.
    fn find_by_role(&self, name: &str) -> Option<usize> {
        let by_role = |name: &str| {
            let role = HumanBone::from_name(name)?;
            self.body().bone(role)
        };
        if !name.contains('/') {
            return by_role(name);
        }
        let step = |above: Option<usize>, name: &str| {
            let is_under = |&node: &usize| {
                above.is_none_or(|above| self.skeleton().ancestors(node).any(|each| each == above))
            };
            let named = self.library.node_finder().find(name).find(is_under);
            named.or_else(|| by_role(name).filter(is_under)).map(Some)
        };
        name.split('/').try_fold(None, step).flatten()
    }

    /// What a person would write for [`find_clip`](Self::find_clip) to find this clip: its name,
    /// or else its index.
    pub fn clip_ref(&self, clip: usize) -> ClipRef {
        let by_name = self.clips().get(clip).map(|clip| ClipRef::from(clip.name().as_str()));
        by_name.filter(|name| self.find_clip(name) == Some(clip)).unwrap_or(clip.into())
    }

    /// A unique name for a node: its own if no other node has it, else one such as `#12`.
    pub fn node_label(&self, node: usize) -> Name {
        let nodes = self.skeleton().nodes();
        let is_unique =
            |name: &&Name| nodes.iter().filter(|other| other.name == **name).count() == 1;
        let name = nodes.get(node).map(|node| &node.name).filter(|name| !name.is_empty());
        name.filter(is_unique).cloned().unwrap_or_else(|| format!("#{node}").into())
    }

    /// What a person would write for [`find_node`](Self::find_node) to find this node alone: its
    /// name, else a path such as `B/Head`, else its index.
    pub fn node_path(&self, node: usize) -> Name {
        let nodes = self.skeleton().nodes();
        let name = nodes.get(node).map(|node| node.name.clone()).unwrap_or_default();
        let above = self.skeleton().ancestors(node).take(MAX_ANCESTORS_TRIED);
        let paths = above.map(|above| Name::from(format!("{}/{name}", nodes[above].name)));
        let found =
            [name.clone()].into_iter().chain(paths).find(|path| self.find_nodes(path).eq([node]));
        found.unwrap_or_else(|| format!("#{node}").into())
    }
}

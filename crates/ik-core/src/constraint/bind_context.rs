//! The inputs and outputs of binding a constraint to a skeleton.

use std::any::{Any, TypeId};
use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::{Field, Link, ModelContext, SetupError, Source};
use crate::pose::AuthoredPose;
use crate::query::Name;
use crate::skeleton::Skeleton;

/// The joint that a constraint is on, its skeleton, and its resolved links.
pub(crate) struct BindContext<'a> {
    pub joint: usize,
    pub skeleton: &'a Skeleton,
    /// Each link's source, by `Link::key`.
    sources: HashMap<(usize, bool), Source>,
    data_only: &'a [DataOnly],
    /// The leg that ends at a joint, as the body of that joint's model has it. `None` if the body is
    /// not known, or its knee, thigh and hips are simply the three joints above and it faces +Z.
    pub body_leg: &'a dyn Fn(usize) -> Option<BodyLeg>,
    /// The model and the node that a joint comes from.
    pub node_of: &'a NodeOf<'a>,
}

type NodeOf<'a> = dyn Fn(usize) -> Option<(&'a dyn ModelContext, usize)> + 'a;

/// A leg of a model's body, as joints of the character.
#[derive(Clone, Copy)]
pub(crate) struct BodyLeg {
    pub hips: Option<usize>,
    pub upper: usize,
    pub mid: usize,
    /// Where the knee points, in the space of the thigh's parent.
    pub knee_direction: glam::Vec3,
}

/// A constraint that moves nothing itself, and that others read: a collider, for instance.
#[derive(Clone, Copy, Debug)]
pub(crate) struct DataOnly {
    pub type_id: TypeId,
    pub slot: usize,
    pub joint: usize,
}

impl<'a> BindContext<'a> {
    /// `links` pairs each of the constraint's links with its source.
    pub fn new<'l>(
        joint: usize,
        skeleton: &'a Skeleton,
        links: impl Iterator<Item = (Link<'l>, Source)>,
        data_only: &'a [DataOnly],
        body_leg: &'a dyn Fn(usize) -> Option<BodyLeg>,
        node_of: &'a NodeOf<'a>,
    ) -> Self {
        let sources = links.map(|(link, source)| (link.key(), source)).collect();
        Self { joint, skeleton, sources, data_only, body_leg, node_of }
    }

    /// The source that a link resolved to. `field` is the settings' own field, as in
    /// `&self.target`.
    ///
    /// Panics if `Bind::links` does not list that field.
    #[track_caller]
    pub fn source<T>(&self, field: &T) -> Source {
        let source = self.sources.get(&(std::ptr::from_ref(field).addr(), false));
        *source.expect("this field is missing from the constraint's `Bind::links`")
    }

    /// The joint that a bone field such as `&self.hips` names, or `None` if it is empty.
    #[track_caller]
    pub fn bone(&self, field: &Name) -> Option<usize> {
        self.source(field).joint()
    }

    /// The joints that a list of at most `limit` names. None may be empty, or there twice.
    pub fn distinct_bones<'n>(
        &self,
        field: Field,
        names: impl ExactSizeIterator<Item = &'n Name>,
        limit: usize,
    ) -> Result<Vec<usize>, SetupError> {
        let invalid = |message: String| SetupError::invalid(Some(field), message);
        if names.len() > limit {
            return Err(invalid(format!("has {} entries, and the limit is {limit}", names.len())));
        }
        let mut seen = BTreeSet::new();
        let joint = |(index, name): (usize, &Name)| match self.bone(name) {
            Some(joint) if seen.insert(joint) => Ok(joint),
            Some(joint) => Err(invalid(format!("lists {:?} twice; remove one", self.name(joint)))),
            None => Err(invalid(format!("has an entry with no bone, at index {index}; name one"))),
        };
        names.enumerate().map(joint).collect()
    }

    /// The joint that a [`Link::LeafUnder`] of this field resolved to.
    pub fn leaf_under(&self, field: &Name) -> Option<usize> {
        self.sources.get(&Link::LeafUnder(field).key())?.joint()
    }

    /// The slot and the joint of each data-only constraint of type `C` in the character.
    pub fn data_only<C: Any>(&self) -> impl Iterator<Item = (usize, usize)> {
        let of_type = self.data_only.iter().filter(|each| each.type_id == TypeId::of::<C>());
        of_type.map(|each| (each.slot, each.joint))
    }

    /// Whether `joint` is an ancestor of `lower`.
    pub fn is_above(&self, joint: usize, lower: usize) -> bool {
        self.skeleton.ancestors(lower).any(|above| above == joint)
    }

    /// The joint under `above` that comes from this node of `model`.
    pub fn joint_of(&self, model: &dyn ModelContext, node: usize, above: usize) -> Option<usize> {
        let is_node = |(other, index): (&dyn ModelContext, usize)| {
            index == node && std::ptr::addr_eq(other, model)
        };
        (0..self.skeleton.nodes().len()).find(|&joint| {
            (self.node_of)(joint).is_some_and(is_node) && self.is_above(above, joint)
        })
    }

    /// The joint of each node of `model`, among those at or under `top`, or else among all.
    pub fn joints_by_node(
        &self,
        model: &dyn ModelContext,
        top: Option<usize>,
    ) -> BTreeMap<usize, usize> {
        let mut is_under = vec![false; self.skeleton.nodes().len()];
        let mut joints = BTreeMap::new();
        for &joint in self.skeleton.parent_first() {
            let parent = self.skeleton.nodes()[joint].parent;
            is_under[joint] =
                top.is_none_or(|top| joint == top) || parent.is_some_and(|parent| is_under[parent]);
            if let Some((other, node)) = (self.node_of)(joint).filter(|_| is_under[joint])
                && std::ptr::addr_eq(other, model)
            {
                joints.entry(node).or_insert(joint);
            }
        }
        joints
    }

    /// The model that the constraint is for, and the joint of one of its root nodes. The constraint
    /// is on the entity that holds the model or, with no entities, on one of its bones.
    pub fn own_model(&self) -> Result<(&'a dyn ModelContext, usize), SetupError> {
        let nodes = self.skeleton.nodes();
        let children = (0..nodes.len()).filter(|&joint| nodes[joint].parent == Some(self.joint));
        let as_root = |joint: usize| {
            let (model, node) = (self.node_of)(joint)?;
            model.library().skeleton.nodes()[node].parent.is_none().then_some((model, joint))
        };
        let message = "needs a model: put it on the entity that has one, or use `builder_for`";
        let found = children.chain(self.skeleton.self_and_ancestors(self.joint)).find_map(as_root);
        found.ok_or_else(|| SetupError::invalid(None, message))
    }

    pub fn name(&self, joint: usize) -> Name {
        self.skeleton.nodes()[joint].name.clone()
    }

    /// The joints from the constraint's own down to `tip`.
    pub fn chain_to(&self, tip: usize) -> Result<Vec<usize>, SetupError> {
        self.path(self.joint, tip)
            .ok_or_else(|| SetupError::NotOnChain { field: "tip", bone: self.name(tip) })
    }

    /// The joints from the one that a `root` field names down to `end`. There are at least two.
    pub fn chain_from(&self, root: &Name, end: usize) -> Result<Vec<usize>, SetupError> {
        let root = self.bone(root).ok_or(SetupError::Unnamed("root"))?;
        let not_above =
            || SetupError::NotAbove { field: "root", bone: self.name(root), lower: self.name(end) };
        self.path(root, end).filter(|joints| joints.len() > 1).ok_or_else(not_above)
    }

    /// The joints from `top` down to `bottom`, if that is at or under it.
    pub fn path(&self, top: usize, bottom: usize) -> Option<Vec<usize>> {
        let mut joints: Vec<_> = self.skeleton.self_and_ancestors(bottom).collect();
        joints.truncate(joints.iter().position(|&joint| joint == top)? + 1);
        joints.reverse();
        Some(joints)
    }

    /// Sorts joints by depth and removes duplicates, as [`JointAccess::moves`] requires.
    pub fn highest_first(&self, joints: impl Iterator<Item = usize>) -> Vec<usize> {
        let mut joints = Vec::from_iter(joints);
        joints.sort_by_cached_key(|&joint| (self.skeleton.ancestors(joint).count(), joint));
        joints.dedup();
        joints
    }
}

/// The joints that a constraint reads and moves. The runtime orders constraints by it, and
/// schedules forward kinematics between them.
#[derive(Clone, Debug, Default)]
pub(crate) struct JointAccess {
    /// The joints whose matrices must be up to date when it starts.
    pub reads: Vec<usize>,
    /// The joints that it has as targets. It runs after the constraints of its stage that move
    /// them.
    pub follows: Vec<usize>,
    /// Whether it reads only the local transforms of its targets, so that what moves their
    /// ancestors, or its own, may run after it.
    pub is_local: bool,
    /// The joints whose local transforms it changes, the highest first. With none it never runs.
    pub moves: Vec<usize>,
    /// Those of `moves` that come from the body and not from its fields. Saved state is matched
    /// without them, so that it outlives a better recognition.
    pub implied: Vec<usize>,
    /// How many floats it needs in `Pose::work` for each character.
    pub work: usize,
    /// A joint whose position in the final pose it reads, as `ResultContext::end`.
    pub end: Option<usize>,
    /// Whether it reads the whole final pose, which the character must then keep.
    pub reads_final_pose: bool,
    /// Whether it makes the pose that the players' clips go over, and so is not in the program.
    pub is_animation: bool,
}

impl JointAccess {
    /// For a lane solver that moves these joints, after reading `parent` and its sources.
    pub fn new(moves: Vec<usize>, parent: Option<usize>, sources: &[Source]) -> Self {
        let follows: Vec<_> = sources.iter().copied().filter_map(Source::joint).collect();
        let reads = follows.iter().copied().chain(parent).collect();
        Self { reads, follows, moves, ..Self::default() }
    }

    /// For a scalar solver, whose view computes matrices on demand.
    pub fn scalar(moves: Vec<usize>, sources: &[Source]) -> Self {
        Self { reads: Vec::new(), ..Self::new(moves, None, sources) }
    }
}

/// What a constraint knows of its character when it starts, or is reset.
pub(crate) struct InitContext<'a> {
    pub parents: &'a [Option<usize>],
    pub authored: &'a AuthoredPose,
}

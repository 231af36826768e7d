//! A model whose bones are rows in arrays on one entity.

use std::any::TypeId;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use hecs::Entity;
use ik_core::glam::Affine3;
use ik_core::{Constraint, ConstraintKind, Model, Settings, SetupError, Transform};

/// A model with no entity for each bone: the quickest and smallest way to hold a crowd.
///
/// Use it instead of [`spawn_model`](crate::spawn_model); the results are bit-identical. Its bones
/// are the model's nodes, by index. Names resolve to them as they do to entities, and a [`Socket`]
/// attaches an entity to one. A player, `FootIk` and the like go on the same entity, as do any
/// outputs: [`BoneMatrices`], [`SkinMatrices`](crate::SkinMatrices) and [`SolvedPose`].
///
/// ```
/// # use ik_world::*;
/// # let model = std::sync::Arc::new(ik_samples::mannequin());
/// let mut world = hecs::World::new();
/// let bones = PackedModel::new(&model).with("Head", LookAt::new().target_position(glam::Vec3::ONE))?;
/// let head = bones.find("Head").unwrap();
/// let player = AnimationPlayer::new().clip("Walk");
/// let hero = world.spawn((Transform::IDENTITY, bones, player, BoneMatrices::default()));
///
/// IkRuntime::new().update(&mut world, &NoPhysics, 1.0 / 60.0);
/// assert!(world.get::<&BoneMatrices>(hero)?.get()[head].translation.y > 1.5);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct PackedModel {
    model: Arc<Model>,
    /// Sorted by node and kind.
    constraints: Vec<BoneConstraint>,
    /// Empty until the host writes it.
    pose: Vec<Transform>,
    /// Equal only for clones whose constraints have not been changed since.
    revision: u64,
}

#[derive(Clone, Debug)]
struct BoneConstraint {
    node: usize,
    constraint: Constraint,
}

/// Attaches an entity to a node of its parent's [`PackedModel`], as if that node were its parent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Socket(pub usize);

/// An entity, or a node of its [`PackedModel`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct BoneRef {
    /// The entity itself, or the one that has the packed model.
    pub entity: Entity,
    /// `None` for the entity itself.
    pub node: Option<usize>,
}

impl From<Entity> for BoneRef {
    fn from(entity: Entity) -> Self {
        Self { entity, node: None }
    }
}

/// Output: the solved world transform of each node of the entity's [`PackedModel`].
#[derive(Clone, Debug, Default, PartialEq)]
pub struct BoneMatrices(pub(crate) Vec<Affine3>);

impl BoneMatrices {
    /// The matrices, indexed by node. Empty before the first update.
    pub fn get(&self) -> &[Affine3] {
        &self.0
    }
}

/// Output: the solved local transform of each node of the entity's [`PackedModel`].
#[derive(Clone, Debug, Default, PartialEq)]
pub struct SolvedPose(pub(crate) Vec<Transform>);

impl SolvedPose {
    /// The transforms, indexed by node. Empty before the first update.
    pub fn get(&self) -> &[Transform] {
        &self.0
    }
}

impl PackedModel {
    /// Creates a model in its rest pose, with no constraints but its own node constraints.
    /// [`add_packed_springs`](crate::add_packed_springs) adds the model's own springs.
    pub fn new(model: &Arc<Model>) -> Self {
        let mut packed = Self {
            model: Arc::clone(model),
            constraints: Vec::new(),
            pose: Vec::new(),
            revision: 0,
        };
        // The nodes are the model's own, so `insert` cannot fail.
        for (node, constraint) in model.node_constraints() {
            _ = packed.insert(*node, constraint.clone());
        }
        packed
    }

    /// The model.
    pub fn model(&self) -> &Arc<Model> {
        &self.model
    }

    /// Replaces the model with one that has the same nodes, such as a copy with another clip or a
    /// corrected body. Constraints and the pose stay, but for those of nodes that it lacks.
    pub fn set_model(&mut self, model: &Arc<Model>) {
        let nodes = model.skeleton().nodes();
        self.model = Arc::clone(model);
        self.edit().retain(|entry| entry.node < nodes.len());
        if !self.pose.is_empty() {
            self.pose.truncate(nodes.len());
            self.pose.extend(nodes[self.pose.len()..].iter().map(|node| node.rest));
        }
    }

    /// The node that [`Model::find_node`] gives.
    pub fn find(&self, bone: &str) -> Option<usize> {
        self.model.find_node(bone)
    }

    /// Returns the model with a constraint added to the named bone.
    pub fn with(
        mut self,
        bone: &str,
        constraint: impl Into<Constraint>,
    ) -> Result<Self, SetupError> {
        let names = self.model.skeleton().nodes().iter().map(|node| &node.name);
        let node = self.find(bone).ok_or_else(|| SetupError::not_found(None, bone, names))?;
        self.insert(node, constraint).map(|()| self)
    }

    /// Puts a constraint on a node, replacing any of the same kind.
    pub fn insert(
        &mut self,
        node: usize,
        constraint: impl Into<Constraint>,
    ) -> Result<(), SetupError> {
        let mut constraint = constraint.into();
        let rest =
            self.model.skeleton().nodes().get(node).ok_or(SetupError::NoSuchJoint(node))?.rest;
        constraint.fill_rest(self.pose.get(node).unwrap_or(&rest).rotation);
        match self.position(node, constraint.kind()) {
            Ok(index) => self.edit()[index].constraint = constraint,
            Err(index) => self.edit().insert(index, BoneConstraint { node, constraint }),
        }
        Ok(())
    }

    /// Removes the constraint of this kind from a node.
    pub fn remove(&mut self, node: usize, kind: ConstraintKind) -> Option<Constraint> {
        let index = self.position(node, kind).ok()?;
        Some(self.edit().remove(index).constraint)
    }

    /// The constraint of type `C` on a node.
    pub fn get<C: Settings>(&self, node: usize) -> Option<&C> {
        self.constraints[self.position(node, C::KIND).ok()?].constraint.downcast_ref()
    }

    /// As [`get`](Self::get), for editing. The first edit after an update or a clone may allocate.
    pub fn get_mut<C: Settings>(&mut self, node: usize) -> Option<&mut C> {
        let index = self.position(node, C::KIND).ok()?;
        self.edit()[index].constraint.downcast_mut()
    }

    /// Every constraint with its node, in the order of the nodes.
    pub fn constraints(&self) -> impl Iterator<Item = (usize, &Constraint)> {
        self.constraints.iter().map(|entry| (entry.node, &entry.constraint))
    }

    /// A node's local transform, which clips and constraints start from.
    pub fn local(&self, node: usize) -> Option<Transform> {
        let rest = self.model.skeleton().nodes().get(node)?.rest;
        Some(self.pose.get(node).copied().unwrap_or(rest))
    }

    /// The [local](Self::local) transform of a node, and then those of its ancestors in the model.
    pub fn locals_upward(&self, node: usize) -> impl Iterator<Item = Transform> {
        let nodes = self.model.skeleton().nodes();
        std::iter::successors(Some(node), |&node| nodes.get(node)?.parent)
            .map_while(|node| self.local(node))
    }

    /// The local transforms of all nodes, for a host with its own animation system to write. The
    /// runtime never writes them.
    pub fn pose_mut(&mut self) -> &mut [Transform] {
        if self.pose.is_empty() {
            self.pose = self.model.skeleton().rest_pose();
        }
        &mut self.pose
    }

    /// The pose that the host wrote. Empty if it wrote none, which means the rest pose.
    #[inline]
    pub(crate) fn written_pose(&self) -> &[Transform] {
        &self.pose
    }

    #[inline]
    pub(crate) fn revision(&self) -> u64 {
        self.revision
    }

    /// The constraint of that type on a node.
    pub(crate) fn of_type(&self, node: usize, type_id: TypeId) -> Option<&Constraint> {
        Some(&self.constraints[self.position_of_type(node, type_id)?].constraint)
    }

    pub(crate) fn of_type_mut(&mut self, node: usize, type_id: TypeId) -> Option<&mut Constraint> {
        let index = self.position_of_type(node, type_id)?;
        Some(&mut self.edit()[index].constraint)
    }

    fn position_of_type(&self, node: usize, type_id: TypeId) -> Option<usize> {
        self.constraints()
            .position(|(on, constraint)| on == node && constraint.as_any().type_id() == type_id)
    }

    fn position(&self, node: usize, kind: ConstraintKind) -> Result<usize, usize> {
        self.constraints
            .binary_search_by_key(&(node, kind), |entry| (entry.node, entry.constraint.kind()))
    }

    /// Takes a new revision and returns the constraints for editing. The counter is global because
    /// a host may put an older clone back and edit that.
    fn edit(&mut self) -> &mut Vec<BoneConstraint> {
        static REVISIONS: AtomicU64 = AtomicU64::new(1);
        self.revision = REVISIONS.fetch_add(1, Relaxed);
        &mut self.constraints
    }
}

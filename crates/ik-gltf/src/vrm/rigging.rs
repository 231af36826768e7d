//! Adds spring chains and colliders to the model, whichever VRM version they were read from.

use std::collections::{BTreeSet, HashSet};

use ik_core::glam::{Affine3A, Vec3};
use ik_core::{Model, Name, Skeleton, SpringBones, SpringCollider, SpringJoint};

use super::entry::Entry;
use super::units::SpringParams;
use crate::error::Result;
use crate::limits::{MAX_SPRING_BONES, MAX_SPRING_COLLIDERS};
use crate::{Cause, Loss, Warning};

/// The length of the virtual bone at the end of a chain, in metres.
pub(super) const VIRTUAL_END_LENGTH: f32 = 0.07;

/// Indices into the model's colliders.
pub(super) type Group = BTreeSet<usize>;

/// A spring bone.
pub(super) struct Bone {
    pub head: usize,
    /// A child of `head`, or `None` for a virtual end.
    pub tail: Option<usize>,
    pub params: SpringParams,
}

/// A chain's center node and colliders.
pub(super) struct ChainContext {
    center: Option<usize>,
    colliders: Group,
}

impl ChainContext {
    /// Reads them from a spring or a bone group: both VRM versions use the same keys.
    pub fn read(
        spring: &Entry,
        groups: &[Option<Group>],
        warnings: &mut Vec<Warning>,
    ) -> Result<Self> {
        let center = spring.member("center").optional_node()?;
        let mut colliders = Group::new();
        spring.member("colliderGroups").each(Loss::SpringCollider, warnings, |index, _| {
            colliders.extend(index.lookup("colliderGroups", groups)?.into_iter().flatten());
            Ok(())
        });
        Ok(Self { center, colliders })
    }
}

pub(super) struct Rigging<'a> {
    model: &'a mut Model,
    /// Each node's rest transform in model space.
    rest: Vec<Affine3A>,
    swinging: BTreeSet<usize>,
    names: HashSet<Name>,
}

impl<'a> Rigging<'a> {
    pub fn new(model: &'a mut Model) -> Self {
        let names = model.skeleton().nodes().iter().map(|node| node.name.clone()).collect();
        Self { rest: model.skeleton().model_pose(&[]), model, swinging: BTreeSet::new(), names }
    }

    pub fn skeleton(&self) -> &Skeleton {
        self.model.skeleton()
    }

    /// The distance between two nodes at rest, in metres.
    pub fn distance(&self, from: usize, to: usize) -> f32 {
        Vec3::from(self.rest[to].translation - self.rest[from].translation).length()
    }

    /// The shape is in the node's space, but for its radius, which is in the model's.
    pub fn add_collider(&mut self, node: usize, shape: SpringCollider) -> Result<usize> {
        let SpringCollider { radius, offset, tail, normal, .. } = shape;
        let index = self.model.spring_colliders().len();
        if index == MAX_SPRING_COLLIDERS {
            return Err(Cause::TooLarge { limit: index, of: "spring colliders" }.into());
        }
        let axes = self.rest[node].matrix3;
        let scale = Vec3::from(
            [axes.x_axis, axes.y_axis, axes.z_axis].map(|axis| Vec3::from(axis).length()),
        );
        let offset = offset * scale;
        let tail = tail.map(|tail| tail * scale);
        if !(radius.is_finite() && offset.is_finite() && tail.is_none_or(Vec3::is_finite)) {
            return Err(too_large());
        }
        let unit = |normal: Vec3| {
            (normal / scale).try_normalize().ok_or(Cause::Invalid("the plane has no normal"))
        };
        let normal = normal.map(unit).transpose()?;
        let mut name =
            Name::from(format!("{} collider {index}", self.skeleton().nodes()[node].name));
        while self.names.contains(&name) {
            name = format!("{name}'").into();
        }
        self.names.insert(name.clone());
        let shape = shape.radius(radius.max(0.0)).offset(offset).tail(tail).normal(normal);
        self.model.add_spring_collider(node, name, shape)?;
        Ok(index)
    }

    /// Adds a chain. Each bone must start where the one before it ends.
    pub fn add_chain(&mut self, bones: &[Bone], context: &ChainContext) -> Result<()> {
        let (Some(first), Some(last)) = (bones.first(), bones.last()) else { return Ok(()) };
        self.claim(bones)?;
        let model = &*self.model;
        let base = first.params;
        let joints = bones[1..].iter().map(|bone| {
            let name = bone.tail.map(|tail| model.node_label(tail)).unwrap_or_default();
            overrides(&bone.params, &base).bone(name)
        });
        let colliders =
            context.colliders.iter().map(|&index| model.spring_colliders()[index].name.clone());
        let chain = SpringBones::new()
            .stiffness(base.stiffness)
            .damping(base.damping)
            .drag(base.drag)
            .gravity(base.gravity)
            .radius(base.radius)
            .follow_parent(true)
            .joints_only(true)
            .tip(model.node_label(last.tail.unwrap_or(last.head)))
            .tip_length(if last.tail.is_none() { VIRTUAL_END_LENGTH } else { 0.0 })
            .center(context.center.map(|node| model.node_label(node)).unwrap_or_default())
            .colliders(Vec::from_iter(colliders))
            .joints(joints.collect());
        Ok(self.model.add_spring_chain(first.head, chain)?)
    }

    fn claim(&mut self, bones: &[Bone]) -> Result<()> {
        if self.swinging.len() + bones.len() > MAX_SPRING_BONES {
            return Err(Cause::TooLarge { limit: MAX_SPRING_BONES, of: "spring bones" }.into());
        }
        if let Some(bone) = bones.iter().find(|bone| self.swinging.contains(&bone.head)) {
            return Err(Cause::unexpected("a node", bone.head, "in one spring only").into());
        }
        if !bones.iter().all(|bone| bone.params.is_finite()) {
            return Err(too_large());
        }
        self.swinging.extend(bones.iter().map(|bone| bone.head));
        Ok(())
    }
}

/// A joint's overrides: only the values that differ from the chain's, so that a change to the
/// chain's value reaches the other joints.
fn overrides(joint: &SpringParams, base: &SpringParams) -> SpringJoint {
    fn if_different<T: PartialEq>(value: T, base: T) -> Option<T> {
        (value != base).then_some(value)
    }
    SpringJoint::new()
        .stiffness(if_different(joint.stiffness, base.stiffness))
        .damping(if_different(joint.damping, base.damping))
        .drag(if_different(joint.drag, base.drag))
        .gravity(if_different(joint.gravity, base.gravity))
        .radius(if_different(joint.radius, base.radius))
}

fn too_large() -> crate::Error {
    Cause::Invalid("a number is too large").into()
}

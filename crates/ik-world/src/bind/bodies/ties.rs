//! Finds the constraints that tie one part of a body to another.

use hecs::World;
use ik_core::{Constraint, ConstraintKind, HumanBone, Link, Name, Target};

use super::Bodies;
use crate::bind::read::{constraints_on, packed_constraints};
use crate::components::entity_of;
use crate::hierarchy::{Hierarchy, Id};

impl Bodies {
    /// Whether a constraint in `branch` needs something that is only found elsewhere under `top`.
    pub(super) fn is_tied(&self, tree: &Hierarchy, world: &World, branch: Id, top: Id) -> bool {
        let is_name_beside = |name: &str| {
            let is_under = |above| tree.named_under(above, name).next().is_some();
            let is_role_under = |above| {
                let has = |role| tree.walk(above).any(|id| tree.bone_with_role(id, role).is_some());
                HumanBone::from_name(name).is_some_and(has)
            };
            !name.is_empty()
                && !is_under(branch)
                && (is_under(top) || (!is_role_under(branch) && is_role_under(top)))
        };
        let is_beside = |link: Link| match link {
            Link::Target(Target::Entity(entity) | Target::Bone(entity, _)) => entity_of(*entity)
                .and_then(|entity| tree.id_of(entity))
                .is_some_and(|id| tree.is_under(id, top) && !tree.is_under(id, branch)),
            Link::Target(Target::Name(name)) => is_name_beside(name) || is_name_beside(start(name)),
            Link::BoneAbove(name) | Link::BoneBelow(name) => is_name_beside(name),
            _ => false,
        };
        let actors = tree.walk(branch).filter(|&id| {
            id.node().is_none() && self.signs[id.index()].is_animated && !tree.is_marked(id)
        });
        actors.into_iter().any(|id| {
            let packed = packed_constraints(world, tree.entity(id));
            let packed = packed.into_iter().map(|(_, constraint)| constraint);
            let has_model = tree.model(id).is_some();
            let mut all = constraints_on(world, tree.entity(id)).chain(packed);
            all.any(|constraint| ties(&constraint, has_model).any(is_beside))
        })
    }
}

/// The links that need both ends in one character: bones, and the sources of copies. Other targets
/// may be another person's.
fn ties(constraint: &Constraint, is_on_model: bool) -> impl Iterator<Item = Link<'_>> {
    use ConstraintKind::{
        CopyPosition, CopyRotation, CopyTransform, FootIk, FullBodyIk, Ragdoll, Walker,
    };
    let is_copy = matches!(constraint.kind(), CopyPosition | CopyRotation | CopyTransform);
    // A model that lacks a foot of that name does not borrow its neighbour's.
    let has_own_feet =
        is_on_model && matches!(constraint.kind(), FootIk | FullBodyIk | Ragdoll | Walker);
    let links = constraint.links().map(|(_, link)| link);
    links.filter(move |link| !has_own_feet && (is_copy || !matches!(link, Link::Target(_))))
}

/// The first name of a path.
pub(super) fn start(path: &Name) -> &str {
    path.split_once('/').map_or("", |(start, _)| start)
}

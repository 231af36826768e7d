//! Finds the entities whose children are the parts of one body, such as a hero with a body, hair
//! and a weapon side by side. Constraints tie such parts together.

use hecs::World;
use ik_core::{Constraint, ConstraintKind, HumanBone, Link, Name, Target};

use super::{Bodies, Kind};
use crate::bind::read::{constraints_on, packed_constraints};
use crate::components::entity_of;
use crate::hierarchy::{Hierarchy, Id};

/// An entity with more parts than this, or more entities outside them, is a level. The limits keep
/// an edit in a large level cheap.
const MAX_PARTS: usize = 32;
const MAX_OTHER_ENTITIES: usize = 1024;

/// A possible character under the entity in question.
struct Part {
    /// The child of that entity that it is, or is under.
    branch: Id,
    is_body: bool,
    is_independent: bool,
}

impl Bodies {
    /// Whether a constraint ties one child of `top` to another, and at most one body is left that
    /// could stand alone.
    pub(super) fn holds_one_body(&self, tree: &Hierarchy, world: &World, top: Id) -> bool {
        if tree.child_entities(top).nth(1).is_none() {
            return false;
        }
        let Some(parts) = self.parts(tree, top).filter(|parts| !parts.is_empty()) else {
            return false;
        };
        let (mut any_tied, mut bodies) = (false, 0);
        for branch in tree.child_entities(top).filter(|&child| !tree.is_marked(child)) {
            let is_tied = self.is_tied(tree, world, branch, top);
            let in_branch = parts.iter().filter(|part| part.branch == branch && part.is_body);
            bodies += in_branch.filter(|part| part.is_independent || !is_tied).count();
            any_tied |= is_tied;
            if bodies > 1 {
                return false;
            }
        }
        any_tied
    }

    /// The outermost bodies under `top`, and the holders above them. `None` past the limits.
    fn parts(&self, tree: &Hierarchy, top: Id) -> Option<Vec<Part>> {
        let children = |id| tree.child_entities(id).take(MAX_OTHER_ENTITIES + 1);
        let mut pending = Vec::from_iter(children(top).map(|child| (child, child)));
        let mut parts = Vec::new();
        let mut next = 0;
        while let Some(&(id, branch)) = pending.get(next) {
            next += 1;
            if tree.is_marked(id) {
                continue;
            }
            let kind = self.kind(tree, id);
            let is_independent = self.signs[id.index()].is_independent();
            let is_body = matches!(kind, Kind::Model | Kind::Skeleton)
                || (is_independent && tree.model(id).is_some());
            if kind != Kind::Other {
                parts.push(Part { branch, is_body, is_independent });
            }
            if !is_body {
                pending.extend(children(id).map(|child| (child, branch)));
            }
            if parts.len() > MAX_PARTS || pending.len() > MAX_OTHER_ENTITIES {
                return None;
            }
        }
        Some(parts)
    }

    /// Whether a constraint in `branch` needs something that is only found elsewhere under `top`.
    fn is_tied(&self, tree: &Hierarchy, world: &World, branch: Id, top: Id) -> bool {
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
    use ConstraintKind::{CopyPosition, CopyRotation, CopyTransform, FootIk, Walker};
    let is_copy = matches!(constraint.kind(), CopyPosition | CopyRotation | CopyTransform);
    // A model that lacks a foot of that name does not borrow its neighbour's.
    let has_own_feet = is_on_model && matches!(constraint.kind(), FootIk | Walker);
    let links = constraint.links().map(|(_, link)| link);
    links.filter(move |link| !has_own_feet && (is_copy || !matches!(link, Link::Target(_))))
}

/// The first name of a path.
fn start(path: &Name) -> &str {
    path.split_once('/').map_or("", |(start, _)| start)
}

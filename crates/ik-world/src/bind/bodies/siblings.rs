//! Finds the entities whose children are the parts of one body, such as a hero with a body, hair
//! and a weapon side by side.

use hecs::World;
use ik_core::Model;

use super::garments::{Coverage, is_humanoid, shares_a_bone};
use super::{Bodies, Kind, is_rider};
use crate::hierarchy::{Hierarchy, Id};

/// An entity with more parts than this, or more entities outside them, is a level. The limits keep
/// an edit in a large level cheap.
const MAX_PARTS: usize = 32;
const MAX_OTHER_ENTITIES: usize = 1024;

/// A body under the entity in question, or an entity that has settings or a `Mover` for one.
struct Part<'t> {
    id: Id,
    /// The child of that entity that it is, or is under.
    branch: Id,
    is_body: bool,
    model: Option<&'t Model>,
}

/// What one child of the entity holds, with its descendants.
#[derive(Default)]
struct Branch<'t> {
    /// The number of bodies in it that can stand alone.
    bodies: usize,
    /// A constraint in it needs a bone of another branch.
    is_tied: bool,
    models: Vec<&'t Model>,
    has_wearers_skeleton: bool,
    has_springs: bool,
    has_colliders: bool,
    has_settings: bool,
    has_mover: bool,
    has_rider: bool,
}

impl Bodies {
    /// Whether one child of `top` belongs with another, and at most one body could stand alone.
    pub(super) fn holds_one_body(&self, tree: &Hierarchy, world: &World, top: Id) -> bool {
        let signs = self.signs[top.index()];
        if tree.child_entities(top).nth(1).is_none() && !signs.has_colliders {
            return false;
        }
        let Some(parts) = self.parts(tree, top).filter(|parts| !parts.is_empty()) else {
            return false;
        };
        // The most complete skeleton names the bones. Of equals, `parts` has the lowest id first.
        let models = parts.iter().rev().filter_map(|part| part.model);
        let wearer = models.max_by_key(|model| model.body().roles().count());
        let (mut branches, mut bodies) = (Vec::new(), 0);
        for child in tree.child_entities(top).filter(|&child| !tree.is_marked(child)) {
            let is_tied = self.is_tied(tree, world, child, top);
            let branch = self.branch(tree, child, &parts, wearer, is_tied);
            bodies += branch.bodies;
            if bodies > 1 {
                return false;
            }
            branches.push(branch);
        }
        branches.iter().any(|branch| branch.is_tied)
            || is_outfit(&branches)
            || self.shares_colliders(tree, top, &branches)
    }

    /// The outermost bodies under `top`, and the holders above them. `None` past the limits.
    fn parts<'t>(&self, tree: &'t Hierarchy, top: Id) -> Option<Vec<Part<'t>>> {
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
            let model = tree.model(id).map(|model| &**model);
            let is_body =
                matches!(kind, Kind::Model | Kind::Skeleton) || (is_independent && model.is_some());
            if kind != Kind::Other || is_independent {
                parts.push(Part { id, branch, is_body, model: model.filter(|_| is_body) });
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

    fn branch<'t>(
        &self,
        tree: &Hierarchy,
        child: Id,
        parts: &[Part<'t>],
        wearer: Option<&Model>,
        is_tied: bool,
    ) -> Branch<'t> {
        let mut branch = Branch { is_tied, ..Branch::default() };
        for id in tree.walk(child).filter(|&id| id.node().is_none() && !tree.is_marked(id)) {
            let signs = self.signs[id.index()];
            branch.has_springs |= signs.has_springs;
            branch.has_colliders |= signs.has_colliders;
            let is_inner_model = tree.model(id).is_some()
                && parts.iter().all(|part| part.id != id)
                && self.kind(tree, id) == Kind::Model;
            let carriers = tree.self_and_ancestors(id).skip(1);
            let carriers = carriers.take_while(|&above| tree.depth(above) >= tree.depth(child));
            branch.has_rider |= is_inner_model && is_rider(tree, id, signs, carriers);
        }
        let mut covered = Coverage::default();
        for part in parts.iter().filter(|part| part.branch == child) {
            let signs = self.signs[part.id.index()];
            let coverage =
                part.model.zip(wearer).and_then(|(own, wearer)| Coverage::of(own, wearer));
            // Each garment needs its own `FootIk` to stay on the body, so that says nothing. One
            // with limbs and no head is either a suit or a person whose head is a prop.
            let stands_alone = match coverage {
                Some(coverage) if !coverage.has_limbs() => false,
                _ if signs.is_independent() => part.is_body,
                Some(coverage) => coverage.head && !is_tied,
                None => part.model.is_some_and(is_humanoid) && !is_tied,
            };
            covered = covered.union(coverage.unwrap_or_default());
            branch.bodies += usize::from(stands_alone);
            branch.models.extend(part.model);
            branch.has_wearers_skeleton |= coverage.is_some();
            branch.has_settings |= signs.has_settings;
            branch.has_mover |= signs.has_mover;
        }
        let is_dressed = covered.has_limbs() && branch.models.len() > 1;
        let has_own_settings = branch.has_settings && !branch.has_wearers_skeleton;
        if branch.has_mover || (!is_tied && (is_dressed || has_own_settings)) {
            branch.bodies = branch.bodies.max(1);
        }
        branch
    }

    /// Whether springs in one branch are meant to meet the colliders of another, or of `top`.
    fn shares_colliders(&self, tree: &Hierarchy, top: Id, branches: &[Branch]) -> bool {
        let signs = self.signs[top.index()];
        let with_springs = || branches.iter().filter(|branch| branch.has_springs);
        let with_colliders = || branches.iter().filter(|branch| branch.has_colliders);
        // What moves by itself would leave its siblings behind, and a rider is a second body.
        if branches.iter().any(|branch| branch.has_mover || branch.has_rider) {
            return false;
        }
        // A collider that is in no model and beside no springs has no other purpose.
        let is_spare = |branch: &Branch| branch.models.is_empty() && !branch.has_springs;
        if signs.has_colliders || with_colliders().any(is_spare) {
            return with_springs().count() == 1;
        }
        let (Some(body), None) = (with_colliders().next(), with_colliders().nth(1)) else {
            return false;
        };
        // There, a model with a skeleton of its own is more likely a flag than hair.
        let may_be_level = !signs.has_mover
            && (tree.has_physics(top) || tree.model(top).is_some() || body.has_settings);
        let is_worn =
            |model: &&Model| body.models.iter().any(|wearer| shares_a_bone(model, wearer));
        let others = branches.iter().filter(|branch| !branch.has_colliders);
        // Of two people, one may have the springs and the other the colliders.
        let bodies_elsewhere = others.clone().any(|branch| branch.bodies > 0);
        let mut loose = others.filter(|branch| branch.has_springs);
        !bodies_elsewhere && loose.any(|branch| !may_be_level || branch.models.iter().any(is_worn))
    }
}

/// Whether several branches have the wearer's skeleton. Nobody wears one garment twice.
fn is_outfit(branches: &[Branch]) -> bool {
    let worn = || branches.iter().filter(|branch| branch.has_wearers_skeleton);
    let mut models = Vec::from_iter(worn().map(|branch| std::ptr::from_ref(branch.models[0])));
    models.sort_unstable();
    models.len() > 1 && models.windows(2).all(|pair| pair[0] != pair[1])
}

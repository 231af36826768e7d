//! Matches overrides with entities and components, and applies them.

use std::mem;

use ik_core::{BoneCloth, Fields, Model, Name, NodeConstraint, SpringBones, Transform};

use super::{BoneComponents, EntityContext, Resolver};
use crate::diagnostics::{Cause, Located};
use crate::format::{Component, EntityTransform, WrittenEntity};
use crate::load::Override;
use crate::load::role_named;

/// Maximum number of candidates that the error for an unused override lists.
const MAX_CANDIDATES_LISTED: usize = 8;

/// What overrides do to one entity and the nodes of its model.
#[derive(Default)]
pub(crate) struct Overridden {
    /// The value of each component before each override of it, with its node.
    pub originals: Vec<(Option<usize>, Component)>,
    /// Overrides of the model's own constraints, by node. They are applied after spawning.
    pub of_model: Vec<(usize, Override)>,
}

pub(super) struct PendingOverride<'a> {
    set: &'a Override,
    is_used: bool,
    /// The entities and bones that it did not match, for the error message.
    candidates: Vec<String>,
}

impl<'a> PendingOverride<'a> {
    pub fn new(set: &'a Override) -> Self {
        Self { set, is_used: false, candidates: Vec::new() }
    }

    /// Records whether the override matched the last name of `lineage`, and returns `is_match`.
    fn record_match(&mut self, is_match: bool, lineage: &[&Name]) -> bool {
        self.is_used |= is_match;
        let (first, last) = (lineage[0], lineage[lineage.len() - 1]);
        if !is_match && !last.is_empty() && self.candidates.len() < MAX_CANDIDATES_LISTED {
            let is_top = lineage.len() == 1 || first.is_empty();
            self.candidates.push(if is_top {
                format!("`{last}`")
            } else {
                format!("`{first}/{last}`")
            });
        }
        is_match
    }

    /// The error to report if the override matched nothing.
    pub fn unused_error(self) -> Option<Cause> {
        let why = match (self.set.component, self.candidates.join(", ")) {
            (None, candidates) => format!("no entity has that name; the scene has {candidates}"),
            (Some(kind), candidates) if candidates.is_empty() => format!("the scene has no {kind}"),
            (Some(kind), candidates) => format!("no {kind} is there; there is one on {candidates}"),
        };
        (!self.is_used).then(|| Cause::Override { set: self.set.to_string(), why })
    }
}

/// The names from the top-level entity down to the one at `index`.
pub(super) fn lineage(entities: &[WrittenEntity], index: usize) -> Vec<&Name> {
    let upward = std::iter::successors(Some(index), |&index| entities[index].parent);
    let mut names: Vec<_> = upward.map(|index| &entities[index].name).collect();
    names.reverse();
    names
}

impl Resolver<'_> {
    /// An entity's local transform, with its overrides applied.
    pub(super) fn transform(&mut self, entity: &WrittenEntity, lineage: &[&Name]) -> Transform {
        let mut transform = EntityTransform::of(entity);
        for pending in self.overrides.iter_mut().filter(|pending| pending.set.component.is_none()) {
            if pending.record_match(pending.set.selects(lineage), lineage) {
                transform = self
                    .problems
                    .or_push(pending.set.on_transform(&transform))
                    .unwrap_or(transform);
            }
        }
        transform.to_transform()
    }

    /// Applies overrides to the written components. A model's own constraints do not exist until
    /// it is spawned, so their overrides are only checked here.
    pub(super) fn override_components(
        &mut self,
        components: &mut BoneComponents,
        context: &EntityContext,
        keeps_springs: bool,
        lineage: &[&Name],
    ) -> Overridden {
        let model = context.model.as_ref().map(|model| &*model.model);
        let nodes = model.map_or(&[][..], |model| model.skeleton().nodes());
        let mut overridden = Overridden::default();
        for pending in &mut self.overrides {
            let set = pending.set;
            let is_of_kind =
                |component: &Located<Component>| Some(component.value.name()) == set.component;
            let is_written = |components: &BoneComponents, node| {
                components.iter().any(|(bone, component)| {
                    bone.map(|bone| bone.node) == node && is_of_kind(component)
                })
            };
            // Naming an entity that lacks the component selects all of its bones that have one.
            let is_for_all = !is_written(components, None) && set.selects(lineage);
            let asked = Name::from(set.last_name());
            let by_role = model.and_then(|model| {
                role_named(model, &asked).and_then(|role| model.body().bone(role))
            });
            let mut record_match = |node: Option<usize>| {
                let bone =
                    node.map(|node| if by_role == Some(node) { &asked } else { &nodes[node].name });
                let lineage = Vec::from_iter(lineage.iter().copied().chain(bone));
                pending.record_match(is_for_all || set.selects(&lineage), &lineage)
            };
            for (bone, old) in components.iter_mut().filter(|(_, component)| is_of_kind(component))
            {
                let node = bone.map(|bone| bone.node);
                if !record_match(node) {
                    continue;
                }
                if let Some(new) = self.problems.or_push(set.on_written(old)) {
                    overridden.originals.push((node, mem::replace(old, new).value));
                }
            }
            for (node, settings) in
                model.map_or_else(Vec::new, |model| own_components(model, set, keeps_springs))
            {
                if is_written(components, Some(node)) {
                    continue;
                }
                let is_match = record_match(Some(node));
                if is_match && self.problems.or_push(set.on_component(&settings)).is_some() {
                    overridden.of_model.push((node, set.clone()));
                }
            }
        }
        overridden
    }
}

/// The components that come with a model and are of the kind that `set` changes, each with its node.
fn own_components(model: &Model, set: &Override, keeps_springs: bool) -> Vec<(usize, Component)> {
    match set.component {
        Some(SpringBones::NAME) if keeps_springs => {
            let chains = model.spring_chains().iter();
            chains.map(|it| (it.node, Component::SpringBones(it.settings.clone()))).collect()
        }
        Some(BoneCloth::NAME) if keeps_springs => model
            .cloths()
            .iter()
            .map(|it| (it.node, Component::BoneCloth(it.settings.clone())))
            .collect(),
        Some(NodeConstraint::NAME) => {
            let helpers = model.node_constraints().iter();
            helpers.map(|(node, it)| (*node, Component::NodeConstraint(it.clone()))).collect()
        }
        _ => Vec::new(),
    }
}

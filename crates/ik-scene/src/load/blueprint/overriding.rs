//! Finds what each override is meant for.

use std::mem;

use ik_core::{Fields, Model, Name, SpringBones, Transform};

use super::{Host, OnBones, Resolver};
use crate::diagnostics::{Cause, Placed};
use crate::format::{Component, EntityTransform, WrittenEntity};
use crate::load::Override;

/// A longer list of places is no help.
const MOST_PLACES_LISTED: usize = 8;

/// What overrides do to one entity and the nodes of its model.
#[derive(Default)]
pub(crate) struct Overridden {
    /// Each component before each override of it, with its node.
    pub originals: Vec<(Option<usize>, Component)>,
    /// The overrides that are still to be applied, to the model's own chains.
    pub springs: Vec<(usize, Override)>,
}

pub(super) struct Overriding<'a> {
    set: &'a Override,
    is_used: bool,
    /// The places that it could have been meant for.
    others: Vec<String>,
}

impl<'a> Overriding<'a> {
    pub fn new(set: &'a Override) -> Self {
        Self { set, is_used: false, others: Vec::new() }
    }

    /// Notes whether it is meant for the last of `lineage`.
    fn meets(&mut self, is_meant: bool, lineage: &[&Name]) -> bool {
        self.is_used |= is_meant;
        let (first, last) = (lineage[0], lineage[lineage.len() - 1]);
        if !is_meant && !last.is_empty() && self.others.len() < MOST_PLACES_LISTED {
            let is_top = lineage.len() == 1 || first.is_empty();
            self.others.push(if is_top {
                format!("`{last}`")
            } else {
                format!("`{first}/{last}`")
            });
        }
        is_meant
    }

    /// Why it has changed nothing, if so.
    pub fn complaint(self) -> Option<Cause> {
        let why = match (self.set.component, self.others.join(", ")) {
            (None, others) => format!("no entity has that name; the scene has {others}"),
            (Some(kind), others) if others.is_empty() => format!("the scene has no {kind}"),
            (Some(kind), others) => format!("no {kind} is there; there is one on {others}"),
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
    /// An entity's local transform, after the overrides that are meant for it.
    pub(super) fn transform(&mut self, entity: &WrittenEntity, lineage: &[&Name]) -> Transform {
        let mut transform = EntityTransform::of(entity);
        for each in self.overrides.iter_mut().filter(|each| each.set.component.is_none()) {
            if each.meets(each.set.names(lineage), lineage) {
                transform =
                    self.problems.or_push(each.set.on_transform(&transform)).unwrap_or(transform);
            }
        }
        transform.to_transform()
    }

    /// Changes what is written. The springs that come with the model are not there until it is
    /// spawned, so their overrides are only checked.
    pub(super) fn override_components(
        &mut self,
        written: &mut OnBones,
        host: &Host,
        keeps_springs: bool,
        lineage: &[&Name],
    ) -> Overridden {
        let model = host.model.as_ref().map(|model| &*model.model);
        let nodes = model.map_or(&[][..], |model| model.skeleton().nodes());
        let chains = model.filter(|_| keeps_springs).map_or(&[][..], Model::spring_chains);
        let mut overridden = Overridden::default();
        for each in &mut self.overrides {
            let set = each.set;
            let is_of_kind = |it: &Placed<Component>| Some(it.value.name()) == set.component;
            let is_written = |written: &OnBones, node| {
                written.iter().any(|(on, it)| on.map(|on| on.node) == node && is_of_kind(it))
            };
            // An entity that lacks the component stands for those of its bones that have it.
            let is_for_all = !is_written(written, None) && set.names(lineage);
            let mut meets = |node: Option<usize>| {
                let bone = node.map(|node| &nodes[node].name);
                let lineage = Vec::from_iter(lineage.iter().copied().chain(bone));
                each.meets(is_for_all || set.names(&lineage), &lineage)
            };
            for (on, old) in written.iter_mut().filter(|(_, it)| is_of_kind(it)) {
                if meets(on.map(|on| on.node))
                    && let Some(new) = self.problems.or_push(set.on_written(old))
                {
                    overridden.originals.push((on.map(|on| on.node), mem::replace(old, new).value));
                }
            }
            for chain in chains.iter().filter(|_| set.component == Some(SpringBones::NAME)) {
                let settings = Component::SpringBones(chain.settings.clone());
                if !is_written(written, Some(chain.node))
                    && meets(Some(chain.node))
                    && self.problems.or_push(set.on_component(&settings)).is_some()
                {
                    overridden.springs.push((chain.node, set.clone()));
                }
            }
        }
        overridden
    }
}

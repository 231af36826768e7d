//! Estimates the memory that a blueprint takes once it is spawned and bound.
//!
//! The figures are the growth of a run's peak memory for each item, rounded up.

use super::{Blueprint, ComponentData, Part, ResolvedComponent};

const ENTITY: usize = 800;
const PACKED_NODE: usize = 100;
/// For each node of a model that has springs, and of one that skips frames.
const SPRING_NODE: usize = 300;
const LOD_NODE: usize = 120;
const COMPONENT: usize = 2_500;
const FULL_BODY: usize = 55_000;
/// A script's state, or a ragdoll's bodies.
const HEAVY_COMPONENT: usize = 110_000;

impl Blueprint {
    pub(crate) fn bytes(&self) -> u128 {
        self.parts.iter().map(Part::bytes).sum::<usize>() as u128 * self.grid.count as u128
    }
}

impl Part {
    fn bytes(&self) -> usize {
        let model = self.model.as_deref();
        let nodes = model.map_or(0, |model| model.skeleton().nodes().len());
        let has_springs = model.is_some_and(|it| it.spring_chains().len() + it.cloths().len() > 0);
        let node = if self.is_packed { PACKED_NODE } else { ENTITY }
            + if has_springs && self.keeps_springs { SPRING_NODE } else { 0 };
        let component = |ResolvedComponent { name, data, .. }: &_| match (*name, data) {
            ("Script" | "Ragdoll", _) => HEAVY_COMPONENT,
            ("FullBodyIk" | "BoneCloth" | "Walker", _) => FULL_BODY,
            (_, ComponentData::Lod(_)) => LOD_NODE * nodes,
            _ => COMPONENT,
        };
        ENTITY + nodes * node + self.components.iter().map(component).sum::<usize>()
    }
}

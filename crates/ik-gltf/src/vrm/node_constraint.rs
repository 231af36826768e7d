//! `VRMC_node_constraint` 1.0: a roll, an aim or a rotation constraint on a node.

use std::collections::{BTreeMap, BTreeSet};

use ik_core::glam::Vec3;
use ik_core::{Model, NodeConstraint, NodeMode};
use serde::Deserialize;

use super::entry::{Entry, OrWarn};
use crate::document::Document;
use crate::error::Result;
use crate::limits::MAX_NODE_CONSTRAINTS;
use crate::{Cause, Loss, Warning};

pub(crate) const NODE_CONSTRAINT: &str = "VRMC_node_constraint";

const MODES: [(&str, NodeMode); 3] =
    [("roll", NodeMode::Roll), ("aim", NodeMode::Aim), ("rotation", NodeMode::Rotation)];

#[derive(Deserialize)]
enum RollAxis {
    X,
    Y,
    Z,
}

#[derive(Deserialize)]
enum AimAxis {
    PositiveX,
    NegativeX,
    PositiveY,
    NegativeY,
    PositiveZ,
    NegativeZ,
}

/// For each constraint that has been added, the constrained nodes that must be solved before it.
type Dependencies = BTreeMap<usize, Vec<usize>>;

pub(super) fn add_constraints(model: &mut Model, document: &Document, warnings: &mut Vec<Warning>) {
    let of_node = |node| (node, Entry::node_extensions(document, node).member(NODE_CONSTRAINT));
    let present = (0..document.nodes.len()).map(of_node).filter(|(_, entry)| entry.is_present());
    let mut entries = BTreeMap::new();
    for (node, entry) in present {
        if entries.len() == MAX_NODE_CONSTRAINTS {
            let cause = Cause::TooLarge { limit: MAX_NODE_CONSTRAINTS, of: "node constraints" };
            warnings.push(Loss::NodeConstraint.because(entry.locate(cause)));
            break;
        }
        entries.insert(node, entry);
    }
    let mut dependencies = Dependencies::new();
    for (&node, entry) in &entries {
        let added = read(model, entry).and_then(|(source, settings)| {
            let mut inputs = inputs(model, node, source, settings.mode);
            inputs.retain(|input| entries.contains_key(input));
            if source == node {
                return Err(entry.locate(Cause::Invalid("the source is the node itself")));
            } else if leads_to(&dependencies, &inputs, node) {
                return Err(entry.locate(Cause::Invalid("this closes a circle of constraints")));
            }
            dependencies.insert(node, inputs);
            Ok(model.add_node_constraint(node, settings)?)
        });
        added.or_warn(Loss::NodeConstraint, warnings);
    }
}

/// Returns the source node, and the settings.
fn read(model: &Model, extension: &Entry) -> Result<(usize, NodeConstraint)> {
    let constraint = extension.member("constraint");
    let keys = constraint.keys()?;
    let mut modes = MODES.into_iter().filter(|(key, _)| keys.contains(key));
    let (Some((key, mode)), None) = (modes.next(), modes.next()) else {
        return Err(constraint.locate(Cause::Invalid("this needs one of roll, aim and rotation")));
    };
    let entry = constraint.member(key);
    let source = entry.member("source").node()?;
    let weight = entry.member("weight");
    let amount: f64 = if weight.is_present() { weight.read()? } else { 1.0 };
    if !(0.0..=1.0).contains(&amount) {
        return Err(weight.locate(Cause::Invalid("this must be from 0 to 1")));
    }
    let settings =
        NodeConstraint::new().source(model.node_label(source)).mode(mode).amount(amount as f32);
    let axis = match mode {
        NodeMode::Roll => Vec3::AXES[entry.member("rollAxis").read::<RollAxis>()? as usize],
        NodeMode::Aim => {
            let axes = [Vec3::X, Vec3::NEG_X, Vec3::Y, Vec3::NEG_Y, Vec3::Z, Vec3::NEG_Z];
            axes[entry.member("aimAxis").read::<AimAxis>()? as usize]
        }
        _ => settings.axis,
    };
    Ok((source, settings.axis(axis)))
}

/// The other nodes whose local rotations a constraint's result depends on.
fn inputs(model: &Model, node: usize, source: usize, mode: NodeMode) -> Vec<usize> {
    if mode != NodeMode::Aim {
        return vec![source];
    }
    let above = [node, source].into_iter().flat_map(|end| model.skeleton().ancestors(end));
    above.filter(|&above| above != node).collect()
}

/// Whether any of `inputs` depends on `node`, however indirectly.
fn leads_to(dependencies: &Dependencies, inputs: &[usize], node: usize) -> bool {
    let mut pending = inputs.to_vec();
    let mut seen = BTreeSet::new();
    while let Some(input) = pending.pop() {
        if seen.insert(input) {
            pending.extend(dependencies.get(&input).into_iter().flatten());
        }
    }
    seen.contains(&node)
}

//! The part of `ik inspect` that shows a model's recognised body.

use std::collections::BTreeMap;

use ik_core::Model;
use ik_core::glam::Vec3;
use ik_core::recognise::{Sole, TwoBoneLimb};
use ik_scene::printable;
use serde::Serialize;

/// Bones are indices of nodes, and lengths are in the model's own units.
#[derive(Serialize)]
pub(super) struct Body {
    roles: BTreeMap<&'static str, usize>,
    facing: Facing,
    height: f32,
    scale: f32,
    /// Where each knee or elbow points as it bends, by its role.
    hinges: BTreeMap<&'static str, [f32; 3]>,
    soles: Vec<Foot>,
    gaps: Vec<String>,
}

#[derive(Serialize)]
struct Facing {
    up: [f32; 3],
    forward: [f32; 3],
}

#[derive(Serialize)]
struct Foot {
    ankle: usize,
    toe: Option<usize>,
    height: f32,
    foot_length: Option<f32>,
    heel_length: Option<f32>,
}

/// A direction as a scene's `body` takes it. Adding zero turns -0 into 0.
fn direction(vector: [f32; 3]) -> String {
    let [x, y, z] = vector.map(|axis| (axis * 100.0).round() / 100.0 + 0.0);
    format!("({x}, {y}, {z})")
}

impl Body {
    pub fn new(model: &Model) -> Self {
        let body = model.body();
        let rest = model.skeleton().model_pose(&[]);
        let hinge = |limb: &TwoBoneLimb| {
            let along = Vec3::from(rest[limb.mid].translation - rest[limb.upper].translation);
            let points = along.cross(limb.hinge_axis).normalize_or_zero();
            Some((body.role_of(limb.mid)?.name(), points.into()))
        };
        let limbs =
            body.humanoid.iter().flat_map(|humanoid| humanoid.legs().chain(humanoid.arms()));
        let foot = |&Sole { ankle, toe, height, lengths, .. }: &Sole| {
            let (foot_length, heel_length) = lengths.unzip();
            Foot { ankle, toe, height, foot_length, heel_length }
        };
        Self {
            roles: body.roles().map(|(role, node)| (role.name(), node)).collect(),
            facing: Facing { up: body.facing.up.into(), forward: body.facing.forward.into() },
            height: body.height,
            scale: body.scale,
            hinges: limbs.filter_map(hinge).collect(),
            soles: body.soles.iter().map(foot).collect(),
            gaps: body.gaps.iter().map(ToString::to_string).collect(),
        }
    }

    /// The name of a node's role; empty for none.
    pub fn role_of(&self, node: usize) -> &'static str {
        self.roles.iter().find(|&(_, &other)| other == node).map_or("", |(role, _)| role)
    }

    pub fn describe(&self) -> impl Iterator<Item = String> {
        let [forward, up] = [self.facing.forward, self.facing.up].map(direction);
        let (metres, scale) = (self.height * self.scale, self.scale);
        let summary = format!(
            "\nBody: {metres:.2} m tall at a scale of {scale}, facing {forward}, with {up} up"
        );
        [summary].into_iter().chain(self.gaps.iter().map(|gap| format!("  {}", printable(gap))))
    }
}

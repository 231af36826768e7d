//! A milk snake, banded in red, black and cream.

use glam::{Vec3, vec3};
use ik_core::Model;

use super::builder::{Color, ModelBuilder};
use super::shapes::{rod, smooth_rings, sphere};
use crate::loft::{Anchor, Loft, Ring};
use crate::side::Side;

const RED: Color = [0.62, 0.05, 0.025];
const BLACK: Color = [0.02, 0.02, 0.028];
const CREAM: Color = [0.9, 0.74, 0.38];

const BONES: usize = 24;
const BONE_LENGTH: f32 = 0.1;
const SPINE_HEIGHT: f32 = 0.05;

/// The body's rings from the tail forward. A ring's front offset is its height over the spine,
/// which keeps the belly on the ground.
const BODY: &[Ring] = &[
    [-2.4, -0.046, 0.005, 0.005],
    [-2.1, -0.03, 0.024, 0.023],
    [-1.7, -0.012, 0.048, 0.044],
    [-1.1, 0.001, 0.065, 0.058],
    [-0.55, -0.003, 0.058, 0.053],
    [-0.1, -0.012, 0.042, 0.04],
    [0.05, -0.01, 0.04, 0.038],
];

const SKULL: &[Ring] = &[
    [0.0, -0.008, 0.036, 0.034],
    [0.06, 0.0, 0.066, 0.045],
    [0.12, -0.001, 0.06, 0.04],
    [0.18, -0.007, 0.04, 0.028],
    [0.21, -0.01, 0.022, 0.017],
];

const BANDS: [Color; 9] = [RED, RED, RED, RED, RED, BLACK, CREAM, CREAM, BLACK];

/// Builds a skinned snake, 2.6 m long, that lies straight on y = 0 and faces +Z.
///
/// Its chain runs back from `Spine0`, at the neck and over the origin, through `Spine23` to `Tail`,
/// in bones of 0.1 m. `Head` is a child of `Spine0`. No joint has a rest rotation, and there are no
/// clips.
pub fn snake() -> Model {
    let mut builder = ModelBuilder::default();
    let neck = builder.root("Spine0", Vec3::Y * SPINE_HEIGHT);
    let mut spine = vec![neck];
    for bone in 1..=BONES {
        let name = if bone < BONES { format!("Spine{bone}") } else { "Tail".into() };
        let rest = neck.rest.with_z(-BONE_LENGTH * bone as f32);
        spine.push(builder.joint(&name, spine[bone - 1], rest));
    }
    let head = builder.joint("Head", neck, neck.rest.with_z(0.02));

    let middles = spine[..BONES].iter().rev().map(|&bone| (bone, bone.rest.z - BONE_LENGTH / 2.0));
    let weights = Vec::from_iter(middles.chain([(head, 0.05)]));
    let body = Loft::new(neck, Vec3::Z, 14, &smooth_rings(BODY, 98)).skinned_to(&weights);
    builder.add_painted(&body, Side::Left, |ring, _| BANDS[ring % BANDS.len()]);
    add_head(&mut builder, head);
    builder.finish()
}

fn add_head(builder: &mut ModelBuilder, head: Anchor) {
    let at = |x, y, z| head.rest + vec3(x, y, z);
    let skull = Loft::new(head, Vec3::Z, 14, &smooth_rings(SKULL, 10)).boxy(0.3);
    builder.add_painted(&skull, Side::Left, |ring, corner| {
        let is_jaw = (4..10).contains(&corner);
        if is_jaw || ring == 3 { CREAM } else { BLACK }
    });
    builder.add_pair(CREAM, sphere(head, at(0.042, 0.02, 0.132), 0.016));
    builder.add_pair(BLACK, sphere(head, at(0.049, 0.023, 0.137), 0.009));
    let fork = at(0.0, -0.018, 0.265);
    builder.add(RED, rod(head, [at(0.0, -0.016, 0.2), fork], 5, &[0.004, 0.0035]));
    builder.add_pair(RED, rod(head, [fork, at(0.014, -0.014, 0.3)], 5, &[0.003, 0.001]));
}

//! A saddled antelope, as large as a horse.

use glam::{Vec3, vec3};
use ik_core::Model;

use super::builder::{Color, ModelBuilder};
use super::shapes::{ellipsoid, rod, smooth_rings, sphere};
use crate::loft::{Anchor, Loft, Ring};
use crate::side::Side;

const TAN: Color = [0.55, 0.25, 0.08];
const CREAM: Color = [0.88, 0.78, 0.6];
const UMBER: Color = [0.05, 0.03, 0.025];
const TEAL: Color = [0.02, 0.25, 0.32];
const LEATHER: Color = [0.2, 0.06, 0.025];

/// The torso's rings from the rump forward, measured from `Body`.
const BARREL: &[Ring] = &[
    [-0.8, 0.07, 0.09, 0.1],
    [-0.72, 0.05, 0.19, 0.2],
    [-0.5, 0.04, 0.255, 0.255],
    [-0.2, 0.02, 0.24, 0.235],
    [0.15, -0.02, 0.26, 0.285],
    [0.48, 0.0, 0.25, 0.32],
    [0.7, 0.01, 0.19, 0.24],
    [0.8, 0.02, 0.09, 0.12],
];

/// The saddle blanket. It lies on the barrel, with its lower half hidden inside.
const BLANKET: &[Ring] =
    &[[-0.26, 0.09, 0.245, 0.185], [0.0, 0.07, 0.265, 0.205], [0.28, 0.08, 0.27, 0.225]];

const SEAT: &[Ring] = &[
    [-0.22, 0.33, 0.1, 0.05],
    [-0.14, 0.27, 0.17, 0.07],
    [0.02, 0.24, 0.18, 0.07],
    [0.16, 0.27, 0.14, 0.07],
    [0.24, 0.35, 0.05, 0.05],
];

const THROAT: &[Ring] = &[
    [-0.12, 0.0, 0.17, 0.21],
    [0.15, 0.0, 0.14, 0.19],
    [0.42, 0.0, 0.1, 0.13],
    [0.68, 0.0, 0.085, 0.1],
];

const MANE: &[Ring] = &[
    [-0.08, -0.2, 0.02, 0.04],
    [0.15, -0.18, 0.035, 0.085],
    [0.5, -0.125, 0.03, 0.08],
    [0.72, -0.08, 0.02, 0.04],
];

const SKULL: &[Ring] = &[
    [-0.1, 0.0, 0.06, 0.07],
    [0.0, 0.0, 0.108, 0.125],
    [0.12, 0.0, 0.1, 0.118],
    [0.28, 0.0, 0.062, 0.075],
    [0.39, 0.0, 0.056, 0.062],
    [0.43, 0.0, 0.036, 0.04],
];

/// Builds a skinned, four-legged mount, 1.5 m high at the saddle, that stands on y = 0 and faces +Z.
///
/// `Body` carries `Spine0` and `Spine1`, which bend the back, `Saddle`,
/// `Neck` with `Neck1` and `Head`, `Tail0` to `Tail3`, and four bent legs,
/// from `Hip0`, `Knee0` and `Foot0` to `Foot3`. They are numbered from the front, with even numbers
/// on the left, and each `Foot` is on the ground. No joint has a rest rotation, and there are no clips.
pub fn mount() -> Model {
    let mut builder = ModelBuilder::default();
    let body = builder.root("Body", Vec3::Y * 1.19);
    // The middle of the back lies between two girdles, which stay put on `Body` with their legs.
    let rump = builder.joint("Spine0", body, body.rest - Vec3::Z * 0.5);
    let chest = builder.joint("Spine1", body, body.rest + Vec3::Z * 0.5);
    let trunk = |sides, rings: &[Ring]| {
        Loft::new(body, Vec3::Z, sides, rings).skinned_to(&[(rump, -0.4), (chest, 0.4)])
    };
    let barrel = trunk(20, &smooth_rings(BARREL, 24));
    builder.add_painted(&barrel, Side::Left, |ring, corner| match (ring, corner) {
        (15, _) => LEATHER,
        (_, 7..13) => CREAM,
        _ => TAN,
    });
    builder.joint("Saddle", body, body.rest + Vec3::Y * 0.31);
    builder.add(TEAL, trunk(20, &smooth_rings(BLANKET, 6)).boxy(0.25));
    builder.add(LEATHER, trunk(14, &smooth_rings(SEAT, 10)));

    add_neck(&mut builder, body);
    add_tail(&mut builder, body);
    add_legs(&mut builder, body, 0, [0.5, 0.74, 0.52], 0.14);
    add_legs(&mut builder, body, 1, [-0.5, -0.78, -0.54], 0.19);
    builder.finish()
}

fn add_neck(builder: &mut ModelBuilder, body: Anchor) {
    let rise = vec3(0.0, 0.8, 0.6);
    let neck = builder.joint("Neck", body, body.rest + vec3(0.0, 0.11, 0.58));
    let upper = builder.joint("Neck1", neck, neck.rest + rise * 0.34);
    let head = builder.joint("Head", upper, neck.rest + rise * 0.68);
    let weights = [(body, -0.1), (neck, 0.17), (upper, 0.5), (head, 0.72)];
    let throat = Loft::new(neck, rise, 16, &smooth_rings(THROAT, 10)).skinned_to(&weights);
    builder.add_painted(
        &throat,
        Side::Left,
        |_, corner| if (2..14).contains(&corner) { TAN } else { CREAM },
    );
    builder.add(UMBER, Loft::new(neck, rise, 8, &smooth_rings(MANE, 10)).skinned_to(&weights));

    let at = |x, y, z| head.rest + vec3(x, y, z);
    let skull = Loft::new(head, vec3(0.0, -0.45, 0.9), 16, &smooth_rings(SKULL, 12)).boxy(0.2);
    builder.add_painted(&skull, Side::Left, |ring, corner| match (ring, corner) {
        (12.., _) => UMBER,
        (10.., _) | (4.., 7..9) => CREAM,
        _ => TAN,
    });
    builder.add_pair(UMBER, sphere(head, at(0.085, 0.0, 0.125), 0.024));
    let ear = [at(0.08, 0.06, -0.03), at(0.23, 0.14, -0.09)];
    builder.add_pair(TAN, rod(head, ear, 8, &[0.02, 0.038, 0.04, 0.027, 0.006]));
    let horn =
        [at(0.05, 0.08, 0.04), at(0.08, 0.28, -0.03), at(0.13, 0.42, -0.18), at(0.17, 0.46, -0.38)];
    for (ends, radii) in horn.windows(2).zip([0.034, 0.028, 0.019, 0.004].windows(2)) {
        builder.add_pair(CREAM, rod(head, [ends[0], ends[1]], 8, radii));
        builder.add_pair(CREAM, sphere(head, ends[0], radii[0]));
    }
}

fn add_tail(builder: &mut ModelBuilder, body: Anchor) {
    let start = body.rest + vec3(0.0, 0.15, -0.77);
    let fall = vec3(0.0, -0.8, -0.6);
    let mut last = body;
    let weights = [0, 1, 2, 3].map(|bone| {
        let along = 0.22 * bone as f32;
        last = builder.joint(&format!("Tail{bone}"), last, start + fall * along);
        (last, along + 0.11)
    });
    let radii = [0.04, 0.032, 0.028, 0.032, 0.055, 0.072, 0.07, 0.048, 0.01];
    let tail = rod(body, [start, start + fall * 0.7], 10, &radii).skinned_to(&weights[..3]);
    builder.add_painted(&tail, Side::Left, |ring, _| if ring < 4 { TAN } else { UMBER });
}

/// Adds a pair of legs. `ahead` is the z of the hip, the knee and the foot.
fn add_legs(builder: &mut ModelBuilder, body: Anchor, pair: usize, ahead: [f32; 3], haunch: f32) {
    let at = |joint: usize, height| vec3(0.19, height, ahead[joint]);
    let joints = [("Hip", at(0, 1.1)), ("Knee", at(1, 0.56)), ("Foot", at(2, 0.0))];
    let [hip, knee, foot] = builder.legs(pair, body, joints);

    let length = hip.rest.distance(knee.rest);
    let thigh = [
        [-0.22, 0.0, 0.03, 0.06],
        [-0.12, 0.0, 0.085, haunch * 0.8],
        [0.05, 0.0, 0.11, haunch],
        [0.34, 0.0, 0.07, haunch * 0.55],
        [length, 0.0, 0.046, 0.05],
    ];
    builder.add_pair(TAN, Loft::new(hip, knee.rest - hip.rest, 12, &smooth_rings(&thigh, 12)));
    builder.add_pair(TAN, ellipsoid(knee, knee.rest, vec3(0.055, 0.064, 0.062), 12));
    let fetlock = foot.rest.lerp(knee.rest, 0.12);
    let shin = rod(knee, [knee.rest, fetlock], 10, &[0.05, 0.042, 0.036, 0.034, 0.037, 0.048]);
    for side in Side::BOTH {
        builder.add_painted(&shin, side, |ring, _| if ring < 4 { TAN } else { CREAM });
    }
    let hoof = [[0.0, 0.0, 0.0, 0.0], [0.0, 0.0, 0.06, 0.072], [0.012, 0.0, 0.062, 0.074]];
    let lean = fetlock.z - foot.rest.z;
    let top = [[0.075, lean * 0.6, 0.05, 0.056], [0.09, lean, 0.0, 0.0]];
    builder.add_pair(UMBER, Loft::new(foot, Vec3::Y, 12, &[&hoof[..], &top].concat()));
}

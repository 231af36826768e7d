//! A giant red-kneed spider.

use glam::{Vec3, vec3};
use ik_core::Model;

use super::builder::{Color, ModelBuilder};
use super::shapes::{ellipsoid, rod, sphere};
use crate::loft::Anchor;
use crate::side::Side;
use crate::trig::{cos, sin};

const COAL: Color = [0.035, 0.035, 0.055];
const RUST: Color = [0.85, 0.2, 0.025];
const BONE: Color = [0.85, 0.72, 0.5];
const EMBER: Color = [1.0, 0.05, 0.02];

const BODY_HEIGHT: f32 = 0.45;

/// For each pair of legs from the front: degrees from straight ahead, and how far out it reaches.
const LEGS: [(f32, f32); 4] = [(32.0, 1.0), (70.0, 0.9), (108.0, 0.9), (143.0, 1.0)];

/// Builds a skinned spider, 2.1 m across, that stands on y = 0 and faces +Z.
///
/// `Body` carries `Head`, `Abdomen` and eight legs, from `Hip0`, `Knee0`, `Ankle0` and `Foot0` to
/// `Foot7`. They are numbered from the front, with even numbers on the left, and each `Foot` is on
/// the ground. No joint has a rest rotation, and there are no clips.
pub fn spider() -> Model {
    let mut builder = ModelBuilder::default();
    let body = builder.root("Body", Vec3::Y * BODY_HEIGHT);
    builder.add(COAL, ellipsoid(body, body.rest, vec3(0.22, 0.13, 0.29), 18));
    builder.add(RUST, ellipsoid(body, body.rest + Vec3::Y * 0.06, vec3(0.15, 0.09, 0.21), 15));
    add_head(&mut builder, body);
    add_abdomen(&mut builder, body);
    for (pair, (bearing, reach)) in LEGS.into_iter().enumerate() {
        add_legs(&mut builder, body, pair, vec3(sin(bearing), 0.0, cos(bearing)), reach);
    }
    builder.finish()
}

fn add_head(builder: &mut ModelBuilder, body: Anchor) {
    let head = builder.joint("Head", body, body.rest + vec3(0.0, 0.03, 0.22));
    let at = |x, y, z| head.rest + vec3(x, y, z);
    builder.add(COAL, ellipsoid(head, at(0.0, 0.02, 0.06), vec3(0.13, 0.11, 0.14), 15));
    for (eye, radius) in [
        (at(0.036, 0.055, 0.178), 0.031),
        (at(0.09, 0.06, 0.14), 0.021),
        (at(0.03, 0.105, 0.138), 0.016),
        (at(0.078, 0.1, 0.1), 0.014),
    ] {
        builder.add_pair(EMBER, sphere(head, eye, radius));
    }
    let gum = at(0.055, -0.09, 0.24);
    builder.add_pair(RUST, rod(head, [at(0.045, -0.01, 0.16), gum], 8, &[0.035, 0.043, 0.028]));
    builder.add_pair(BONE, rod(head, [gum, at(0.025, -0.2, 0.22)], 6, &[0.021, 0.015, 0.003]));
}

fn add_abdomen(builder: &mut ModelBuilder, body: Anchor) {
    let abdomen = builder.joint("Abdomen", body, body.rest + vec3(0.0, 0.03, -0.24));
    let centre = abdomen.rest + vec3(0.0, 0.12, -0.37);
    let shell = ellipsoid(abdomen, centre, vec3(0.29, 0.26, 0.42), 30);
    // Bars across the back, which narrow toward the spinnerets, and a pale line through them.
    builder.add_painted(&shell, Side::Left, |ring, corner| {
        match corner.min(29 - corner) as usize {
            0 if (3..17).contains(&ring) => BONE,
            off_top if ring % 3 == 1 && ring < 15 && off_top < 4 + ring / 4 => RUST,
            _ => COAL,
        }
    });
    let spinneret = [vec3(0.03, -0.04, -0.38), vec3(0.05, -0.05, -0.5)].map(|end| centre + end);
    builder.add_pair(RUST, rod(abdomen, spinneret, 6, &[0.03, 0.022, 0.008]));
}

fn add_legs(builder: &mut ModelBuilder, body: Anchor, pair: usize, outward: Vec3, reach: f32) {
    let at = |out: f32, height| (outward * (0.2 + out * reach)).with_y(height);
    let joints = [
        ("Hip", at(0.0, BODY_HEIGHT)),
        ("Knee", at(0.33, 0.8)),
        ("Ankle", at(0.74, 0.54)),
        ("Foot", at(0.95, 0.0)),
    ];
    let [hip, knee, ankle, foot] = builder.legs(pair, body, joints);
    builder.add_pair(COAL, sphere(hip, hip.rest, 0.062));
    builder.add_pair(RUST, sphere(knee, knee.rest, 0.052));
    builder.add_pair(RUST, sphere(ankle, ankle.rest, 0.038));
    // A segment's last ring or two are a band of another colour.
    for (from, to, band, radii) in [
        (hip, knee.rest, RUST, [0.04, 0.052, 0.056, 0.054, 0.048, 0.04]),
        (knee, ankle.rest, BONE, [0.038, 0.044, 0.043, 0.039, 0.033, 0.028]),
        (ankle, foot.rest.with_y(0.003), RUST, [0.028, 0.031, 0.028, 0.023, 0.016, 0.005]),
    ] {
        let segment = rod(from, [from.rest, to], 8, &radii);
        for side in Side::BOTH {
            builder.add_painted(&segment, side, |ring, _| if ring >= 5 { band } else { COAL });
        }
    }
}

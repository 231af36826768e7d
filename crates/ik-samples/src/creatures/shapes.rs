//! The lofts that creatures are made of.

use glam::Vec3;

use crate::curve::{chord_slope, spline};
use crate::loft::{Anchor, Loft, Ring};
use crate::trig::{cos, sin};

/// An ellipsoid that lies along Z.
pub fn ellipsoid(joint: Anchor, centre: Vec3, radii: Vec3, sides: u32) -> Loft {
    let bands = sides * 2 / 3;
    let ring = |band| {
        let latitude = 180.0 * band as f32 / bands as f32;
        [-radii.z * cos(latitude), 0.0, radii.x * sin(latitude), radii.y * sin(latitude)]
    };
    Loft::new(joint, Vec3::Z, sides, &Vec::from_iter((0..=bands).map(ring))).starting_at(centre)
}

pub fn sphere(joint: Anchor, centre: Vec3, radius: f32) -> Loft {
    ellipsoid(joint, centre, Vec3::splat(radius), 9)
}

/// A round bar, with `radii` evenly spread from one end to the other.
pub fn rod(joint: Anchor, [from, to]: [Vec3; 2], sides: u32, radii: &[f32]) -> Loft {
    let length = from.distance(to);
    let step = length / (radii.len() - 1) as f32;
    let rings = radii.iter().enumerate().map(|(at, &wide)| [at as f32 * step, 0.0, wide, wide]);
    Loft::new(joint, to - from, sides, &capped(rings)).starting_at(from)
}

/// `steps + 1` evenly spaced rings on smooth curves through `keys`, and a cap at either end.
pub fn smooth_rings(keys: &[Ring], steps: usize) -> Vec<Ring> {
    let (start, end) = (keys[0][0], keys[keys.len() - 1][0]);
    let curves = [1, 2, 3].map(|part| Vec::from_iter(keys.iter().map(|key| (key[0], key[part]))));
    capped((0..=steps).map(|step| {
        let along = start + (end - start) * step as f32 / steps as f32;
        let [front, width, depth] = curves.each_ref().map(|curve| {
            let end_slopes = [0, curve.len() - 2].map(|index| chord_slope(curve, index));
            spline(curve, end_slopes, along)
        });
        [along, front, width, depth]
    }))
}

/// Closes both ends with shallow domes.
fn capped(rings: impl Iterator<Item = Ring>) -> Vec<Ring> {
    let rings = Vec::from_iter(rings);
    let cap = |[along, front, width, depth]: Ring, outward: f32| {
        [along + outward * 0.4 * width.min(depth), front, 0.0, 0.0]
    };
    [&[cap(rings[0], -1.0)], &rings[..], &[cap(rings[rings.len() - 1], 1.0)]].concat()
}

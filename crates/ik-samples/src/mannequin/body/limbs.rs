//! The left arm and leg. Their rings are measured from the joint that carries them.

use glam::Vec3;

use crate::loft::{Loft, Ring};
use crate::mannequin::skeleton::{
    ARM, FINGERS, FOOT, FOREARM, HAND, HEEL, Joint, SHIN, THIGH, THUMB, TOES,
};

const UPPER_ARM: &[Ring] = &[
    [0.02, 0.0, 0.0, 0.0],
    [0.028, 0.0, 0.044, 0.046],
    [0.048, 0.0, 0.051, 0.054],
    [0.1, 0.001, 0.049, 0.054],
    [0.17, 0.002, 0.044, 0.05],
    [0.24, 0.0, 0.037, 0.04],
    [0.268, 0.0, 0.032, 0.033],
    [0.276, 0.0, 0.0, 0.0],
];

const LOWER_ARM: &[Ring] = &[
    [0.012, 0.0, 0.0, 0.0],
    [0.02, 0.0, 0.031, 0.032],
    [0.042, 0.0, 0.038, 0.041],
    [0.08, 0.0, 0.039, 0.044],
    [0.15, 0.0, 0.03, 0.036],
    [0.22, 0.0, 0.022, 0.028],
    [0.243, 0.0, 0.019, 0.024],
    [0.248, 0.0, 0.0, 0.0],
];

const PALM: &[Ring] = &[
    [0.006, 0.0, 0.0, 0.0],
    [0.013, 0.0, 0.015, 0.024],
    [0.04, 0.001, 0.018, 0.037],
    [0.078, 0.0, 0.015, 0.042],
    [0.098, 0.002, 0.011, 0.038],
    [0.105, 0.004, 0.0, 0.0],
];

const UPPER_LEG: &[Ring] = &[
    [0.0, 0.0, 0.0, 0.0],
    [0.008, 0.0, 0.069, 0.07],
    [0.04, 0.001, 0.078, 0.083],
    [0.12, 0.004, 0.079, 0.088],
    [0.22, 0.005, 0.071, 0.08],
    [0.31, 0.003, 0.059, 0.065],
    [0.378, 0.0, 0.051, 0.054],
    [0.403, 0.0, 0.044, 0.046],
    [0.412, 0.0, 0.0, 0.0],
];

const LOWER_LEG: &[Ring] = &[
    [0.016, 0.0, 0.0, 0.0],
    [0.026, 0.0, 0.042, 0.043],
    [0.052, -0.002, 0.05, 0.052],
    [0.11, -0.01, 0.056, 0.062],
    [0.17, -0.01, 0.053, 0.059],
    [0.26, -0.004, 0.04, 0.044],
    [0.35, 0.0, 0.031, 0.034],
    [0.404, 0.0, 0.029, 0.032],
    [0.414, 0.0, 0.0, 0.0],
];

/// Measured forward from the back of the sole, so a ring's front offset is its height.
const SHOE: &[Ring] = &[
    [-0.014, 0.034, 0.0, 0.0],
    [-0.01, 0.033, 0.019, 0.022],
    [0.0, 0.029, 0.03, 0.037],
    [0.04, 0.026, 0.037, 0.046],
    [0.085, 0.028, 0.04, 0.053],
    [0.13, 0.021, 0.045, 0.041],
    [0.165, 0.016, 0.049, 0.031],
    [0.185, 0.015, 0.05, 0.028],
    [0.21, 0.013, 0.048, 0.025],
    [0.245, 0.012, 0.037, 0.02],
    [0.262, 0.013, 0.021, 0.012],
    [0.267, 0.013, 0.0, 0.0],
];

pub fn shells() -> Vec<Loft> {
    let mut parts = vec![
        Loft::bone(ARM, 12, UPPER_ARM),
        Loft::bone(FOREARM, 12, LOWER_ARM),
        Loft::new(HAND, Vec3::X, 10, PALM).boxy(0.7),
        finger(THUMB, 0.0135),
        Loft::bone(THIGH, 14, UPPER_LEG),
        Loft::bone(SHIN, 14, LOWER_LEG),
        Loft::new(FOOT, Vec3::Z, 12, SHOE)
            .starting_at(HEEL)
            .boxy(0.4)
            .skinned_to(&[(FOOT, 0.165), (TOES, 0.205)]),
    ];
    parts.extend(FINGERS.map(|knuckle| finger(knuckle, 0.0105)));
    parts
}

pub fn joints() -> [Loft; 6] {
    [
        Loft::ball(ARM, 12, 0.054),
        Loft::ball(FOREARM, 12, 0.036),
        Loft::ball(HAND, 12, 0.022),
        Loft::ball(THIGH, 14, 0.072),
        Loft::ball(SHIN, 14, 0.049),
        Loft::ball(FOOT, 14, 0.033),
    ]
}

/// A tapering tube, with a ring at each joint that the bones on either side share.
fn finger(knuckle: Joint, radius: f32) -> Loft {
    let reach = |steps| knuckle.along(steps).rest() - knuckle.rest();
    let [middle, last, tip] = [1, 2, 3].map(|steps| reach(steps).length());
    let ring = |along, taper: f32| [along, 0.0, radius * taper, radius * taper];
    let rings = [
        ring(-radius, 0.0),
        ring(0.0, 1.05),
        ring(middle, 1.0),
        ring(last, 0.88),
        ring(tip - 0.005, 0.72),
        ring(tip, 0.0),
    ];
    let half = (last - middle) / 2.0;
    Loft::new(knuckle, reach(3), 6, &rings).skinned_to(&[
        (knuckle, middle - half),
        (knuckle.along(1), middle + half),
        (knuckle.along(2), last + half),
    ])
}

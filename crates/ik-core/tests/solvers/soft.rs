//! Soft reach, against its formulas.

use std::f64::consts::FRAC_PI_2;

use ik_core::{Soft, TwoBoneIk};

use crate::support::*;

const LENGTH: f32 = 0.8;

fn reach_by_formula(soft: Soft, distance: f32) -> f32 {
    let (length, d) = (f64::from(LENGTH), f64::from(distance));
    let reach = match soft {
        Soft::Exponential { start } if distance > start * LENGTH => {
            let a = f64::from(start) * length;
            a + (length - a) * (1.0 - (-(d - a) / (length - a)).exp())
        }
        Soft::Sine { start, end } if distance > start * LENGTH => {
            let start = f64::from(start);
            let (a, end) =
                (start * length, end.map_or(start + FRAC_PI_2 * (1.0 - start), f64::from));
            a + (length - a) * (FRAC_PI_2 * ((d - a) / (end * length - a)).min(1.0)).sin()
        }
        _ => length,
    };
    reach.min(d) as f32
}

#[test]
fn limb_and_reach_ratio_follow_each_curve() {
    let curves = [
        Soft::Off,
        Soft::EXPONENTIAL,
        Soft::SINE,
        Soft::Exponential { start: 0.5 },
        Soft::Exponential { start: 0.0 },
        Soft::Sine { start: 0.6, end: Some(1.5) },
        // Steep enough that the curve alone would pass the target.
        Soft::Sine { start: 0.6, end: Some(0.9) },
    ];
    for soft in curves {
        let mut arm = Puppet::new(&straight_arm(0.4, 0.4), "Hand", TwoBoneIk::new().soft(soft));
        for distance in (1..200).map(|centimetres| centimetres as f32 / 100.0) {
            let want = reach_by_formula(soft, distance);
            arm.reach_for(Vec3::Y * distance);
            assert_near(arm.at("Hand"), Vec3::Y * want, 1e-5);
            assert_close(arm.reach().miss, distance - want, 1e-5);
            assert_close(soft.reach_ratio(distance, LENGTH), want / distance, 1e-5);
        }
    }
}

#[test]
fn start_is_four_fifths_unless_given() {
    assert_eq!(Soft::EXPONENTIAL, Soft::Exponential { start: 0.8 });
    assert_eq!(Soft::SINE, Soft::Sine { start: 0.8, end: None });
}

#[test]
fn curve_with_no_room_to_ease_is_off() {
    let curves = [
        Soft::Exponential { start: 1.0 },
        Soft::Sine { start: 1.5, end: None },
        Soft::Sine { start: 0.8, end: Some(0.8) },
        Soft::Sine { start: 0.8, end: Some(0.1) },
    ];
    for soft in curves {
        assert_close(soft.reach_ratio(0.9, 1.0), 1.0, 1e-6);
        assert_close(soft.reach_ratio(2.0, 1.0), 0.5, 1e-6);
    }
}

#[test]
fn reach_ratio_has_its_limits_at_no_distance_and_no_length() {
    assert_eq!(Soft::SINE.reach_ratio(0.0, 1.0), 1.0);
    assert_eq!(Soft::SINE.reach_ratio(1.0, 0.0), 0.0);
    assert_eq!(Soft::EXPONENTIAL.reach_ratio(f32::INFINITY, 1.0), 0.0);
}

//! How simple feet go from one frame to the next.

use ik_core::{FlatGround, FootIk, FootMode, Transform};

use crate::support::*;

fn on_the_level(feet: FootIk) -> Puppet {
    Puppet::new(&biped(), "Root", feet).solved_on(&FlatGround::at(0.0))
}

fn smoothed_fraction(smoothing: f32, seconds: f32) -> f32 {
    1.0 - (-smoothing * seconds).exp()
}

#[test]
fn offsets_close_their_gap_exponentially_at_any_frame_rate() {
    for (smoothing, fps) in [(15.0, 60.0), (15.0, 10.0), (4.0, 144.0)] {
        let mut person = on_the_level(FootIk::new().mode(FootMode::Simple).smoothing(smoothing));
        for frame in 1..40 {
            person.step_on(&Blocks::floors(0.2, -0.1), 1.0 / fps);
            let fraction = smoothed_fraction(smoothing, frame as f32 / fps);
            assert_lifts(&person, [0.2 * fraction, -0.1 * fraction, -0.1 * fraction]);
        }
    }
}

#[test]
fn tilt_closes_its_gap_exponentially() {
    let mut person = on_the_level(FootIk::new().mode(FootMode::Simple));
    for frame in 1..20 {
        person.step_on(&Slope::rising(Vec3::Z, 30.0), DT);
        let tilt = 30.0 * smoothed_fraction(15.0, frame as f32 * DT);
        assert_turned_like(person.rotation("RightFoot"), turn(Vec3::NEG_X, tilt));
    }
}

#[test]
fn no_smoothing_is_instant() {
    let person = on_the_level(FootIk::new().mode(FootMode::Simple).smoothing(0.0));
    assert_lifts(&person.solved_on(&Blocks::floors(0.2, -0.1)), [0.2, -0.1, -0.1]);
}

#[test]
fn no_time_or_a_bad_dt_eases_nothing() {
    let mut person = on_the_level(FootIk::new().mode(FootMode::Simple));
    for dt in [0.0, -1.0, f32::NAN] {
        person.step_on(&FlatGround::at(0.2), dt);
        assert_lifts(&person, [0.0; 3]);
    }
}

#[test]
fn only_a_jump_past_teleport_distance_snaps() {
    let eased = 0.2 * smoothed_fraction(15.0, DT);
    for (limit, jump, lift) in [(1.0, 0.9, eased), (1.0, 1.1, 0.2), (3.0, 2.0, eased)] {
        let by_placement =
            on_the_level(FootIk::new().mode(FootMode::Simple).teleport_distance(limit));
        let mut by_root = by_placement.clone();
        by_root.authored("Root").translation.z = jump;
        for person in [by_placement.placed(Transform::at(Vec3::Z * jump)), by_root] {
            assert_lifts(&person.solved_on(&FlatGround::at(0.2)), [lift, lift, 0.0]);
        }
    }
}

#[test]
fn offset_over_a_void_fades_and_the_hips_come_back_up() {
    let person = Puppet::new(&biped(), "Root", FootIk::new().mode(FootMode::Simple));
    let mut person = person.solved_on(&Blocks::floors(0.0, -0.3));
    for frame in 1..60 {
        person.step_on(&Blocks::floors(0.0, None), DT);
        let left_over = -0.3 * (1.0 - smoothed_fraction(15.0, frame as f32 * DT));
        assert_lifts(&person, [0.0, left_over, left_over]);
    }
}

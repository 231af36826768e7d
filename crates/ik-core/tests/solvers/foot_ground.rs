//! Where `FootIk` puts feet and hips in its first frame, in both modes.

use ik_core::{FlatGround, FootIk, FootMode, Ground, NoPhysics, Transform};

use crate::support::*;

fn standing(feet: FootIk, ground: &dyn Ground) -> Puppet {
    Puppet::new(&biped(), "Root", feet).solved_on(ground)
}

#[test]
fn feet_take_the_grounds_height_and_the_hips_only_go_down() {
    for mode in MODES {
        for (left, right, hips) in [(0.2, 0.0, 0.0), (0.1, -0.25, -0.25), (0.1, 0.2, 0.0)] {
            let person = standing(FootIk::new().mode(mode), &Blocks::floors(left, right));
            assert_lifts(&person, [left, right, hips]);
            assert_turned_like(person.rotation("LeftFoot"), Quat::IDENTITY);
        }
    }
}

#[test]
fn foot_in_mid_stride_stays_lifted() {
    for mode in MODES {
        let mut person = Puppet::new(&biped(), "Root", FootIk::new().mode(mode));
        person.authored("LeftThigh").rotation = turn(Vec3::X, -45.0);
        assert_lifts(&person.solved_on(&FlatGround::at(0.1)), [0.1, 0.1, 0.0]);
    }
}

#[test]
fn dead_straight_leg_on_flat_ground_is_unchanged() {
    for mode in MODES {
        for height in [0.0, 0.37, 3.3, 127.7, -1023.6] {
            let rig = with_random_axes(&biped_with_knees(0.0), &mut fastrand::Rng::with_seed(3));
            let person = Puppet::new(&rig, "Root", FootIk::new().mode(mode));
            let person = person.placed(Transform::at(Vec3::Y * height));
            let person = person.solved_on(&FlatGround::at(height));
            let poses = person.character.relative().iter();
            for (&solved, &animated) in poses.zip(person.animated().character.relative()) {
                assert_same_transform(solved, animated, 1e-5);
            }
        }
    }
}

#[test]
fn dead_straight_knee_bends_forward() {
    for mode in MODES {
        let person = Puppet::new(&biped_with_knees(0.0), "Root", FootIk::new().mode(mode));
        let knee = person.solved_on(&FlatGround::at(0.2)).at("LeftKnee");
        assert!(knee.z > 0.2 && (knee.x - 0.1).abs() < 1e-5, "{knee}");
    }
}

#[test]
fn hips_drop_no_further_than_their_limit() {
    // A planted leg is not pulled dead straight.
    let slack = f32::hypot(0.45, 0.06) + f32::hypot(0.4, 0.06) - 0.85;
    for (mode, stretch) in MODES.into_iter().zip([0.0, slack]) {
        let person =
            standing(FootIk::new().mode(mode).max_hip_drop(0.1), &Blocks::floors(0.0, -0.3));
        assert_lifts(&person, [0.0, -0.1 - stretch, -0.1]);
    }
}

#[test]
fn feet_tilt_with_the_slope_up_to_max_slope() {
    for mode in MODES {
        for uphill in [Vec3::Z, Vec3::NEG_X, vec3(1.0, 0.0, -1.0)] {
            for (feet, degrees, tilt) in [
                (FootIk::new().mode(mode), 30.0, 30.0),
                (FootIk::new().mode(mode), -30.0, -30.0),
                (FootIk::new().mode(mode), 55.0, 40.0),
                (FootIk::new().mode(mode).max_slope(10.0), 30.0, 10.0),
                (FootIk::new().mode(mode).align_to_ground(false), 30.0, 0.0),
            ] {
                let slope = Slope::rising(uphill, degrees);
                let mut person = Puppet::new(&biped(), "Root", feet);
                person.authored("LeftFoot").rotation = turn(Vec3::ONE, 20.0);
                let person = person.solved_on(&slope);
                let want = turn(uphill.cross(Vec3::Y), tilt) * turn(Vec3::ONE, 20.0);
                assert_turned_like(person.rotation("LeftFoot"), want);
                let ankle = person.at("LeftFoot");
                if mode == FootMode::Simple {
                    assert_close(ankle.y - slope.height_under(ankle), ANKLE_HEIGHT, 1e-5);
                }
            }
        }
    }
}

#[test]
fn either_foot_or_the_hips_may_be_left_out() {
    for mode in MODES {
        let ground = Blocks::floors(-0.1, -0.2);
        assert_lifts(
            &standing(FootIk::new().mode(mode).right_foot(""), &ground),
            [-0.1, -0.1, -0.1],
        );
        assert_lifts(
            &standing(FootIk::new().mode(mode).left_foot(""), &ground),
            [-0.2, -0.2, -0.2],
        );
        assert_lifts(
            &standing(FootIk::new().mode(mode).hips(""), &Blocks::floors(0.1, 0.0)),
            [0.1, 0.0, 0.0],
        );
        assert_eq!(standing(FootIk::new().mode(mode).hips(""), &ground).at("Hips").y, 0.98);
    }
}

#[test]
fn ray_spans_ray_height_above_the_ankle_to_ray_depth_below() {
    for mode in MODES {
        let feet = FootIk::new().mode(mode).ray_height(0.2).ray_depth(0.3);
        assert_lifts(&standing(feet.clone(), &Blocks::floors(0.27, -0.21)), [0.27, -0.21, -0.21]);
        assert_lifts(&standing(feet, &Blocks::floors(0.29, -0.23)), [0.0; 3]);
    }
}

#[test]
fn fallback_height_is_used_only_where_there_is_no_physics() {
    for mode in MODES {
        let feet = FootIk::new().mode(mode).fallback_ground_height(5.15);
        let person = Puppet::new(&biped(), "Root", feet).placed(Transform::at(Vec3::Y * 5.0));
        assert_lifts(&person.clone().solved_on(&NoPhysics), [0.15, 0.15, 0.0]);
        assert_lifts(&person.solved_on(&Blocks::floors(None, None)), [0.0; 3]);
    }
}

#[test]
fn floor_is_chosen_under_a_low_roof() {
    for mode in MODES {
        for (underside, top) in [(0.3, 0.4), (0.25, 0.55), (0.4, 0.9)] {
            let ground = Blocks::floors(0.05, -0.1).with_slab(underside, top);
            assert_lifts(&standing(FootIk::new().mode(mode), &ground), [0.05, -0.1, -0.1]);
        }
    }
}

#[test]
fn roof_over_a_void_is_not_stood_on() {
    for mode in MODES {
        let ground = Blocks::floors(0.05, None).with_slab(0.3, 0.4);
        assert_lifts(&standing(FootIk::new().mode(mode), &ground), [0.05, 0.0, 0.0]);
    }
}

#[test]
fn high_step_open_tread_and_sheet_of_terrain_are_no_roofs() {
    for mode in MODES {
        assert_lifts(
            &standing(FootIk::new().mode(mode), &Blocks::floors(0.4, 0.0)),
            [0.4, 0.0, 0.0],
        );
        for (underside, top) in [(0.15, 0.2), (0.3, 0.3)] {
            let ground = Blocks::floors(0.0, 0.0).with_slab(underside, top);
            assert_lifts(&standing(FootIk::new().mode(mode), &ground), [top, top, 0.0]);
        }
    }
}

//! Spring chains against their equation, and at any frame rate.

use ik_core::{NoPhysics, SpringBones, SpringJoint, Status, Transform};

use crate::support::*;

fn dash(time: f32) -> Vec3 {
    Vec3::X * 2.0 * time.min(0.5)
}

#[test]
fn a_level_chain_sags_until_spring_and_gravity_balance() {
    let mut tail = Puppet::new(&tail_skeleton(3, Vec3::X * 0.1), "B0", SpringBones::new());
    assert_near(tail.settled()[3], vec3(150.0 * 0.1, -3.0, 0.0).normalize() * 0.3, 1e-5);
}

#[test]
fn a_small_swing_is_that_of_a_damped_oscillator() {
    let (stiffness, damping, push) = (100.0_f32, 3.0, 0.05);
    let spring =
        SpringBones::new().stiffness(stiffness).damping(damping).drag(0.0).gravity(Vec3::X * push);
    let frames =
        Puppet::new(&tail_skeleton(1, HANGING), "B0", spring).travel(1.5, 120.0, |_| Vec3::ZERO);
    let (rest, decay) = (push / stiffness, damping / 2.0);
    let rate = (stiffness - decay * decay).sqrt();
    for (frame, chain) in frames.iter().enumerate().skip(1) {
        // The output is a step behind, and the integrator half a step ahead.
        let time = (frame as f32 - 0.5) / 120.0;
        let swing =
            (-decay * time).exp() * ((rate * time).cos() + decay / rate * (rate * time).sin());
        assert_close(chain[1].x, rest * (1.0 - swing), rest * 0.03);
    }
}

#[test]
fn the_same_motion_takes_the_same_path_at_30_60_and_144_fps() {
    let record_chain = |fps: f32| tail(SpringBones::new(), []).travel(1.5, fps, dash);
    let slow = record_chain(30.0);
    assert!(slow.iter().any(|chain| chain[4].x.abs() > 0.03), "the chain never lags");
    for (fps, stride) in [(60.0, 10), (144.0, 24)] {
        for (slow, fast) in slow.iter().step_by(5).zip(record_chain(fps).iter().step_by(stride)) {
            assert_close(chain_gap(slow, fast), 0.0, 2e-4);
        }
    }
}

#[test]
fn steady_travel_at_144_fps_is_a_steady_lean() {
    let frames = tail(SpringBones::new(), []).travel(8.0, 144.0, |time| Vec3::Z * 5.0 * time);
    let lean = vec3(0.0, -(150.0 * 0.1 + 3.0), -0.5 * 5.0).normalize();
    for chain in &frames[1000..] {
        assert_near(chain[4], lean * 0.4, 1e-4);
    }
}

#[test]
fn any_stiffness_settles_at_10_fps() {
    for (stiffness, damping) in
        [(5e3, 8.0), (1e5, 0.0), (1e9, 1e6), (f32::INFINITY, 0.0), (150.0, 1e9)]
    {
        let spring = SpringBones::new().stiffness(stiffness).damping(damping);
        let frames = tail(spring, []).travel(6.0, 10.0, dash);
        assert_near(frames[60][4], HANGING * 4.0, 1e-4);
    }
}

#[test]
fn a_chain_of_any_length_and_direction_settles_soon_after_a_jolt_and_never_amplifies_it() {
    let mut rng = fastrand::Rng::with_seed(6);
    for round in 0..40 {
        let (bones, bone) =
            ([40, rng.usize(1..100)][round % 2], rng.direction() * rng.between(0.03, 0.2));
        let gravity = [Vec3::NEG_Y * 3.0, Vec3::ZERO][round / 2 % 2];
        let mut tail =
            Puppet::new(&tail_skeleton(bones, bone), "B0", SpringBones::new().gravity(gravity));
        let (rest, jolt) = (tail.settled(), rng.direction() * 0.3);
        assert_along(rest[bones], bone * 150.0 + gravity);
        let frames = tail.travel(3.1, 60.0, |time| jolt * (time * 10.0).min(1.0));
        let swing = frames.iter().map(|chain| chain_gap(chain, &rest)).fold(0.0, f32::max);
        assert!(swing < 0.6, "round {round}: it swings by {swing} m");
        assert_close(chain_gap(frames.last().unwrap(), &rest), 0.0, 1e-3);
    }
}

#[test]
fn a_ponytail_swings_past_where_it_hangs_and_does_not_fold() {
    let mut tail = Puppet::new(&tail_skeleton(8, HANGING * 0.5), "B0", SpringBones::new());
    let frames = tail.travel(2.5, 60.0, |time| Vec3::X * 0.6 * time.clamp(0.5, 1.0));
    let after_the_stop = || frames[60..].iter().map(|chain| chain[8].x);
    assert!(after_the_stop().any(|x| x > 0.04) && after_the_stop().any(|x| x < -0.005));
    let mut bones = frames.iter().flat_map(|chain| chain.windows(2));
    assert!(bones.all(|bone| degrees_between(bone[1] - bone[0], HANGING) < 30.0));
}

#[test]
fn a_rope_with_no_spring_has_the_period_of_a_hanging_chain() {
    let rope = SpringBones::new().stiffness(0.0).damping(0.0).drag(0.0).gravity(Vec3::NEG_Y * 9.8);
    let mut rope = Puppet::new(&tail_skeleton(20, HANGING * 0.5), "B0", rope);
    let frames = rope.travel(12.0, 60.0, |time| Vec3::X * 0.03 * (time - 0.5).clamp(0.0, 1.0));
    let sway = Vec::from_iter(
        frames[100..].iter().map(|chain| chain.iter().map(|joint| joint.x).sum::<f32>()),
    );
    let crossings =
        Vec::from_iter((1..sway.len()).filter(|&at| sway[at - 1] < 0.0 && sway[at] >= 0.0));
    let period = (crossings[4] - crossings[0]) as f32 / 60.0 / 4.0;
    // Bernoulli's solution, in which 2.405 is the first zero of the Bessel function J₀.
    assert_close(period, 2.0 * std::f32::consts::TAU / 2.405 * (1.0_f32 / 9.8).sqrt(), 0.06);
}

#[test]
fn on_a_vehicle_that_is_its_center_it_is_as_if_standing_still() {
    let spring = SpringBones::new().center(PROP);
    let record_chain = |ride: &dyn Fn(f32) -> Transform| {
        let mut tail = Puppet::new(&tail_skeleton(4, Vec3::X * 0.1), "B0", spring.clone());
        let frames = tail.record_chain(2.0, 60.0, |tail, time| {
            // Standing off the vehicle's axis, and taking a step on it.
            tail.character.set_placement(ride(time).stepped(&Transform::at(Vec3::Z + dash(time))));
            tail.character.outside_places_mut()[0] = ride(time).into();
        });
        let aboard = |(frame, chain): (usize, Vec<Vec3>)| {
            ride(frame as f32 / 60.0).rotation.inverse() * chain[4]
        };
        frames.into_iter().enumerate().map(aboard).collect::<Vec<_>>()
    };
    let parked = record_chain(&|_| Transform::IDENTITY);
    let racing = record_chain(&|time| {
        Transform::at(vec3(80.0 * time, (9.0 * time).sin(), 0.0))
            .with_rotation(turn(Vec3::Y, 200.0 * time))
    });
    assert_close(chain_gap(&parked, &racing), 0.0, 5e-4);
}

#[test]
fn a_spawn_a_teleport_and_a_reset_far_from_the_origin_give_no_kick() {
    let mut tail = tail(SpringBones::new(), []);
    let frames = tail.record_chain(3.0, 60.0, |tail, time| {
        let position = if time < 1.0 {
            1e4
        } else if time < 2.0 {
            -5e3
        } else {
            -5e3 + 0.5
        };
        tail.character.set_placement(Transform::at(Vec3::splat(position)));
        if time == 2.0 {
            tail.character.reset();
        }
    });
    frames.iter().for_each(|chain| assert_near(chain[4], HANGING * 4.0, 1e-6));
}

#[test]
fn no_time_changes_nothing_and_a_hitch_counts_as_a_quarter_second() {
    let mut tail = tail(SpringBones::new(), []);
    tail.travel(0.3, 50.0, dash);
    let (mut paused, mut hitched) = (tail.clone(), tail.clone());
    (0..5).for_each(|_| paused.step_on(&NoPhysics, 0.0));
    assert_eq!(bits(&paused.character), bits(&tail.character));
    [(&mut tail, 0.25), (&mut paused, 0.25), (&mut hitched, 1e30)]
        .into_iter()
        .for_each(|(tail, dt)| tail.step_on(&NoPhysics, dt));
    assert_eq!(bits(&paused.character), bits(&tail.character));
    assert_eq!(bits(&hitched.character), bits(&tail.character));
}

#[test]
fn max_angle_bounds_each_bone_in_every_frame() {
    let frames = tail(SpringBones::new().max_angle(20.0), [])
        .travel(2.0, 144.0, |time| Vec3::X * (time * 9.0).sin());
    let angles = frames
        .iter()
        .flat_map(|chain| chain.windows(2))
        .map(|bone| degrees_between(bone[1] - bone[0], HANGING));
    assert_close(angles.max_by(f32::total_cmp).unwrap(), 20.0, 0.01);
}

#[test]
fn the_chain_ends_at_its_tip_and_a_virtual_end_swings_the_last_bone() {
    let (rig, sag) =
        (tail_skeleton(3, Vec3::X * 0.1), |length: f32| vec3(150.0 * length, -3.0, 0.0));
    let mut short = Puppet::new(&rig, "B0", SpringBones::new().tip("B1"));
    short.settled();
    assert_along(short.axis("B0", Vec3::X), sag(0.1));
    assert_eq!(short.local("B1").rotation, Quat::IDENTITY);

    let mut single = Puppet::new(&rig, "B3", SpringBones::new().tip_length(0.04));
    single.settled();
    assert_along(single.axis("B3", Vec3::X), sag(0.04));
}

#[test]
fn one_joint_takes_values_of_its_own() {
    let limp = SpringJoint::new().bone("B2").stiffness(30.0).gravity(Vec3::Z * 2.0);
    let chain =
        Puppet::new(&tail_skeleton(3, Vec3::X * 0.1), "B0", SpringBones::new().joints(vec![limp]))
            .settled();
    for (bone, pull) in
        [vec3(15.0, -3.0, 0.0), vec3(3.0, 0.0, 2.0), vec3(15.0, -3.0, 0.0)].into_iter().enumerate()
    {
        assert_along(chain[bone + 1] - chain[bone], pull);
    }
}

#[test]
fn units_axes_mirrors_and_giants_swing_alike() {
    let rig = tail_skeleton(4, vec3(0.06, -0.08, 0.0));
    let record_chain = |rig: &ik_core::Skeleton, scale: Vec3, size: f32| {
        let mut tail = Puppet::new(rig, "B0", SpringBones::new());
        tail.character.character_settings_mut().length_scale = size;
        let flip = scale.signum();
        let frames = tail.record_chain(1.0, 60.0, |tail, time| {
            tail.character.set_placement(Transform::at(dash(time) * flip * size).with_scale(scale))
        });
        frames.iter().map(|chain| chain[4] * flip / size).collect::<Vec<_>>()
    };
    let want = record_chain(&rig, Vec3::ONE, 1.0);
    let centimetres = edited(&rig, |_, rest| rest.translation *= 100.0);
    let turned = with_random_axes(&rig, &mut fastrand::Rng::with_seed(3));
    for got in [
        record_chain(&centimetres, Vec3::splat(0.01), 1.0),
        record_chain(&turned, Vec3::ONE, 1.0),
        record_chain(&rig, vec3(-1.0, 1.0, 1.0), 1.0),
        record_chain(&rig, Vec3::splat(40.0), 40.0),
    ] {
        assert_close(chain_gap(&got, &want), 0.0, 1e-4);
    }
}

#[test]
fn a_bone_of_no_length_is_left_alone_and_the_rest_swings() {
    let rig = edited(&tail_skeleton(3, Vec3::X * 0.1), |name, rest| {
        if name == "B2" {
            rest.translation = Vec3::ZERO
        }
    });
    let mut tail = Puppet::new(&rig, "B0", SpringBones::new());
    assert_near(tail.settled()[3], vec3(15.0, -3.0, 0.0).normalize() * 0.2, 1e-5);
    assert_eq!(tail.local("B1").rotation, Quat::IDENTITY);
}

#[test]
fn bad_input_leaves_the_pose_alone_and_the_next_good_frame_is_a_fresh_start() {
    let spoilers: [fn(&mut Puppet); 8] = [
        |tail| tail.settings::<SpringBones>().stiffness = f32::NAN,
        |tail| tail.settings::<SpringBones>().drag = f32::NAN,
        |tail| tail.settings::<SpringBones>().gravity.x = f32::INFINITY,
        |tail| tail.settings::<SpringBones>().gravity.x = 3e30,
        |tail| tail.settings::<SpringBones>().max_angle = f32::NAN,
        |tail| tail.settings::<SpringBones>().weight = f32::NAN,
        |tail| tail.authored("B2").translation.x = 3e30,
        |tail| tail.authored("Root").scale.y = f32::NAN,
    ];
    for (index, spoil) in spoilers.into_iter().enumerate() {
        let mut tail = tail(SpringBones::new(), []);
        tail.travel(0.3, 60.0, dash);
        spoil(&mut tail);
        tail.step();
        assert_eq!(
            (tail.status(), tail.local("B0").rotation),
            (Status::BadInput, Quat::IDENTITY),
            "{index}"
        );
        *tail.settings() = SpringBones::new();
        let rest = tail.skeleton.rest_pose();
        tail.character.authored_mut().copy_from_slice(&rest);
        tail.step();
        assert_eq!(tail.status(), Status::Solved);
        assert_near(tail.chain()[4], HANGING * 4.0, 1e-6);
    }
}

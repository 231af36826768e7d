//! Spring chains against colliders.

use fastrand::Rng;
use ik_core::{Character, NoPhysics, SpringBones, SpringCollider, SpringJoint, Transform};

use crate::support::*;

const JOINT_RADIUS: f32 = 0.02;

fn ball(centre: Vec3, radius: f32) -> SpringCollider {
    SpringCollider::new().offset(centre).radius(radius)
}

/// How far the chain is outside a collider on an unmoved prop. Its bones are thinner than its joints.
fn clearance(chain: &[Vec3], collider: &SpringCollider) -> f32 {
    let (head, axis) =
        (collider.offset, collider.tail.unwrap_or(collider.offset) - collider.offset);
    let distance = |point: Vec3| {
        let along = (point - head).dot(axis.normalize_or_zero()).clamp(0.0, axis.length());
        point.distance(head + axis.normalize_or_zero() * along) - collider.radius
    };
    assert!(chain.iter().all(|joint| joint.is_finite()));
    let joints = chain[1..].iter().map(|&joint| distance(joint) - JOINT_RADIUS);
    let points = chain
        .windows(2)
        .flat_map(|bone| (0..100).map(|step| bone[0].lerp(bone[1], step as f32 / 100.0)));
    joints
        .chain(points.map(|point| distance(point) - JOINT_RADIUS * SpringBones::BONE_RADIUS_SHARE))
        .fold(f32::INFINITY, f32::min)
}

#[test]
fn against_a_collider_with_uneven_frames_it_comes_to_rest_outside() {
    let capsule = ball(vec3(0.03, -0.25, -0.2), 0.08).tail(vec3(0.05, -0.3, 0.2));
    for collider in [ball(vec3(0.04, -0.3, 0.0), 0.1), capsule] {
        let (mut tail, mut rng) =
            (tail(SpringBones::new(), [collider.clone().into()]), Rng::with_seed(4));
        let mut step = || {
            tail.step_on(&NoPhysics, rng.between(0.001, 0.05));
            assert!(clearance(&tail.chain(), &collider) > -1e-4);
            tail.chain()
        };
        let rest = (0..400).map(|_| step()).last().unwrap();
        assert_close(clearance(&rest, &collider), 0.0, 1e-4);
        (0..100).for_each(|_| assert_close(chain_gap(&step(), &rest), 0.0, 5e-5));
    }
}

#[test]
fn on_a_sphere_of_a_kilometre_it_lies_as_on_a_floor() {
    let floor = ball(Vec3::Y * -1000.25, 1000.0);
    let mut tail = tail(SpringBones::new().gravity(vec3(1.0, -3.0, 0.0)), [floor.into()]);
    let record_chain = tail.record_chain(6.0, 60.0, |_, _| {});
    for chain in &record_chain[300..] {
        assert_close(chain[4].y, JOINT_RADIUS - 0.25, 1e-3);
        assert_close(chain_gap(chain, &record_chain[300]), 0.0, 2e-3);
    }
}

#[test]
fn a_small_collider_that_passes_at_10_metres_a_second_pushes_the_chain_its_way() {
    for phase in 0..20 {
        let thin = SpringBones::new().radius(0.005);
        let mut tail = tail(thin, [ball(Vec3::ZERO, 0.025).into()]);
        let start = -1.0 - phase as f32 * 0.0137;
        let frames = tail.record_chain(0.3, 30.0, |tail, time| {
            tail.authored("P0").translation = vec3(start + 10.0 * time, -0.4, 0.0)
        });
        let first_push = frames.iter().map(|chain| chain[4].x).find(|x| x.abs() > 1e-3);
        assert!(first_push.is_some_and(|x| x > 0.0), "phase {phase}: {first_push:?}");
    }
}

#[test]
fn lengths_and_contacts_hold_together_while_a_chain_is_shaken_among_colliders() {
    let mut rng = Rng::with_seed(5);
    let mut touches = 0;
    for round in 0..600 {
        // Clear of the root and of each other's middles, so that there is always a way out.
        let colliders = [0.0, 120.0, 240.0].map(|bearing: f32| {
            let centre = turn(Vec3::Y, bearing + rng.between(-30.0, 30.0))
                * vec3(0.1, rng.between(-0.35, -0.2), 0.0);
            let collider = ball(centre, rng.between(0.04, 0.08));
            if rng.bool() { collider.tail(centre + rng.vector(-0.05, 0.05)) } else { collider }
        });
        let (sway, fps) = (rng.vector(-0.4, 0.4), [30.0, 60.0, 144.0][round % 3]);
        let mut tail = tail(SpringBones::new(), colliders.clone().map(Into::into));
        for chain in tail.travel(1.0, fps, |time| sway * (time * 11.0).sin()) {
            chain.windows(2).for_each(|bone| assert_close(bone[0].distance(bone[1]), 0.1, 1e-5));
            for collider in &colliders {
                let clear = clearance(&chain, collider);
                assert!(clear > -1e-3, "round {round}: {clear} m inside");
                touches += usize::from(clear < 1e-3);
            }
        }
    }
    assert!(touches > 1000, "only {touches} contacts were tried");
}

#[test]
fn a_chain_that_starts_inside_a_collider_is_put_outside_without_a_kick() {
    let collider = ball(vec3(0.02, -0.4, 0.0), 0.05);
    let frames =
        tail(SpringBones::new(), [collider.clone().into()]).travel(1.0, 60.0, |_| Vec3::ZERO);
    frames.iter().for_each(|chain| assert_close(clearance(chain, &collider), 0.0, 1e-3));
}

#[test]
fn a_chain_meets_only_the_colliders_it_names_and_a_joint_has_its_own_radius() {
    let collider = ball(vec3(0.04, -0.4, 0.0), 0.05);
    let clear_with = |spring: SpringBones| {
        let constraints = [
            ("P0", collider.clone().into()),
            ("P1", ball(Vec3::Y, 0.1).into()),
            ("B0", spring.into()),
        ];
        clearance(&Puppet::with_all(&tail_skeleton(4, HANGING), constraints).settled(), &collider)
    };
    assert_close(clear_with(SpringBones::new().colliders(vec!["P0".into()])), 0.0, 1e-4);
    assert_close(clear_with(SpringBones::new().colliders(vec!["P1".into()])), -0.03, 1e-4);
    assert_close(clear_with(SpringBones::new().colliders(vec![])), -0.03, 1e-4);
    assert_close(
        clear_with(SpringBones::new().joints(vec![SpringJoint::new().bone("B4").radius(0.03)])),
        0.01,
        1e-4,
    );
}

#[test]
fn a_colliders_offset_turns_with_its_bone_and_ignores_its_scale() {
    let mut tail = tail(SpringBones::new(), [ball(vec3(-0.4, -0.04, 0.0), 0.05).into()]);
    *tail.authored("P0") =
        Transform::IDENTITY.with_rotation(turn(Vec3::Z, 90.0)).with_scale(Vec3::splat(100.0));
    assert_close(clearance(&tail.settled(), &ball(vec3(0.04, -0.4, 0.0), 0.05)), 0.0, 1e-4);
}

#[test]
fn a_wrong_chain_says_what_to_do() {
    let rig = tail_skeleton(2, HANGING);
    let error = |bone, spring: SpringBones| Character::builder(&rig).add(bone, spring).unwrap_err();
    assert!(error("B2", SpringBones::new()).to_string().starts_with("the chain is one bone"));
    for (spring, start) in [
        (SpringBones::new().tip("P0"), r#"tip "P0" is not on the chain"#),
        (
            SpringBones::new().joints(vec![SpringJoint::new().bone("B0")]),
            r#"joints "B0" is not on the chain"#,
        ),
        (
            SpringBones::new().colliders(vec!["P0".into()]),
            r#"colliders "P0" has no SpringCollider"#,
        ),
    ] {
        assert!(error("B0", spring).to_string().starts_with(start), "{start}");
    }
}

#[test]
fn a_colliders_weight_scales_the_distance_that_joints_are_kept_at() {
    let centre = vec3(0.01, -0.3, 0.0);
    for (weight, distance) in [(0.25, 0.03), (0.5, 0.06), (1.0, 0.12), (7.0, 0.12)] {
        let chain =
            tail(SpringBones::new().joints_only(true), [ball(centre, 0.1).weight(weight).into()])
                .settled();
        let nearest =
            chain.iter().map(|joint| joint.distance(centre)).fold(f32::INFINITY, f32::min);
        assert_close(nearest, distance, 2e-4);
    }
}

#[test]
fn a_collider_of_no_weight_changes_no_bit_even_as_it_flies_through_a_joint() {
    let record_chain = |collider: Option<SpringCollider>| {
        tail(SpringBones::new(), collider.map(Into::into)).record_chain(1.0, 30.0, |tail, time| {
            tail.authored("P0").translation = vec3(10.0 * time - 1.03, -0.4, 0.0)
        })
    };
    assert!(record_chain(Some(ball(Vec3::ZERO, 0.1).weight(0.0))) == record_chain(None));
    assert!(record_chain(Some(ball(Vec3::ZERO, 0.1))) != record_chain(None));
}

#[test]
fn a_collider_between_two_joints_pushes_the_bone_unless_only_joints_collide() {
    let bar = ball(vec3(0.005, -0.25, -0.2), 0.01).tail(vec3(0.005, -0.25, 0.2));
    for collider in [ball(vec3(0.005, -0.25, 0.0), 0.01), bar] {
        let settled = |spring| tail(spring, [collider.clone().into()]).settled();
        assert_close(clearance(&settled(SpringBones::new()), &collider), 0.0, 1e-4);
        assert_near(settled(SpringBones::new().joints_only(true))[4], HANGING * 4.0, 1e-6);
    }
}

#[test]
fn among_random_colliders_it_does_not_tremble() {
    let mut rng = Rng::with_seed(7);
    for round in 0..200 {
        let (bones, length) = (rng.usize(3..14), rng.between(0.03, 0.12));
        let colliders = ["P0", "P1", "P2"].map(|prop| {
            let centre = rng.vector(-0.15, 0.15).with_y(-rng.f32() * length * bones as f32);
            let tail = rng.bool().then(|| centre + rng.vector(-0.2, 0.2));
            (prop, ball(centre, rng.between(0.03, 0.15)).tail(tail).into())
        });
        let constraints = [("B0", SpringBones::new().into())].into_iter().chain(colliders);
        let mut tail = Puppet::with_all(&tail_skeleton(bones, Vec3::NEG_Y * length), constraints);
        tail.settled();
        // It may still be sliding off one, but smoothly.
        for frames in tail.record_chain(0.1, 120.0, |_, _| {})[1..].windows(3) {
            assert!(jitter([&frames[0], &frames[1], &frames[2]]) < 1e-4, "round {round}");
        }
    }
}

#[test]
fn it_stays_in_front_of_a_plane_and_inside_a_hollow_collider_while_it_is_shaken() {
    let mut rng = Rng::with_seed(8);
    let mut touches = [0; 2];
    for round in 0..100 {
        let normal = (rng.direction() + Vec3::Y * 0.5).normalize();
        let (collider, room): (_, &dyn Fn(Vec3) -> f32) = match round % 2 {
            0 => (SpringCollider::new().offset(normal * -0.1).normal(normal * 3.0), &|at| {
                at.dot(normal) + 0.1
            }),
            _ => (ball(Vec3::ZERO, 0.12).tail(Vec3::NEG_Y * 0.3).inside(true), &|at| {
                0.12 - at.distance(Vec3::Y * at.y.clamp(-0.3, 0.0))
            }),
        };
        let sway = rng.vector(-0.4, 0.4);
        let frames = tail(SpringBones::new(), [collider.into()])
            .travel(1.0, 50.0, |time| sway * (time * 11.0).sin());
        for &joint in frames.iter().flat_map(|chain| &chain[1..]) {
            assert!(room(joint) > JOINT_RADIUS - 1e-3, "round {round}: {joint}");
            touches[round % 2] += usize::from(room(joint) < JOINT_RADIUS + 1e-3);
        }
    }
    assert!(touches.iter().all(|&count| count > 500), "{touches:?}");
}

#[test]
fn a_tail_lies_on_a_slope_only_if_it_is_asked_to() {
    let slope = Slope::rising(Vec3::X, 20.0);
    for ground in [true, false] {
        let rig = tail_skeleton(10, vec3(-0.06, -0.08, 0.0));
        let mut tail = Puppet::new(&rig, "B0", SpringBones::new().ground(ground));
        for frame in 0..90 {
            let root = Vec3::X * 2.0 * DT * frame as f32;
            tail.character
                .set_placement(Transform::at(root.with_y(slope.height_under(root) + 0.3)));
            tail.step_on(&slope, DT);
            let lowest = (1..=10)
                .map(|joint| tail.at(&format!("B{joint}")).dot(slope.0))
                .fold(1.0, f32::min);
            assert!(
                if ground { lowest > JOINT_RADIUS - 1e-3 } else { lowest < -0.2 },
                "{lowest} m"
            );
        }
        assert!(!ground || tail.at("B10").dot(slope.0) < 0.05, "it lies on it");
    }
}

#[test]
fn a_step_lifts_a_dragged_tail_without_flinging_it_and_a_roof_does_not() {
    let ground = Blocks::floors(0.15, 0.0).with_slab(0.4, 0.45);
    let mut tail = Puppet::new(
        &tail_skeleton(8, vec3(-0.06, -0.08, 0.0)),
        "B0",
        SpringBones::new().ground(true),
    );
    for frame in 0..180 {
        tail.character.set_placement(Transform::at(vec3(DT * frame as f32 - 1.0, 0.39, 0.0)));
        tail.step_on(&ground, DT);
        assert!((0.019..0.25).contains(&tail.at("B8").y), "frame {frame}: {}", tail.at("B8"));
    }
    assert_close(tail.at("B8").y, 0.15 + JOINT_RADIUS, 1e-3);
}

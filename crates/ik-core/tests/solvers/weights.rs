//! What `weight` means, for every kind of constraint.

use ik_core::{Constraint, FootIk, LookAt, Status, TwoBoneIk};

use crate::support::*;

fn each_kind(weight: f32) -> [Puppet; 3] {
    let rig = with_random_axes(&biped(), &mut fastrand::Rng::with_seed(4));
    let target = vec3(-0.1, 1.5, 0.3);
    let reach = TwoBoneIk::new().target_position(target).pole_direction(Vec3::Y);
    let look = LookAt::new().target_position(target).world_up(Vec3::Y).max_angle(180.0);
    let kinds: [(_, Constraint); 3] = [
        ("LeftHand", reach.weight(weight).into()),
        ("Head", look.weight(weight).into()),
        ("Root", FootIk::new().weight(weight).into()),
    ];
    kinds.map(|(bone, constraint)| Puppet::new(&rig, bone, constraint).solved_on(&hillside()))
}

#[test]
fn weight_of_zero_or_less_leaves_the_animation_bit_for_bit() {
    for puppet in [0.0, -0.5, f32::NEG_INFINITY].into_iter().flat_map(each_kind) {
        assert_eq!(puppet.status(), Status::Off);
        assert_eq!(bits(&puppet.character), bits(&puppet.animated().character));
    }
}

#[test]
fn weight_above_one_counts_as_one() {
    for weight in [1.5, f32::INFINITY] {
        for (over, full) in each_kind(weight).iter().zip(each_kind(1.0)) {
            assert_eq!(bits(&over.character), bits(&full.character));
        }
    }
}

#[test]
fn partial_weight_blends_each_local_transform_by_the_shortest_way() {
    for weight in [0.01, 0.25, 0.5, 0.9] {
        for (partial, full) in each_kind(weight).iter().zip(each_kind(1.0)) {
            let animated = full.animated();
            for bone in full.skeleton.nodes().iter().map(|node| node.name.as_str()) {
                let (from, to, got) = (animated.local(bone), full.local(bone), partial.local(bone));
                assert_turned_like(got.rotation, from.rotation.slerp(to.rotation, weight));
                assert_near(got.translation, from.translation.lerp(to.translation, weight), 1e-6);
            }
        }
    }
}

#[test]
fn keys_that_alternate_between_q_and_minus_q_cause_no_jitter() {
    for first in each_kind(0.5) {
        let mut puppet = first.clone();
        for frame in 0..12 {
            let flipped = puppet.character.authored_mut().iter_mut().step_by(frame % 3 + 1);
            flipped.for_each(|local| local.rotation = -local.rotation);
            puppet.step_on(&hillside(), DT);
            for (&now, &was) in puppet.character.relative().iter().zip(first.character.relative()) {
                assert_same_transform(now, was, 1e-6);
            }
        }
    }
}

#[test]
fn half_weight_with_no_clip_never_drifts() {
    let mut person = busy_person(&biped(), 0.5, |point| point).solved_on(&hillside());
    let first = bits(&person.character);
    for _ in 1..10_000 {
        person.step_on(&hillside(), DT);
    }
    assert_eq!(bits(&person.character), first);
}

#[test]
fn constraints_that_come_back_from_zero_start_from_scratch() {
    let set_weights = |person: &mut Puppet, weight| {
        person.settings::<TwoBoneIk>().weight = weight;
        person.settings::<LookAt>().weight = weight;
        person.settings::<FootIk>().weight = weight;
    };
    let mut fresh = busy_person(&biped(), 1.0, |point| point);
    fresh.settings::<LookAt>().turn_speed = 30.0;
    let mut person = fresh.clone();
    for weight in [1.0, 1.0, 1.0, 0.0] {
        set_weights(&mut person, weight);
        person.step_on(&Blocks::floors(-0.2, 0.2), DT);
    }
    set_weights(&mut person, 1.0);
    let [person, fresh] = [person, fresh].map(|puppet| puppet.solved_on(&hillside()));
    assert_eq!(bits(&person.character), bits(&fresh.character));
}

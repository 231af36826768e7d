//! Where `LookAt` aims, and how it rolls.

use ik_core::{LookAt, Status, Transform};

use crate::support::*;

fn looking(look: LookAt, target: Vec3) -> Puppet {
    Puppet::new(&head(), "Head", look.target_position(target))
}

#[test]
fn aim_takes_the_shortest_arc_and_keeps_the_animated_roll() {
    let (roll, swing) = (turn(Vec3::Z, 25.0), turn(vec3(1.0, 2.0, 0.0), 50.0));
    let mut head = looking(LookAt::new(), swing * Vec3::Z * 4.0);
    head.authored("Head").rotation = roll;
    assert_turned_like(head.solved().rotation("Head"), swing * roll);
}

#[test]
fn target_entity_beats_target_position() {
    let head = looking(LookAt::new().target(PROP), Vec3::X).with_prop(Transform::at(Vec3::ONE));
    assert_along(head.solved().axis("Head", Vec3::Z), Vec3::ONE);
}

#[test]
fn target_outside_the_cone_is_followed_to_its_edge() {
    let (neck, pivot) = (turn(Vec3::Y, 30.0), vec3(1.0, -1.0, 0.0));
    for (max_angle, asked, given) in
        [(70., 69., 69.), (70., 150., 70.), (120., 170., 120.), (0., 9., 0.), (-5., 9., 0.)]
    {
        let mut head =
            looking(LookAt::new().max_angle(max_angle), neck * turn(pivot, asked) * Vec3::Z);
        head.authored("Neck").rotation = neck;
        assert_turned_like(head.solved().local("Head").rotation, turn(pivot, given));
    }
}

#[test]
fn weight_applies_after_the_cone() {
    let head = looking(LookAt::new().weight(0.5), turn(Vec3::Y, 160.0) * Vec3::Z).solved();
    assert_turned_like(head.rotation("Head"), turn(Vec3::Y, 35.0));
}

#[test]
fn neck_and_head_add_up_and_so_do_their_cones() {
    for (asked, neck, head_turn) in [(60.0, 18.0, 60.0), (150.0, 21.0, 91.0)] {
        let look = LookAt::new().target_position(turn(Vec3::Y, asked) * Vec3::Z);
        let both = [("Head", look.clone().into()), ("Neck", look.weight(0.3).into())];
        let puppet = Puppet::with_all(&head(), both).solved();
        assert_turned_like(puppet.rotation("Neck"), turn(Vec3::Y, neck));
        assert_turned_like(puppet.rotation("Head"), turn(Vec3::Y, head_turn));
    }
}

#[test]
fn world_up_keeps_the_up_axis_toward_it() {
    let (target, world_up) = (vec3(1.0, 0.5, 1.0), vec3(0.2, 3.0, 0.0));
    // The up axis need not be at a right angle to the aim.
    for up_axis in [Vec3::Z, vec3(1.0, 0.0, 2.0)] {
        let look = LookAt::new().aim_axis(Vec3::X * 2.0).up_axis(up_axis).world_up(world_up);
        let head = looking(look, target).solved();
        assert_along(head.axis("Head", Vec3::X), target);
        assert_along(head.axis("Head", Vec3::Z), world_up.reject_from(target));
    }
}

#[test]
fn upside_down_bone_is_righted() {
    let head = looking(LookAt::new().world_up(Vec3::NEG_Y), Vec3::Z).solved();
    assert_turned_like(head.rotation("Head"), turn(Vec3::Z, 180.0));
}

#[test]
fn target_right_behind_turns_the_bone_about_its_up_axis() {
    for max_angle in [70.0, 180.0, f32::INFINITY] {
        let head = looking(LookAt::new().max_angle(max_angle), Vec3::NEG_Z).solved();
        assert_turned_like(head.rotation("Head"), turn(Vec3::Y, max_angle.min(180.0)));
    }
}

#[test]
fn target_on_the_bone_leaves_the_animated_aim() {
    let head = looking(LookAt::new(), Vec3::ZERO).solved();
    assert_eq!(head.status(), Status::Solved);
    assert_turned_like(head.rotation("Head"), Quat::IDENTITY);
}

#[test]
fn aim_along_or_against_world_up_keeps_the_animated_roll() {
    for (target, pitch) in [(Vec3::Y, -90.0), (Vec3::NEG_Y, 90.0)] {
        let head = looking(LookAt::new().world_up(Vec3::Y).max_angle(180.0), target).solved();
        assert_turned_like(head.rotation("Head"), turn(Vec3::X, pitch));
    }
}

#[test]
fn up_axis_that_is_zero_or_along_the_aim_keeps_the_animated_roll() {
    for up_axis in [Vec3::Z, Vec3::NEG_Z, Vec3::ZERO] {
        let look = LookAt::new().up_axis(up_axis).world_up(Vec3::Y);
        let mut head = looking(look, vec3(1.0, 0.0, 1.0));
        head.authored("Head").rotation = turn(Vec3::Z, 20.0);
        let want = turn(Vec3::Y, 45.0) * turn(Vec3::Z, 20.0);
        assert_turned_like(head.solved().rotation("Head"), want);
    }
}

#[test]
fn zero_aim_axis_or_scale_is_reported_and_leaves_the_pose_alone() {
    let mut heads = [(); 3].map(|()| looking(LookAt::new(), Vec3::ONE));
    heads[0].settings::<LookAt>().aim_axis = Vec3::ZERO;
    heads[1].authored("Neck").scale = Vec3::ZERO;
    heads[2].authored("Head").scale = Vec3::ZERO;
    for head in heads.map(Puppet::solved) {
        assert_eq!(head.status(), Status::BadInput);
        assert_eq!(bits(&head.character), bits(&head.animated().character));
    }
}

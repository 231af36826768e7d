//! `FullBodyIk` among the other constraints and characters of a world.

use ik_world::hecs::Entity;

use super::*;
use crate::support::{TestApp, assert_near};

fn bone(bones: &ModelInstance, name: &str) -> Entity {
    bones.nodes()[bones.model().find_node(name).unwrap()]
}

#[test]
fn the_feet_stay_where_foot_ik_puts_them() {
    let mut app = TestApp::default();
    let [(plain, plain_bones), (hero, bones)] =
        ["Plain", "Hero"].map(|name| app.mannequin(name, Vec3::ZERO));
    for root in [plain, hero] {
        app.put_all(root, (AnimationPlayer::new().clip("Walk"), FootIk::new()));
    }
    let target = vec3(-0.3, 0.6, 0.5);
    app.put(hero, reaching("RightHand", target));
    for _ in 0..60 {
        app.ik.update(&mut app.world, &FlatGround::at(0.12), DT);
        for name in ["LeftFoot", "RightToeBase"] {
            assert!(
                app.position(bone(&bones, name)).distance(app.position(bone(&plain_bones, name)))
                    < 1e-3
            );
        }
    }
    assert!(app.ik.reach(hero).unwrap().reached);
}

#[test]
fn a_target_may_be_on_another_character_or_on_its_own_body() {
    let mut app = TestApp::default();
    let (hero, bones) = app.mannequin("Hero", Vec3::ZERO);
    let (other, other_bones) = app.mannequin("Other", vec3(0.0, 0.0, 0.9));
    app.put(other, reaching("LeftHand", vec3(0.3, 0.6, 0.6)));
    let pocket = app.child(bone(&bones, "Spine"), "Pocket", vec3(-0.15, 0.0, 0.2));
    let effectors = [("LeftHand", "Other/LeftHand"), ("RightHand", "Pocket")];
    app.put(
        hero,
        FullBodyIk::new()
            .effectors(effectors.map(|(bone, it)| Effector::new().bone(bone).target(it)).into()),
    );
    app.update();
    app.assert_no_problems();
    assert!(app.position(bone(&bones, "Hips")).y < 0.9, "the pocket has moved");
    assert_near(
        app.position(bone(&bones, "LeftHand")),
        app.position(bone(&other_bones, "LeftHand")),
    );
    assert_near(app.position(bone(&bones, "RightHand")), app.position(pocket));
}

#[test]
fn a_robot_of_plain_entities_is_bolted_down_and_keeps_to_its_hinges() {
    let mut app = TestApp::default();
    let robot = app.top("Robot", Vec3::ZERO);
    let mut joints = vec![robot];
    for (index, axis) in [Vec3::Y, Vec3::X, Vec3::X, Vec3::X, Vec3::X].into_iter().enumerate() {
        joints.push(app.child(joints[index], &format!("Joint{index}"), Vec3::Y * 0.3));
        app.put(
            joints[index + 1],
            RotationLimit::new().hinge(Hinge::new().axis(axis).min(-80.0).max(80.0)),
        );
    }
    // The first is on the line of the straight arm, where no joint has a gradient.
    for target in [vec3(0.0, 1.3, 0.0), vec3(0.4, 0.7, 0.5), vec3(-0.5, 1.0, 0.3)] {
        app.put(robot, reaching("Joint4", target));
        app.update();
        assert_near(app.position(joints[5]), target);
        assert_near(app.position(joints[1]), Vec3::Y * 0.3);
    }
}

#[test]
fn the_ik_calls_steer_an_effector_by_any_name_of_its_bone() {
    let mut app = TestApp::default();
    let (hero, _) = app.mannequin("Hero", Vec3::ZERO);
    app.put(hero, reaching("RightForeArm", Vec3::ZERO).effector(effector("LeftHand", Vec3::ZERO)));
    let mut control = app.ik.control(&mut app.world);
    let mut calls = control.on(hero);
    calls.ik_set_target("RightLowerArm", LOW_LEVER).unwrap();
    calls.ik_set_target_entity("LeftHand", "Lever").unwrap();
    calls.ik_set_pole("LeftHand", Vec3::X).unwrap();
    calls.ik_set_weight("", 0.5).unwrap();
    assert!(matches!(calls.ik_set_weight("Head", 0.0), Err(ControlError::ComponentMissing { .. })));
    assert!(matches!(calls.ik_set_weight("Hed", 0.0), Err(ControlError::NoSuchBone { .. })));
    let left = Effector::new().bone("LeftHand").target("Lever").pole_direction(Vec3::X);
    assert_eq!(
        app.edit::<FullBodyIk>(hero).effectors,
        [effector("RightForeArm", LOW_LEVER), left].map(|it| it.weight(0.5))
    );
}

#[test]
fn a_restore_at_any_frame_of_a_change_of_pose_gives_the_same_bits() {
    let circle = |frame: u32| Quat::from_rotation_y(frame as f32 * 0.03) * vec3(0.0, 1.2, 0.45);
    let mut actor = Actor::standing(
        reaching("RightHand", Vec3::ZERO).effector(effector("LeftHand", LOW_LEVER).pull(0.0)),
    );
    for frame in 0..240 {
        let mut saved = Vec::new();
        actor.character.save_constraint(actor.id, &mut saved);
        actor.settings().effectors[0].target_position = circle(frame);
        let mut restored = Actor::standing(actor.settings().clone());
        restored.character.restore_constraint(restored.id, &saved).unwrap();
        actor.step_by(DT);
        assert_eq!(restored.solved().pose(), actor.pose(), "frame {frame}");
    }
}

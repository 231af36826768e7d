//! A host's own step, and the settings that act on a whole character.

use ik_core::{
    Cast, CustomStep, FlatGround, FootIk, PoseStep, PoseView, SpringBones, Stage, Status,
    Transform, TwoBoneIk,
};

use crate::support::*;

/// Wraps a closure as a `PoseStep` with one float of state.
struct Closure<S>(S);

impl<S: Fn(&mut PoseView) + Send + Sync + 'static> PoseStep for Closure<S> {
    fn solve(&self, pose: &mut PoseView) {
        (self.0)(pose);
    }

    fn state_len(&self) -> usize {
        1
    }
}

fn twist(pose: &mut PoseView) {
    pose.turn(pose.joint(), turn(Vec3::Y, 30.0));
}

#[test]
fn it_runs_at_its_place_in_the_order() {
    let target = vec3(-0.2, 1.2, 0.3);
    for (step, want) in [
        (CustomStep::before(Stage::Limbs, Closure(twist)), target),
        (CustomStep::after(Stage::Limbs, Closure(twist)), turn(Vec3::Y, 30.0) * target),
    ] {
        let constraints = [
            ("Spine", step.into()),
            ("RightHand", TwoBoneIk::new().target_position(target).into()),
        ];
        assert_near(Puppet::with_all(&biped(), constraints).solved().at("RightHand"), want, 1e-5);
    }
}

#[test]
fn it_reads_targets_and_ground_and_moves_its_bones_in_world_axes_whatever_the_rig() {
    let fetch = |pose: &mut PoseView| {
        let (head, prop) = (pose.bone(0).unwrap(), pose.target(0).unwrap());
        let floor = pose
            .cast(Cast::ray(pose.origin() + Vec3::from(prop.translation), Vec3::NEG_Y, 99.0))
            .unwrap();
        pose.shift(head, floor.point - pose.origin() - Vec3::from(pose.place(head).translation));
        assert_eq!(pose.target(1), Some(pose.place(pose.parent(head).unwrap())));
        // Not one of its bones, so this is dropped.
        pose.set_local(pose.parent(pose.joint()).unwrap(), Transform::at(Vec3::splat(9.0)));
    };
    let step =
        CustomStep::after(Stage::Springs, Closure(fetch)).bone("Head").target(PROP).target("Neck");
    let rig = with_random_axes(&biped(), &mut fastrand::Rng::with_seed(1));
    let person = Puppet::new(&rig, "Spine", step)
        .placed(Transform::at(Vec3::X * 5.0).with_scale(vec3(-2.0, 1.0, 0.5)))
        .with_prop(Transform::at(vec3(1.0, 7.0, 2.0)))
        .solved_on(&FlatGround::at(0.5));
    assert_near(person.at("Head"), vec3(1.0, 0.5, 2.0), 1e-5);
    assert_eq!(person.world("Hips"), person.animated().world("Hips"));
}

#[test]
fn its_state_is_saved_and_is_reset_after_weight_0_or_a_bad_result() {
    let clock = |pose: &mut PoseView| {
        assert_eq!(pose.is_first_frame(), pose.state()[0] == 0.0);
        pose.state()[0] += 1.0;
        let count = pose.state()[0];
        pose.shift(pose.joint(), Vec3::X * count * pose.length_scale());
    };
    let mut bone = Puppet::new(&head(), "Head", CustomStep::before(Stage::Early, Closure(clock)))
        .solved()
        .solved();
    let saved = bone.saved();
    let mut after = |edit: &dyn Fn(&mut Puppet)| {
        edit(&mut bone);
        bone.step();
        (bone.status(), bone.at("Head").x)
    };
    assert_eq!(after(&|bone| bone.settings::<CustomStep>().weight = 0.5), (Status::Solved, 1.5));
    assert_eq!(after(&|bone| bone.settings::<CustomStep>().weight = 0.0), (Status::Off, 0.0));
    assert_eq!(after(&|bone| bone.settings::<CustomStep>().weight = 1.0), (Status::Solved, 1.0));
    assert_eq!(after(&|bone| bone.restore(&saved)), (Status::Solved, 3.0));
    assert_eq!(
        after(&|bone| bone.character.character_settings_mut().length_scale = f32::NAN),
        (Status::BadInput, 0.0)
    );
    assert_eq!(
        after(&|bone| bone.character.character_settings_mut().length_scale = 1.0),
        (Status::Solved, 1.0)
    );
}

#[test]
fn a_characters_weight_multiplies_each_constraints_own() {
    let mut scaled = busy_person(&biped(), 0.5, |point| point);
    scaled.character.character_settings_mut().weight = 0.5;
    let want = busy_person(&biped(), 0.25, |point| point).solved_on(&hillside());
    assert_eq!(bits(&scaled.solved_on(&hillside()).character), bits(&want.character));
}

#[test]
fn spring_weight_acts_on_springs_alone() {
    let mut person = busy_person(&biped(), 1.0, |point| point);
    let want = bits(&person.clone().solved().character);
    person.character.character_settings_mut().spring_weight = 0.0;
    assert_eq!(bits(&person.solved().character), want);

    let mut tail = Puppet::new(&tail_skeleton(1, Vec3::X * 0.1), "B0", SpringBones::new());
    *tail.character.character_settings_mut() =
        ik_core::CharacterSettings::new().weight(0.5).spring_weight(0.5);
    assert_close(
        degrees_between(tail.settled()[1], Vec3::X),
        (3.0_f32 / 15.0).atan().to_degrees() / 4.0,
        0.01,
    );
}

#[test]
fn a_giants_rays_and_hips_reach_as_much_further() {
    let mut giant = Puppet::new(&biped(), "Root", FootIk::new())
        .placed(Transform::IDENTITY.with_scale(Vec3::splat(10.0)));
    giant.character.character_settings_mut().length_scale = 10.0;
    assert_lifts(&giant.solved_on(&Blocks::floors(2.0, -3.0)), [2.0, -3.0, -3.0]);
}

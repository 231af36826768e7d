//! A partial weight never flips as its two ends pass half a turn apart.

use fastrand::Rng;
use ik_core::weapon::Layers;
use ik_core::*;

use crate::support::*;

/// A constraint on a puppet, and how to turn one end of its blend by some degrees about an axis.
struct Case {
    name: &'static str,
    puppet: Puppet,
    bone: &'static str,
    drive: fn(&mut Puppet, Quat),
}

impl Case {
    fn turned(&mut self, rotation: Quat) -> Quat {
        (self.drive)(&mut self.puppet, rotation);
        self.puppet.step();
        assert_eq!(self.puppet.status(), Status::Solved, "{}", self.name);
        self.puppet.local(self.bone).rotation
    }
}

/// Sets its joint's local rotation to the identity.
struct Straighten;

impl PoseStep for Straighten {
    fn solve(&self, pose: &mut PoseView) {
        pose.set_local(pose.joint(), Transform::IDENTITY);
    }
}

fn turn_prop(puppet: &mut Puppet, rotation: Quat) {
    puppet.character.outside_places_mut()[0] =
        Transform::at(Vec3::X).with_rotation(rotation).into();
}

/// Each blend that a constraint makes, at this weight. All are driven about Z.
fn cases(weight: f32) -> Vec<Case> {
    let on_head = |name, constraint: Constraint, drive| Case {
        name,
        puppet: Puppet::new(&head(), "Head", constraint),
        bone: "Head",
        drive,
    };
    let turn_head: fn(&mut Puppet, Quat) = |puppet, to| puppet.authored("Head").rotation = to;
    let turn_neck: fn(&mut Puppet, Quat) = |puppet, to| puppet.authored("Neck").rotation = to;
    let upright = LookAt::new().target_position(Vec3::Z).world_up(Vec3::Y).weight(weight);
    let node = NodeConstraint::new().source("Neck");
    let limit = RotationLimit::new().hinge(Hinge::new().axis(Vec3::X).min(0.0).max(0.0));
    let sources = CopyTransform::new().source("Neck", 1.0 - weight).source(PROP, weight);
    let reach = TwoBoneIk::new().target(PROP).match_target_rotation(true).weight(weight);
    let armed = |rig: WeaponRig| Puppet::new(&soldier_skeleton("Spine2"), "Root", rig);
    let rig = weapon_rig(Layers::none());
    vec![
        on_head("CopyRotation", CopyRotation::new().source(PROP).weight(weight).into(), turn_prop),
        on_head(
            "CopyTransform",
            CopyTransform::new().source(PROP, 1.0).weight(weight).into(),
            turn_prop,
        ),
        on_head("sources", sources.into(), turn_prop),
        on_head("LookAt", upright.clone().into(), turn_head),
        on_head("limited LookAt", upright.turn_speed(90.0).into(), turn_head),
        on_head("NodeConstraint", node.clone().weight(weight).into(), turn_neck),
        on_head("amount", node.clone().amount(weight).into(), turn_neck),
        on_head("roll", node.mode(NodeMode::Roll).axis(Vec3::Z).amount(weight).into(), turn_neck),
        on_head("RotationLimit", limit.weight(weight).into(), turn_head),
        on_head(
            "CustomStep",
            CustomStep::after(Stage::Limbs, Straighten).weight(weight).into(),
            turn_head,
        ),
        Case {
            name: "TwoBoneIk",
            puppet: Puppet::new(&bent_arm(), "Hand", reach),
            bone: "Hand",
            drive: turn_prop,
        },
        Case {
            name: "ReverseFk",
            puppet: Puppet::new(
                &straight_chain(3, Vec3::X),
                "B0",
                ReverseFk::new().pivot("B1").controls([("B1", Vec3::ZERO)]).weight(weight),
            ),
            bone: "B1",
            drive: |puppet, to| {
                let degrees = Vec3::Z * 2.0 * to.z.atan2(to.w).to_degrees();
                puppet.settings::<ReverseFk>().controls.insert("B1", degrees);
            },
        },
        Case {
            name: "graph_weight",
            puppet: armed(rig.clone().graph_weight(weight)),
            bone: "Spine",
            drive: |puppet, to| turn_from_rest(puppet, "Hips", to),
        },
        Case {
            name: "weapon_bone_weight",
            puppet: armed(rig.weapon_bone_weight(weight)),
            bone: "Weapon",
            drive: |puppet, to| turn_from_rest(puppet, "Weapon", to),
        },
    ]
}

/// A weapon rig with no clip takes its first frame for its static pose, so that is solved at rest.
fn turn_from_rest(puppet: &mut Puppet, bone: &str, by: Quat) {
    let rest = puppet.skeleton.nodes()[puppet.skeleton.find(bone).unwrap()].rest.rotation;
    if puppet.status() == Status::Off {
        puppet.step();
    }
    puppet.authored(bone).rotation = rest * by;
}

fn copying(weight: f32) -> Case {
    cases(weight).swap_remove(0)
}

#[test]
fn no_blend_jumps_while_one_end_spins() {
    for weight in [0.1, 0.5, 0.8] {
        for speed in [3.0, -2.3] {
            for mut case in cases(weight) {
                let mut last = case.turned(Quat::IDENTITY);
                for frame in 1..400 {
                    let now = case.turned(turn(Vec3::Z, speed * frame as f32));
                    // The end's own step, and half a turn unwound in 1.4 s.
                    let step = degrees_apart(last, now);
                    assert!(step < 3.0 + 2.2, "{} at {weight}, frame {frame}: {step}°", case.name);
                    last = now;
                }
            }
        }
    }
}

#[test]
fn the_long_way_and_the_short_way_differ_by_the_weight_s_share_of_a_turn() {
    for (mut case, mut fresh) in cases(0.25).into_iter().zip(cases(0.25)) {
        (0..20).for_each(|frame| _ = case.turned(turn(Vec3::Z, 10.0 * frame as f32)));
        let [long, short] = [&mut case, &mut fresh].map(|case| case.turned(turn(Vec3::Z, 200.0)));
        let apart = degrees_apart(long, short);
        assert!((apart - 90.0).abs() < 0.01, "{}: {apart}°", case.name);
    }
}

#[test]
fn past_half_a_turn_the_share_of_the_angle_is_still_the_weight() {
    let mut rng = Rng::with_seed(1);
    for _ in 0..20 {
        let (axis, weight) = (rng.direction(), rng.between(0.05, 0.95));
        let mut case = copying(weight);
        for degrees in (0..260).chain((-260..260).rev()).map(|degrees| degrees as f32) {
            assert_turned_like(case.turned(turn(axis, degrees)), turn(axis, degrees * weight));
        }
    }
}

#[test]
fn tumbling_ends_and_a_changing_weight_never_jump() {
    let mut rng = Rng::with_seed(2);
    for _ in 0..60 {
        let (mut case, mut goal, mut spin) = (copying(0.5), rng.rotation(), Quat::IDENTITY);
        let (rate, mut last) = (rng.between(0.0, 0.02), case.turned(goal));
        for frame in 0..900 {
            if frame % 90 == 0 {
                spin = turn(rng.direction(), rng.between(0.0, 3.0));
            }
            goal = (spin * goal).normalize();
            case.puppet.settings::<CopyRotation>().weight = 0.5 + 0.6 * (rate * frame as f32).sin();
            turn_prop(&mut case.puppet, goal);
            case.puppet.step();
            let now = case.puppet.local("Head").rotation;
            assert!(degrees_apart(last, now) < 12.0, "{}°", degrees_apart(last, now));
            last = now;
        }
    }
}

#[test]
fn two_seconds_of_rest_give_the_pose_of_a_fresh_start() {
    for weight in [0.02, 0.5, 0.9] {
        for end in [200.0, 265.0, 300.0, 2000.0] {
            for (mut case, mut fresh) in cases(weight).into_iter().zip(cases(weight)) {
                (0..60).for_each(|frame| _ = case.turned(turn(Vec3::Z, end * frame as f32 / 60.0)));
                let rested = (0..120).map(|_| case.turned(turn(Vec3::Z, end))).collect::<Vec<_>>();
                let off = degrees_apart(rested[119], fresh.turned(turn(Vec3::Z, end)));
                assert!(off < 0.01, "{} at {weight} after {end}°: {off}°", case.name);
            }
        }
    }
}

#[test]
fn ends_that_sway_about_half_a_turn_keep_their_way() {
    let mut case = copying(0.5);
    for frame in 0..600 {
        let degrees = 180.0 - 4.0 * (frame as f32 * DT).cos();
        assert_turned_like(case.turned(turn(Vec3::Y, degrees)), turn(Vec3::Y, degrees * 0.5));
    }
}

#[test]
fn a_jump_a_reset_or_a_weight_of_0_or_1_forgets_the_long_way() {
    let interruptions: [fn(&mut Case); 4] = [
        |case| _ = case.turned(turn(Vec3::Y, 330.0)),
        |case| case.puppet.character.reset(),
        |case| case.puppet.character.character_settings_mut().weight = 0.0,
        |case| case.puppet.settings::<CopyRotation>().weight = 1.0,
    ];
    for interrupt in interruptions {
        let mut case = copying(0.5);
        (0..=20).for_each(|frame| _ = case.turned(turn(Vec3::Y, 10.0 * frame as f32)));
        interrupt(&mut case);
        case.puppet.step();
        case.puppet.character.character_settings_mut().weight = 1.0;
        case.puppet.settings::<CopyRotation>().weight = 0.5;
        assert_turned_like(case.turned(turn(Vec3::Y, 200.0)), turn(Vec3::Y, -80.0));
    }
}

#[test]
fn constraints_of_one_character_each_keep_their_own_way() {
    let bones = ["Head", "LeftHand", "RightHand"];
    let copy = CopyRotation::new().source(PROP).weight(0.5);
    let scalar = CopyTransform::new().source(PROP, 1.0).position(false).weight(0.5);
    let kinds: [Constraint; 3] = [copy.clone().into(), scalar.into(), copy.into()];
    let mut person = Puppet::with_all(&biped(), bones.into_iter().zip(kinds));
    for frame in 0..=22 {
        if frame == 21 {
            person.character.reset_constraint(person.ids[1]);
        }
        person.restore(&person.saved());
        turn_prop(&mut person, turn(Vec3::Y, 10.0 * frame as f32));
        person.step();
    }
    for (bone, degrees) in bones.into_iter().zip([110.0, -70.0, 110.0]) {
        assert_turned_like(person.rotation(bone), turn(Vec3::Y, degrees));
    }
}

#[test]
fn saved_state_carries_the_way_round() {
    for (mut case, fresh) in cases(0.4).into_iter().zip(cases(0.4)) {
        for frame in 0..100 {
            let mut restored = Case { puppet: fresh.puppet.clone(), ..fresh };
            let rotation = turn(Vec3::Z, 5.0 * frame as f32);
            (restored.drive)(&mut restored.puppet, rotation);
            restored.puppet.restore(&case.puppet.saved());
            assert!(frame == 0 || restored.puppet.saved() == case.puppet.saved());
            let (got, want) = (restored.turned(rotation), case.turned(rotation));
            assert_eq!(got, want, "{} in frame {frame}", case.name);
        }
    }
}

#[test]
fn a_damaged_history_is_refused_or_harmless() {
    let mut case = copying(0.5);
    (0..30).for_each(|frame| _ = case.turned(turn(Vec3::Y, 10.0 * frame as f32)));
    let saved = case.puppet.saved().remove(0);
    for (at, byte) in (0..saved.len()).flat_map(|at| [0, 0x7f, 0xff].map(|byte| (at, byte))) {
        let (mut damaged, id) = (saved.clone(), case.puppet.ids[0]);
        damaged[at] = byte;
        assert!(case.puppet.character.restore_constraint(id, &saved[..at]).is_err());
        _ = case.puppet.character.restore_constraint(id, &damaged);
        case.puppet.step();
        assert!(case.puppet.local("Head").rotation.is_normalized());
    }
}

#[test]
fn a_spinning_crowd_has_the_bits_of_each_alone_and_allocates_only_at_first() {
    for (kind, weight) in (0..cases(0.5).len()).flat_map(|kind| [(kind, 1.0), (kind, 0.6)]) {
        // Clones share a rig, and so a batch.
        let first = cases(weight).swap_remove(kind);
        let member = |index: usize| {
            let mut puppet = first.puppet.clone();
            puppet.character.character_settings_mut().weight = [1.0, 0.5, 0.0, 0.8][index % 4];
            puppet
        };
        let [mut crowd, mut alone] = [(); 2].map(|()| Vec::from_iter((0..11).map(member)));
        let mut solver = Solver::new();
        for frame in 0..80 {
            for (index, pair) in crowd.iter_mut().zip(&mut alone).enumerate() {
                if (frame, index) == (10, 4) {
                    pair.0.character.character_settings_mut().weight = 0.3;
                    pair.1.character.character_settings_mut().weight = 0.3;
                }
                let rotation = turn(Vec3::Z, (frame * index) as f32);
                [pair.0, pair.1].into_iter().for_each(|puppet| (first.drive)(puppet, rotation));
            }
            let characters = crowd.iter_mut().map(|puppet| &mut puppet.character);
            let allocations =
                allocation_counter::measure(|| solver.solve(characters, &NoPhysics, DT));
            assert!(frame == 0 || allocations.count_total == 0, "{} in frame {frame}", first.name);
            for (together, alone) in crowd.iter().zip(&mut alone) {
                alone.step();
                assert!(bits(&together.character) == bits(&alone.character), "{}", first.name);
            }
        }
    }
}

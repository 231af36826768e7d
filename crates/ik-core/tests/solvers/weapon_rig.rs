//! A weapon rig's retarget, hooks and promises, whatever its layers are.

use std::sync::{Arc, Mutex};

use fastrand::Rng;
use ik_core::weapon::{CustomLayer, LayerKind, Layers, LimbEnd, WeaponLayer, WeaponView};
use ik_core::{Character, NoPhysics, Status, Transform, WeaponRig};

use crate::support::*;

fn jitter_pose(puppet: &mut Puppet, rng: &mut Rng, degrees: f32) {
    for bone in
        ["Hips", "Spine", "Spine2", "Head", "RightArm", "LeftElbow", "RightHand", "LeftKnee"]
    {
        let rest = puppet.skeleton.nodes()[puppet.skeleton.find(bone).unwrap()].rest.rotation;
        puppet.authored(bone).rotation = rest * turn(rng.direction(), degrees);
    }
}

fn play(puppet: &mut Puppet, rng: &mut Rng) {
    jitter_pose(puppet, rng, 2.0);
    let input = puppet.input();
    input.look = (input.look + rng.vector(-3.0, 3.0)).clamp(Vec3::splat(-50.0), Vec3::splat(50.0));
    if rng.u8(..20) == 0 {
        [input.aim, input.fire, input.sprint, input.crouch] = [(); 4].map(|()| rng.bool());
        (input.movement, input.sight) = (rng.vector(-3.0, 3.0), rng.u32(..2));
        puppet.rig().layers.motion.list[1].plays += 1;
    }
    puppet.step();
}

#[track_caller]
fn assert_same_pose(got: &Puppet, want: &Puppet, within: f32) {
    for node in got.skeleton.nodes() {
        assert_same_transform(got.world(&node.name), want.world(&node.name), within);
    }
}

#[test]
fn with_no_layers_the_pose_is_the_animation_s_whatever_the_pivot() {
    let (mut rng, mut hero) = (Rng::with_seed(1), soldier(weapon_rig(Layers::none())));
    for _ in 0..200 {
        hero.rig().weapons[0].pivot = rng.vector(-1.0, 1.0);
        hero.input().look = rng.vector(-50.0, 50.0);
        jitter_pose(&mut hero, &mut rng, 30.0);
        hero.step();
        assert_eq!(hero.status(), Status::Solved);
        assert_same_pose(&hero, &hero.animated(), 2e-5);
    }
}

#[test]
fn both_hands_stay_on_the_weapon_under_any_mix_of_layers() {
    for seed in 0..30 {
        let (mut rng, mut layers) = (Rng::with_seed(seed), Layers::new());
        let Layers { look, aim, sway, recoil, locomotion, motion, .. } = &mut layers;
        for dial in [
            &mut look.weight,
            &mut aim.weight,
            &mut sway.weight,
            &mut recoil.weight,
            &mut locomotion.weight,
            &mut motion.weight,
            &mut aim.elbow_weight,
            &mut locomotion.elbow_weight,
        ] {
            *dial = [0.0, rng.f32(), 1.0, 1.0][rng.usize(..4)];
        }
        layers.sway.free_aim = rng.between(0.0, 5.0);
        let (mut hero, mut farthest) = (soldier(weapon_rig(layers)), 0.0f32);
        for _ in 0..150 {
            play(&mut hero, &mut rng);
            let animated = hero.animated();
            assert_same_transform(hero.world("LeftHand"), hero.world("Grip"), 1e-4);
            assert_same_transform(
                hero.seen_from("Weapon", "RightHand"),
                animated.seen_from("Weapon", "RightHand"),
                1e-4,
            );
            assert_same_transform(hero.world("LeftFoot"), animated.world("LeftFoot"), 1e-4);
            farthest = farthest.max(hero.at("Weapon").distance(animated.at("Weapon")));
        }
        assert!(farthest > 0.005, "seed {seed} hardly moved the weapon");
    }
}

#[test]
fn the_spine_is_steadied_and_the_pelvis_left() {
    for (graph_weight, degrees) in [(0.0, 40.0), (0.25, 30.0), (1.0, 0.0)] {
        let rig =
            weapon_rig(Layers::none()).graph_weight(graph_weight).spine_offset(Vec3::X * 10.0);
        let mut hero = soldier(rig).solved();
        let rest = hero.animated();
        hero.authored("Hips").rotation = turn(Vec3::Y, 40.0) * rest.rotation("Hips");
        hero.step();
        assert_eq!(hero.world("Hips"), hero.animated().world("Hips"));
        assert_turned_like(
            hero.rotation("Spine"),
            turn(Vec3::X, 10.0) * turn(Vec3::Y, degrees) * rest.rotation("Spine"),
        );
    }
}

#[test]
fn the_weapon_starts_from_its_bone_or_either_hand() {
    let mut hero =
        Puppet::new(&soldier_skeleton("Root"), "Root", weapon_rig(Layers::none())).solved();
    let rest = hero.clone();
    jitter_pose(&mut hero, &mut Rng::with_seed(2), 15.0);
    let animated = hero.animated();
    let carried = |by| animated.world(by) * rest.seen_from(by, "Weapon");
    let between =
        |one, other| Vec3::from(carried(one).translation + carried(other).translation) / 2.0;
    for (weight, carrier) in [(1.0, "Spine"), (0.0, "RightHand"), (-1.0, "LeftHand")] {
        hero.rig().weapon_bone_weight = weight;
        hero.step();
        assert_same_transform(hero.world("Weapon"), carried(carrier), 2e-5);
    }
    for (weight, other) in [(0.5, "Spine"), (-0.5, "LeftHand")] {
        hero.rig().weapon_bone_weight = weight;
        hero.step();
        assert_near(hero.at("Weapon"), between("RightHand", other), 2e-5);
    }
}

#[test]
fn a_rotation_offset_turns_the_weapon_in_the_hands() {
    let mut hero = soldier(weapon_rig(Layers::none()));
    hero.rig().weapons[0].rotation_offset = Vec3::Y * 20.0;
    hero.step();
    assert_turned_like(hero.rotation("Weapon"), turn(Vec3::Y, 20.0));
    assert_near(hero.at("Weapon"), hero.animated().at("Weapon"), 1e-5);
    assert_same_transform(hero.world("RightHand"), hero.animated().world("RightHand"), 1e-5);
}

#[test]
fn nothing_accumulates_over_ten_thousand_frames() {
    let fresh = soldier(weapon_rig(Layers::new()));
    let (mut rng, mut hero) = (Rng::with_seed(3), fresh.clone().solved());
    (0..10_000).for_each(|_| play(&mut hero, &mut rng));
    *hero.input() = Default::default();
    jitter_pose(&mut hero, &mut rng, 0.0);
    hero.wait(5.0);
    assert_same_pose(&hero, &fresh.solved(), 2e-5);
}

#[test]
fn a_restored_state_replays_the_same_bits() {
    let (mut rng, mut hero) = (Rng::with_seed(4), soldier(weapon_rig(Layers::new())));
    (0..100).for_each(|_| play(&mut hero, &mut rng));
    let mut twin = soldier(hero.rig().clone());
    twin.restore(&hero.saved());
    for _ in 0..100 {
        play(&mut twin, &mut rng.clone());
        play(&mut hero, &mut rng);
        assert_eq!(bits(&twin.character), bits(&hero.character));
    }
}

#[test]
fn a_mirrored_turned_or_distant_root_gives_the_same_local_pose() {
    let far = Transform::at(vec3(1e4, 0.0, -1e4)).with_rotation(turn(Vec3::ONE, 70.0));
    for placement in [far, Transform::IDENTITY.with_scale(vec3(-1.0, 1.0, 1.0))] {
        let mut plain = soldier(weapon_rig(Layers::new()));
        let (mut rng, mut placed) = (Rng::with_seed(5), plain.clone().placed(placement));
        for _ in 0..100 {
            play(&mut placed, &mut rng.clone());
            play(&mut plain, &mut rng);
        }
        for node in plain.skeleton.nodes() {
            assert_same_transform(
                placed.local(&node.name).to_affine(),
                plain.local(&node.name).to_affine(),
                1e-4,
            );
        }
    }
}

/// Logs each hook, with how far the right hand is from its target. Its update lifts the weapon.
struct Spy(&'static str, Arc<Mutex<Vec<String>>>);

impl Spy {
    fn log(&self, hook: &str, rig: &WeaponView) {
        let [bone, target] =
            [rig.bone(LimbEnd::RightHand), rig.target(LimbEnd::RightHand)].map(Option::unwrap);
        let gap = bone.translation.distance(target.translation);
        self.1.lock().unwrap().push(format!("{} {hook} {gap:.2}", self.0));
    }
}

impl WeaponLayer for Spy {
    fn pre_update(&self, rig: &mut WeaponView) {
        self.log("pre", rig);
    }

    fn update(&self, rig: &mut WeaponView) {
        self.log("update", rig);
        rig.offset_master(Vec3::Y * 0.02, Vec3::ZERO);
    }

    fn post_update(&self, rig: &mut WeaponView) {
        self.log("post", rig);
        rig.offset_master(Vec3::Z * 0.03, Vec3::ZERO);
    }
}

#[test]
fn the_hooks_run_in_order_around_the_ik() {
    let log = Arc::new(Mutex::default());
    let rig = weapon_rig(Layers::none())
        .layer(CustomLayer::after(LayerKind::Motion, Spy("b", Arc::clone(&log))))
        .layer(CustomLayer::before(LayerKind::Look, Spy("a", Arc::clone(&log))));
    let hero = soldier(rig).solved();
    let want = [
        "a pre 0.00",
        "b pre 0.00",
        "a update 0.00",
        "b update 0.02",
        "a post 0.00",
        "b post 0.03",
    ];
    assert_eq!(*log.lock().unwrap(), want);
    let moved = |bone| hero.at(bone) - hero.animated().at(bone);
    assert_near(moved("RightHand"), vec3(0.0, 0.04, 0.0), 1e-5);
    assert_near(moved("Weapon"), vec3(0.0, 0.04, 0.06), 1e-5);
}

/// Rolls the weapon about the right arm's line, so that only the elbow's hint can move the elbow.
struct Roll(Vec3);

impl WeaponLayer for Roll {
    fn update(&self, rig: &mut WeaponView) {
        let (master, hand) = (rig.master(), rig.target(LimbEnd::RightHand).unwrap().translation);
        let roll = turn(self.0, 40.0);
        rig.set_master(
            Transform::at(hand + roll * (master.translation - hand))
                .with_rotation(roll * master.rotation),
        );
    }
}

#[test]
fn a_layer_carries_the_elbows_or_leaves_them_and_its_weight_is_smoothed() {
    let rest = soldier(weapon_rig(Layers::none())).solved();
    let (line, elbow) =
        (rest.at("RightHand") - rest.at("RightArm"), rest.at("RightElbow") - rest.at("RightArm"));
    for (elbow_weight, degrees) in [(0.0, 0.0), (0.5, 20.0), (1.0, 40.0)] {
        let mut layer = CustomLayer::after(LayerKind::Look, Roll(line));
        layer.elbow_weight = elbow_weight;
        let mut hero = soldier(weapon_rig(Layers::none()).layer(layer)).solved();
        assert_near(hero.at("RightElbow") - hero.at("RightArm"), turn(line, degrees) * elbow, 1e-4);

        hero.rig().layers.custom[0].weight = 0.0;
        hero.step_on(&NoPhysics, 0.1);
        assert_close(
            degrees_apart(hero.rotation("Weapon"), Quat::IDENTITY),
            40.0 * (-1.2f32).exp(),
            0.01,
        );
    }
}

#[test]
fn bad_input_leaves_the_animation_and_is_recovered_from() {
    let mishaps: [fn(&mut WeaponRig, f32); 7] = [
        |rig, bad| rig.input.look.y = bad,
        |rig, bad| rig.input.movement.z = bad,
        |rig, bad| rig.weapons[0].pivot.x = bad,
        |rig, bad| rig.layers.hands.right_offset.position.x = bad,
        |rig, bad| rig.graph_weight = bad,
        |rig, _| rig.layers.sway.weight = f32::NAN,
        |rig, _| rig.input.equip = 1,
    ];
    let fresh = soldier(weapon_rig(Layers::new()));
    for (mishap, bad) in
        mishaps.into_iter().flat_map(|each| [f32::NAN, f32::INFINITY, 3e30].map(|bad| (each, bad)))
    {
        let mut hero = fresh.clone().solved();
        mishap(hero.rig(), bad);
        hero.step();
        assert_eq!(hero.status(), Status::BadInput, "{:?}", hero.rig());
        assert_eq!(bits(&hero.character), bits(&hero.animated().character));
        *hero.rig() = weapon_rig(Layers::new());
        assert_eq!(bits(&hero.solved().character), bits(&fresh.clone().solved().character));
    }
}

#[test]
fn bones_that_cannot_work_are_refused_with_the_cause() {
    let refusal = |change: fn(&mut WeaponRig)| {
        let mut rig = weapon_rig(Layers::new());
        change(&mut rig);
        Character::builder(&soldier_skeleton("RightHand")).add("Root", rig).unwrap_err().to_string()
    };
    assert!(refusal(|rig| rig.weapons.clear()).starts_with("weapons is empty"));
    assert!(refusal(|rig| rig.bones.camera = "".into()).starts_with("camera is empty"));
    assert!(refusal(|rig| rig.weapons[0].bone = "Spine".into()).contains("is above \"RightHand\""));
    assert!(refusal(|rig| rig.weapons[0].grip = "Head".into()).contains("is not above \"Head\""));
    assert!(refusal(|rig| rig.bones.spine.reverse()).starts_with("spine \"Spine2\" is not above"));
}

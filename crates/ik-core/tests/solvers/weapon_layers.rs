//! Each of a weapon rig's built-in layers.

use ik_core::weapon::{
    Aim, Collision, Hands, Layers, Locomotion, Look, Motion, Offset, Recoil, Sway,
};
use ik_core::{Cast, Caster, Ground, Hit, NoPhysics, Transform};

use crate::support::*;

fn with(layers: Layers) -> Puppet {
    soldier(weapon_rig(layers)).solved()
}

#[track_caller]
fn assert_on_the_camera_s_line(hero: &Puppet, sight: &str) {
    let (_, rotation, position) = hero.seen_from("Camera", sight).to_scale_rotation_translation();
    assert_near(position, Vec3::Z * 0.2, 5e-5);
    assert_turned_like(rotation, Quat::IDENTITY);
}

#[test]
fn the_look_is_spread_by_shares_and_adds_up() {
    let mut hero = with(Layers::none().look(Look::new().yaw_shares([1.0, 0.0, 3.0])));
    let rest = hero.clone();
    hero.input().look = Vec3::Y * 60.0;
    hero.step();
    assert_turned_like(hero.rotation("Spine1"), turn(Vec3::Y, 15.0) * rest.rotation("Spine1"));
    hero.input().look = vec3(-40.0, 60.0, 20.0);
    hero.step();
    assert_turned_like(
        hero.rotation("Camera"),
        turn(Vec3::Y, 60.0) * turn(Vec3::X, -40.0) * turn(Vec3::Z, 20.0),
    );
    assert_same_transform(
        hero.seen_from("Camera", "Weapon"),
        rest.seen_from("Camera", "Weapon"),
        1e-5,
    );
}

#[test]
fn aimed_and_settled_each_sight_is_on_the_camera_s_line() {
    for holder in ["RightHand", "Root", "Spine2"] {
        let mut hero =
            Puppet::new(&soldier_skeleton(holder), "Root", weapon_rig(Layers::new())).solved();
        let input = hero.input();
        (input.aim, input.crouch, input.look, input.movement) =
            (true, true, vec3(25.0, -40.0, 10.0), Vec3::X);
        hero.authored("Head").rotation *= turn(Vec3::ONE, 8.0);
        hero.wait(2.0);
        assert_on_the_camera_s_line(&hero, "Sight");
        hero.input().sight = 1;
        hero.step();
        assert!(
            hero.seen_from("Camera", "Scope").translation.x < -0.02,
            "the switch should take time"
        );
        hero.wait(1.0);
        assert_on_the_camera_s_line(&hero, "Scope");
    }
}

#[test]
fn a_weapon_out_of_reach_stays_there_and_the_miss_is_reported() {
    let mut hero = with(Layers::new().aim(Aim::new().distance(1.0)));
    assert!(hero.reach().reached);
    hero.input().aim = true;
    hero.wait(0.5);
    assert_close(hero.seen_from("Camera", "Sight").translation.z, 1.0, 1e-4);
    let animated_grip = hero.world("Weapon") * hero.animated().seen_from("Weapon", "RightHand");
    let misses = [
        hero.at("LeftHand") - hero.at("Grip"),
        hero.at("RightHand") - Vec3::from(animated_grip.translation),
    ];
    assert_close(hero.reach().miss, misses[0].length().max(misses[1].length()), 1e-4);
    assert!(!hero.reach().reached);
}

#[test]
fn arms_alone_aim_with_no_weapon_bone() {
    let mut rig = weapon_rig(Layers::new());
    (rig.bones.pelvis, rig.bones.head, rig.weapons[0].bone) = Default::default();
    (rig.bones.spine, rig.bones.left_leg, rig.input.aim) = (Vec::new(), "Nothing".into(), true);
    let hero = soldier(rig).solved();
    assert_on_the_camera_s_line(&hero, "Sight");
    assert_same_transform(hero.world("LeftHand"), hero.world("Grip"), 1e-4);
}

#[test]
fn an_additive_aim_keeps_the_clip_s_motion() {
    let mut hero = with(Layers::none().aim(Aim::new().additive(1.0)));
    hero.input().aim = true;
    hero.wait(0.5);
    assert_on_the_camera_s_line(&hero, "Sight");
    let (aimed, rest) = (hero.at("Sight"), hero.animated().at("Sight"));
    hero.authored("RightElbow").rotation *= turn(Vec3::ONE, 6.0);
    hero.step();
    let motion = hero.animated().at("Sight") - rest;
    assert!(motion.length() > 0.01);
    assert_near(hero.at("Sight") - aimed, motion, 1e-5);
}

/// The weapon as the camera sees it, 15 times a second for two seconds. `act` is given the
/// fifteenth that the frame lies in, and the time at its end.
fn record_weapon(layers: &Layers, fps: u32, act: impl Fn(&mut Puppet, u32, f32)) -> Vec<Affine3A> {
    let (mut hero, mut record_chain) = (with(layers.clone()), Vec::new());
    for frame in 0..2 * fps {
        act(&mut hero, frame * 15 / fps, (frame + 1) as f32 / fps as f32);
        hero.step_on(&NoPhysics, 1.0 / fps as f32);
        if (frame + 1) % (fps / 15) == 0 {
            record_chain.push(hero.seen_from("Camera", "Weapon"));
        }
    }
    record_chain
}

fn assert_same_recording(got: &[Affine3A], want: &[Affine3A]) {
    assert_eq!((got.len(), want.len()), (30, 30));
    got.iter().zip(want).for_each(|(got, want)| assert_same_transform(*got, *want, 2e-5));
}

#[test]
fn a_turn_sways_alike_at_15_and_240_fps_and_by_the_look_or_the_root() {
    let yaw = |time: f32| 180.0 * time.min(1.0);
    let by_look = |hero: &mut Puppet, tick, time| {
        (hero.input().look.y, hero.input().movement.x) =
            (yaw(time), f32::from((3..9).contains(&tick)));
    };
    let by_root = |hero: &mut Puppet, tick, time| {
        by_look(hero, tick, 0.0);
        hero.character.set_placement(Transform::IDENTITY.with_rotation(turn(Vec3::Y, yaw(time))));
    };
    // At the end of the turn: 180° a second for 0.02 s, and a lead that has filled its zone.
    for (free_aim, degrees) in [(0.0, -3.6), (5.0, 1.4)] {
        let layers = Layers::none().sway(Sway::new().free_aim(free_aim));
        let slow = record_weapon(&layers, 15, by_look);
        assert_close(slow[14].z_axis.x.asin().to_degrees(), degrees, 0.01);
        assert_same_recording(&record_weapon(&layers, 240, by_look), &slow);
        assert_same_recording(&record_weapon(&layers, 240, by_root), &slow);
    }
}

#[test]
fn a_burst_recoils_alike_at_15_and_240_fps_and_by_its_seed() {
    let burst = |hero: &mut Puppet, tick, _| hero.input().fire = (3..18).contains(&tick);
    for rate in [10.0, 13.7, 40.0] {
        let layers = |seed| Layers::none().recoil(Recoil::new().rate(rate).kick(0.01).seed(seed));
        let slow = record_weapon(&layers(1), 15, burst);
        assert!(slow[16].translation.z < slow[0].translation.z - 0.005);
        assert_same_recording(&record_weapon(&layers(1), 240, burst), &slow);
        assert!(!record_weapon(&layers(2), 15, burst)[16].abs_diff_eq(slow[16], 1e-3));
    }
}

#[test]
fn a_single_shot_peaks_at_its_kick_and_recovers() {
    let shots: [fn(&mut Puppet); 2] =
        [|hero| hero.input().fire = true, |hero| hero.input().shots += 1];
    for shoot in shots {
        let mut hero = with(
            Layers::none().recoil(Recoil::new().automatic(false).scatter(Vec3::ZERO).rise(0.0)),
        );
        let (rest, mut peak) = (hero.at("Weapon"), 0.0f32);
        shoot(&mut hero);
        for _ in 0..500 {
            hero.step_on(&NoPhysics, 0.002);
            peak = peak.max(rest.z - hero.at("Weapon").z);
        }
        assert_close(peak, 0.025, 1e-4);
        assert_near(hero.at("Weapon"), rest, 1e-5);
    }
}

#[test]
fn a_reload_frees_the_left_hand_and_the_right_takes_its_offset() {
    let mut hero = with(
        Layers::none().hands(Hands::new().right_offset(Offset::new().position(Vec3::Y * 0.02))),
    );
    let animated = hero.animated();
    assert_near(hero.at("RightHand"), animated.at("RightHand") + Vec3::Y * 0.02, 1e-5);
    assert_near(hero.at("Weapon"), animated.at("Weapon"), 1e-5);
    hero.input().reload = true;
    for want in [animated.at("Grip").midpoint(animated.at("LeftHand")), animated.at("LeftHand")] {
        hero.wait(0.1);
        assert_near(hero.at("LeftHand"), want, 1e-5);
    }
}

#[test]
fn locomotion_bobs_crouches_and_steadies_the_spine() {
    let mut hero = with(Layers::none().locomotion(Locomotion::new()));
    let rest = hero.clone();
    hero.input().movement = Vec3::Z * 1.5;
    hero.wait(2.25);
    let pivot = |hero: &Puppet| hero.world("Weapon").transform_point3(vec3(0.0, 0.03, 0.06));
    assert_near(pivot(&hero), pivot(&rest) + Vec3::X * 0.006, 1e-5);

    hero.input().crouch = true;
    hero.authored("Hips").rotation = turn(Vec3::Y, 20.0) * rest.rotation("Hips");
    for (sprint, degrees) in [(false, 0.0), (true, 6.0)] {
        hero.input().sprint = sprint;
        hero.wait(0.5);
        assert_turned_like(hero.rotation("Camera"), turn(Vec3::Y, degrees));
    }
    assert_near(hero.at("Hips"), rest.at("Hips") - Vec3::Y * 0.25, 1e-5);
    assert!(hero.at("LeftKnee").z > 0.2);
}

/// A wall across the character's path, at this z.
struct Wall(f32);

impl Ground for Wall {
    fn cast(&self, _: &Caster, casts: &[Cast], hits: &mut [Option<Hit>]) {
        for (cast, hit) in casts.iter().zip(hits) {
            let distance = (self.0 - cast.origin.z) / cast.direction.z;
            let point = cast.origin + cast.direction * distance;
            *hit = (0.0..=cast.length)
                .contains(&distance)
                .then(|| Hit::new(distance, point, Vec3::NEG_Z));
        }
    }
}

#[test]
fn a_wall_pulls_the_weapon_back_and_then_raises_it() {
    let mut hero = with(Layers::none().collision(Collision::new()));
    for (wall, is_raised) in [(0.92, false), (0.8, true), (0.55, true), (2.0, false)] {
        (0..60).for_each(|_| hero.step_on(&Wall(wall), DT));
        let clear = (wall - 0.08).min(0.9);
        assert!(
            (clear - 0.06..clear + 1e-4).contains(&hero.at("Muzzle").z),
            "{}",
            hero.at("Muzzle")
        );
        assert_eq!(hero.axis("Muzzle", Vec3::Z).y > 1e-4, is_raised);
    }
}

#[test]
fn a_motion_plays_once_when_asked_and_at_a_swap() {
    let mut rig = weapon_rig(Layers::none().motion(Motion::new()));
    rig.weapons.push(rig.weapons[0].clone().pivot(Vec3::ZERO));
    let mut hero = soldier(rig).solved();
    let rest = hero.at("Weapon");
    hero.input().equip = 1;
    for (seconds, dip) in [(0.2, 0.04), (1.0, 0.0)] {
        hero.wait(seconds);
        assert_near(hero.at("Weapon"), rest - Vec3::Y * dip, 1e-5);
    }
    hero.rig().layers.motion.list[1].plays += 1;
    for (seconds, dip) in [(0.1, 0.035), (1.0, 0.0)] {
        hero.wait(seconds);
        assert_near(hero.at("Weapon"), rest - Vec3::Y * dip, 1e-5);
    }
}

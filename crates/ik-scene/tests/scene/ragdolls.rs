//! Ragdolls in scenes.

use glam::Vec3;
use ik_core::{Cast, Caster, MoveInput, Mover, RagdollState, RagdollStatus};
use ik_scene::{Options, Scene};

use crate::support::*;

const FLOOR: &str = r#"(name: "Floor", position: (0, -0.5, 0), components: [Collider(shape: Box(size: (40, 1, 40)))]),"#;

fn hero(components: &str) -> String {
    format!(r#"(name: "Hero", model: "builtin:mannequin", components: [{components}]),"#)
}

fn status(scene: &Scene) -> RagdollStatus {
    (*scene.world().get::<&RagdollStatus>(entity(scene, "Hero")).unwrap()).clone()
}

#[test]
fn a_fall_is_the_same_at_any_frame_rate() {
    let lying = |fps: f64| {
        let entities =
            FLOOR.to_owned() + &hero(r#"AnimationPlayer(clip: "Walk"), Ragdoll(mode: Limp)"#);
        let mut scene =
            Scene::from_text(&text(&entities), "s.ron", &Options::default().fps(fps)).unwrap();
        play(&mut scene, 7 * fps as u32);
        assert!(status(&scene).resting);
        ["Head", "LeftHand", "RightFoot"].map(|bone| at(&scene, bone))
    };
    let usual = lying(60.0);
    for fps in [20.0, 50.0, 144.0] {
        lying(fps).into_iter().zip(usual).for_each(|(got, want)| assert_near(got, want, 1e-3));
    }
}

#[test]
fn with_no_collider_it_lies_on_the_floor_that_feet_use() {
    let mut scene = load(&hero("Ragdoll(mode: Limp)"));
    play(&mut scene, 300);
    assert!((0.05..0.4).contains(&at(&scene, "Hips").y));
}

#[test]
fn it_rides_a_moving_platform() {
    let lift = r#"(name: "Lift", position: (0, -0.5, 0), components: [
        Collider(shape: Box(size: (6, 1, 6))), Motion(velocity: (0.5, 0.5, 0))]),"#;
    let mut scene = load(&(lift.to_owned() + &hero("Ragdoll(mode: Limp)")));
    play(&mut scene, 300);
    let before = at(&scene, "Hips") - at(&scene, "Lift");
    play(&mut scene, 120);
    assert_near(at(&scene, "Hips") - at(&scene, "Lift"), before, 0.02);
    assert!((0.55..0.9).contains(&before.y));
}

#[cfg(feature = "lua")]
#[test]
fn a_keyed_mode_lets_it_fall_and_its_mover_waits_until_it_stands() {
    let script = "function on_hit() ragdoll_hit('Chest', 0, 0, -250) end \
        function on_fall() print('fall') end function on_settle(up) print('settle', up) end \
        function on_rise() print('rise') end function on_stand() print('stand') end";
    let components = format!(
        r#"Locomotion(clips: ["Idle", "Walk"]), FootIk(), Mover(input: (velocity: (0, 0, 1))), Ragdoll(),
        Script(source: "{script}"), Events(list: [(time: 1, name: "hit")]),
        Tracks(list: [(path: "Ragdoll.mode", keys: [(time: 0, value: Powered), (time: 7, value: Powered)])])"#
    );
    let mut scene = load(&(FLOOR.to_owned() + &hero(&components)));
    let (mut printed, mut roots) = (Vec::new(), Vec::new());
    while scene.time() < 10.0 {
        scene.step();
        printed.extend_from_slice(scene.printed());
        roots.push((status(&scene).state, at(&scene, "Hero")));
    }
    assert_eq!(printed, ["fall", "settle\ttrue", "rise", "stand"]);
    for state in [RagdollState::Limp, RagdollState::GettingUp] {
        let mut during = roots.iter().filter(|(other, _)| *other == state).map(|&(_, root)| root);
        assert_near(during.next().unwrap(), during.next_back().unwrap(), 0.02);
    }
    assert!(roots[430].1.z < 0.5 && roots[599].1.z > roots[430].1.z + 1.5);
}

#[test]
fn a_player_who_runs_and_jumps_into_walls_and_ledges_stays_up() {
    let level = r#"(name: "Wall", position: (0, 1, 3), components: [Collider(shape: Box(size: (40, 2, 1)))]),
        (name: "Ledge", position: (0, 0.4, -3), components: [Collider(shape: Box(size: (40, 0.8, 1)))]),
        (name: "Back", position: (0, 2, -4), components: [Collider(shape: Box(size: (40, 4, 1)))]),"#;
    let hero = hero(
        r#"Locomotion(clips: ["Idle", "Walk", "Run"]), Mover(radius: 0.2), Ragdoll(mode: Powered)"#,
    );
    let mut scene = load(&[FLOOR, level, &hero].concat());
    let (hero, mut rng) = (entity(&scene, "Hero"), fastrand::Rng::with_seed(3));
    for turn in 0..24 {
        let velocity = Vec3::new(2.0 * rng.f32() - 1.0, 0.0, if turn % 4 < 2 { 5.0 } else { -5.0 });
        scene.world().get::<&mut Mover>(hero).unwrap().input =
            MoveInput::new().velocity(velocity).jump(rng.bool());
        play(&mut scene, rng.u32(30..70));
        assert_eq!(status(&scene).state, RagdollState::Powered, "turn {turn}");
    }
}

#[test]
fn a_collider_on_a_bone_has_this_frames_pose() {
    let mut scene = load(
        r#"(name: "Hero", model: "builtin:mannequin", components: [AnimationPlayer(clip: "Run")],
            bones: {"LeftHand": [Collider(shape: Ball(radius: 0.1))]})"#,
    );
    for _ in 0..30 {
        scene.step();
        let (ray, mut hits) =
            (Cast::ray(at(&scene, "LeftHand") + Vec3::X, Vec3::NEG_X, 2.0), [None]);
        scene.with_ground(|ground| ground.cast(&Caster::default(), &[ray], &mut hits));
        assert_near(hits[0].unwrap().point, at(&scene, "LeftHand") + Vec3::X * 0.1, 1e-4);
    }
}

#[cfg(feature = "lua")]
#[test]
fn the_shipped_hero_staggers_falls_down_the_stairs_and_walks_on() {
    let mut scene = shipped("ragdoll.ron", &Options::default());
    let mut states = Vec::new();
    while scene.time() < 12.0 {
        scene.step();
        if states.last().is_none_or(|&(last, _)| last != status(&scene).state) {
            states.push((status(&scene).state, at(&scene, "Hero")));
        }
    }
    use RagdollState::{GettingUp, Limp, Powered};
    let [(Powered, start), (Limp, top), (GettingUp, bottom), (Powered, _)] = states[..] else {
        panic!("{states:?}");
    };
    assert!(top.x < start.x - 0.4 && top.y > 1.7 && bottom.y < 0.6, "{states:?}");
    assert!(at(&scene, "Hero").z > bottom.z + 1.0 && at(&scene, "Head").y > 1.5);
    assert!(scene.warnings().is_empty() && scene.script_errors().is_empty());
}

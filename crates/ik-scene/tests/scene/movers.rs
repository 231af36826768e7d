//! `Mover` and `NavAgent` in scenes.

use glam::{Vec3, Vec3Swizzles};
use ik_scene::{Options, Scene};
use ik_world::{MoverStatus, Name, NavState, Transform};

use crate::support::*;

const FLOOR: &str =
    "(position: (0, -0.5, 0), components: [Collider(shape: Box(size: (24, 1, 24)))]),";

fn on_floor(entities: &str) -> Scene {
    load(&format!("{FLOOR}\n{entities}"))
}

fn status(scene: &Scene, name: &str) -> MoverStatus {
    MoverStatus::clone(&scene.world().get::<&MoverStatus>(entity(scene, name)).unwrap())
}

/// What scripts print, with the frame.
fn log(scene: &mut Scene, frames: u32) -> Vec<(u64, String)> {
    let frame = |_| {
        scene.step();
        Vec::from_iter(scene.printed().iter().map(|line| (scene.frame(), line.clone())))
    };
    let lines = (0..frames).flat_map(frame).collect();
    assert!(scene.script_errors().is_empty(), "{:?}", scene.script_errors());
    lines
}

fn warnings(scene: &Scene) -> Vec<String> {
    scene.warnings().iter().map(ToString::to_string).collect()
}

#[test]
fn tracks_give_the_input_and_a_script_hears_the_jump_and_the_landing() {
    let mut scene = on_floor(
        r#"(name: "Hero", components: [Mover(), Tracks(list: [
            (path: "Mover.input.velocity", ease: Step, keys: [(value: (2, 0, 0)), (time: 1.01, value: (0, 0, 0))]),
            (path: "Mover.input.jump", keys: [(value: false), (time: 0.5, value: true), (time: 0.6, value: false)]),
        ]), Script(source: "function on_jump() print('up') end function on_land() print(get('MoverStatus.grounded')) end")])"#,
    );
    // The 55th frame of a jump of 0.903 s lands, and scripts get the event in the next.
    assert_eq!(log(&mut scene, 120), [(31, "up".into()), (85, "true".into())]);
    assert_near(at(&scene, "Hero"), [2.0, 0.0, 0.0], 1e-3);
}

#[test]
fn a_script_switches_between_the_player_and_the_ai() {
    let mut scene = on_floor(
        r#"(name: "Flag", position: (-3, 0, 0)),
        (name: "Hero", components: [Mover(), NavAgent(), Events(list: [(time: 1, name: "tire")]), Script(source: "
            function on_ready() mover_set_velocity(0, 0, 2) nav_set_target_entity('Flag') end
            function on_tire() print(nav_state()) mover_set_driver('Ai') end
            function on_arrive()
                print(nav_state())
                mover_set_driver('Player') mover_set_velocity(0, 0, 0) mover_set_facing(1, 0, 0) mover_jump()
            end
            function on_land() print(nav_state()) end
        ")])"#,
    );
    let lines = Vec::from_iter(log(&mut scene, 330).into_iter().map(|(_, line)| line));
    assert_eq!(lines, ["Idle", "Arrived", "Idle"]);
    assert_near(at(&scene, "Hero"), [-3.0, 0.0, 0.0], 0.02);
    assert_near(pose(&scene, "Hero").rotation * Vec3::Z, Vec3::X, 1e-3);
}

#[test]
fn an_agent_goes_round_every_shape_over_hills_and_up_stairs_the_same_on_every_run() {
    let level = r#"(position: (0, -1, 0), components: [Collider(shape: Terrain(size: 30, height: 1, hill_size: 5))]),
        (position: (0, 0, -8), components: [Collider(shape: Ball(radius: 2))]),
        (position: (1, 0, -4), rotation: (0, 0, 90), components: [Collider(shape: Capsule(radius: 1, height: 6))]),
        (position: (0, -1, 0), components: [Collider(shape: Stairs(steps: 15, rise: 0.2, run: 0.3, width: 2))]),
        (position: (0, 1.9, 6.5), components: [Collider(shape: Box(size: (4, 0.2, 4)))]),
        (name: "Hero", position: (0, -5, -12), components: [Mover(driver: Ai), NavAgent(target_position: (0, 2, 7), speed: 3)])"#;
    let mut scene = load(level);
    assert!(status(&scene, "Hero").grounded && at(&scene, "Hero").y > -1.0);
    for _ in 0..720 {
        scene.step();
        assert!(status(&scene, "Hero").grounded, "at {}", at(&scene, "Hero"));
    }
    assert_eq!(status(&scene, "Hero").nav, NavState::Arrived, "at {}", at(&scene, "Hero"));
    assert_near(at(&scene, "Hero"), [0.0, 2.0, 7.0], 0.02);
    assert_eq!(scene.hash(), hash_after(load(level), 720));
}

/// `IK_SEEDS` asks for a longer search.
#[test]
fn an_agent_arrives_through_a_door_past_crates_and_up_stairs_however_the_level_is_turned() {
    for seed in 0..std::env::var("IK_SEEDS").map_or(6, |count| count.parse().unwrap()) {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut between = |low: f32, high: f32| low + random.f32() * (high - low);
        let block = |[x, z]: [f32; 2], size: [f32; 3], yaw: f32| {
            let shape = format!("Box(size: {:?})", <(f32, f32, f32)>::from(size));
            format!(
                "(position: ({x}, 0, {z}), rotation: (0, {yaw}, 0), components: [Collider(shape: {shape})]),"
            )
        };
        let (door, rise, yaw) = (between(0.8, 1.0), between(0.1, 0.3), between(0.0, 360.0));
        let mut level = FLOOR.to_owned();
        level.extend(
            [-1.0, 1.0].map(|x| block([x * (6.0 + door / 2.0), -7.0], [12.0, 4.0, 0.2], 0.0)),
        );
        for _ in 0..12 {
            let size = [between(0.2, 2.0), between(0.1, 2.0), between(0.2, 2.0)];
            level += &block([between(-4.0, 4.0), between(-4.0, 1.0)], size, between(0.0, 90.0));
        }
        let mut scene = load(&format!(
            r#"(position: ({yaw}, 0, 0), rotation: (0, {yaw}, 0), children: [{level}
                (position: (0, 0, 4), components: [Collider(shape: Stairs(steps: 8, rise: {rise}, width: 1))]),
                (name: "Top", position: (0, {}, 6.25)),
                (name: "Hero", position: (3, 0, -9), components: [Mover(driver: Ai), NavAgent(target: "Top", speed: 4)]),
            ])"#,
            8.0 * rise
        ));
        play(&mut scene, 720);
        assert_eq!(status(&scene, "Hero").nav, NavState::Arrived, "seed {seed}");
        assert_near(at(&scene, "Hero"), at(&scene, "Top"), 0.02);
    }
}

#[test]
fn an_agent_passes_under_a_beam_once_it_has_crouched() {
    let mut scene = on_floor(
        r#"(position: (0, 2.3, 2), components: [Collider(shape: Box(size: (24, 2, 0.5)))]),
        (name: "Hero", components: [Mover(driver: Ai), NavAgent(target_position: (0, 0, 4)), Tracks(list: [
            (path: "Mover.height", keys: [(time: 0.5, value: 1.8), (time: 1, value: 1.1)]),
        ])])"#,
    );
    assert_eq!(status(&scene, "Hero").nav, NavState::NoRoute);
    play(&mut scene, 240);
    assert_near(at(&scene, "Hero"), [0.0, 0.0, 4.0], 0.02);
}

#[test]
fn no_route_is_a_state_an_event_and_a_warning_and_only_static_colliders_cause_it() {
    let fenced = |fence: &str| {
        on_floor(&format!(
            r#"(position: (0, 1, 2), components: [Collider(shape: Box(size: (24, 2, 0.5)){fence}]),
(name: "Hero", components: [Mover(driver: Ai), NavAgent(target_position: (0, 0, 5)),
    Script(source: "function on_no_route() print(nav_state()) end")])"#
        ))
    };
    let mut scene = fenced(")");
    assert_eq!(log(&mut scene, 130), [(1, "NoRoute".into())]);
    assert_near(at(&scene, "Hero"), Vec3::ZERO, 1e-3);
    let [warning] = &warnings(&scene)[..] else { panic!("{:?}", scene.warnings()) };
    assert!(warning.starts_with("s.ron:4:") && warning.contains("no route from"), "{warning}");

    for passable in [", sensor: true)", "), Motion(velocity: (0, 9, 0))"] {
        let mut scene = fenced(passable);
        play(&mut scene, 240);
        assert_near(at(&scene, "Hero"), [0.0, 0.0, 5.0], 0.02);
    }
}

#[test]
fn a_target_that_matches_nothing_has_no_route() {
    let scene = on_floor(
        r#"(name: "Flag"), (name: "Hero", components: [Mover(driver: Ai), NavAgent(target: "Flga")])"#,
    );
    assert_eq!(status(&scene, "Hero").nav, NavState::NoRoute);
    assert!(warnings(&scene)[0].contains("Flag"), "{:?}", scene.warnings());
}

#[test]
fn a_humanoid_rides_a_platform_with_its_feet_on_it_and_not_on_its_own_capsule() {
    let mut scene = load(
        r#"(name: "Deck", components: [Collider(shape: Box(size: (4, 1, 4))), Motion(velocity: (1, 0.5, 0), spin: (0, 45, 0))]),
        (name: "Stage", position: (5, 0, 0), rotation: (0, 90, 0), children: [
            (name: "Hero", model: "builtin:mannequin", position: (0, 0.5, -4), components: [Mover(), FootIk()],
                children: [(position: (0, 0.2, 0), components: [Collider(shape: Capsule(radius: 0.2, height: 0.41))])]),
        ])"#,
    );
    let ankle = at(&load(r#"(model: "builtin:mannequin")"#), "LeftFoot").y;
    play(&mut scene, 120);
    assert_near(at(&scene, "Hero"), [2.0, 1.5, -1.0], 2e-3);
    assert!((at(&scene, "LeftFoot").y - 1.5 - ankle).abs() < 5e-3, "{}", at(&scene, "LeftFoot"));
}

#[test]
fn overrides_reach_the_input() {
    let options = Options::default().set("Hero.Mover.input.velocity.x=3".parse().unwrap());
    let text = text(&format!(r#"{FLOOR} (name: "Hero", components: [Mover()])"#));
    let mut scene = Scene::from_text(&text, "s.ron", &options).unwrap();
    play(&mut scene, 60);
    assert!(at(&scene, "Hero").xz().distance([3.0, 0.0].into()) < 1e-3);
}

#[test]
fn mistakes_are_refused_at_their_location() {
    let vast = "(components: [Collider(shape: Terrain(size: 10000, hill_size: 2000))]),";
    for (ground, components, says) in [
        (FLOOR, "Mover(radius: -1)", "`radius` must be from 0.01 to 100"),
        (FLOOR, "Mover(driver: Ai)", "needs a `NavAgent`"),
        (FLOOR, "NavAgent()", "needs a `Mover`"),
        ("", "Mover()", "needs a `Collider`"),
        (vast, "Mover(), NavAgent(cell_size: 0.01)", "a level of 10000 by 10000 m is too large"),
        (FLOOR, "Mover(driver: Ai), NavAgent(cell_size: 0.0001)", "`cell_size` must be from"),
        (FLOOR, "Mover(driver: Ai), NavAgent(sped: 1)", "sped"),
        (FLOOR, "Mover(radius: -1), NavAgent()", "`radius` must be from"),
    ] {
        let problems = load_errors(try_load(&format!("{ground}\n(components: [{components}])")));
        assert!(
            matches!(&problems[..], [it] if it.starts_with("s.ron:3:") && it.contains(says)),
            "{problems:?}"
        );
    }
}

#[test]
fn a_target_is_found_that_leaves_the_number_of_entities_as_it_was() {
    let mut scene =
        on_floor(r#"(name: "Hero", components: [Mover(driver: Ai), NavAgent(target: "Door")]),"#);
    let prop = scene.world_mut().spawn((Transform::IDENTITY,));
    play(&mut scene, 180);
    assert_eq!(status(&scene, "Hero").nav, NavState::NoRoute);
    scene.world_mut().despawn(prop).unwrap();
    scene.world_mut().spawn((Name::from("Door"), Transform::at(Vec3::X)));
    play(&mut scene, 180);
    assert_eq!(status(&scene, "Hero").nav, NavState::Arrived);
}

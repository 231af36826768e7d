//! Profiles on a game's own skeleton.

use std::sync::Arc;

use glam::{Affine3A, Quat, Vec3};
use hecs::{Entity, World};
use ik_scene::{Profile, SaveError};
use ik_world::*;

use crate::support::*;

fn profile(text: &str) -> Profile {
    Profile::from_text(text, "p.ron").unwrap()
}

pub struct Game {
    pub world: World,
    runtime: IkRuntime,
    pub hero: Entity,
    model: ModelInstance,
}

impl Game {
    pub fn with(text: &str) -> Self {
        let mut world = World::new();
        let hero = world.spawn((Transform::IDENTITY,));
        let model = spawn_model(&mut world, hero, &Arc::new(ik_samples::mannequin())).unwrap();
        let mut game = Self { world, runtime: IkRuntime::new(), hero, model };
        game.apply(text);
        game
    }

    fn apply(&mut self, text: &str) {
        assert!(profile(text).apply(&mut self.world, self.hero).unwrap().is_empty());
    }

    fn play(&mut self, frames: u32) -> Vec<Affine3A> {
        (0..frames).for_each(|_| self.runtime.update(&mut self.world, &NoPhysics, 1.0 / 60.0));
        self.model
            .nodes()
            .iter()
            .map(|&node| self.world.get::<&GlobalTransform>(node).unwrap().0)
            .collect()
    }

    pub fn bone(&self, name: &str) -> Entity {
        self.model.find(name).unwrap()
    }

    pub fn on<C: hecs::Component>(&self, bone: &str) -> Option<hecs::RefMut<'_, C>> {
        self.world.get::<&mut C>(self.model.find(bone).unwrap_or(self.hero)).ok()
    }
}

const ANIMATED_PROFILE: &str = r#"(
    components: [AnimationPlayer(clip: "Walk", layers: [(clip: "Idle", mask: ["Neck"])])],
    bones: {
        "LeftArm": [SpringBones(tip: "LeftHand")],
        "Head": [LookAt(target_position: (5, 1, 3), turn_speed: 20)],
    })"#;

#[test]
fn a_reload_changes_no_bit_of_what_is_running() {
    let [mut reloaded, mut left_alone] =
        [Game::with(ANIMATED_PROFILE), Game::with(ANIMATED_PROFILE)];
    for game in [&mut reloaded, &mut left_alone] {
        game.play(20);
        game.on::<AnimationPlayer>("").unwrap().play("Run", 1.0);
        game.play(10);
    }
    let edited = ANIMATED_PROFILE.replace("turn_speed: 20", "turn_speed: 20, max_angle: 80");
    reloaded.apply(&edited.replace(r#"["Neck"])"#, r#"["Neck"]), (weight: 0)"#));
    left_alone.on::<LookAt>("Head").unwrap().max_angle = 80.0;
    assert_eq!(reloaded.on::<LookAt>("Head").unwrap().max_angle, 80.0);
    assert!(reloaded.play(10) == left_alone.play(10));
}

#[test]
fn a_reload_undoes_the_last_version_and_touches_nothing_else() {
    let mut game = Game::with("()");
    let (neck, head) = (game.bone("Neck"), game.bone("Head"));
    game.world.insert_one(neck, LookAt::new().max_angle(11.0)).unwrap();
    game.world.insert_one(head, SpringCollider::new()).unwrap();
    game.apply(r#"(components: [FootIk()], bones: {"Neck": [LookAt()], "Head": [LookAt()]})"#);
    assert_eq!(game.on::<LookAt>("Neck").unwrap().max_angle, 70.0);

    game.apply("(components: [FootIk()])");
    assert!(game.on::<LookAt>("Head").is_none());
    assert_eq!(game.on::<LookAt>("Neck").unwrap().max_angle, 11.0);
    assert!(game.on::<SpringCollider>("Head").is_some() && game.on::<FootIk>("").is_some());
}

#[test]
fn a_reload_changes_only_the_fields_that_were_edited() {
    let first = r#"(components: [Mover(), FootIk(), AnimationPlayer(layers: [(clip: "Idle")])], bones: {
        "Head": [LookAt(target: "Ball", max_angle: 50)],
        "LeftArm": [SpringBones(joints: [(bone: "LeftHand", drag: 1)])],
        "Spine": [ReverseFk(controls: {"Spine1": (1, 0, 0), "Spine2": (2, 0, 0)})],
        "LeftHand": [TwoBoneIk(pole_direction: (0, 0, 1))]})"#;
    let mut game = Game::with(first);
    let steered = LookAt::new().target_position(Vec3::ONE).weight(0.3);
    *game.on::<LookAt>("Head").unwrap() = steered.clone().max_angle(50.0);
    game.on::<Mover>("").unwrap().input.velocity = Vec3::Z;
    game.on::<AnimationPlayer>("").unwrap().layers[0].weight = 0.25;
    game.on::<SpringBones>("LeftArm").unwrap().joints[0].stiffness = Some(9.0);
    game.on::<ReverseFk>("Spine").unwrap().controls.insert("Spine1", Vec3::Y);
    let grip = Quat::from_xyzw(0.1, 0.2, 0.3, 0.9).normalize();
    game.on::<TwoBoneIk>("LeftHand").unwrap().target_rotation = grip;
    game.world.remove_one::<FootIk>(game.hero).unwrap();

    let edits = [
        ("max_angle: 50", "max_angle: 40"),
        ("Mover()", "Mover(radius: 0.5)"),
        (r#""Idle""#, r#""Idle", speed: 2"#),
        ("drag: 1", "drag: 2"),
        (r#", "Spine2": (2, 0, 0)"#, ""),
        ("pole_direction: (0, 0, 1)", ""),
    ];
    game.apply(&edits.iter().fold(first.to_owned(), |text, (old, new)| text.replace(old, new)));
    assert_eq!(*game.on::<LookAt>("Head").unwrap(), steered.max_angle(40.0));
    let walking = Mover::new().input(MoveInput::new().velocity(Vec3::Z));
    assert_eq!(*game.on::<Mover>("").unwrap(), walking.radius(0.5));
    let layer = AnimationLayer::new().clip("Idle").weight(0.25).speed(2.0);
    assert_eq!(game.on::<AnimationPlayer>("").unwrap().layers, [layer]);
    let joint = SpringJoint::new().bone("LeftHand").drag(2.0).stiffness(9.0);
    assert_eq!(game.on::<SpringBones>("LeftArm").unwrap().joints, [joint]);
    assert_eq!(game.on::<ReverseFk>("Spine").unwrap().controls, [("Spine1", Vec3::Y)].into());
    assert_eq!(*game.on::<TwoBoneIk>("LeftHand").unwrap(), TwoBoneIk::new().target_rotation(grip));
    assert!(game.on::<FootIk>("").is_none());
}

#[test]
fn an_edit_of_a_list_finds_its_item_wherever_the_game_has_put_it() {
    // Each layer is its clip, then `!` if the file has set its speed, and `?` if the game its weight.
    let layers =
        |list: &str| {
            Vec::from_iter(list.split_whitespace().map(|word| {
                let layer = AnimationLayer::new().clip(word.trim_end_matches(['!', '?']));
                layer
                    .speed(if word.contains('!') { 2.0 } else { 1.0 })
                    .weight(if word.contains('?') { 0.5 } else { 1.0 })
            }))
        };
    let file = |list| {
        let layer =
            |layer: &AnimationLayer| format!("(clip: \"{}\", speed: {}),", layer.clip, layer.speed);
        format!(
            "(components: [AnimationPlayer(layers: [{}])])",
            String::from_iter(layers(list).iter().map(layer))
        )
    };
    for [before, live, after, expected] in [
        ["Walk", "Run Walk?", "Walk!", "Run Walk!?"],
        ["Walk", "Walk? Run", "Walk Idle", "Walk? Run Idle"],
        ["Walk Run", "Run?", "Walk Run!", "Run!?"],
        ["Walk Run", "Run", "Walk! Run", "Walk! Run"],
        ["Walk Run", "Walk Run? Idle", "Run", "Run? Idle"],
        ["Walk Run", "Walk? Run", "Run Walk", "Run Walk?"],
        ["Walk", "Walk?", "Idle", "Idle?"],
        ["Walk", "Idle", "Walk!", "Idle!"],
    ] {
        let mut game = Game::with(&file(before));
        game.on::<AnimationPlayer>("").unwrap().layers = layers(live);
        game.apply(&file(after));
        assert_eq!(game.on::<AnimationPlayer>("").unwrap().layers, layers(expected), "{expected}");
    }
}

#[test]
fn reloading_a_capture_changes_nothing_whatever_the_game_did_to_a_list() {
    let layers =
        |clips: &[&str]| Vec::from_iter(clips.iter().map(|&clip| AnimationLayer::new().clip(clip)));
    for clips in
        [&["Run", "Idle", "Walk"][..], &["Walk"], &["Walk", "Idle"], &["Idle", "Walk", "Run"]]
    {
        let mut game = Game::with(
            r#"(components: [AnimationPlayer(layers: [(clip: "Idle"), (clip: "Walk")])])"#,
        );
        game.on::<AnimationPlayer>("").unwrap().layers = layers(clips);
        game.play(5);
        let playing = game.on::<AnimationPlayer>("").unwrap().layers.clone();
        game.apply(&Profile::capture(&game.world, game.hero).unwrap().to_ron().unwrap());
        assert_eq!(game.on::<AnimationPlayer>("").unwrap().layers, playing);
    }
}

#[test]
fn a_wrong_profile_changes_nothing() {
    let mut game = Game::with(ANIMATED_PROFILE);
    let settings =
        |game: &Game| Profile::capture(&game.world, game.hero).unwrap().to_ron().unwrap();
    let before = settings(&game);
    for (wrong, said) in [
        (r#"(components: [FootIk()], bones: {"Haed": []})"#, "p.ron:1:34: unknown bone `Haed`"),
        (r#"(components: [FootIk(), AnimationPlayer(clip: "Wlak")])"#, "`Walk`?"),
        ("(components: [FootIk(), FootIk()])", "given twice"),
    ] {
        let error = profile(wrong).apply(&mut game.world, game.hero).unwrap_err();
        assert!(error.to_string().contains(said), "{error}");
        assert_eq!(settings(&game), before);
    }
}

#[test]
fn what_only_a_scene_runs_is_left_out_with_a_warning_and_survives_a_capture() {
    let mut game = Game::with("()");
    let both = profile("(components: [Motion(), FootIk()])");
    let warnings = both.apply(&mut game.world, game.hero).unwrap();
    assert!(
        matches!(&warnings[..], [word] if !word.is_error() && word.to_string().contains("Motion"))
    );
    let text = Profile::capture(&game.world, game.hero).unwrap().to_ron().unwrap();
    assert!(text.contains("[Motion(), FootIk()]"), "{text}");
}

#[test]
fn a_tuned_character_is_captured_saved_and_moves_the_same() {
    let mut tuned = Game::with(ANIMATED_PROFILE);
    let hand = tuned.bone("RightHand");
    let ball = tuned.world.spawn((Transform::at(Vec3::ONE),));
    let reach =
        TwoBoneIk::new().target(ball.as_target()).match_target_rotation(true).soft(Soft::SINE);
    tuned
        .world
        .insert(
            hand,
            (reach, RotationLimit::new().rest(euler_degrees(Vec3::new(120.0, 12.5, 0.0)))),
        )
        .unwrap();
    tuned.on::<SpringBones>("LeftArm").unwrap().stiffness = 100.0 / 3.0;
    let unnamed = Profile::capture(&tuned.world, tuned.hero);
    assert!(matches!(unnamed, Err(SaveError::UnnamedTarget { .. })));
    tuned.world.insert_one(ball, Name::from("Ball")).unwrap();
    let poses = tuned.play(30);

    let folder = folder_with(&[]);
    let path = folder.path().join("hero.ik.ron");
    Profile::capture(&tuned.world, tuned.hero).unwrap().save(&path).unwrap();
    let mut shipped = Game::with(&std::fs::read_to_string(path).unwrap());
    shipped.world.spawn((Transform::at(Vec3::ONE), Name::from("Ball")));
    assert!(shipped.play(30) == poses);
}

/// A game with one component for everything.
struct Bone {
    label: String,
    above: Option<Entity>,
    turn: Quat,
}

impl Host for Bone {
    type Local = Self;
    type World = Affine3A;
    type Parent = Self;
    type Name = Self;

    fn local(bone: &Self) -> Transform {
        Transform::IDENTITY.with_rotation(bone.turn)
    }

    fn set_world(world: &mut Affine3A, solved: Affine3A) {
        *world = solved;
    }

    fn parent(bone: &Self) -> Option<Entity> {
        bone.above
    }

    fn name(bone: &Self) -> &str {
        &bone.label
    }
}

#[test]
fn a_hosts_own_bones_are_found_and_a_limit_keeps_its_rest_over_a_reload() {
    let about_z = |degrees: f32| Quat::from_rotation_z(degrees.to_radians());
    let bone =
        |label: &str, above, turn| (Bone { label: label.into(), above, turn }, Affine3A::ZERO);
    let mut world = World::new();
    let horse = world.spawn(bone("Horse", None, Quat::IDENTITY));
    let rider = world.spawn(bone("Rider", Some(horse), Quat::IDENTITY));
    world.insert_one(rider, CharacterRoot).unwrap();
    world.spawn(bone("Neck", Some(rider), Quat::IDENTITY));
    let neck = world.spawn(bone("Armature|neck", Some(horse), about_z(30.0)));

    let mut runtime = IkRuntime::<Bone>::default();
    for limit in [10.0, 20.0] {
        let text = format!(r#"(bones: {{"Neck": [RotationLimit(swing_limit: {limit})]}})"#);
        profile(&text).apply_with::<Bone>(&mut world, horse).unwrap();
        world.get::<&mut Bone>(neck).unwrap().turn = about_z(120.0);
        runtime.update(&mut world, &NoPhysics, 0.1);
        let up = world.get::<&Affine3A>(neck).unwrap().transform_vector3(Vec3::Y);
        assert_near(up, about_z(30.0 + limit) * Vec3::Y, 1e-4);
    }
}

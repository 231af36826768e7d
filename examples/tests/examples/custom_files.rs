//! A game's own constraint in scenes, profiles and reports.

use std::sync::Arc;

use glam::{Quat, Vec3, vec3};
use hecs::{Entity, World};
use ik_scene::{Cause, Options, Profile, SaveError, Scene};
use ik_tools::report::Recorder;
use ik_world::*;

use crate::gaze::Gaze;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Pace {
    Slow,
    Fast,
}
named_variants!(Pace: Slow, Fast);

settings! {
    pub struct Waypoint {
        target: Target as impl Into<Target> = Target::None,
        facing: Quat = Quat::IDENTITY,
    }
}

settings! {
    /// Has a field of every type, and does nothing.
    pub struct Everything {
        label: Name as impl Into<Name> = Name::default(),
        seed: u32 = 0,
        on: bool = true,
        pace: Pace = Pace::Slow,
        offset: Option<Vec3> = Some(Vec3::ONE),
        soft: Soft = Soft::Off,
        hinge: Hinge = Hinge::new(),
        shares: BoneMap<f32> = BoneMap::default(),
        route: Vec<Waypoint> = Vec::new(),
    }
}

settings! {
    pub struct Unregistered {
        weight: f32 = 1.0,
    }
}

settings! {
    pub struct Collider {
        weight: f32 = 1.0,
    }
}

macro_rules! do_nothing {
    ($($kind:ty),+) => {$(
        impl CustomConstraint for $kind {
            type State = ();

            fn order(&self) -> Order {
                Order::after(Stage::Late)
            }

            fn effective_weight(&self) -> f32 {
                1.0
            }

            fn solve(&self, _: &mut (), _: &mut PoseView) -> Result<(), &'static str> {
                Ok(())
            }
        }
    )+};
}
do_nothing!(Everything, Unregistered, Collider);

struct Idle;

impl PoseStep for Idle {
    fn solve(&self, _: &mut PoseView) {}
}

fn register() {
    register_constraint::<Gaze>().unwrap();
    register_constraint::<Everything>().unwrap();
}

/// Returns the root and the head.
fn spawn_hero(world: &mut World) -> (Entity, Entity) {
    register();
    let hero = world.spawn((Transform::IDENTITY,));
    let bones = spawn_model(world, hero, &Arc::new(ik_samples::mannequin())).unwrap();
    (hero, bones.find("Head").unwrap())
}

fn scene_text(on_hero: &str, limits: &str) -> String {
    register();
    format!(
        r#"Scene(limits: [{limits}], entities: [
    (name: "Bird", position: (1000, 1.6, 0)),
    (name: "Hero", model: "builtin:mannequin", {on_hero} bones: {{
        "Head": [Gaze(target: "Bird", half_life: 0.5 /* lazy */)],
    }}),
])"#
    )
}

#[test]
fn a_profile_keeps_every_type_of_field_exactly() {
    let mut world = World::new();
    let (hero, head) = spawn_hero(&mut world);
    let gate = world.spawn((Name::from("Gate"), Transform::IDENTITY));
    let waypoint = Waypoint::new().facing(euler_degrees(vec3(10.0, 130.0, -25.5)));
    let settings = Everything::new()
        .label("say \"), hi\n")
        .seed(4_000_000_001)
        .on(false)
        .pace(Pace::Fast)
        .offset(None)
        .soft(Soft::Sine { start: 0.5, end: Some(1.25) })
        .hinge(Hinge::new().min(-3.0))
        .shares([("spine.001", 0.25), ("hips", 1.0)].into())
        .route(vec![waypoint.clone().target(gate.as_target()), Waypoint::new()]);
    world.insert_one(head, settings.clone()).unwrap();

    let text = Profile::capture(&world, hero).unwrap().to_ron().unwrap();
    for part in ["pace: Fast", "facing: (10, 130, -25.5)", "hinge: (min: -3)", r#""hips": 1"#] {
        assert!(text.contains(part), "{part} is not in {text}");
    }
    let (twin, twin_head) = spawn_hero(&mut world);
    Profile::from_text(&text, "p.ron").unwrap().apply(&mut world, twin).unwrap();
    let expected = settings.route(vec![waypoint.target("Gate"), Waypoint::new()]);
    assert_eq!(*world.get::<&Everything>(twin_head).unwrap(), expected);
}

#[test]
fn reloading_a_profile_merges_its_edits_and_removes_what_it_dropped() {
    let mut world = World::new();
    let (hero, head) = spawn_hero(&mut world);
    let apply = |world: &mut World, on_head: &str| {
        let text = format!(r#"Profile(bones: {{"Head": [{on_head}]}})"#);
        Profile::from_text(&text, "p.ron").unwrap().apply(world, hero).unwrap();
    };
    apply(&mut world, "Gaze(half_life: 1), Everything(hinge: Hinge(max: 5))");
    world.get::<&mut Gaze>(head).unwrap().weight = 0.5;
    apply(&mut world, "Gaze(half_life: 2)");
    assert_eq!(*world.get::<&Gaze>(head).unwrap(), Gaze::new().half_life(2.0).weight(0.5));
    assert!(!world.satisfies::<&Everything>(head));
}

#[test]
fn a_mistake_in_a_file_is_named_at_its_place() {
    register();
    for (component, place, message) in [
        ("Gaez()", "1:22", "`Gaze`"),
        ("Gaze", "1:22", "expected brackets"),
        ("Gaze(half_lif: 1)", "1:27", "`half_life`"),
        ("Gaze(weight: true)", "1:35", "expected a number for `weight`"),
        ("Gaze(weight: NaN)", "1:35", "finite"),
        ("Gaze(weight: 1, weight: 0)", "1:38", "`weight`"),
        ("Everything(offset: (NaN, 0, 0))", "1:42", "finite"),
        ("Everything(route: [3])", "1:40", "for `route`"),
        ("Gaze(1)", "1:27", "expected a field's name"),
        ("Everything(pace: Fats)", "1:39", "`Fast`"),
        ("Everything(seed: 5000000000)", "1:39", "whole number"),
    ] {
        let text = format!("Profile(components: [{component}])");
        let error = Profile::from_text(&text, "p.ron").unwrap_err();
        assert_eq!(error.problems().len(), 1, "{error}");
        let error = error.to_string();
        assert!(error.contains(&format!("p.ron:{place}")) && error.contains(message), "{error}");
    }
}

#[test]
fn a_scene_runs_it_packed_or_not_and_overrides_and_saves_its_fields() {
    let run = |on_hero: &str, options: &Options| {
        let mut scene = Scene::from_text(&scene_text(on_hero, ""), "s.ron", options).unwrap();
        (0..30).for_each(|_| scene.step());
        assert!(scene.warnings().is_empty(), "{:?}", scene.warnings());
        let head = scene.entities().find(|entity| entity.name == "Head").unwrap().world;
        (head.z_axis.x.atan2(head.z_axis.z).to_degrees(), scene)
    };
    let (yaw, mut scene) = run("", &Options::default());
    assert!((yaw - 45.0).abs() < 0.1, "{yaw}");
    assert_eq!(run("packed: true,", &Options::default()).0, yaw);
    let quicker = Options::default().set("Head.Gaze.half_life=0.25".parse().unwrap());
    assert!((run("packed: true,", &quicker).0 - 67.5).abs() < 0.1);

    scene.world_mut().query_mut::<&mut Gaze>().into_iter().for_each(|gaze| gaze.half_life = 3.0);
    scene.keep_settings().unwrap();
    let folder = tempfile::tempdir().unwrap();
    scene.save(folder.path().join("s.ron")).unwrap();
    let saved = std::fs::read_to_string(folder.path().join("s.ron")).unwrap();
    assert!(saved.contains(r#"Gaze(target: "Bird", half_life: 3 /* lazy */)"#), "{saved}");
}

#[test]
fn the_report_records_its_measure_and_checks_a_limit_on_it() {
    for (worst, passes) in [(50, true), (40, false)] {
        let text = scene_text("", &format!(r#"(measure: GazeLag, on: "Hero", worst: {worst})"#));
        let mut scene = Scene::from_text(&text, "s.ron", &Options::default()).unwrap();
        assert!(scene.to_ron().unwrap().contains("measure: GazeLag"));
        // After one half-life, 45 of the 90 degrees are left.
        let mut recorder = Recorder::for_limits(&scene).warm_up(0.499);
        for _ in 0..60 {
            scene.step();
            recorder.record(&scene).unwrap();
        }
        let report = recorder.report();
        let stats = &report.sections[0].stats[0];
        assert_eq!((stats.measure.name(), stats.measure.unit()), ("GazeLag", Unit::Degrees));
        assert!((stats.worst - 45.0).abs() < 0.1, "{stats:?}");
        assert_eq!(report.passes(), passes);
    }
    let typo = scene_text("", "(measure: GazeLog, worst: 1)");
    let error = Scene::from_text(&typo, "s.ron", &Options::default()).err().unwrap().to_string();
    assert!(error.contains("`GazeLag`"), "{error}");
}

#[test]
fn a_profile_holds_a_custom_step_s_settings_and_warns_where_there_is_no_step() {
    let step = || CustomStep::after(Stage::Looks, Idle);
    let model = Arc::new(ik_samples::mannequin());
    let packed = |step| (Transform::IDENTITY, PackedModel::new(&model).with("Head", step).unwrap());
    let mut world = World::new();
    let tuned = world.spawn(packed(step().weight(0.5).bone("Neck")));
    let profile = Profile::capture(&world, tuned).unwrap();
    assert!(profile.to_ron().unwrap().contains(r#"CustomStep(bones: ["Neck"], weight: 0.5)"#));

    let (hero, head) = spawn_hero(&mut world);
    let warnings = profile.apply(&mut world, hero).unwrap();
    assert!(matches!(&warnings[..], [only] if matches!(only.cause(), Cause::NoCustomStep)));
    world.insert_one(head, step()).unwrap();
    assert!(profile.apply(&mut world, hero).unwrap().is_empty());
    assert_eq!(world.get::<&CustomStep>(head).unwrap().weight, 0.5);

    let other = world.spawn(packed(step()));
    assert!(profile.apply(&mut world, other).unwrap().is_empty());
    let bones = world.get::<&PackedModel>(other).unwrap();
    assert_eq!(bones.get::<CustomStep>(bones.find("Head").unwrap()).unwrap().weight, 0.5);
}

#[test]
fn capturing_an_unregistered_constraint_fails_instead_of_dropping_it() {
    let packed = PackedModel::new(&Arc::new(ik_samples::mannequin()));
    let mut world = World::new();
    let hero =
        world.spawn((Transform::IDENTITY, packed.with("Head", Unregistered::new()).unwrap()));
    let outcome = Profile::capture(&world, hero);
    assert!(matches!(outcome, Err(SaveError::Unregistered("Unregistered"))), "{outcome:?}");
}

#[test]
fn the_name_of_a_scene_s_own_component_cannot_be_registered() {
    assert_eq!(register_constraint::<Collider>(), Err(NameTaken::Component("Collider")));
}

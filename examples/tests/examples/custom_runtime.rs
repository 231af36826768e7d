//! A game's own constraint gets from the runtime what the built-in ones get.

use std::sync::Arc;

use glam::{Affine3A, Vec3, vec3};
use hecs::{Entity, World};
use ik_lua::{Script, Scripts};
use ik_world::*;

use crate::gaze::Gaze;

const DT: f32 = 1.0 / 60.0;
const BIRD: Vec3 = vec3(3.0, 2.5, 1.0);

settings! {
    /// Moves its bone along the world's X at a steady speed.
    pub struct Drift {
        speed: f32 = 1.0,
    }
}

impl CustomConstraint for Drift {
    /// Metres so far. Version 1 counted centimetres.
    type State = f32;

    const STATE_VERSION: u8 = 2;

    fn order(&self) -> Order {
        Order::before(Stage::Looks)
    }

    fn effective_weight(&self) -> f32 {
        1.0
    }

    fn solve(&self, metres: &mut f32, pose: &mut PoseView) -> Result<(), &'static str> {
        *metres += self.speed * pose.dt();
        pose.shift(pose.joint(), Vec3::X * *metres);
        Ok(())
    }

    fn migrate(_version: u8, saved: &mut &[u8]) -> Option<f32> {
        let mut centimetres = 0_u32;
        centimetres.load(saved)?;
        Some(centimetres as f32 / 100.0)
    }
}

/// `Drift` as an earlier release of the game had it.
mod earlier {
    use super::*;

    settings! {
        pub struct Drift {
            speed: f32 = 1.0,
        }
    }

    impl CustomConstraint for Drift {
        type State = u32;

        fn order(&self) -> Order {
            Order::before(Stage::Looks)
        }

        fn effective_weight(&self) -> f32 {
            1.0
        }

        fn solve(&self, centimetres: &mut u32, _: &mut PoseView) -> Result<(), &'static str> {
            *centimetres += 25;
            Ok(())
        }
    }
}

struct Game {
    world: World,
    ik: IkRuntime,
    hero: Entity,
    /// On the head, at its origin.
    marker: Entity,
}

impl Game {
    fn new(is_packed: bool, on_head: &[Constraint]) -> Self {
        register_constraint::<Gaze>().unwrap();
        register_constraint::<Drift>().unwrap();
        let (mut world, model) = (World::new(), Arc::new(ik_samples::mannequin()));
        world.spawn((Name::from("Bird"), Transform::at(BIRD)));
        let hero = world.spawn((Name::from("Hero"), Transform::IDENTITY));
        let marker = world.spawn((Transform::IDENTITY, GlobalTransform::default()));
        let node = model.find_node("Head").unwrap();
        if is_packed {
            let mut packed = PackedModel::new(&model);
            on_head.iter().for_each(|each| packed.insert(node, each.clone()).unwrap());
            world.insert_one(hero, packed).unwrap();
            world.insert(marker, (Parent(hero), Socket(node))).unwrap();
        } else {
            let head = spawn_model(&mut world, hero, &model).unwrap().nodes()[node];
            for constraint in on_head {
                assert!(
                    constraint_types().iter().any(|it| it.insert(&mut world, head, constraint))
                );
            }
            world.insert_one(marker, Parent(head)).unwrap();
        }
        Self { world, ik: IkRuntime::new(), hero, marker }
    }

    /// Returns the head's world transform.
    fn run(&mut self, frames: usize) -> Affine3A {
        (0..frames).for_each(|_| self.ik.update(&mut self.world, &NoPhysics, DT));
        self.world.get::<&GlobalTransform>(self.marker).unwrap().0
    }

    fn set(&mut self, path: &str, value: impl Into<Value>) -> Result<(), ControlError> {
        self.ik.control(&mut self.world).on(self.hero).set("Head", path, value.into())
    }

    fn diagnostics(&self) -> Vec<String> {
        self.ik.diagnostics().map(ToString::to_string).collect()
    }
}

fn gaze() -> Gaze {
    Gaze::new().target("Bird").neck("Neck")
}

fn degrees_off_bird(head: Affine3A) -> f32 {
    let (forward, wanted) = (head.transform_vector3(Vec3::Z), BIRD - Vec3::from(head.translation));
    forward.cross(wanted).length().atan2(forward.dot(wanted)).to_degrees()
}

#[test]
fn several_kinds_share_a_bone_and_packing_changes_no_bit() {
    let step = CustomStep::after(Stage::Springs, Lift);
    let all = [gaze().into(), Drift::new().speed(0.3).into(), step.into()];
    let [loose, packed] = [false, true].map(|is_packed| Game::new(is_packed, &all).run(180));
    assert_eq!(loose, packed);

    let without_neck = [gaze().neck("").half_life(0.001).into(), all[1].clone()];
    let (head, rest) = (Game::new(false, &without_neck).run(180), Game::new(false, &[]).run(1));
    assert!(degrees_off_bird(head) < 0.2, "{}", degrees_off_bird(head));
    assert!((head.translation.x - rest.translation.x - 0.9).abs() < 1e-4);
    assert!(loose.translation.y > rest.translation.y + 0.5);
}

struct Lift;

impl PoseStep for Lift {
    fn solve(&self, pose: &mut PoseView) {
        pose.shift(pose.joint(), Vec3::Y);
    }
}

#[test]
fn it_runs_on_a_host_s_own_components() {
    enum Own {}
    impl Host for Own {
        type Local = Vec3;
        type World = Affine3A;
        type Parent = Entity;
        type Name = String;

        fn local(local: &Vec3) -> Transform {
            Transform::at(*local)
        }
        fn set_world(world: &mut Affine3A, solved: Affine3A) {
            *world = solved;
        }
        fn parent(parent: &Entity) -> Option<Entity> {
            Some(*parent)
        }
        fn name(name: &String) -> &str {
            name
        }
    }

    register_constraint::<Gaze>().unwrap();
    let (mut world, mut ik) = (World::new(), IkRuntime::<Own>::default());
    world.spawn((String::from("Bird"), BIRD));
    let eye = world.spawn((Vec3::Y, Affine3A::ZERO, Gaze::new().target("Bird")));
    ik.update(&mut world, &NoPhysics, 10.0);
    assert!(degrees_off_bird(*world.get::<&Affine3A>(eye).unwrap()) < 0.1);
}

#[test]
fn paths_reach_its_fields_from_rust_and_from_lua() {
    for is_packed in [false, true] {
        let mut game = Game::new(is_packed, &[Gaze::new().into()]);
        assert!(degrees_off_bird(game.run(5)) > 60.0);
        let error = game.set("Gaze.half_lif", 1.0).unwrap_err().to_string();
        assert_eq!(error, r#"Gaze.half_lif is not a field; did you mean "half_life"?"#);
        assert!(game.set("Gaz.weight", 1.0).unwrap_err().to_string().contains(r#"mean "Gaze""#));

        game.set("Gaze.target", "Bird").unwrap();
        let source = r#"set("Head", "Gaze.half_life", get("Head", "Gaze.half_life") / 200)"#;
        game.world.insert_one(game.hero, Script::new("gaze.lua", source)).unwrap();
        let mut scripts = Scripts::new().unwrap();
        scripts.update(&mut game.ik, &mut game.world, DT);
        assert_eq!(scripts.drain_errors().count(), 0);
        assert!(degrees_off_bird(game.run(1)) < 0.1);
    }
}

#[test]
fn a_snapshot_replays_it_bit_for_bit_in_another_world() {
    let constraints = [gaze().into(), Drift::new().into()];
    let (mut first, mut saved) = (Game::new(false, &constraints), Snapshot::new());
    first.run(7);
    first.ik.save(&first.world, &mut saved);

    let mut second = Game::new(true, &constraints);
    let (saved, hero) = (Snapshot::from_bytes(&saved.to_bytes()).unwrap(), second.hero);
    second.ik.restore_onto(&mut second.world, &saved, |_| Some(hero)).unwrap();
    let expected = first.run(3);
    assert_eq!(second.run(3), expected);
    assert_ne!(Game::new(true, &constraints).run(3), expected);
}

#[test]
fn state_of_an_earlier_version_is_migrated_and_a_later_one_refused() {
    // Packed constraints need no registration, so both versions can run in one process.
    let mut old = Game::new(true, &[earlier::Drift::new().into()]);
    let (rest, mut saved) = (old.run(2), Snapshot::new());
    old.ik.save(&old.world, &mut saved);

    let mut new = Game::new(false, &[Drift::new().speed(0.0).into()]);
    let hero = new.hero;
    new.ik.restore_onto(&mut new.world, &saved, |_| Some(hero)).unwrap();
    assert!((new.run(1).translation.x - rest.translation.x - 0.5).abs() < 1e-6);

    new.ik.save(&new.world, &mut saved);
    let hero = old.hero;
    let outcome = old.ik.restore_onto(&mut old.world, &saved, |_| Some(hero));
    assert_eq!(outcome, Err(SnapshotError::BadState(hero)));
}

#[test]
fn wrong_names_and_its_own_errors_are_diagnostics() {
    for is_packed in [false, true] {
        let mut game = Game::new(is_packed, &[gaze().neck("Nekc").into()]);
        let rest = game.run(1);
        let expected =
            r#"Gaze on "Head" in "Hero": neck "Nekc" matches nothing; did you mean "Neck"?"#;
        assert_eq!(game.diagnostics(), [expected]);

        game.set("Gaze.neck", "Neck").unwrap();
        game.set("Gaze.half_life", 0.0).unwrap();
        assert_eq!(game.run(1), rest);
        assert_eq!(game.diagnostics(), [r#"Gaze on "Head" in "Hero": half_life must be above 0"#]);

        game.set("Gaze.half_life", 0.1).unwrap();
        assert_ne!(game.run(1), rest);
        assert_eq!(game.diagnostics(), [""; 0]);
    }
}

#[test]
fn its_gizmo_starts_at_the_head_and_points_along_the_gaze() {
    struct Lines(Vec<(Vec3, Vec3)>);
    impl DebugDraw for Lines {
        fn line(&mut self, _: Gizmo, from: Vec3, to: Vec3) {
            self.0.push((from, to));
        }
    }

    let (mut game, mut lines) = (Game::new(true, &[gaze().into()]), Lines(Vec::new()));
    let head = game.run(10);
    game.ik.debug_draw(&NoPhysics, &mut lines);
    let [(from, to)] = lines.0[..] else { panic!("{:?}", lines.0) };
    assert!(from.distance(head.translation.into()) < 1e-5);
    assert!((to - from).normalize().distance(head.transform_vector3(Vec3::Z)) < 1e-3);
}

#[test]
fn a_steady_frame_allocates_nothing_even_with_edits_and_resets() {
    for is_packed in [false, true] {
        let mut game = Game::new(is_packed, &[gaze().into(), Drift::new().into()]);
        let mut frame = |speed: f32| {
            game.set("Drift.speed", speed).unwrap();
            game.ik.control(&mut game.world).on(game.hero).reset().unwrap();
            game.run(2);
        };
        assert!(allocation_counter::measure(|| frame(2.0)).count_total > 0);
        frame(3.0);
        assert_eq!(allocation_counter::measure(|| frame(4.0)).count_total, 0);
    }
}

#[test]
fn a_name_cannot_be_registered_for_two_types() {
    register_constraint::<Drift>().unwrap();
    assert_eq!(register_constraint::<Drift>(), Ok(()));
    assert_eq!(register_constraint::<earlier::Drift>(), Err(NameTaken::Component("Drift")));
}

//! Ragdolls on bone entities and a host's own types, through rollbacks, and with no allocation.

use std::sync::Arc;

use hecs::{DynamicBundle, Entity, World};
use ik_core::glam::{Affine3A, Vec3};
use ik_physics_rapier::rapier3d::prelude::{ColliderBuilder, PhysicsWorld};
use ik_physics_rapier::{Ragdolls, RapierGround};
use ik_world::*;

use crate::game::*;

/// What the player does in a frame of a story that has every state in it.
fn act(game: &mut Game, frame: usize) {
    match frame {
        10 | 200 => game.set_mode(RagdollMode::Powered),
        30 => game.hit("Head", Vec3::X * 30.0),
        50 => game.hit("Spine", Vec3::Z * 200.0),
        _ => {}
    }
}

fn story(game: &mut Game, frames: std::ops::Range<usize>) -> Vec<Still> {
    frames.map(|frame| (act(game, frame), game.frame()).1).collect()
}

fn walker() -> Game {
    let mut game = Game::mannequin("Walk");
    game.velocity = Vec3::Z * 1.4;
    game.add(FootIk::new());
    game
}

fn copy_of(physics: &PhysicsWorld) -> PhysicsWorld {
    PhysicsWorld {
        islands: physics.islands.clone(),
        broad_phase: physics.broad_phase.clone(),
        narrow_phase: physics.narrow_phase.clone(),
        bodies: physics.bodies.clone(),
        colliders: physics.colliders.clone(),
        impulse_joints: physics.impulse_joints.clone(),
        ..PhysicsWorld::new()
    }
}

#[test]
fn bone_entities_and_one_lane_give_the_same_bits_as_a_packed_model() {
    let mut game = walker();
    game.world.remove::<(PackedModel, BoneMatrices)>(game.hero).unwrap();
    spawn_model(&mut game.world, game.hero, &game.model).unwrap();
    game.ik.set_simd(Simd::Off);
    assert!(story(&mut game, 0..300) == story(&mut walker(), 0..300));
}

#[test]
fn a_fall_changes_no_bit_of_a_neighbour_in_its_batch() {
    let model = Arc::new(ik_samples::tasselled());
    let [beside_a_fall, alone] = [RagdollMode::Limp, RagdollMode::Animated].map(|mode| {
        let mut game = Game::new(&model, Transform::IDENTITY, "Walk");
        let (packed, player) = (PackedModel::new(&model), AnimationPlayer::new().clip("Walk"));
        let other = game.world.spawn((
            Transform::at(Vec3::X * 9.0),
            packed,
            player,
            Ragdoll::new().mode(mode),
        ));
        [game.hero, other]
            .into_iter()
            .for_each(|it| _ = add_packed_springs(&mut game.world, it).unwrap());
        let film = game.play(2.0);
        assert_eq!(game.ik.stats().rigs, 1);
        film
    });
    assert!(beside_a_fall == alone);
}

#[test]
fn a_rollback_in_any_state_gives_the_same_bits() {
    for start in [5, 20, 31, 51, 80, 195, 230] {
        let mut game = walker();
        story(&mut game, 0..start);
        let mut snapshot = Snapshot::new();
        game.ik.save(&game.world, &mut snapshot);
        let (physics, ragdolls) = (copy_of(&game.physics), game.ragdolls.clone());
        let components = (*game.get::<Transform>(), game.get::<Ragdoll>().clone(), game.status());
        let first = story(&mut game, start..start + 60);

        (game.physics, game.ragdolls) = (physics, ragdolls);
        game.world.insert(game.hero, components).unwrap();
        game.ik
            .restore(&mut game.world, &Snapshot::from_bytes(&snapshot.to_bytes()).unwrap())
            .unwrap();
        game.ik.set_writes_outputs(false);
        story(&mut game, start..start + 8);
        game.ik.set_writes_outputs(true);
        assert!(story(&mut game, start + 8..start + 60) == first[8..], "from frame {start}");
    }
}

#[test]
fn a_saved_game_needs_no_physics_to_lie_where_it_lay() {
    let mut game = walker();
    story(&mut game, 0..60);
    let lying = game.play(7.0).pop().unwrap();
    let mut snapshot = Snapshot::new();
    game.ik.save(&game.world, &mut snapshot);

    let mut loaded = walker();
    loaded.set_mode(RagdollMode::Limp);
    let hero = loaded.hero;
    loaded.ik.restore_onto(&mut loaded.world, &snapshot, |_| Some(hero)).unwrap();
    let film = loaded.play(1.5);
    let gap = largest(film.iter().map(|still| still.gap(&lying, &game.part_nodes())));
    assert!(gap < 0.05 && loaded.status().resting, "{gap} m");
}

#[test]
fn a_steady_frame_allocates_nothing_outside_rapiers_step() {
    for (mode, settling) in MODES.into_iter().zip([1.0, 3.0, 7.0]) {
        let mut game = walker();
        game.set_mode(mode);
        game.play(settling);
        for _ in 0..60 {
            let Game { world, ik, physics, ragdolls, hero, .. } = &mut game;
            // Rapier's own list of modified bodies starts anew in each step.
            ragdolls.parts(*hero).for_each(|part| _ = physics.bodies.get_mut(part.body));
            let before = allocation_counter::measure(|| {
                ik.update(world, &RapierGround::new(physics), DT);
                ragdolls.sync(ik, world, &mut *physics, DT);
                ragdolls.drive(&mut *physics);
            });
            physics.step();
            let after = allocation_counter::measure(|| {
                ragdolls.read(ik, world, physics);
                apply_ragdoll_roots(world);
            });
            assert_eq!([before.count_total, after.count_total], [0; 2], "{mode:?}");
        }
    }
}

/// One component that holds all that the runtime needs of an entity.
struct Thing {
    name: Name,
    parent: Option<Entity>,
    local: Transform,
}

struct Placed(Affine3A);

enum OwnHost {}

impl Host for OwnHost {
    type Local = Thing;
    type World = Placed;
    type Parent = Thing;
    type Name = Thing;

    fn local(thing: &Thing) -> Transform {
        thing.local
    }

    fn set_world(placed: &mut Placed, solved: Affine3A) {
        placed.0 = solved;
    }

    fn parent(thing: &Thing) -> Option<Entity> {
        thing.parent
    }

    fn name(thing: &Thing) -> &str {
        &thing.name
    }
}

impl WritableHost for OwnHost {
    fn node(name: &Name, local: Transform, parent: Entity) -> impl DynamicBundle {
        (Thing { name: name.clone(), parent: Some(parent), local }, Placed(Affine3A::IDENTITY))
    }

    fn set_local(thing: &mut Thing, local: Transform) {
        thing.local = local;
    }
}

#[test]
fn a_host_with_its_own_types_and_one_step_a_frame_falls_and_gets_up() {
    let (mut world, mut physics) = (World::new(), PhysicsWorld::new());
    physics.insert_collider(
        ColliderBuilder::cuboid(9.0, 1.0, 9.0).translation(Vec3::NEG_Y * 3.0),
        None,
    );
    let thing = Thing { name: "Hero".into(), parent: None, local: Transform::IDENTITY };
    let hero = world.spawn((thing, Ragdoll::new().mode(RagdollMode::Limp)));
    let bones =
        spawn_model_with::<OwnHost>(&mut world, hero, &Arc::new(ik_samples::mannequin())).unwrap();
    let (mut ik, mut ragdolls) = (IkRuntime::<OwnHost>::default(), Ragdolls::new());
    let mut rng = fastrand::Rng::with_seed(1);
    for (mode, heights) in [(RagdollMode::Limp, -2.0..-1.4), (RagdollMode::Powered, -0.42..-0.36)] {
        world.get::<&mut Ragdoll>(hero).unwrap().mode = mode;
        for _ in 0..300 {
            let dt = 0.008 + 0.02 * rng.f32();
            physics.integration_parameters.dt = dt;
            ik.update(&mut world, &RapierGround::new(&physics), dt);
            ragdolls.sync(&mut ik, &mut world, &mut physics, dt);
            ragdolls.drive(&mut physics);
            physics.step();
            ragdolls.read(&mut ik, &mut world, &mut physics);
            apply_ragdoll_roots_with::<OwnHost>(&mut world);
        }
        let head = world.get::<&Placed>(bones.find("Head").unwrap()).unwrap().0.translation.y;
        assert!(heights.contains(&head), "{mode:?}: {head}");
    }
}

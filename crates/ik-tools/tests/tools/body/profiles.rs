//! A profile's `body` in a game.

use std::fs;
use std::sync::Arc;

use glam::Vec3;
use hecs::{Entity, World};
use ik_core::{BodyCorrections, CopyPosition, Model, NoPhysics, Transform};
use ik_scene::Profile;
use ik_scene::ik_world::{
    EntityTarget, GlobalTransform, IkRuntime, ModelInstance, PackedModel, spawn_model,
};

use super::{Folder, assert_near, stranger};

fn spawn(world: &mut World, model: &Arc<Model>, is_packed: bool) -> Entity {
    let hero = world.spawn((Transform::IDENTITY,));
    match is_packed {
        true => world.insert_one(hero, PackedModel::new(model)).unwrap(),
        false => drop(spawn_model(world, hero, model).unwrap()),
    }
    hero
}

fn model_of(world: &World, hero: Entity) -> Arc<Model> {
    let packed = world.get::<&PackedModel>(hero).map(|packed| packed.model().clone());
    packed.unwrap_or_else(|_| world.get::<&ModelInstance>(hero).unwrap().model().clone())
}

fn profile(text: &str) -> Profile {
    Profile::from_text(text, "p.ron").unwrap()
}

#[test]
fn a_body_takes_effect_is_shared_and_goes_when_the_file_drops_it() {
    let mut rig = stranger();
    let model = Arc::new(rig.model());
    for is_packed in [false, true] {
        let (mut world, mut ik) = (World::new(), IkRuntime::new());
        let [hero, twin] = [(); 2].map(|()| spawn(&mut world, &model, is_packed));
        let copy = CopyPosition::new().source(hero.bone("LeftHand"));
        let mark = world.spawn((Transform::IDENTITY, GlobalTransform::default(), copy));
        let mut assert_left_hand_is = |world: &mut World, tag: &str| {
            ik.update(world, &NoPhysics, 0.0);
            let at: Vec3 = world.get::<&GlobalTransform>(mark).unwrap().0.translation.into();
            assert_near(at, rig.joint(tag).at, 1e-4);
        };
        assert_left_hand_is(&mut world, "LeftHand");

        let turned = profile("(body: (forward: (0, 0, -1)))");
        for character in [hero, twin] {
            turned.apply(&mut world, character).unwrap();
        }
        assert_left_hand_is(&mut world, "RightHand");
        assert!(Arc::ptr_eq(&model_of(&world, hero), &model_of(&world, twin)));

        for broken in ["(body: (scale: 0))", r#"(body: (scale: 2), bones: {"Nobody": []})"#] {
            profile(broken).apply(&mut world, hero).unwrap_err();
            assert_left_hand_is(&mut world, "RightHand");
        }
        profile("()").apply(&mut world, hero).unwrap();
        assert_left_hand_is(&mut world, "LeftHand");
        assert!(Arc::ptr_eq(&model_of(&world, hero), &model));
    }
}

#[test]
fn capturing_and_saving_keep_the_body() {
    let rig = stranger();
    let folder = Folder::with(&rig);
    let text =
        "Profile(\n    body: (scale: 2), // in halves\n    bones: {\"Head\": [LookAt()]},\n)\n";
    folder.write("p.ron", text);
    let path = folder.0.path().join("p.ron");
    let mut world = World::new();
    let model = Arc::new(rig.model());
    let [hero, other] = [(); 2].map(|()| spawn(&mut world, &model, true));
    Profile::load(&path).unwrap().apply(&mut world, hero).unwrap();
    let save = |world: &World, character| Profile::capture(world, character).unwrap().save(&path);
    save(&world, hero).unwrap();
    assert_eq!(fs::read_to_string(&path).unwrap(), text);
    assert!(save(&world, other).unwrap_err().to_string().contains("would drop this body"));

    let mut tuned = BodyCorrections::default();
    tuned.hinges.insert("LeftLeg", Vec3::X);
    for corrections in [tuned, BodyCorrections::default()] {
        let mut copy = rig.model();
        copy.correct_body(&corrections).unwrap();
        world.get::<&mut PackedModel>(hero).unwrap().set_model(&Arc::new(copy));
        save(&world, hero).unwrap();
        Profile::load(&path).unwrap().apply(&mut world, other).unwrap();
        assert_eq!(*model_of(&world, other).body_corrections(), corrections);
    }
}

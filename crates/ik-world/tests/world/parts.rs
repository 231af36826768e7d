//! Models side by side are one character if they are the parts of one body, and not if they are
//! neighbours.

use std::sync::{Arc, LazyLock};

use ik_core::{Node, Skeleton};
use ik_world::glam::{Vec3, vec3};
use ik_world::hecs::Entity;
use ik_world::*;

use crate::support::*;

/// The mannequin's skeleton and clips, with only the vertices of the bones whose names have one of
/// these words.
fn garment(words: &[&str]) -> Arc<Model> {
    let whole = &**MANNEQUIN;
    let mut model = Model::new(whole.skeleton().clone());
    whole.skins().iter().for_each(|skin| _ = model.add_skin(skin.clone()).unwrap());
    whole.clips().iter().for_each(|clip| _ = model.add_clip(clip.clone()).unwrap());
    for mut mesh in whole.meshes().iter().cloned() {
        let joints = whole.skins()[mesh.skin.unwrap()].joints();
        let vertices = mesh.positions.iter().copied().zip(mesh.influences.iter().copied());
        let kept = vertices.filter(|(_, influence)| {
            let mut weighted = influence.joints.iter().zip(influence.weights);
            weighted.all(|(&joint, weight)| {
                let name = &whole.skeleton().nodes()[joints[usize::from(joint)]].name;
                weight == 0.0 || words.iter().any(|word| name.contains(word))
            })
        });
        (mesh.positions, mesh.influences) = kept.unzip();
        (mesh.normals, mesh.triangles) = Default::default();
        if !mesh.positions.is_empty() {
            model.add_mesh(mesh).unwrap();
        }
    }
    Arc::new(model)
}

static HAIR: LazyLock<Arc<Model>> = LazyLock::new(|| garment(&["Head"]));
static SHIRT: LazyLock<Arc<Model>> = LazyLock::new(|| garment(&["Spine", "Arm"]));
static TROUSERS: LazyLock<Arc<Model>> = LazyLock::new(|| garment(&["Hips", "Leg", "Foot"]));

/// A horizontal chain with a skeleton of its own, which hangs from a node of this name.
fn strand(anchor: &str) -> Arc<Model> {
    let step = Transform::at(Vec3::X * 0.1);
    let nodes = [(anchor, None), ("A", Some(0)), ("B", Some(1)), ("C", Some(2))];
    let nodes = nodes.map(|(name, parent)| Node::new(name, parent, step));
    Arc::new(Model::new(Skeleton::new(nodes.into()).unwrap()))
}

/// An animated model under `parent`.
fn part(app: &mut TestApp, parent: Entity, model: &Arc<Model>) -> (Entity, ModelInstance) {
    let root = app.child(parent, "Part", Vec3::ZERO);
    app.put(root, AnimationPlayer::new());
    (root, spawn_model(&mut app.world, root, model).unwrap())
}

/// A mannequin with a collider on its hips. Returns its root and its hips.
fn body(app: &mut TestApp, parent: Entity) -> (Entity, Entity) {
    let (root, bones) = part(app, parent, &MANNEQUIN);
    let hips = bones.find("Hips").unwrap();
    app.put(hips, SpringCollider::new().radius(RADIUS));
    (root, hips)
}

const RADIUS: f32 = 0.15;

/// A sprung strand whose end is authored inside the collider on `hips`. Returns that end.
fn strand_through(app: &mut TestApp, parent: Entity, anchor: &str, hips: Entity) -> Entity {
    let (root, bones) = part(app, parent, &strand(anchor));
    let at = app.authored(parent).inverse().transform_point3(app.authored(hips).translation.into());
    app.put(root, Transform::at(at + vec3(-0.4, 0.05, 0.0)));
    app.put(bones.find("A").unwrap(), SpringBones::new());
    bones.find("C").unwrap()
}

fn is_pushed_out(app: &mut TestApp, end: Entity, hips: Entity) -> bool {
    (0..30).for_each(|_| app.update());
    app.assert_no_problems();
    app.position(end).distance(app.position(hips)) > RADIUS
}

fn characters(app: &mut TestApp) -> usize {
    app.update();
    app.ik.stats().characters
}

fn collider() -> PhysicsHandles {
    PhysicsHandles::default()
}

#[test]
fn hair_beside_a_body_meets_its_colliders_alone_or_under_a_level() {
    for count in [1, 3] {
        let mut app = TestApp::default();
        let level = app.top("Level", Vec3::ZERO);
        app.put(level, collider());
        let heroes = Vec::from_iter((0..count).map(|index| {
            let hero = app.child(level, "Hero", Vec3::Z * 3.0 * index as f32);
            let (root, hips) = body(&mut app, hero);
            app.put(root, FootIk::new());
            part(&mut app, hero, &strand("Sword"));
            (hero, strand_through(&mut app, hero, "Tail", hips), hips)
        }));
        for &(hero, end, hips) in &heroes {
            assert!(is_pushed_out(&mut app, end, hips));
            assert_eq!(app.ik.character(end).unwrap().root(), hero);
            app.take::<Parent>(hero);
            assert!(is_pushed_out(&mut app, end, hips));
        }
        assert_eq!(characters(&mut app), count);
    }
}

#[test]
fn under_a_collider_a_strand_is_a_flag_unless_it_has_a_bone_of_the_body_or_moves_with_it() {
    for (anchor, has_mover, is_worn) in
        [("Pole", false, false), ("Head", false, true), ("Tail", true, true)]
    {
        let mut app = TestApp::default();
        let top = app.top("Top", Vec3::ZERO);
        app.put(top, collider());
        let (root, hips) = body(&mut app, top);
        let end = strand_through(&mut app, top, anchor, hips);
        if has_mover {
            app.put(top, Mover::new());
        }
        assert_eq!(is_pushed_out(&mut app, end, hips), is_worn, "{anchor}");
        app.put(root, Mover::new());
        assert_eq!(characters(&mut app), 2, "{anchor}");
    }
}

#[test]
fn a_collider_on_or_under_the_parent_pushes_the_only_springs() {
    for is_on_parent in [false, true] {
        let mut app = TestApp::default();
        let hero = app.top("Hero", Vec3::ZERO);
        let ball = if is_on_parent { hero } else { app.child(hero, "Ball", Vec3::Y) };
        app.put(ball, SpringCollider::new().radius(RADIUS));
        let end = strand_through(&mut app, hero, "Tail", ball);
        assert!(is_pushed_out(&mut app, end, ball));
    }
}

#[test]
fn garments_are_one_character_even_with_feet_of_their_own() {
    let outfits: [&[&Arc<Model>]; 2] = [&[&HAIR, &MANNEQUIN, &SHIRT], &[&HAIR, &SHIRT, &TROUSERS]];
    for (outfit, has_feet) in
        outfits.into_iter().flat_map(|outfit| [(outfit, false), (outfit, true)])
    {
        let mut app = TestApp::default();
        let level = app.top("Level", Vec3::ZERO);
        for count in 1..4 {
            let hero = app.child(level, "Hero", Vec3::ZERO);
            for model in outfit {
                let (root, _) = part(&mut app, hero, model);
                if has_feet {
                    app.put(root, FootIk::new());
                }
            }
            assert_eq!(characters(&mut app), count);
        }
    }
}

#[test]
fn a_garment_under_a_body_stays_on_it_with_feet_of_its_own() {
    let mut app = TestApp::default();
    let level = app.top("Level", Vec3::ZERO);
    let (root, _) = body(&mut app, level);
    let (trousers, _) = part(&mut app, root, &TROUSERS);
    [root, trousers].into_iter().for_each(|model| app.put(model, FootIk::new()));
    assert_eq!(characters(&mut app), 1);
}

#[test]
fn neighbours_stay_apart_whatever_springs_and_colliders_they_have() {
    let others = [MANNEQUIN.clone(), ik_samples::lanky().into(), ik_samples::tasselled().into()];
    for (other, feet) in others.iter().flat_map(|other| [0, 1, 2].map(|feet| (other, feet))) {
        let mut app = TestApp::default();
        let squad = app.top("Squad", Vec3::ZERO);
        let (first, _) = body(&mut app, squad);
        let (second, bones) = part(&mut app, squad, other);
        let hand = other.body().bone(HumanBone::LeftLowerArm).unwrap();
        app.put(bones.nodes()[hand], SpringBones::new());
        [first, second][..feet].iter().for_each(|&person| app.put(person, FootIk::new()));
        assert_eq!(characters(&mut app), 2);
        part(&mut app, squad, &strand("Door"));
        assert_eq!(characters(&mut app), 3);
    }
}

#[test]
fn a_door_and_creatures_of_one_kind_are_nobodys_parts() {
    let mut app = TestApp::default();
    let [level, crypt] = ["Level", "Crypt"].map(|name| app.top(name, Vec3::ZERO));
    body(&mut app, level);
    part(&mut app, level, &strand("Door"));
    (0..3).for_each(|_| _ = part(&mut app, crypt, &SHIRT));
    assert_eq!(characters(&mut app), 5);
}

#[test]
fn a_flag_beside_a_ship_does_not_join_its_passengers() {
    let mut app = TestApp::default();
    let sea = app.top("Sea", Vec3::ZERO);
    let (ship, _) = part(&mut app, sea, &strand("Hull"));
    let [(_, hips), _] = [(); 2].map(|()| body(&mut app, ship));
    strand_through(&mut app, sea, "Pole", hips);
    assert_eq!(characters(&mut app), 4);
}

#[test]
fn parts_that_are_apart_are_still_solved_in_the_same_frames() {
    let mut app = TestApp::default();
    let hero = app.top("Hero", Vec3::ZERO);
    app.put(hero, Lod::new().every(3).phase(1));
    let hands = [(); 2].map(|()| {
        let (root, bones) = part(&mut app, hero, &MANNEQUIN);
        app.put(root, AnimationPlayer::new().clip("Walk"));
        bones.find("LeftHand").unwrap()
    });
    for _ in 0..10 {
        assert_eq!(characters(&mut app), 2);
        assert_eq!(app.global(hands[0]), app.global(hands[1]));
    }
}

#[test]
fn the_parent_of_parts_that_are_apart_is_saved_and_restored_whole() {
    let mut app = TestApp::default();
    let hero = app.top("Hero", Vec3::ZERO);
    let roots = [("Body", 1.0), ("Suit", 2.0)].map(|(name, speed)| {
        let (root, _) = part(&mut app, hero, &MANNEQUIN);
        app.put_all(root, (Name::from(name), AnimationPlayer::new().clip("Walk").speed(speed)));
        root
    });
    let times = |app: &mut TestApp, roots: [Entity; 2]| {
        roots.map(|root| app.edit::<AnimationPlayer>(root).time)
    };
    (0..5).for_each(|_| app.update());
    assert!(app.ik.character(hero).is_some());
    let (expected, mut apart, mut whole) =
        (times(&mut app, roots), Snapshot::new(), Snapshot::new());
    app.ik.save_character(&app.world, hero, &mut apart).unwrap();
    app.put(hero, CharacterRoot);
    app.update_by(0.0);
    app.ik.save_character(&app.world, hero, &mut whole).unwrap();
    app.take::<CharacterRoot>(hero);

    for saved in [&apart, &whole] {
        app.update();
        app.ik.restore_character(&mut app.world, hero, saved).unwrap();
        assert_eq!(times(&mut app, roots), expected);

        // A copy whose parts have other ids, in the other order.
        let copy = app.top("Copy", Vec3::ZERO);
        let [suit, body] = ["Suit", "Body"].map(|name| {
            let (root, _) = part(&mut app, copy, &MANNEQUIN);
            app.put_all(root, (Name::from(name), AnimationPlayer::new().clip("Walk")));
            root
        });
        app.ik.restore_character(&mut app.world, copy, saved).unwrap();
        assert_eq!(times(&mut app, [body, suit]), expected);
    }
}

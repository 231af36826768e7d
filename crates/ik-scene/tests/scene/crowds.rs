use ik_scene::{Options, Scene};
use ik_world::{AnimationPlayer, Simd};

use crate::support::*;

#[test]
fn copies_stand_on_a_centred_grid_and_their_keys_move_with_them() {
    for place in ["position: (10, 1, 0)", "components: [Keyframes(keys: [(position: (10, 1, 0))])]"]
    {
        let scene = load(&format!(r#"(name: "A", {place}, crowd: (count: 5, spacing: 3))"#));
        let copies: Vec<_> = scene
            .entities()
            .map(|entity| (entity.copy, entity.pose().position.to_array()))
            .collect();
        let places = [(7.0, -1.5), (10.0, -1.5), (13.0, -1.5), (7.0, 1.5), (10.0, 1.5)];
        assert_eq!(
            copies,
            places.map(|(x, z)| [x, 1.0, z]).into_iter().enumerate().collect::<Vec<_>>()
        );
    }
}

const WALKERS: &str = r#"(name: "Ball", position: (0, 1, 9)),
    (model: "builtin:mannequin", crowd: (count: 20), components: [AnimationPlayer(clip: "Walk"), FootIk()],
     bones: {"Head": [LookAt(target: "Ball")]})"#;

#[test]
fn each_copy_starts_at_its_own_phase() {
    let scene = load(WALKERS);
    let mut times: Vec<_> =
        scene.world().query::<&AnimationPlayer>().iter().map(|player| player.time).collect();
    times.sort_by(f32::total_cmp);
    assert_eq!((times.len(), times[0]), (20, 0.0));
    assert!(times.windows(2).all(|pair| pair[1] - pair[0] > 0.01), "{times:?}");
}

#[test]
fn the_count_can_be_replaced_where_there_is_a_crowd() {
    let with_count = |entities, count| {
        Scene::from_text(&text(entities), "s.ron", &Options::default().crowd_count(count))
    };
    assert_eq!(with_count(WALKERS, 3).unwrap().runtime().stats().characters, 3);
    assert!(load_errors(with_count(WALKERS, usize::MAX))[0].contains("the limit is"));
    assert!(load_errors(with_count("()", 3))[0].contains("`crowd`"));
}

fn hash_after(entities: &str, frames: u32, simd: Simd) -> u64 {
    let mut scene =
        Scene::from_text(&text(entities), "s.ron", &Options::default().simd(simd)).unwrap();
    play(&mut scene, frames);
    scene.hash()
}

#[test]
fn the_hash_is_the_same_at_any_simd_level() {
    let hashes = [Simd::Auto, Simd::Baseline, Simd::Off].map(|simd| hash_after(WALKERS, 5, simd));
    assert_eq!(hashes, [hashes[0]; 3]);
}

#[test]
fn the_hash_sees_one_entity_differ_in_one_early_frame() {
    let hash = |start| {
        let keys = format!(
            "Keyframes(keys: [(position: ({start}, 0, 0)), (time: 0.001, position: (0, 0, 0))])"
        );
        hash_after(&format!("{WALKERS}, (components: [{keys}])"), 5, Simd::Auto)
    };
    assert_ne!(hash("1"), hash("1.0000001"));
}

#[test]
fn a_crowd_that_would_not_fit_in_memory_is_refused_before_it_is_spawned() {
    let errors = load_errors(try_load(
        r#"(model: "builtin:mannequin",
            crowd: (count: 150000))"#,
    ));
    let is_told = |error: &str| error.starts_with("s.ron:3:") && error.contains("`packed: true`");
    assert!(matches!(&errors[..], [error] if is_told(error)), "{errors:?}");
}

#[test]
fn a_viewpoint_sets_the_levels_of_a_crowd_as_it_passes() {
    let mut scene = load(
        r#"(name: "Hero", model: "builtin:mannequin", packed: true, components: [Lod()]),
           (position: (0, 0, -100), components: [LodViewpoint(), Motion(velocity: (0, 0, 100))])"#,
    );
    let every =
        |scene: &Scene| scene.world().get::<&ik_core::Lod>(entity(scene, "Hero")).unwrap().every;
    assert_eq!(every(&scene), 8);
    play(&mut scene, 60);
    assert_eq!(every(&scene), 1);
}

/// Alone, its limbs share the lanes, and so do its strands and its joints.
#[test]
fn a_character_has_the_same_bits_alone_as_in_a_crowd() {
    let hero = |name: &str| {
        format!(
            r#"(name: "{name}", model: "builtin:tasselled", packed: true,
                components: [AnimationPlayer(clip: "Run"), Motion(velocity: (1, 0, 2), spin: (0, 50, 0))],
                bones: {{
                    "LeftHand": [TwoBoneIk(target: "Ball")], "RightHand": [TwoBoneIk(target: "Ball")],
                    "LeftFoot": [TwoBoneIk(target: "Ball")], "RightFoot": [TwoBoneIk(target: "Ball")],
                }},
                children: [(name: "Ball", position: (0.1, 0.8, 0.4))]),"#
        )
    };
    let [alone, in_crowd] = [0, 10].map(|others| {
        let mut scene = load(&(hero("Hero") + &hero("Other").repeat(others)));
        play(&mut scene, 40);
        let bones = scene.entities().filter(|entity| entity.root == "Hero");
        Vec::from_iter(bones.map(|bone| bone.world.to_cols_array().map(f32::to_bits)))
    });
    assert!(alone.len() > 80 && alone == in_crowd);
}

//! `packed: true` changes nothing but the speed.

use ik_scene::{Options, Scene};

use crate::support::*;

const SCRIPT: &str = r#"function on_update(dt) ik_set_weight("LeftHand", 0.5) end"#;
const PEOPLE: &str = r#"
    (name: "Floor", position: (0, -0.4, 0), components: [Collider(shape: Box(size: (20, 1, 20)))]),
    (name: "Hero", model: "builtin:tasselled", packed: true, crowd: (count: 9, spacing: 1),
     components: [AnimationPlayer(clip: "Walk"), FootIk(), Script(path: "s.lua"), Lod(every: 2)],
     bones: {
        "LeftHand": [TwoBoneIk(target: "Torch")],
        "Head": [LookAt(target: "RightHand"), Collider(shape: Ball(radius: 0.1))],
     },
     children: [(name: "Torch", socket: "RightHand", position: (0, 0.1, 0))]),
"#;

#[test]
fn names_sockets_scripts_and_colliders_give_the_same_bits() {
    let folder = folder_with(&[("s.lua", SCRIPT), ("s.ron", &text(PEOPLE))]);
    let load = |file, packing| {
        Scene::load(folder.path().join(file), &Options::default().packing(packing)).unwrap()
    };
    load("s.ron", true).save(folder.path().join("saved.ron")).unwrap();
    let scenes =
        [load("s.ron", true), load("saved.ron", true), load("s.ron", false)].map(|mut scene| {
            play(&mut scene, 20);
            assert!(
                scene.warnings().is_empty() && scene.script_errors().is_empty(),
                "{:?}",
                scene.script_errors()
            );
            let names = Vec::from_iter(scene.entities().map(|entity| entity.name.to_owned()));
            (scene.world().len(), (scene.hash(), names))
        });
    let [(packed, first), (reloaded, second), (loose, third)] = scenes;
    assert!(first == second && first == third);
    assert!(packed == reloaded && packed * 10 < loose, "{packed} entities against {loose}");
}

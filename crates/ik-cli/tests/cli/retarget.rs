use serde_json::{Value, json};

use crate::formats::{BVH, fbx, position};
use crate::support::*;

/// A folder with `hero.gltf`, whose one node is `Hips`.
fn folder() -> Folder {
    let folder = Folder::with_scene("");
    let model = json!({
        "asset": { "version": "2.0" },
        "nodes": [{ "name": "Hips", "translation": [0, 1, 0] }],
        "materials": [{ "name": "Skin", "extras": { "mine": 7 } }],
    });
    folder.write("hero.gltf", &model.to_string());
    folder.write("hop.bvh", BVH);
    folder
}

fn names(clips: &Value) -> Vec<&str> {
    clips.as_array().unwrap().iter().map(|clip| clip["name"].as_str().unwrap()).collect()
}

#[test]
fn every_take_arrives_under_a_name_of_its_own_and_the_model_keeps_its_json() {
    let folder = folder();
    folder.write("a.fbx", &fbx());
    folder.write("b.fbx", &fbx());
    folder.write("Jump\"1\u{1b}.fbx", &fbx().replace("Rig|Rise", "mixamo.com"));
    folder.write("more/hop.bvh", BVH);
    let files = "a.fbx b.fbx Jump\"1\u{1b}.fbx hop.bvh more/hop.bvh";
    let summary = folder.json(&format!("retarget {files} --onto hero.gltf -o out.glb"));
    let expected = ["Rise", "b_Rise", "Jump\"1\u{1b}", "hop", "hop.001"];
    assert_eq!(names(&summary["clips"]), expected);
    assert_eq!(summary["skipped"][0], json!({ "file": "a.fbx", "clip": "Rig|Pose" }));
    assert_eq!(names(&folder.json("inspect out.glb")["clips"]), expected);
    assert_eq!(position(&folder, "out.glb --clip b_Rise --time 0.5", "Hips"), [0.0, 1.5, 0.0]);
    assert_eq!(position(&folder, "out.glb --clip hop --time 0.5", "Hips"), [0.0, 2.0, 0.0]);
    assert!(String::from_utf8_lossy(&folder.bytes("out.glb").unwrap()).contains(r#""mine":7"#));

    let again = folder.ik(&format!("retarget {files} --onto hero.gltf -o out.glb"));
    assert!(again.code == 0 && !again.stdout.contains('\u{1b}'), "{}", again.stderr);
}

#[test]
fn a_mirrored_walk_steps_with_the_other_foot_beside_the_models_own() {
    let folder = folder();
    folder.json("retarget builtin:mannequin --onto builtin:mannequin --mirror -o out.glb");
    for time in [0.1, 0.35] {
        let at =
            |clip, foot| position(&folder, &format!("out.glb --clip {clip} --time {time}"), foot);
        let ([x, y, z], right) = (at("Walk", "LeftFoot"), at("Walk_Mirrored", "RightFoot"));
        let misses = [-x, y, z].into_iter().zip(right).map(|(a, b)| (a - b).abs());
        assert!(misses.sum::<f64>() < 0.01, "{:?} against {right:?}", [x, y, z]);
    }
}

#[test]
fn a_jump_and_keys_of_any_rate_are_kept() {
    let folder = folder();
    let frames = "1\n1\n1\n2\n1\n".to_owned() + &"1\n".repeat(95);
    let quick = BVH.replace("2 Frame Time: 1\n1\n3\n", &format!("100 Frame Time: 0.001\n{frames}"));
    folder.write("quick.bvh", &quick);
    folder.write(
        "step.fbx",
        &fbx().replace("KeyAttrFlags: *1 { a: 4 }", "KeyAttrFlags: *1 { a: 2 }"),
    );
    folder.json("retarget quick.bvh step.fbx --onto hero.gltf -o out.glb");
    for (clip, time, height) in [("quick", 0.003, 2.0), ("Rise", 0.999, 1.0), ("Rise", 1.0, 2.0)] {
        let [_, found, _] =
            position(&folder, &format!("out.glb --clip {clip} --time {time}"), "Hips");
        assert!((found - height).abs() < 1e-3, "{clip} at {time} s: {found}");
    }
}

#[test]
fn a_failure_says_why_and_writes_nothing() {
    let folder = folder();
    folder.write("clip.glb", BVH);
    folder.write("other.glb", "old");
    for (arguments, code, said) in [
        ("clip.glb --onto hero.gltf -o clip.glb --force", 2, "clip.glb"),
        ("hop.bvh --onto clip.glb -o ./clip.glb --force", 2, "clip.glb"),
        ("hop.bvh --onto hero.gltf -o other.glb", 1, "give --force"),
        ("hop.bvh --onto hero.gltf -o out.fbx", 2, "must end in .glb"),
        ("hop.bvh hero.gltf --onto hero.gltf -o out.glb", 1, "hero.gltf has no clips"),
        ("hop.bvh lost.fbx --onto hero.gltf -o out.glb", 1, "lost.fbx: cannot read"),
        ("builtin:mannequin --onto builtin:spider -o out.glb", 1, "\"Idle\" cannot be taken"),
    ] {
        let outcome = folder.ik(&format!("retarget {arguments}"));
        assert!(outcome.code == code && outcome.stderr.contains(said), "{}", outcome.stderr);
        assert_eq!([folder.read("clip.glb"), folder.read("other.glb")], [BVH, "old"]);
        assert_eq!(folder.bytes("out.glb"), None);
    }
}

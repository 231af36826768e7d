use serde_json::json;

use crate::support::*;

/// The child comes first in the file, and its parent is turned half round.
fn folder_with_model() -> Folder {
    let folder = Folder::with_scene("");
    let nodes = json!([
        {"name": "Tip\u{1b}[2J", "translation": [1, 0, 0]},
        {"translation": [0, 2, 0], "rotation": [0, 1, 0, 0], "children": [0]},
    ]);
    folder.write("m.gltf", &json!({"asset": {"version": "2.0"}, "nodes": nodes}).to_string());
    folder
}

#[test]
fn json_has_the_files_indices_and_world_transforms() {
    let listing = folder_with_model().json("inspect m.gltf");
    let tip = json!({"index": 0, "name": "Tip\u{1b}[2J", "parent": 1, "position": [-1.0, 2.0, 0.0], "rotation": [0.0, 1.0, 0.0, 0.0]});
    assert_eq!((&listing["nodes"][0], &listing["clips"]), (&tip, &json!([])));
}

#[test]
fn the_tree_puts_children_under_parents_and_escapes_names() {
    let text = folder_with_model().ik("inspect m.gltf").stdout;
    assert!(text.find("1  node_1").unwrap() < text.find("0    Tip\\u{1b}[2J").unwrap(), "{text}");
}

#[test]
fn a_clip_gives_the_pose_that_a_scene_plays() {
    let folder = Folder::with_scene(
        r#"(model: "builtin:mannequin", components: [AnimationPlayer(clip: "Run", time: 0.3)])"#,
    );
    folder.ik("run s.ron --frames 0 --trace t --watch LeftFoot");
    let played: serde_json::Value = serde_json::from_str(&folder.read("t")).unwrap();
    let listing = folder.json("inspect builtin:mannequin --clip Run --time 0.3");
    let foot = listing["nodes"]
        .as_array()
        .unwrap()
        .iter()
        .find(|node| node["name"] == "LeftFoot")
        .unwrap();
    for axis in 0..3 {
        let [shown, played] =
            [foot, &played["entities"][0]].map(|node| node["position"][axis].as_f64().unwrap());
        assert!((shown - played).abs() < 1e-5, "{shown} against {played}");
    }
}

#[test]
fn an_unknown_model_or_clip_is_an_error_with_a_hint() {
    let cases = [
        ("builtin:mannequin --clip Wlak", "`Walk`"),
        ("builtin:manequin", "`mannequin`"),
        ("no.glb", "no.glb"),
    ];
    for (arguments, hint) in cases {
        let Outcome { code, stderr, .. } = folder_with_model().ik(&format!("inspect {arguments}"));
        assert!(code == 1 && stderr.starts_with("error") && stderr.contains(hint), "{stderr}");
    }
}

#[test]
fn a_vrms_springs_and_humanoid_map_are_listed() {
    let folder = Folder::with_scene("");
    let nodes =
        json!([{"name": "Hair", "children": [1]}, {"name": "End", "translation": [0, -1, 0]}]);
    let vrm = json!({
        "humanoid": {"humanBones": [{"bone": "head", "node": 0}]},
        "secondaryAnimation": {
            "boneGroups": [{"bones": [0], "colliderGroups": [0]}],
            "colliderGroups": [{"node": 0, "colliders": [{"radius": 0.25}]}],
        },
    });
    let file = json!({"asset": {"version": "2.0"}, "nodes": nodes, "extensions": {"VRM": vrm}});
    folder.write("m.vrm", &file.to_string());
    let text = folder.ik("inspect m.vrm").stdout;
    for part in ["Hair to End, meets 1 collider", "Hair radius 0.250", "map gives 1 bone"] {
        assert!(text.contains(part), "{text}");
    }
    assert_eq!(folder.json("inspect m.vrm")["human_bones"], json!({"Head": 0}));
}

#[test]
fn the_body_is_shown_with_each_nodes_role() {
    let folder = folder_with_model();
    let listing = folder.json("inspect builtin:mannequin");
    let body = &listing["body"];
    let node = |index: &serde_json::Value| &listing["nodes"][index.as_u64().unwrap() as usize];
    assert_eq!(node(&body["roles"]["LeftLowerArm"])["name"], "LeftForeArm");
    assert_eq!(node(&body["soles"][1]["toe"])["name"], "RightToeBase");
    assert_eq!(body["facing"], json!({"up": [0.0, 1.0, 0.0], "forward": [0.0, 0.0, 1.0]}));
    let forward = |hinge: &str| body["hinges"][hinge][2].as_f64().unwrap();
    assert!(forward("LeftLowerLeg") > 0.9 && forward("RightLowerArm") < -0.5, "{body}");

    let text = folder.ik("inspect builtin:mannequin").stdout;
    assert!(text.lines().any(|line| line.contains(" Spine1 ") && line.ends_with(" Chest")));
    assert!(text.contains("1.80 m tall at a scale of 1, facing (0, 0, 1)"), "{text}");
    assert!(folder.ik("inspect m.gltf").stdout.contains("not a humanoid"));
}

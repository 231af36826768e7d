//! FBX and BVH files, wherever a glTF file may stand.

use serde_json::{Value, json};

use crate::support::*;

/// `Hips` at 1 m, with a triangle of floor. The take `Rig|Rise` lifts it by 1 m in a second, and
/// comes after a take of one frame.
pub fn fbx() -> String {
    let take = |id: u32, name: &str, ticks: u64, height: u32| {
        let [layer, curves, curve] = [id + 1, id + 2, id + 3];
        let objects = format!(
            r#"AnimationStack: {id}, "AnimStack::{name}", "" {{ }}
            AnimationLayer: {layer}, "AnimLayer::", "" {{ }}
            AnimationCurveNode: {curves}, "AnimCurveNode::T", "" {{ }}
            AnimationCurve: {curve}, "AnimCurve::", "" {{
                KeyTime: *2 {{ a: 0,{ticks} }} KeyValueFloat: *2 {{ a: 100,{height} }}
                KeyAttrFlags: *1 {{ a: 4 }} KeyAttrDataFloat: *4 {{ a: 0,0,0,0 }}
                KeyAttrRefCount: *1 {{ a: 2 }} }}"#
        );
        let connections = format!(
            r#"C: "OO",{layer},{id} C: "OP",{curve},{curves},"d|Y"
            C: "OP",{curves},1,"Lcl Translation" C: "OO",{curves},{layer}"#
        );
        (objects, connections)
    };
    let (pose, pose_links) = take(10, "Rig|Pose", 1_924_423_250, 101);
    let (rise, rise_links) = take(20, "Rig|Rise", 46_186_158_000, 200);
    format!(
        r#"; FBX 7.4.0 project file
        FBXHeaderExtension: {{ FBXVersion: 7400 }}
        Objects: {{
            Model: 1, "Model::Hips", "Mesh" {{ Properties70: {{ P: "Lcl Translation","","","A",0,100,0 }} }}
            Geometry: 2, "Geometry::", "Mesh" {{
                Vertices: *9 {{ a: -300,-80,-300,0,-80,300,300,-80,-300 }} PolygonVertexIndex: *3 {{ a: 0,1,-3 }} }}
            {pose} {rise} }}
        Connections: {{ C: "OO",1,0 C: "OO",2,1 {pose_links} {rise_links} }}
        "#
    )
}

/// `Hips` rises from 1 to 3 in a second.
pub const BVH: &str = "HIERARCHY ROOT Hips { OFFSET 0 1 0 CHANNELS 1 Yposition }
    MOTION Frames: 2 Frame Time: 1\n1\n3\n";

/// A node's position in a model that `ik inspect` poses with these arguments.
pub fn position(folder: &Folder, arguments: &str, node: &str) -> [f64; 3] {
    let listing = folder.json(&format!("inspect {arguments}"));
    let node = listing["nodes"].as_array().unwrap().iter().find(|listed| listed["name"] == node);
    serde_json::from_value(node.unwrap()["position"].clone()).unwrap()
}

fn folder(entities: &str) -> Folder {
    let folder = Folder::with_scene(entities);
    folder.write("hero.fbx", &fbx());
    folder.write("hop.bvh", BVH);
    folder
}

#[test]
fn a_model_and_its_clips_play_and_bake_in_any_mix_of_formats() {
    for (model, clip, height) in
        [("hero.fbx", "hop.bvh", 2.0), ("hop.bvh", "hero.fbx", 1.5), ("hero.fbx", "hero.fbx", 1.5)]
    {
        let player = r#"components: [AnimationPlayer(clip: "Go")]"#;
        let folder = folder(&format!(r#"(model: "{model}", clips: {{"Go": "{clip}"}}, {player})"#));
        let outcome = folder.ik("bake s.ron --seconds 0.75 -o out.glb");
        assert_eq!((outcome.code, outcome.stderr.as_str()), (0, ""), "{clip} on {model}");
        let [_, found, _] = position(&folder, "out.glb --clip Baked --time 0.5", "Hips");
        assert!((found - height).abs() < 1e-4, "{clip} on {model}: {found}");
    }
}

#[test]
fn an_fbx_mesh_is_ground() {
    let folder = folder(
        r#"(components: [Collider(shape: Mesh(model: "hero.fbx"))]),
        (model: "builtin:mannequin", components: [FootIk()])"#,
    );
    assert_eq!(folder.ik("run s.ron --frames 60 --trace t.jsonl --watch LeftFoot").code, 0);
    let last: Value = serde_json::from_str(folder.read("t.jsonl").lines().last().unwrap()).unwrap();
    let [_, at_rest, _] = position(&folder, "builtin:mannequin", "LeftFoot");
    let lift = last["entities"][0]["position"][1].as_f64().unwrap() - at_rest;
    assert!((lift - 0.2).abs() < 0.01, "{lift}");
}

#[test]
fn the_content_decides_the_format_and_the_name_only_words_the_error() {
    let folder = folder("");
    folder.write("hop.glb", BVH);
    folder.write("hero.bvh", &fbx());
    assert_eq!(folder.json("inspect hop.glb")["clips"], json!([{"name": "hop", "duration": 1.0}]));
    assert_eq!(folder.json("inspect hero.bvh")["clips"][1]["name"], "Rig|Rise");
    for (file, text, said) in [
        ("a.BVH", "\nHIERARCY", "a.BVH: line 2: expected `HIERARCHY`"),
        ("a.fbx", "version https://git-lfs.github.com/spec/v1", "git lfs pull"),
        ("a.fbx", "", "a.fbx: the file is empty"),
        ("a.obj", "v 0 0 0", "a.obj: this is not a glTF, GLB, VRM, VRMA, FBX or BVH file"),
    ] {
        folder.write(file, text);
        let outcome = folder.ik(&format!("inspect {file}"));
        assert!(outcome.code == 1 && outcome.stderr.contains(said), "{}", outcome.stderr);
    }
}

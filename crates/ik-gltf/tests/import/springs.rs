//! VRM's spring chains and colliders. How they move is tested with scenes.

use ik_core::Model;
use ik_gltf::Loss;
use serde_json::{Value, json};

use crate::file::{File, assert_near, assert_says};

/// `Root` has a scale of 0.5. `A` lists `C` before `B`, and `D` is under `C`.
fn tree(extensions: Value) -> File {
    let node = |name, children: &[usize]| json!({ "name": name, "translation": [0, -0.2, 0], "children": children });
    let root = json!({ "name": "Root", "scale": [0.5, 0.5, 0.5], "children": [1] });
    let mut file = File::with_nodes(json!([
        root,
        node("A", &[3, 2]),
        node("B", &[]),
        node("C", &[4]),
        node("D", &[])
    ]));
    file.json["extensions"] = extensions;
    file
}

fn old(bone_groups: Value) -> File {
    let sphere = json!({ "radius": 0.3, "offset": { "x": 2, "y": 4, "z": 6 } });
    let groups = json!([{ "node": 0, "colliders": [sphere, {}] }]);
    tree(
        json!({ "VRM": { "secondaryAnimation": { "boneGroups": bone_groups, "colliderGroups": groups } } }),
    )
}

fn new() -> File {
    let capsule = json!({ "capsule": { "radius": 0.3, "offset": [2, 4, 6], "tail": [0, 0, 2] } });
    tree(json!({ "VRMC_springBone": {
        "colliders": [{ "node": 0, "shape": capsule }, { "node": 2, "shape": { "sphere": {} } }],
        "colliderGroups": [{ "colliders": [0, 1] }],
        "springs": [
            { "joints": [{ "node": 0 }, { "node": 1 }], "colliderGroups": [0] },
            { "joints": [{ "node": 1 }, { "node": 4, "stiffness": 2 }], "center": 0 },
        ],
    } }))
}

/// Each chain's first bone, tip and virtual end.
fn chains(model: &Model) -> Vec<(usize, &str, f32)> {
    let chains = model.spring_chains().iter();
    chains
        .map(|chain| (chain.node, chain.settings.tip.as_str(), chain.settings.tip_length))
        .collect()
}

#[test]
fn an_old_tree_follows_the_first_listed_child_and_branches_at_the_others() {
    for no_node in [json!(-1), json!(-1.0)] {
        let model = old(json!([{ "bones": [1], "center": no_node }])).model();
        assert_eq!(chains(&model), [(1, "D", 0.07), (2, "B", 0.07)]);
    }
}

#[test]
fn an_old_root_inside_another_tree_takes_over_there() {
    let model = old(json!([{ "bones": [1] }, { "bones": [3, 2] }])).model();
    assert_eq!(chains(&model), [(1, "C", 0.0), (3, "D", 0.07), (2, "B", 0.07)]);
}

#[test]
fn old_vectors_are_mirrored_and_offsets_take_the_nodes_scale() {
    let wind =
        json!({ "bones": [2], "gravityPower": 1, "gravityDir": { "z": 1 }, "colliderGroups": [0] });
    let model = old(json!([wind])).model();
    let (sphere, chain) =
        (&model.spring_colliders()[0].settings, &model.spring_chains()[0].settings);
    assert_near(sphere.offset, [1.0, 2.0, -3.0]);
    assert_near(chain.gravity.normalize(), [0.0, 0.0, -1.0]);
    assert_eq!(chain.colliders, Some(vec!["Root collider 0".into(), "Root collider 1".into()]));

    let model = new().model();
    let capsule = &model.spring_colliders()[0].settings;
    assert_near(capsule.offset, [1.0, 2.0, 3.0]);
    assert_eq!((capsule.tail, capsule.radius), (Some([0.0, 0.0, 1.0].into()), 0.3));
}

#[test]
fn of_the_bones_between_two_joints_only_one_swings() {
    let model = new().model();
    assert_eq!(chains(&model), [(0, "A", 0.0), (1, "D", 0.0)]);
    let skipping = &model.spring_chains()[1].settings;
    let stiffnesses = [skipping.stiffness, skipping.joints[0].stiffness.unwrap()];
    assert_eq!(stiffnesses.iter().filter(|&&stiffness| stiffness < 1e4).count(), 1);
    assert_eq!((&skipping.center, &skipping.colliders), (&"Root".into(), &Some(vec![])));
}

#[test]
fn an_error_names_its_json_path_and_drops_only_its_entry() {
    let (chain, collider, none) = ([1, 2], [2, 1], [2, 2]);
    let cases = [
        (
            "/springs/1/joints/1/node",
            json!(9),
            "springs[1] > joints[1] > node: there is no nodes[9]",
            chain,
        ),
        ("/springs/1/joints/1/node", json!(0), "joints[1]: node is 0, but must be below", chain),
        (
            "/springs/1/joints/0/node",
            json!(0),
            "springs[1]: a node is 0, but must be in one spring",
            chain,
        ),
        (
            "/springs/1/joints/0",
            json!({ "node": 1, "dragForce": "a" }),
            "joints[0] > dragForce: invalid",
            chain,
        ),
        ("/springs/1/joints/0", json!({ "node": 1, "hitRadius": 1e300 }), "springs[1]", chain),
        ("/springs/1/joints/0", json!({}), "joints[0] > node: this is required", chain),
        ("/springs/1/center", json!(9), "springs[1] > center: there is no nodes[9]", chain),
        ("/springs", json!({}), "springs: invalid JSON: expected an array", [0, 2]),
        ("/colliders/0/shape", json!({}), "colliders[0] > shape: this is not a sphere", collider),
        (
            "/colliders/0/shape/capsule/tail",
            json!([1]),
            "shape > capsule > tail: invalid",
            collider,
        ),
        ("/colliderGroups/0/colliders/1", json!(2), "colliders[1]: there is no colliders[2]", none),
        ("/springs/0/colliderGroups/0", json!(1), "there is no colliderGroups[1]", none),
    ];
    for (path, value, words, left) in cases {
        let mut file = new();
        *file.json["extensions"]["VRMC_springBone"].pointer_mut(path).unwrap() = value;
        let (model, warning) = file.model_and_warning();
        assert_says(&warning, "extensions > VRMC_springBone > ");
        assert_says(&warning, words);
        assert_eq!([model.spring_chains().len(), model.spring_colliders().len()], left, "{words}");
    }

    let (model, warning) = old(json!([{ "bones": [2, 2, 4] }])).model_and_warning();
    assert_says(&warning, "secondaryAnimation > boneGroups[0] > bones[1]: a node is 2");
    assert_eq!((warning.loss, model.spring_chains().len()), (Loss::Spring, 2));
}

#[test]
fn no_value_anywhere_in_an_extension_stops_the_model() {
    fn paths(value: &Value, path: String) -> Vec<String> {
        let below: Vec<_> = match value {
            Value::Array(items) => (0..).map(|index: u8| index.to_string()).zip(items).collect(),
            Value::Object(members) => members.keys().cloned().zip(members.values()).collect(),
            _ => Vec::new(),
        };
        let below =
            below.into_iter().flat_map(|(key, value)| paths(value, format!("{path}/{key}")));
        below.chain([path.clone()]).collect()
    }
    for sound in [new(), old(json!([{ "bones": [1], "colliderGroups": [0], "stiffiness": 1 }]))] {
        for path in paths(&sound.json["extensions"], "/extensions".into()) {
            for value in
                [json!(null), json!(-1), json!(3), json!(3e38), json!("a"), json!([[]]), json!({})]
            {
                let mut file = sound.clone();
                *file.json.pointer_mut(&path).unwrap() = value;
                let model = file.import().unwrap().model;
                let springs = format!("{:?}{:?}", model.spring_chains(), model.spring_colliders());
                assert!(!springs.contains("inf") && !springs.contains("NaN"), "{path}: {springs}");
            }
        }
    }
}

#[test]
fn an_extended_shape_replaces_its_fallback() {
    let with_shape = |shape: Value| {
        let mut file = new();
        file.json["extensions"]["VRMC_springBone"]["colliders"][0]["extensions"] = json!({ "VRMC_springBone_extended_collider": { "specVersion": "1.0", "shape": shape } });
        file
    };
    let read = |shape| with_shape(shape).model().spring_colliders()[0].settings.clone();
    let hollow = read(json!({ "sphere": { "radius": 0.7, "offset": [0, 2, 0], "inside": true } }));
    assert!(
        hollow.inside && hollow.radius == 0.7 && hollow.tail.is_none() && hollow.offset.y == 1.0
    );
    assert!(read(json!({ "capsule": { "tail": [0, 1, 0], "inside": true } })).inside);
    assert_near(read(json!({ "plane": { "normal": [0, 3, 0] } })).normal.unwrap(), [0.0, 1.0, 0.0]);
    assert_near(read(json!({ "plane": {} })).normal.unwrap(), [0.0, 0.0, 1.0]);
    let flat = with_shape(json!({ "plane": { "normal": [0, 0, 0] } }));
    assert_says(flat.model_and_warning().1, "colliders[0]: the plane has no normal");
}

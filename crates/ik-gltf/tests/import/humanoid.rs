//! VRM's humanoid map.

use ik_core::HumanBone::{self, *};
use serde_json::{Value, json};

use crate::file::File;

/// The map of a file with four nodes, and its warnings.
fn read(extension: &str, bones: Value) -> (Vec<(HumanBone, usize)>, Vec<String>) {
    let mut file = File::with_nodes(json!([{}, {}, {}, {}]));
    file.json["extensions"] = json!({ extension: { "humanoid": { "humanBones": bones } } });
    let import = ik_gltf::from_slice(&file.glb(), None).unwrap();
    let map =
        HumanBone::ALL.iter().filter_map(|&bone| Some((bone, import.model.human_bone(bone)?)));
    (map.collect(), import.warnings.iter().map(ToString::to_string).collect())
}

#[test]
fn both_versions_give_one_map_although_they_name_thumbs_differently() {
    let old = json!([
        { "bone": "hips", "node": 3 }, { "bone": "jaw", "node": -1 },
        { "bone": "leftThumbProximal", "node": 0 }, { "bone": "leftThumbIntermediate", "node": 1 },
    ]);
    let new = json!({
        "hips": { "node": 3 }, "leftThumbMetacarpal": { "node": 0 }, "leftThumbProximal": { "node": 1 }
    });
    let expected = (vec![(Hips, 3), (LeftThumbMetacarpal, 0), (LeftThumbProximal, 1)], vec![]);
    assert_eq!(read("VRM", old), expected);
    assert_eq!(read("VRMC_vrm", new.clone()), expected);
    assert_eq!(read("VRMC_vrm_animation", new), expected);
}

#[test]
fn a_damaged_entry_costs_only_itself() {
    let bones = json!({ "head": { "node": 9 }, "hips": { "node": 1 }, "tail": { "node": 2 } });
    let (map, warnings) = read("VRMC_vrm", bones);
    assert_eq!(map, [(Hips, 1)]);
    let [head, tail] = &warnings[..] else { panic!("{warnings:?}") };
    assert!(head.contains("VRMC_vrm > humanoid > humanBones > head > node: there is no nodes[9]"));
    assert!(tail.contains(r#"the bone is "tail""#), "{tail}");

    let (map, warnings) = read("VRM", json!(7));
    assert!(map.is_empty() && warnings[0].contains("humanBones: invalid JSON: expected an array"));
}

//! What names and the VRM map add to the shape.

use ik_core::HumanBone;
use ik_tools::recognise::{Evidence, Recognition, Scheme, recognise};

use super::rig::Rig;

const TAGS: [&str; 6] = ["UpLeg", "Leg", "Foot", "Arm", "ForeArm", "Hand"];

/// In `pattern`, `*` is the bone's word and `#` its side.
fn renamed(pattern: &str, sides: [&str; 2], words: [&str; 6]) -> Rig {
    let mut rig = Rig::mannequin();
    for (side, written) in ["Left", "Right"].into_iter().zip(sides) {
        for (tag, word) in TAGS.into_iter().zip(words) {
            rig.joint(&format!("{side}{tag}")).name =
                pattern.replace('*', word).replace('#', written);
        }
    }
    rig
}

fn evidence(found: &Recognition) -> Vec<Evidence> {
    let body = found.humanoid.as_ref().unwrap();
    body.legs().chain(body.arms()).map(|limb| limb.evidence).collect()
}

#[test]
fn each_naming_scheme_is_known() {
    let plain = ["UpperLeg", "LowerLeg", "Foot", "UpperArm", "LowerArm", "Hand"];
    for (scheme, pattern, sides, words) in [
        (Scheme::Mixamo, "mixamorig1:#*", ["Left", "Right"], TAGS),
        (
            Scheme::Unreal,
            "*_#",
            ["l", "r"],
            ["thigh", "calf", "foot", "upperarm", "lowerarm", "hand"],
        ),
        (
            Scheme::Rigify,
            "DEF-*.#",
            ["L", "R"],
            ["thigh", "shin", "foot", "upper_arm", "forearm", "hand"],
        ),
        (
            Scheme::Biped,
            "Bip001 # *",
            ["L", "R"],
            ["Thigh", "Calf", "Foot", "UpperArm", "Forearm", "Hand"],
        ),
        (Scheme::Blender, "*.#", ["L", "R"], plain),
        (Scheme::Other, "J_Bip_#_*", ["L", "R"], plain),
    ] {
        let rig = renamed(pattern, sides, words);
        let found = rig.recognise();
        rig.assert_matches_tags(&found);
        assert_eq!(evidence(&found), [Evidence::Names(scheme); 4]);
    }
}

#[test]
fn a_numbered_duplicate_name_is_a_twist_bone() {
    let mut rig = Rig::mannequin();
    ["ForeArm", "Hand"].into_iter().for_each(|tag| rig.twist_above(tag));
    rig.0.iter_mut().for_each(|joint| joint.name = joint.name.replace("Twist", ".001"));
    let found = rig.recognise();
    rig.assert_matches_tags(&found);
    assert_eq!(evidence(&found), [Evidence::Names(Scheme::Mixamo); 4]);
}

#[test]
fn names_that_contradict_the_shape_are_ignored() {
    let rig = renamed("#*", ["Left", "Right"], ["Arm", "ForeArm", "Hand", "UpLeg", "Leg", "Foot"]);
    let found = rig.recognise();
    rig.assert_matches_tags(&found);
    assert_eq!(evidence(&found), [Evidence::Shape; 4]);
}

#[test]
fn the_vrm_map_beats_names() {
    use HumanBone::*;
    let rig = renamed("#*", ["Right", "Left"], TAGS);
    let mut model = rig.model();
    let left = [LeftUpperLeg, LeftLowerLeg, LeftFoot, LeftUpperArm, LeftLowerArm, LeftHand];
    let right = [RightUpperLeg, RightLowerLeg, RightFoot, RightUpperArm, RightLowerArm, RightHand];
    for (side, bones) in [("Left", left), ("Right", right)] {
        for (tag, bone) in TAGS.into_iter().zip(bones) {
            model.set_human_bone(bone, rig.index(&format!("{side}{tag}"))).unwrap();
        }
    }
    let found = recognise(&model);
    rig.assert_matches_tags(&found);
    assert_eq!(evidence(&found), [Evidence::VrmMap; 4]);
}

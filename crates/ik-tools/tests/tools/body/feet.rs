//! `FootIk` with no bone named, on rigs that are unlike the mannequin.

use glam::Vec3;
use ik_core::{Character, FootIk, NoPhysics, Solver};

use super::{Folder, assert_near, awkward, name_of, position, stranger};
use crate::init::rig::Rig;

const STEP: f32 = 0.15;

/// Stands a rig with its foot at +X on a step, and the other in a hole of that depth. Checks the
/// feet, and that each leg has bent only at its knee, which points along `knees`.
#[track_caller]
fn assert_stands(mut rig: Rig, body: &str, knees: Vec3) {
    let folder = Folder::with(&rig);
    for (lock, packed) in [(false, false), (false, true), (true, false), (true, true)] {
        let ground = |x: f32, top: f32| {
            format!(
                "(position: ({x}, {}, 0), components: [Collider(shape: Box(size: 2))])",
                top - 1.0
            )
        };
        let hero = format!(
            r#"(model: "m.gltf", packed: {packed}, body: ({body}), components: [FootIk(lock: {lock})])"#
        );
        let mut scene = folder.load(&[ground(1.0, STEP), ground(-1.0, -STEP), hero].join(","));
        (0..90).for_each(|_| scene.step());
        assert!(scene.warnings().is_empty(), "{:?}", scene.warnings());
        for side in ["Left", "Right"] {
            let tags = ["UpLeg", "Leg", "Foot"].map(|tag| format!("{side}{tag}"));
            let rest = tags.clone().map(|tag| rig.joint(&tag).at);
            let [hip, knee, ankle] = tags.map(|tag| position(&scene, name_of(&rig, &tag)));
            assert_near(ankle, rest[2] + Vec3::Y * STEP * rest[2].x.signum(), 0.01);
            assert!((hip.distance(knee) - rest[0].distance(rest[1])).abs() < 1e-4);
            assert!((knee.distance(ankle) - rest[1].distance(rest[2])).abs() < 1e-4);
            if rest[2].x > 0.0 {
                assert_near((knee - hip).reject_from(ankle - hip).normalize(), knees, 0.2);
            }
        }
    }
}

#[test]
fn feet_are_found_by_their_roles() {
    assert_stands(stranger(), "", Vec3::Z);
}

#[test]
fn straight_legs_with_twist_bones_bend_at_the_knee_toward_the_toes() {
    assert_stands(awkward(), "", Vec3::NEG_Z);
}

#[test]
fn twist_bones_are_bridged_where_the_feet_have_the_default_names() {
    let mut rig = Rig::mannequin();
    rig.twist_above("Foot");
    assert_stands(rig, "", Vec3::Z);
}

#[test]
fn straight_knees_follow_corrected_hinges() {
    let hinges = r#"hinges: {"LeftLowerLeg": (0, 0, 1), "RightLowerLeg": (0, 0, 1)}"#;
    assert_stands(awkward(), hinges, Vec3::Z);
}

#[test]
fn a_node_called_hips_that_carries_no_legs_gives_way_to_the_role() {
    let mut rig = Rig::mannequin();
    rig.joint("Hips").name = "Body".into();
    rig.joint("Spine").name = "Hips".into();
    assert_stands(rig, "", Vec3::Z);
}

#[test]
fn a_builder_that_knows_the_model_knows_its_roles() {
    let mut rig = awkward();
    let model = rig.model();
    let feet = FootIk::new().fallback_ground_height(STEP);
    assert!(Character::builder(model.skeleton()).add("Hips", feet.clone()).is_err());
    let mut builder = Character::builder_for(&model);
    builder.add("Hips", feet).unwrap();
    let mut hero = builder.build();
    Solver::new().solve([&mut hero], &NoPhysics, 0.0);
    let ankle = hero.world(rig.index("LeftFoot")).translation.into();
    assert_near(ankle, rig.joint("LeftFoot").at + Vec3::Y * STEP, 1e-3);
}

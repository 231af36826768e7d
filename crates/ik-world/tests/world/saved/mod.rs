//! Snapshots that a release has written open, whole, in every later one.
//!
//! A new version of the format adds a file here, written with `IK_WRITE_SNAPSHOT=path`.

use ik_world::glam::Vec3;
use ik_world::hecs::Entity;
use ik_world::*;

use crate::support::{Stage, *};

/// With state of every kind.
fn hero(stage: &mut Stage) -> Entity {
    let (root, bones) = stage.mannequin("Hero", Vec3::ZERO);
    let bone = |name| bones.find(name).unwrap();
    let layers = [AnimationLayer::new().clip("Run").mask(["Spine1"])];
    let walker = Walker::new().body("Hips").leg("LeftFoot").leg("RightFoot").weight(0.5);
    let finger = weapon::Weapon::new().bone("").grip("").muzzle("RightHandIndex4");
    let mut rig = WeaponRig::new().weapons([finger.sights(["RightHandIndex1".into()])]);
    (rig.bones.camera, rig.input.fire) = ("HeadTop_End".into(), true);
    let player = AnimationPlayer::new().clip("Walk").layers(layers);
    stage.put_all(root, (player, walker, rig, FootIk::new().lock(true), Lod::new().every(2)));
    stage.put_all(bone("Hips"), (FootIk::new(), SpringCollider::new()));
    stage.put_all(bone("Spine"), (ReverseFk::new().tip("Head").controls([("Neck", Vec3::X)]),));
    stage.put_all(bone("Head"), (watch("LeftHand").turn_speed(30.0), RotationLimit::new()));
    stage.put_all(bone("Neck"), (SplineIk::new().root("Spine1").point("LeftArm").weight(0.1),));
    stage.put_all(bone("LeftForeArm"), (SpringBones::new(), RotationLimit::new()));
    stage.put_all(bone("LeftHand"), (reach("Hips"), ChainIk::new().root("LeftArm").target("Head")));
    stage.put_all(bone("RightHand"), (TwistBones::new().bones([("RightForeArm", 0.5)]),));
    stage.put_all(
        bone("LeftHandIndex4"),
        (CopyTransform::new().source("Hips", 1.0).keep_offset(true),),
    );
    root
}

fn bytes_of(stage: &Stage) -> Vec<u8> {
    let mut saved = Snapshot::new();
    stage.ik.save(&stage.world, &mut saved);
    saved.to_bytes()
}

#[test]
fn version_1_opens_whole() {
    let mut stage = Stage::default();
    let root = hero(&mut stage);
    stage.edit::<AnimationPlayer>(root).play("Run", 1.0);
    (0..20).for_each(|_| stage.update());
    stage.assert_no_problems();
    if let Some(path) = std::env::var_os("IK_WRITE_SNAPSHOT") {
        std::fs::write(path, bytes_of(&stage)).unwrap();
    }

    let (file, mut stage) = (include_bytes!("1.snapshot"), Stage::default());
    hero(&mut stage);
    stage.ik.restore(&mut stage.world, &Snapshot::from_bytes(file).unwrap()).unwrap();
    assert!(bytes_of(&stage) == file, "some of it was passed over");
    assert_eq!(stage.edit::<AnimationPlayer>(root).showing().count(), 2);
    stage.update();
    stage.assert_no_problems();
}

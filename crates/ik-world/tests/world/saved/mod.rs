//! Snapshots that a release has written load completely in every later release.
//!
//! A new version of the format adds a file here, written with `IK_WRITE_SNAPSHOT=path`.

mod level;

use ik_world::glam::Vec3;
use ik_world::hecs::Entity;
use ik_world::*;

use crate::support::*;

/// Spawns a character with every kind of running state.
fn hero(app: &mut TestApp) -> Entity {
    let (root, bones) = app.mannequin("Hero", Vec3::ZERO);
    let bone = |name| bones.find(name).unwrap();
    let layers = [AnimationLayer::new().clip("Run").mask(["Spine1"])];
    let walker = Walker::new().body("Hips").leg("LeftFoot").leg("RightFoot").weight(0.5);
    let finger = weapon::Weapon::new().bone("").grip("").muzzle("RightHandIndex4");
    let mut rig = WeaponRig::new().weapons([finger.sights(["RightHandIndex1".into()])]);
    (rig.bones.camera, rig.input.fire) = ("HeadTop_End".into(), true);
    let player = AnimationPlayer::new().clip("Walk").layers(layers);
    app.put_all(root, (player, walker, rig, FootIk::new().lock(true), Lod::new().every(2)));
    app.put_all(bone("Hips"), (FootIk::new(), SpringCollider::new()));
    app.put_all(bone("Spine"), (ReverseFk::new().tip("Head").controls([("Neck", Vec3::X)]),));
    app.put_all(bone("Head"), (watch("LeftHand").turn_speed(30.0), RotationLimit::new()));
    app.put_all(bone("Neck"), (SplineIk::new().root("Spine1").point("LeftArm").weight(0.1),));
    app.put_all(bone("LeftForeArm"), (SpringBones::new(), RotationLimit::new()));
    app.put_all(bone("LeftHand"), (reach("Hips"), ChainIk::new().root("LeftArm").target("Head")));
    app.put_all(bone("RightHand"), (TwistBones::new().bones([("RightForeArm", 0.5)]),));
    app.put_all(
        bone("LeftHandIndex4"),
        (CopyTransform::new().source("Hips", 1.0).keep_offset(true),),
    );
    root
}

fn bytes_of(app: &TestApp) -> Vec<u8> {
    let mut saved = Snapshot::new();
    app.ik.save(&app.world, &mut saved);
    saved.to_bytes()
}

#[test]
fn version_1_loads_completely() {
    let mut app = TestApp::default();
    let root = hero(&mut app);
    app.edit::<AnimationPlayer>(root).play("Run", 1.0);
    (0..20).for_each(|_| app.update());
    app.assert_no_problems();
    if let Some(path) = std::env::var_os("IK_WRITE_SNAPSHOT") {
        std::fs::write(path, bytes_of(&app)).unwrap();
    }

    let (file, mut app) = (include_bytes!("1.snapshot"), TestApp::default());
    hero(&mut app);
    app.ik.restore(&mut app.world, &Snapshot::from_bytes(file).unwrap()).unwrap();
    assert!(bytes_of(&app) == file, "some of it was skipped");
    assert_eq!(app.edit::<AnimationPlayer>(root).showing().count(), 2);
    app.update();
    app.assert_no_problems();
}

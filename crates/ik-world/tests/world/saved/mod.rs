//! Snapshots that a release has written load completely in every later release.
//!
//! A new version of the format adds a file here, written with `IK_WRITE_SNAPSHOT=path`.

mod feet;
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

/// The key and the bytes of each part of a snapshot's only character.
fn parts(file: &[u8]) -> Vec<(&[u8], &[u8])> {
    // The file's head and the character's come before them, and the checksum after.
    let (mut unread, mut parts) = (&file[16 + 12..file.len() - 8], Vec::new());
    while let Some(head) = unread.split_off(..12) {
        let len = u32::from_le_bytes(head[8..].try_into().unwrap());
        parts.push((&head[..8], unread.split_off(..len as usize).unwrap()));
    }
    parts
}

/// Whether `new` is a part of version 1, or what a migration should make of it.
fn is_whole(old: &[u8], new: &[u8], is_lod: bool) -> bool {
    match (new[0], old.get(2)) {
        (1, _) => new == old,
        // An empty blend history is added, and empty keys.
        _ if is_lod => new == [&[2], &old[1..], &[0; 20]].concat(),
        // The three numbers of a `LookAt` become twelve.
        (_, Some(3)) => new == [&[2, 1, 12, 0, 0, 0], &old[6..18], &[0; 36], &old[18..]].concat(),
        // A spring's 14 numbers are followed by 17 more, and its joints are as they were.
        (_, Some(14)) => new == [&[2, 1, 31, 0, 0, 0], &old[6..62], &[0; 68], &old[62..]].concat(),
        // Feet and walkers are still running. `feet` checks what they go on from.
        _ => new[..2] == [2, 1],
    }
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
    let again = bytes_of(&app);
    // The player is the second part. What its blends remember is a new part after it.
    let (mut new_parts, mut old_parts) = (parts(&again), parts(file));
    let (_, old_player) = old_parts.remove(1);
    new_parts.drain(1..3);
    assert!(again[..24] == file[..24] && new_parts.len() == old_parts.len() && old_player[0] == 1);
    for ((key, new), (old_key, old)) in new_parts.into_iter().zip(old_parts) {
        assert!(key == old_key && is_whole(old, new, key == [0; 8]), "some of {key:?} was skipped");
    }
    let player = (*app.edit::<AnimationPlayer>(root)).clone();
    let [(walk, walk_time, _), (run, run_time, fade)] = Vec::from_iter(player.showing())[..] else {
        panic!("the fade is lost")
    };
    assert_eq!([walk, run], [&"Walk".into(), &"Run".into()]);
    let layer = AnimationLayer::new().clip("Run").mask(["Spine1"]).time(run_time);
    assert!(player.layers == [layer] && (player.speed, player.looping) == (1.0, true));
    assert!([walk_time, run_time, fade].iter().all(|played| (played - 20.0 * DT).abs() < 1e-5));
    app.update();
    app.assert_no_problems();
}

//! A mirrored clip is the clip seen in a mirror.

use glam::vec3;
use ik_core::Model;

use super::{Performer, largest};
use crate::init::rig::{Rig, other_side};

pub(super) fn mirrored(source: &Performer, mut model: Model, rig: Rig) -> Performer {
    let (clip, mismatches) =
        model.adopt_clip_mirrored("Mirrored", &source.model, source.clip).unwrap();
    assert_eq!(mismatches, []);
    Performer { rig, model, clip }
}

/// How far any joint is from the mirror image of its twin.
fn asymmetry(a: &Performer, b: &Performer) -> f32 {
    let gaps = a.rig.0.iter().flat_map(|joint| {
        let twin = other_side(&joint.tag);
        let image = |time| a.at(&joint.tag, time) * vec3(-1.0, 1.0, 1.0);
        a.times().step_by(6).map(move |time| image(time).distance(b.at(&twin, time)))
    });
    largest(gaps)
}

fn sidling() -> Performer {
    Performer::mannequin("Walk").edited(|time, pose| {
        pose[0].translation.x += time;
        pose[0].rotation = glam::Quat::from_rotation_y(time) * pose[0].rotation;
    })
}

#[test]
fn on_its_own_skeleton_it_is_exact() {
    let source = sidling();
    let gap = asymmetry(&source, &mirrored(&source, source.model.clone(), Rig::mannequin()));
    assert!(gap < 1e-4, "{gap} m");
}

#[test]
fn on_another_body_it_mirrors_the_retargeted_clip() {
    let source = sidling();
    let mut rig = Rig::mannequin();
    super::lengthen(&mut rig, "Foot", 0.6);
    rig.scramble(&mut fastrand::Rng::with_seed(2));
    let gap = asymmetry(&source.onto(rig.clone()), &mirrored(&source, rig.model(), rig));
    assert!(gap < 2e-3, "{gap} m");
}

//! What cannot be mapped is an error that says what is missing, and changes nothing.

use ik_core::{ClipMismatch, Model, ModelError};
use ik_samples::{mannequin, mount, snake, spider};

use super::{Performer, clip_of};
use crate::init::rig::Rig;

fn with_clip(mut model: Model) -> Model {
    let rest = model.skeleton().rest_pose();
    model.add_clip(clip_of(&[0.0], &[rest])).unwrap();
    model
}

#[test]
fn a_walk_on_a_horse_names_the_roles_that_it_lacks() {
    let mut horse = mount();
    let message = horse.adopt_clip("Walk", &mannequin(), 1).unwrap_err().to_string();
    assert!(
        message.contains("the model has no bones for the roles Hips, LeftUpperLeg,"),
        "{message}"
    );
    assert!(message.ends_with("RightHand") && horse.clips().is_empty());
}

#[test]
fn a_clip_with_one_arm_is_refused_and_a_model_with_one_is_told() {
    let mut rig = Rig::mannequin();
    rig.cut("RightShoulder");
    let one_armed = with_clip(rig.model());
    let error = ik_samples::stocky().adopt_clip("Wave", &one_armed, 0).unwrap_err();
    let end =
        "the clip's skeleton has no bones for the roles RightUpperArm, RightLowerArm, RightHand";
    assert!(error.to_string().ends_with(end), "{error}");

    let walk = Performer::mannequin("Walk").onto_model(ik_samples::stocky(), Rig::mannequin());
    let (_, mismatches) = rig.model().adopt_clip("Walk", &walk.model, walk.clip).unwrap();
    assert!(
        matches!(&mismatches[..], [ClipMismatch::UnmatchedTracks { bones, .. }] if bones.len() == 3)
    );
}

#[test]
fn unlike_creatures_name_the_bones_that_are_missing() {
    let error = snake().adopt_clip("Scuttle", &with_clip(spider()), 0).unwrap_err();
    assert!(
        matches!(&error, ModelError::MissingBones(bones) if bones.contains(&"Foot7".into())),
        "{error}"
    );
}

#[test]
fn any_two_trees_give_a_finite_clip_or_an_error() {
    let (walk, mut adopted) = (Performer::mannequin("Walk"), 0);
    let (original, stocky) = (Rig::mannequin(), ik_samples::stocky());
    for seed in 0..300 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut rig = original.clone();
        for _ in 0..random.usize(1..6) {
            let (index, other) = (random.usize(1..rig.0.len()), random.usize(..rig.0.len()));
            match random.u8(..3) {
                0 => rig.0[index].at = rig.0[other].at,
                1 => rig.0[index].parent = Some(rig.0[other % index].tag.clone()),
                _ => rig.cut(&rig.0[index].tag.clone()),
            }
            if rig.0.len() < 3 {
                break;
            }
        }
        let (mut odd, mut whole) = (rig.model(), stocky.clone());
        let Ok((clip, _)) = odd.adopt_clip_mirrored("Walk", &walk.model, walk.clip) else {
            continue;
        };
        adopted += 1;
        let result = whole.adopt_clip("Back", &odd, clip);
        assert!(!matches!(result, Err(ModelError::KeysNotFinite(_))), "seed {seed}");
        let odd = Performer { rig, model: odd, clip };
        assert!(
            odd.model.skeleton().model_pose(&odd.local(0.3)).iter().all(|node| node.is_finite()),
            "seed {seed}"
        );
    }
    assert!(adopted > 270, "{adopted}");
}

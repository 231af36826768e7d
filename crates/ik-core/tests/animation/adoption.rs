//! Copying clips between models, and the mismatches that are reported.

use ik_core::glam::{Affine3A, Quat, Vec3, vec3};
use ik_core::{
    AnimationPlayer, Clip, ClipMismatch, Model, ModelError, Name, Node, Skeleton, Skin, Track,
    Transform,
};

use crate::{assert_near, degrees_between, rotation_track, translation_track};

/// Each bone is 1 m above the one before.
fn chain(names: &[&str]) -> Vec<Node> {
    let node = |(index, &name): (usize, &&str)| {
        Node::new(name, index.checked_sub(1), Transform::at(Vec3::Y))
    };
    names.iter().enumerate().map(node).collect()
}

fn model(nodes: Vec<Node>, skin_joints: &[usize]) -> Model {
    let mut model = Model::new(Skeleton::new(nodes).unwrap());
    model.add_skin(Skin::new(skin_joints.iter().map(|&node| (node, Affine3A::IDENTITY)))).unwrap();
    model
}

fn with_clip(mut model: Model, tracks: &[Track]) -> Model {
    model.add_clip(Clip::new("Take 1", tracks).unwrap()).unwrap();
    model
}

/// Its clip slides node `n` to x = `n` + 1, so a pose shows which node drives which.
fn numbered(model: Model) -> Model {
    let nodes = 0..model.skeleton().nodes().len();
    let tracks =
        nodes.map(|node| translation_track(node, Vec3::Y, vec3(node as f32 + 1.0, 1.0, 0.0), 1.0));
    with_clip(model, &tracks.collect::<Vec<_>>())
}

fn pose_at(model: &Model, clip: usize, time: f32) -> Vec<Transform> {
    let mut pose = model.skeleton().rest_pose();
    model.clips()[clip].sample(time, &mut pose);
    pose
}

/// The source node that drives each node of `to`, and the messages.
fn adopt(mut to: Model, from: Model) -> (Vec<Option<usize>>, Vec<String>) {
    let (clip, mismatches) = to.adopt_clip("Walk", &numbered(from), 0).unwrap();
    let source = |local: &Transform| (local.translation.x as usize).checked_sub(1);
    let drivers = pose_at(&to, clip, 1.0).iter().map(source).collect();
    (drivers, mismatches.iter().map(ClipMismatch::to_string).collect())
}

#[test]
fn every_kind_of_track_follows_its_name_to_another_order() {
    let tracks = [
        rotation_track(0, Vec3::X, 0.0, 80.0),
        rotation_track(1, Vec3::Y, 0.0, 170.0),
        rotation_track(2, Vec3::Z, 10.0, 50.0),
        translation_track(1, Vec3::ZERO, Vec3::X, 3.0),
        translation_track(2, Vec3::Y, Vec3::Z, 2.0),
        translation_track(0, Vec3::NEG_X, Vec3::NEG_X, 2.0),
    ];
    let from = with_clip(model(chain(&["mixamorig:Hips", "Tail", "Rig|HEAD"]), &[]), &tracks);
    let mut to = model(chain(&["Head", "Hat", "Hips"]), &[]);
    let (clip, mismatches) = to.adopt_clip("Nod", &from, 0).unwrap();
    assert!(
        matches!(&mismatches[..], [ClipMismatch::UnmatchedTracks { bones, .. }] if *bones == [Name::from("Tail")])
    );
    assert_eq!(to.clips()[clip].duration(), 3.0);

    let [head, hat, hips] = pose_at(&to, clip, 0.5)[..] else { panic!() };
    assert!(degrees_between(head.rotation, Quat::from_rotation_z(20_f32.to_radians())) < 0.02);
    assert!(degrees_between(hips.rotation, Quat::from_rotation_x(20_f32.to_radians())) < 0.02);
    assert_near(head.translation, vec3(0.0, 0.75, 0.25), 1e-6);
    assert_near(hips.translation, Vec3::NEG_X, 0.0);
    assert_eq!(hat, Transform::at(Vec3::Y));
}

#[test]
fn an_exact_name_beats_a_loose_one_and_no_node_is_driven_twice() {
    let (drivers, messages) =
        adopt(model(chain(&["Hips"]), &[]), model(chain(&["hips", "Hips", ""]), &[0]));
    assert_eq!(drivers, [Some(1)]);
    assert_eq!(
        messages,
        [r#"tracks that match no bone of the model are left out: "hips", "node 2""#]
    );
}

#[test]
fn a_skin_joint_beats_a_mesh_of_its_name_on_both_sides() {
    let heads = |joint| model(chain(&["Head", "Head"]), &[joint]);
    assert_eq!(adopt(heads(1), model(chain(&["Head"]), &[])).0, [None, Some(0)]);
    assert_eq!(adopt(model(chain(&["Head"]), &[]), heads(1)).0, [Some(1)]);
    assert_eq!(adopt(heads(0), heads(1)).0, [Some(1), Some(0)]);
}

#[test]
fn namesakes_are_told_apart_by_their_parents() {
    let to = model(chain(&["Left", "Tip", "Right", "Tip"]), &[]);
    let from = model(chain(&["Right", "Tip", "Left", "Tip"]), &[]);
    assert_eq!(adopt(to, from).0, [2, 3, 0, 1].map(Some));
}

#[test]
fn a_clip_that_matches_nothing_is_an_error() {
    let from = numbered(model(chain(&["A", "B", "C", "D", "E"]), &[]));
    let error = model(chain(&["Hips"]), &[]).adopt_clip("Walk", &from, 0).unwrap_err();
    assert!(error.to_string().ends_with(r#"the model lacks "A", "B", "C" and 2 more"#), "{error}");
}

#[test]
fn an_adopted_clip_replaces_its_namesake_in_place() {
    let hips = || model(chain(&["Hips"]), &[]);
    let (mut to, from) = (with_clip(hips(), &[]), numbered(hips()));
    assert_eq!(to.adopt_clip("Other", &with_clip(hips(), &[]), 0), Ok((1, vec![])));
    assert_eq!(to.adopt_clip("Take 1", &from, 0), Ok((0, vec![])));
    let clips: Vec<_> = to.clips().iter().map(|clip| (&**clip.name(), clip.duration())).collect();
    assert_eq!(clips, [("Take 1", 1.0), ("Other", 0.0)]);
    assert_eq!(to.adopt_clip("Missing", &from, 1), Err(ModelError::NoSuchClip(1)));
}

#[test]
fn root_motion_is_measured_on_the_new_skeleton() {
    let march = [translation_track(0, Vec3::Y, vec3(0.0, 1.0, 3.0), 2.0)];
    let from = with_clip(model(chain(&["Hips", "Head"]), &[]), &march);
    let mut nodes = chain(&["Armature", "Hips", "Head"]);
    nodes[0].rest.scale = Vec3::splat(2.0);
    let mut to = model(nodes, &[]);
    to.adopt_clip("March", &from, 0).unwrap();
    let travel = AnimationPlayer::new().clip("March").travel(&to, 3.0);
    assert_near(travel.translation, Vec3::Z * 9.0, 1e-5);
}

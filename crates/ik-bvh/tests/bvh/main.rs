//! Files are written in code, imported, and checked against positions worked out another way.

mod damage;
mod poses;
mod text;

use glam::Vec3;
use ik_core::Model;

/// In its second frame the arm has slid to (1, 2, 3), and turned from +X to +Y.
const ARM: &str = "HIERARCHY
ROOT Upper Arm
{
\tOFFSET 5 5 5
\tCHANNELS 4 Xposition Yposition Zposition Zrotation
\tJOINT Hand
\t{
\t\tOFFSET 10 0 0
\t\tCHANNELS 1 Xrotation
\t\tEnd Site
\t\t{
\t\t\tOFFSET 2 0 0
\t\t}
\t}
}
MOTION
Frames: 2
Frame Time: .5
0 0 0 0 0
1 2 3 90 0
";

#[track_caller]
fn model(file: impl AsRef<[u8]>) -> Model {
    let import = ik_bvh::from_slice(file.as_ref(), "Clip").unwrap();
    assert_eq!(import.warnings, []);
    import.model
}

#[track_caller]
fn assert_at(model: &Model, node: &str, time: f32, expected: impl Into<Vec3>) {
    let mut pose = model.skeleton().rest_pose();
    model.clips()[0].sample(time, &mut pose);
    let found = model.skeleton().model_pose(&pose)[model.find_node(node).unwrap()].translation;
    let expected = expected.into();
    assert!(expected.distance(found.into()) < 1e-3, "{node} is at {found}, not at {expected}");
}

use glam::{Mat3, Vec3};

use crate::*;

#[test]
fn frames_are_a_frame_time_apart_and_the_rest_pose_is_the_offsets() {
    let model = model(ARM);
    assert_eq!(model.clips()[0].duration(), 0.5);
    assert_eq!(model.skeleton().model_pose(&[])[2].translation, [17.0, 5.0, 5.0].into());
    assert_at(&model, "Hand_end", 0.0, [12.0, 0.0, 0.0]);
    assert_at(
        &model,
        "Hand",
        0.25,
        Vec3::new(0.5, 1.0, 1.5) + Vec3::new(1., 1., 0.) * 50f32.sqrt(),
    );
    assert_at(&model, "Hand_end", 0.5, [1.0, 14.0, 3.0]);
}

#[test]
fn each_joint_has_its_own_rotation_order() {
    let orders = ["XYZ", "XZY", "YXZ", "YZX", "ZXY", "ZYX", "ZXZ"];
    let angles = [25.0f32, -70.0, 130.0];
    let offset = Vec3::new(1.0, 2.0, 3.0);
    let mut file = String::from("HIERARCHY ROOT Base { OFFSET 0 0 0\n");
    let (mut tip, mut turned) = (Vec3::ZERO, Mat3::IDENTITY);
    for order in orders {
        file += &format!("JOINT {order} {{ OFFSET 1 2 3 CHANNELS 3");
        tip += turned * offset;
        for (axis, angle) in order.chars().zip(angles) {
            file += &format!(" {axis}rotation ");
            turned *= Mat3::from_axis_angle(Vec3::AXES[axis as usize - 88], angle.to_radians());
        }
    }
    file += &format!("End Site {{ OFFSET 1 2 3 }} {}", "}".repeat(8));
    file += &format!("MOTION Frames: 1 Frame Time: 0\n{}", "25 -70 130 ".repeat(7));
    assert_at(&model(file), "ZXZ_end", 0.0, tip + turned * offset);
}

#[test]
fn a_position_channel_on_any_joint_replaces_that_axis_of_its_offset() {
    let file = "HIERARCHY ROOT A { OFFSET 0 0 0 CHANNELS 0 }
        ROOT B { OFFSET 0 0 9 JOINT C { OFFSET 1 2 3 CHANNELS 2 Xrotation Yposition } }
        MOTION Frames: 1 Frame Time: 1\n45 7";
    assert_at(&model(file), "C", 0.0, [1.0, 7.0, 12.0]);
}

#[test]
fn a_file_of_no_frames_is_a_skeleton() {
    let header = ARM.split("Frames").next().unwrap();
    let model = model(format!("{header}Frames: 0\nFrame Time: 0.1\n"));
    assert_eq!((model.skeleton().nodes().len(), model.clips().len()), (3, 0));
}

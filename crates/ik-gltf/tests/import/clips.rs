use ik_core::Transform;
use ik_core::glam::{Quat, Vec3};
use serde_json::json;

use crate::file::*;

#[test]
fn a_step_holds_each_key_until_the_next() {
    let mut file = File::one_node();
    let values = file.floats(&[[1.0; 3], [2.0; 3], [5.0; 3]]);
    file.clip("scale", "STEP", &[0.5, 1.0, 2.0], values);
    let model = file.model();
    for (time, scale) in [(0.0, 1.0), (0.99, 1.0), (1.0, 2.0), (1.99, 2.0), (2.0, 5.0)] {
        assert_near(sampled(&model, time).scale, [scale; 3]);
    }
}

#[test]
fn a_linear_rotation_has_constant_angular_speed() {
    let mut file = File::one_node();
    let values = file.floats(&[0.0, 2.0].map(|angle| Quat::from_rotation_z(angle).to_array()));
    file.clip("rotation", "LINEAR", &[0.0, 2.0], values);
    let model = file.model();
    for time in [0.0_f32, 0.3, 1.0, 1.55, 2.0] {
        assert_near(sampled(&model, time).rotation * Vec3::X, [time.cos(), time.sin(), 0.0]);
    }
}

/// Follows (t³, t², t) for two seconds, with wild tangents outside them.
fn cubic() -> File {
    let mut file = File::one_node();
    let (wild, arriving) = ([99.0; 3], [12.0, 4.0, 1.0]);
    let values = file.floats(&[wild, [0.0; 3], [0.0, 0.0, 1.0], arriving, [8.0, 4.0, 2.0], wild]);
    file.clip("translation", "CUBICSPLINE", &[0.0, 2.0], values);
    file
}

#[test]
fn a_spline_follows_its_tangents() {
    let model = cubic().model();
    for t in [0.0, 0.3, 1.0, 1.7, 2.0] {
        assert_near(sampled(&model, t).translation, [t * t * t, t * t, t]);
    }
}

#[test]
fn skipped_channels_count_toward_the_duration_and_change_no_pose() {
    for plain in [File::sliding(), cubic()] {
        for target in [json!({ "node": 0, "path": "weights" }), json!({ "path": "translation" })] {
            let mut file = plain.clone();
            file.channel(target, "LINEAR", &[0.0, 5.0], 0);
            let (longer, plain) = (file.model(), plain.model());
            assert_eq!(longer.clips()[0].duration(), 5.0);
            for time in [0.5, 1.5, 3.0, 5.0] {
                assert_near(sampled(&longer, time).translation, sampled(&plain, time).translation);
            }
        }
    }
}

#[test]
fn a_clip_that_drives_no_node_keeps_its_index() {
    let mut file = File::one_node();
    let values = file.floats(&[[1.0; 3]]);
    for (index, (name, path)) in [("Smile", "weights"), ("歩く", "translation")].iter().enumerate()
    {
        file.clip(path, "LINEAR", &[0.0], values);
        file.json["animations"][index]["name"] = json!(name);
    }
    let model = file.model();
    assert_eq!(model.find_clip(&"歩く".into()), Some(1));
    let mut pose = [Transform::IDENTITY];
    model.clips()[0].sample(0.0, &mut pose);
    assert_eq!(pose, [Transform::IDENTITY]);
}

#[test]
fn a_damaged_clip_is_an_error() {
    for (pointer, value, words) in [
        ("/animations/0/channels/0/sampler", json!(4), "channels[0]: there is no samplers[4]"),
        ("/animations/0/channels/0/target/node", json!(4), "animations[0]: there is no node 4"),
        ("/animations/0/channels/0/target/path", json!("rotation"), "but must be VEC4"),
        ("/animations/0/samplers/0/interpolation", json!("EASE"), "interpolation is \"EASE\""),
        ("/animations/0/samplers/0/output", json!(9), "there is no accessors[9]"),
        ("/accessors/0/count", json!(1), "values that do not fit its keys"),
    ] {
        let mut file = File::sliding();
        *file.json.pointer_mut(pointer).unwrap() = value;
        assert_says(file.error(), words);
    }
}

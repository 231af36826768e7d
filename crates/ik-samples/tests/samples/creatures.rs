//! The built-in animals, judged by their rest poses and their skins.

use std::collections::HashMap;

use glam::Vec3;
use ik_core::Model;
use ik_samples::{mount, snake, spider};

fn rest(model: &Model, joint: &str) -> Vec3 {
    let skeleton = model.skeleton();
    skeleton.model_pose(&skeleton.rest_pose())[skeleton.find(joint).expect(joint)]
        .translation
        .into()
}

#[test]
fn skins_are_closed_face_outward_and_touch_the_floor() {
    for model in [snake(), spider(), mount()] {
        let (mut edges, mut volume, mut lowest) = (HashMap::new(), 0.0, f32::MAX);
        for mesh in model.meshes() {
            assert!(mesh.normals.iter().all(|normal| normal.is_normalized()));
            let sums =
                mesh.influences.iter().map(|influence| influence.weights.iter().sum::<f32>());
            sums.for_each(|sum| assert!((sum - 1.0).abs() < 1e-6));
            for triangle in &mesh.triangles {
                let [a, b, c] = triangle.map(|vertex| mesh.positions[vertex as usize]);
                (volume, lowest) = (volume + a.dot(b.cross(c)) / 6.0, lowest.min(a.y));
                // Colours are separate meshes, so edges are matched by position and not by index.
                for ends in [[a, b], [b, c], [c, a]] {
                    let [from, to] = ends.map(|end| end.to_array().map(f32::to_bits));
                    *edges.entry((from, to)).or_insert(0) += 1;
                    *edges.entry((to, from)).or_insert(0) -= 1;
                }
            }
        }
        assert!(edges.values().all(|&unmatched| unmatched == 0));
        assert!(volume > 0.0 && (0.0..0.005).contains(&lowest), "{volume} m³, from y = {lowest}");
        assert!(model.clips().is_empty());
    }
}

#[test]
fn legs_come_in_mirrored_pairs_and_stand_bent_on_the_floor() {
    for (model, count, joints) in [
        (spider(), 8, &["Hip", "Knee", "Ankle", "Foot"][..]),
        (mount(), 4, &["Hip", "Knee", "Foot"]),
    ] {
        let leg =
            |leg| Vec::from_iter(joints.iter().map(|name| rest(&model, &format!("{name}{leg}"))));
        for [left, right] in (0..count).step_by(2).map(|even| [leg(even), leg(even + 1)]) {
            assert!(left.iter().zip(right).all(|(l, r)| l.x > 0.0 && *l == r.with_x(-r.x)));
            let (hip, foot) = (left[0], left[joints.len() - 1]);
            let length: f32 = left.windows(2).map(|bone| bone[0].distance(bone[1])).sum();
            assert!(foot.y.abs() < 1e-6 && hip.distance(foot) < 0.93 * length);
        }
        assert!(rest(&model, "Head").z > rest(&model, "Body").z);
    }
}

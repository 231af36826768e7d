use glam::{Affine3A, Quat, Vec3};
use ik_scene::WorldPose;

use crate::support::*;

fn test_rotation() -> Quat {
    Quat::from_axis_angle(Vec3::new(1.0, 2.0, -2.0) / 3.0, 2.5)
}

fn rotation_under(scale: [f32; 3]) -> Quat {
    WorldPose::from(Affine3A::from_quat(test_rotation()) * Affine3A::from_scale(scale.into()))
        .rotation
}

#[test]
fn the_rotation_is_recovered_wherever_two_axes_show_it() {
    let scales = [
        [1.0, 2.0, 3.0],
        [-1.0, 1.0, 1.0],
        [1e-30; 3],
        [1e30; 3],
        [0.0, 1.0, 1.0],
        [1.0, 0.0, 1.0],
        [1.0, 1.0, 0.0],
    ];
    for scale in scales {
        for axis in Vec3::AXES {
            assert_near(rotation_under(scale) * axis, test_rotation() * axis, 1e-5);
        }
    }
}

#[test]
fn the_rotation_is_of_unit_length_for_any_matrix() {
    let factors = [0.0, 1.0, -3.0, 1e-42, f32::MAX, f32::INFINITY, f32::NAN];
    let turned = Affine3A::from_quat(test_rotation());
    for x in factors {
        for y in factors {
            for z in factors {
                let scale = Affine3A::from_scale(Vec3::new(x, y, z));
                for matrix in [scale, turned * scale, scale * turned] {
                    let length = WorldPose::from(matrix).rotation.length();
                    assert!((length - 1.0).abs() < 1e-6, "{matrix}: {length}");
                }
            }
        }
    }
}

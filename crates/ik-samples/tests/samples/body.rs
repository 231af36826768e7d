use std::collections::HashSet;

use glam::Vec3;

use crate::playback::{MODEL, Posed, vertices};

#[test]
fn stands_on_the_floor_and_is_180_cm_tall() {
    let heights = vertices().map(|(position, _)| position.y);
    assert_eq!(heights.clone().fold(f32::MAX, f32::min), 0.0);
    assert_eq!(heights.fold(f32::MIN, f32::max), 1.8);
}

#[test]
fn stays_cheap_to_draw() {
    let triangles: usize = MODEL.meshes().iter().map(|mesh| mesh.triangles.len()).sum();
    assert!((2000..7000).contains(&triangles), "{triangles} triangles");
}

#[test]
fn weights_add_up_to_one() {
    for (position, influence) in vertices() {
        assert!(influence.weights.iter().all(|&weight| weight >= 0.0), "at {position}");
        assert!((influence.weights.iter().sum::<f32>() - 1.0).abs() < 1e-6, "at {position}");
    }
}

#[test]
fn the_rest_pose_is_the_bind_pose() {
    let rest = Posed::rest();
    for (position, influence) in vertices() {
        assert!(rest.skin(position, influence).distance(position) < 1e-6, "at {position}");
    }
}

#[test]
fn surfaces_are_closed() {
    for mesh in MODEL.meshes() {
        let edges: HashSet<_> =
            mesh.triangles.iter().flat_map(|&[a, b, c]| [(a, b), (b, c), (c, a)]).collect();
        assert_eq!(edges.len(), mesh.triangles.len() * 3);
        assert!(edges.iter().all(|&(from, to)| edges.contains(&(to, from))));
    }
}

#[test]
fn faces_and_normals_point_outward() {
    for mesh in MODEL.meshes() {
        // Only outward faces enclose a positive volume. Each side is summed by itself too, so
        // that the trunk cannot hide a limb that was mirrored inside out.
        let mut volumes = [0.0; 2];
        for triangle in &mesh.triangles {
            let [a, b, c] = triangle.map(|vertex| mesh.positions[vertex as usize]);
            let (face, centre) = ((b - a).cross(c - a), (a + b + c) / 3.0);
            volumes[usize::from(centre.x > 0.0)] += centre.x * face.x / 2.0;

            let normals = triangle.map(|vertex| mesh.normals[vertex as usize]);
            assert!(normals.iter().all(|normal| normal.is_normalized()), "at {centre}");
            assert!(normals.iter().sum::<Vec3>().dot(face) > 0.0, "at {centre}");
        }
        let [right, left] = volumes;
        assert!(left > 0.0 && (right / left - 1.0).abs() < 0.01, "{left} and {right} m³");
    }
}

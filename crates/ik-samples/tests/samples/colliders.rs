//! Colliders that are fitted to the built-in bodies.

use glam::Vec3;
use ik_core::{Model, SpringCollider};

/// For each vertex that only this collider's bone moves, how far it is outside the collider.
fn gaps(model: &Model, node: usize, collider: &SpringCollider) -> Vec<f32> {
    let bone = model.skeleton().model_pose(&[])[node];
    let [head, tail] = [collider.offset, collider.tail.unwrap_or(collider.offset)]
        .map(|end| bone.transform_point3(end));
    let gap = |vertex: Vec3| {
        let axis = (0..=50).map(|step| head.lerp(tail, step as f32 / 50.0).distance(vertex));
        axis.fold(f32::MAX, f32::min) - collider.radius
    };
    let vertices = model.meshes().iter().flat_map(|mesh| {
        let joints = model.skins()[mesh.skin.unwrap()].joints();
        let is_own = move |it: &ik_core::Influence| {
            (0..4)
                .any(|slot| it.weights[slot] > 0.9 && joints[usize::from(it.joints[slot])] == node)
        };
        mesh.positions.iter().zip(&mesh.influences).filter(move |(_, it)| is_own(it))
    });
    vertices.map(|(&vertex, _)| gap(vertex)).collect()
}

#[test]
fn they_lie_close_to_the_skin_of_every_build() {
    for mut model in [ik_samples::mannequin(), ik_samples::lanky(), ik_samples::stocky()] {
        let fitted = model.fit_spring_colliders().to_vec();
        assert!(fitted.len() >= 11);
        for collider in fitted {
            let (gaps, radius) =
                (gaps(&model, collider.node, &collider.settings), collider.settings.radius);
            let mean = gaps.iter().map(|gap| gap.abs()).sum::<f32>() / gaps.len().max(1) as f32;
            assert!(mean < 0.5 * radius, "{}: {mean} m from a radius of {radius}", collider.name);
        }
        assert!(model.fit_spring_colliders().is_empty(), "each bone keeps the one that it has");
    }
}

#[test]
fn a_model_with_no_mesh_gets_none() {
    let mut bare = Model::new(ik_samples::mannequin().skeleton().clone());
    assert!(bare.fit_spring_colliders().is_empty());
}

use glam::{Affine3A, Vec3};
use ik_core::{Mesh, Model};

use crate::file::*;

/// The sum of the triangles' areas, each along its normal.
fn facing_area(mesh: &Mesh) -> Vec3 {
    let triangles =
        mesh.triangles.iter().map(|corners| corners.map(|at| mesh.positions[at as usize]));
    triangles.map(|[a, b, c]| (b - a).cross(c - a) / 2.0).sum()
}

/// Where the first mesh's skin puts the vertex that was modelled at `corner`.
fn skinned(model: &Model, corner: [f32; 3], time: f32) -> Vec3 {
    let (mesh, skin, pose) = (&model.meshes()[0], &model.skins()[0], posed(model, Some(time)));
    let vertex = mesh.positions.iter().position(|at| at.distance(corner.into()) < 1e-4).unwrap();
    let influence = mesh.influences[vertex];
    let pulls = influence.joints.map(usize::from).into_iter().zip(influence.weights);
    let matrix = |joint: usize| pose[skin.joints()[joint]] * skin.inverse_binds()[joint];
    pulls.map(|(joint, weight)| matrix(joint).transform_point3(corner.into()) * weight).sum()
}

#[test]
fn a_geometry_transform_moves_the_mesh_and_not_the_children() {
    let mut file = File::default();
    let values = [("GeometricTranslation", "0,0,50"), ("GeometricScaling", "-2,1,1")];
    let wall = file.node("Wall", ROOT, &values);
    file.node("Lamp", wall, &[]);
    file.square(wall);
    let model = file.model();
    assert_near(position(&model, "Lamp", None), [0.0; 3]);
    let [mesh] = model.meshes() else { panic!("{:?}", model.meshes()) };
    assert_near(mesh.positions.iter().sum::<Vec3>() / 4.0, [-1.0, 0.5, 0.5]);
    assert_near(facing_area(mesh), [0.0, 0.0, 2.0]);
}

#[test]
fn each_material_gets_its_own_faces_and_colour() {
    let mut file = File::default();
    let node = file.node("Flag", ROOT, &[]);
    let body = array("Vertices", &[0, 0, 0, 100, 0, 0, 0, 100, 0, 0, 0, 300])
        + &array("PolygonVertexIndex", &[0, 1, -3, 0, 2, -4])
        + "LayerElementMaterial: 0 {\nMappingInformationType: \"ByPolygon\"\n"
        + "ReferenceInformationType: \"IndexToDirect\"\n"
        + &array("Materials", &[1, 0])
        + "}\n";
    file.object("Geometry", "", "Mesh", node, &body);
    for color in ["1,0,0", "0,0.5,2"] {
        file.object("Material", "", "", node, &properties([("DiffuseColor", color)]));
    }
    let model = file.model();
    let [red, blue] = model.meshes() else { panic!("{:?}", model.meshes()) };
    assert_eq!([red.color, blue.color], [[1.0, 0.0, 0.0, 1.0], [0.0, 0.5, 1.0, 1.0]]);
    assert_near(facing_area(red), [1.5, 0.0, 0.0]);
    assert_near(facing_area(blue), [0.0, 0.0, 0.5]);
}

#[test]
fn vertices_follow_their_bones_by_weight_and_one_with_no_bone_stays() {
    let (mut file, [hips, knee]) = File::leg();
    let body = file.node("Body", ROOT, &[]);
    let geometry = file.square(body);
    let skin = file.object("Deformer", "", "Skin", geometry, "");
    file.cluster(skin, hips, Affine3A::from_translation(Vec3::Y * 100.0), &[(1, 1.0), (2, 1.0)]);
    file.cluster(skin, knee, Affine3A::from_translation(Vec3::Y * 60.0), &[(0, 0.5), (1, 3.0)]);
    let layer = file.take("Step", [0.0, 1.0]);
    file.keys(layer, hips, "Lcl Translation", 'Z', &[(0.0, 0.0), (1.0, 100.0)]);
    file.keys(layer, knee, "Lcl Translation", 'Z', &[(0.0, 0.0), (1.0, 100.0)]);
    let model = file.model();
    for (corner, ahead) in [([0., 0.], 2.0), ([1., 0.], 1.75), ([1., 1.], 1.0), ([0., 1.], 0.0)] {
        let moved = skinned(&model, [corner[0], corner[1], 0.0], 1.0);
        assert_near(moved.with_y(0.0), [corner[0], 0.0, ahead]);
    }
}

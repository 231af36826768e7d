use std::fs;

use glam::{Affine3A, Vec3};
use ik_core::Model;
use ik_tools::bake::BakeWarning;

use super::*;

const FRAMES: u64 = 20;

/// An arm in centimetres, whose shoulder is a matrix and comes after its child.
const ARM: &str = r#"{ "asset": { "version": "2.0" }, "nodes": [
    { "name": "Elbow", "translation": [30, 0, -10], "children": [2] },
    { "name": "Shoulder", "matrix": [0.01,0,0,0, 0,0,0.01,0, 0,-0.01,0,0, 0,1,0,1], "children": [0] },
    { "name": "Hand", "translation": [30, 0, 10] }] }"#;
const BALL: &str =
    r#"(name: "Ball", position: (0.2, 1.2, 0.3), components: [Motion(velocity: (0, 0.3, 0))])"#;
const TRAVEL: &str = "Motion(velocity: (1, 0, 0), spin: (30, 700, 0))";

fn folder() -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("arm.gltf"), ARM).unwrap();
    folder
}

/// Checks `Hero` and everything after it in the scene, in every frame.
#[track_caller]
fn baked_faithfully(entities: &str, in_place: bool) -> (Model, Vec<BakeWarning>) {
    let (folder, entities) = (folder(), format!("{BALL}, {entities}"));
    let options = BakeOptions::default().in_place(in_place).character("Hero");
    let baked = bake(load(folder.path(), &entities), &options, FRAMES).unwrap();
    let model = ik_gltf::from_slice(&baked.glb, None).unwrap().model;
    let clip = model.clips().last().unwrap();
    assert_eq!(clip.duration(), FRAMES as f32 / FPS);

    let mut scene = load(folder.path(), &entities);
    while scene.frame() <= FRAMES {
        let mut pose = model.skeleton().rest_pose();
        clip.sample(scene.time() as f32, &mut pose);
        let pose = model.skeleton().model_pose(&pose);
        let mut entities = scene.entities().skip_while(|entity| entity.name != "Hero");
        let hero = entities.next().unwrap().world;
        let space = if in_place { hero } else { Affine3A::IDENTITY };
        for entity in entities {
            let found = space * pose[model.find_node(entity.name).unwrap()];
            let (name, frame) = (entity.name, scene.frame());
            assert!(found.abs_diff_eq(entity.world, 2e-5), "{name} in frame {frame}: {found}");
        }
        scene.step();
    }
    (model, baked.warnings)
}

#[test]
fn the_mannequin_travels_with_its_mesh_its_clips_and_its_hair() {
    let scene = format!(
        r#"(components: [Collider(shape: Terrain(size: 20, height: 0.3))]),
        (name: "Hero", model: "builtin:mannequin", position: (1, 0, 2), scale: (-1, 1.2, 0.9),
         components: [AnimationPlayer(clip: "Walk"), FootIk(), {TRAVEL}],
         bones: {{"Head": [LookAt(target: "Ball")]}},
         children: [(name: "Pack", position: (0, 1, -0.2)),
            (name: "Hair", socket: "Head", components: [SpringBones()],
             children: [(name: "Tip", position: (0, 0, -0.2))])])"#
    );
    baked_faithfully(&scene, true);
    let (model, warnings) = baked_faithfully(&scene, false);
    assert!(warnings.is_empty(), "{warnings:?}");

    let source = ik_samples::mannequin();
    assert_eq!((model.skins(), model.meshes().len()), (source.skins(), source.meshes().len()));
    for (kept, mesh) in model.meshes().iter().zip(source.meshes()) {
        assert!(kept.positions == mesh.positions && kept.triangles == mesh.triangles);
        assert_eq!((kept.color, kept.skin), (mesh.color, mesh.skin));
    }
    assert_eq!(model.clips().len(), source.clips().len() + 1);
    for (kept, clip) in model.clips().iter().zip(source.clips()) {
        assert_eq!((kept.name(), kept.duration()), (clip.name(), clip.duration()));
        let [found, expected] = [(&model, kept), (&source, clip)].map(|(model, clip)| {
            let mut pose = model.skeleton().rest_pose();
            clip.sample(0.41, &mut pose);
            model.skeleton().model_pose(&pose)
        });
        let gap = |(a, b): (&Affine3A, &Affine3A)| a.translation.distance(b.translation);
        assert!(found.iter().zip(&expected).map(gap).all(|gap| gap < 2e-3), "{}", clip.name());
    }
}

#[test]
fn a_file_gains_a_root_only_if_its_entity_is_away_from_the_origin() {
    let arm = |fields| {
        format!(
            r#"(name: "Hero", model: "arm.gltf", {fields}
             bones: {{"Hand": [TwoBoneIk(target: "Ball")]}})"#
        )
    };
    let nodes =
        |fields, in_place| baked_faithfully(&arm(fields), in_place).0.skeleton().nodes().len();
    assert_eq!(nodes("", false), 3);
    assert_eq!(nodes("rotation: (0, 20, 0),", false), 4);
    assert_eq!(nodes("rotation: (0, 20, 0),", true), 3);
}

#[test]
fn a_rider_goes_where_its_ship_does_with_a_model_on_a_scaled_socket() {
    let scene = format!(
        r#"(scale: 2, components: [{TRAVEL}], children: [
            (name: "Hero", model: "arm.gltf", position: (1, 0, 0), components: [CharacterRoot()],
             bones: {{"Hand": [TwoBoneIk(target: "Ball")]}},
             children: [(name: "Puppet", socket: "Hand", model: "builtin:mannequin", scale: 0.2,
                components: [AnimationPlayer(clip: "Run")])])])"#
    );
    let (model, _) = baked_faithfully(&scene, false);
    assert_eq!(model.meshes().len(), ik_samples::mannequin().meshes().len());
}

#[test]
fn a_hand_written_skeleton_gets_a_skin_whose_mesh_reaches_every_joint() {
    let scene = format!(
        r#"(name: "Hero", position: (0, 1, 0), components: [{TRAVEL}], children: [
            (name: "Knee", position: (0.3, 0, -0.1), children: [
                (name: "Foot", position: (0.3, 0, 0.1), components: [TwoBoneIk(target: "Ball")],
                 model: "arm.gltf", children: [(name: "Ring", socket: "Hand")])])])"#
    );
    baked_faithfully(&scene, true);
    let (model, warnings) = baked_faithfully(&scene, false);
    assert!(matches!(warnings[..], [BakeWarning::PlainModel(_)]), "{warnings:?}");
    assert_eq!(model.skins()[0].joints(), [0, 1, 2]);
    for joint in [Vec3::ZERO, Vec3::new(0.3, 0.0, -0.1), Vec3::X * 0.6] {
        assert!(model.meshes()[0].positions.iter().any(|vertex| vertex.distance(joint) < 1e-6));
    }
}

#[test]
fn shear_from_a_parent_gives_one_warning() {
    let scene =
        r#"(scale: (1, 3, 1), children: [(model: "builtin:mannequin", rotation: (45, 0, 0))])"#;
    let baked = bake(load(Path::new(""), scene), &BakeOptions::default(), 3);
    assert!(matches!(baked.unwrap().warnings[..], [BakeWarning::Shear { time: 0.0 }]));
}

#[test]
fn what_cannot_be_recorded_is_an_error() {
    let (folder, options) = (folder(), BakeOptions::default());
    let said = |scene| bake(scene, &options, 60).unwrap_err().to_string();
    let runaway =
        r#"(name: "Hero", model: "arm.gltf", components: [Motion(velocity: (3e38, 0, 0))])"#;
    assert!(said(load(folder.path(), runaway)).contains("\"Hero\" is not finite at 1.1"));

    let text = r#"Scene(entities: [(model: "builtin:mannequin")])"#;
    assert!(
        said(Scene::from_text(text, "", &Options::default()).unwrap())
            .contains("solved_transforms")
    );

    let scene = load(folder.path(), r#"(model: "arm.gltf")"#);
    fs::write(folder.path().join("arm.gltf"), ARM.replace("Hand", "Claw")).unwrap();
    assert!(said(scene).contains("has changed"));
}

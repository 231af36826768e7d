use std::fs;

use glam::Vec3;
use ik_scene::{LoadError, Options, Scene, WorldPose};
use tempfile::TempDir;

/// The entities start on line 2.
pub fn text(entities: &str) -> String {
    format!("Scene(entities: [\n{entities}\n])")
}

pub fn try_load(entities: &str) -> Result<Scene, LoadError> {
    Scene::from_text(&text(entities), "s.ron", &Options::default())
}

pub fn load(entities: &str) -> Scene {
    try_load(entities).unwrap()
}

/// Each problem of a scene that must not load, as one line.
pub fn load_errors(loaded: Result<Scene, LoadError>) -> Vec<String> {
    loaded.err().expect("the scene loads").problems().iter().map(ToString::to_string).collect()
}

pub fn play(scene: &mut Scene, frames: u32) {
    (0..frames).for_each(|_| scene.step());
}

pub fn pose(scene: &Scene, name: &str) -> WorldPose {
    scene.entities().find(|entity| entity.name == name).expect(name).pose()
}

pub fn at(scene: &Scene, name: &str) -> Vec3 {
    pose(scene, name).position
}

#[track_caller]
pub fn assert_near(got: Vec3, want: impl Into<Vec3>, within: f32) {
    let want = want.into();
    assert!(got.distance(want) <= within, "got {got}, want {want} within {within}");
}

/// Loads a scene from a folder that also holds `models/arm.gltf`.
///
/// That model is in centimetres: `Rig` has a scale of 0.01, and `Hand` under it is 1 m up. `Hand`
/// carries a level triangle, whose legs run 2 m along +X and +Z.
#[cfg(feature = "gltf")]
pub fn load_beside_a_model(entities: &str) -> Result<Scene, LoadError> {
    let corners = [[0f32, 0.0, 0.0], [0.0, 0.0, 200.0], [200.0, 0.0, 0.0]];
    let model = serde_json::json!({
        "asset": { "version": "2.0" },
        "nodes": [
            { "name": "Rig", "scale": [0.01, 0.01, 0.01], "children": [1] },
            { "name": "mixamorig:Hand", "translation": [0, 100, 0], "mesh": 0 },
        ],
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 } }] }],
        "accessors": [{ "bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3" }],
        "bufferViews": [{ "buffer": 0, "byteLength": 36 }],
        "buffers": [{ "uri": "arm.bin", "byteLength": 36 }],
    });
    let folder = TempDir::new().unwrap();
    let file = |name: &str| folder.path().join(name);
    let bytes: Vec<u8> = corners.as_flattened().iter().flat_map(|x| x.to_le_bytes()).collect();
    fs::create_dir(file("models")).unwrap();
    fs::write(file("models/arm.bin"), bytes).unwrap();
    fs::write(file("models/arm.gltf"), model.to_string()).unwrap();
    fs::write(file("s.ron"), text(entities)).unwrap();
    Scene::load(file("s.ron"), &Options::default())
}

/// A scratch folder that holds these files.
pub fn folder_with(files: &[(&str, &str)]) -> TempDir {
    let folder = TempDir::new().unwrap();
    for (name, text) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    folder
}

/// Loads a scene from a folder that also holds `files`.
pub fn load_beside(files: &[(&str, &str)], entities: &str) -> Result<Scene, LoadError> {
    Scene::from_text(&text(entities), folder_with(files).path().join("s.ron"), &Options::default())
}

pub fn hash_after(mut scene: Scene, frames: u32) -> u64 {
    play(&mut scene, frames);
    scene.hash()
}

pub fn entity(scene: &Scene, name: &str) -> hecs::Entity {
    scene.entities().find(|entity| entity.name == name).expect(name).entity
}

/// Loads one of the repository's `scenes/`.
pub fn shipped(file: &str, options: &Options) -> Scene {
    Scene::load(format!("{}/../../scenes/{file}", env!("CARGO_MANIFEST_DIR")), options).unwrap()
}

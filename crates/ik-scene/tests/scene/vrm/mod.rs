//! The springs and node constraints of VRM files, from the file to the moving bones.

mod motion;
mod node_constraints;
mod reference;
mod spawning;

use std::sync::Arc;

use hecs::{Entity, World};
use ik_core::{Model, Transform};
use ik_world::{ModelInstance, spawn_model};
use serde_json::{Value, json};

fn file(nodes: Value, extensions: Value) -> String {
    json!({ "asset": { "version": "2.0" }, "nodes": nodes, "extensions": extensions }).to_string()
}

fn model(file: &str) -> Arc<Model> {
    let import = ik_gltf::from_slice(file.as_bytes(), None).unwrap();
    assert!(import.warnings.is_empty(), "{:?}", import.warnings);
    import.model.into()
}

fn in_a_game(file: &str, transform: Transform) -> (World, Entity, ModelInstance) {
    let mut world = World::new();
    let hero = world.spawn((transform,));
    let instance = spawn_model(&mut world, hero, &model(file)).unwrap();
    (world, hero, instance)
}

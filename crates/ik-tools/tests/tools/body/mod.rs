//! Role names and corrections, on rigs that are made by changing the mannequin's.

mod corrections;
mod feet;
mod names;
mod profiles;
mod scenes;

use std::fs;

use glam::{Quat, Vec3};
use ik_scene::{LoadError, Options, Scene};
use serde_json::json;
use tempfile::TempDir;

use crate::init::rig::Rig;

/// The mannequin with names that are no role's, such as `n12`, and random axes.
fn stranger() -> Rig {
    let mut rig = Rig::mannequin();
    rig.scramble(&mut fastrand::Rng::with_seed(7));
    rig
}

/// A stranger that faces -Z, with straight legs and twist bones inside its limbs.
fn awkward() -> Rig {
    let mut rig = Rig::mannequin();
    for side in ["Left", "Right"] {
        let [hip, ankle] = ["UpLeg", "Foot"].map(|tag| rig.joint(&format!("{side}{tag}")).at);
        rig.joint(&format!("{side}Leg")).at = hip.midpoint(ankle);
    }
    ["Leg", "Foot", "Hand"].into_iter().for_each(|tag| rig.twist_above(tag));
    rig.rotate("Hips", Quat::from_rotation_y(std::f32::consts::PI));
    rig.scramble(&mut fastrand::Rng::with_seed(7));
    rig
}

/// The name that the joint with this tag has now.
fn name_of<'a>(rig: &'a Rig, tag: &str) -> &'a str {
    &rig.0[rig.index(tag)].name
}

/// A scratch folder that holds a rig as `m.gltf`.
struct Folder(TempDir);

impl Folder {
    fn with(rig: &Rig) -> Self {
        let nodes = rig.nodes();
        let as_json = |(index, node): (usize, &ik_core::Node)| {
            let children = (0..nodes.len()).filter(|&child| nodes[child].parent == Some(index));
            json!({
                "name": node.name.as_str(),
                "translation": node.rest.translation.to_array(),
                "rotation": node.rest.rotation.to_array(),
                "children": Vec::from_iter(children),
            })
        };
        let nodes = Vec::from_iter(nodes.iter().enumerate().map(as_json));
        let folder = Self(TempDir::new().unwrap());
        folder.write("m.gltf", &json!({"asset": {"version": "2.0"}, "nodes": nodes}).to_string());
        folder
    }

    fn write(&self, file: &str, text: &str) {
        fs::write(self.0.path().join(file), text).unwrap();
    }

    /// The entities start on line 2.
    fn try_load(&self, entities: &str, options: &Options) -> Result<Scene, LoadError> {
        let text = format!("Scene(entities: [\n{entities}\n])");
        Scene::from_text(&text, self.0.path().join("s.ron"), options)
    }

    #[track_caller]
    fn load(&self, entities: &str) -> Scene {
        let scene = self.try_load(entities, &Options::default()).unwrap();
        assert!(scene.warnings().is_empty(), "{:?}", scene.warnings());
        scene
    }
}

fn position(scene: &Scene, name: &str) -> Vec3 {
    scene.entities().find(|entity| entity.name == name).expect(name).pose().position
}

#[track_caller]
fn assert_near(found: Vec3, expected: Vec3, within: f32) {
    assert!(found.distance(expected) < within, "{found} is not within {within} of {expected}");
}

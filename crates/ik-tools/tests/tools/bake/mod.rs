//! Clips are baked, read back, and compared with the world transforms of the scene.

mod choice;
mod morphs;
mod poses;

use std::path::Path;

use ik_scene::{Options, Scene};
use ik_tools::bake::{BakeError, BakeOptions, Baked, Recorder};

const FPS: f32 = 30.0;

fn load_warned(folder: &Path, entities: &str) -> Scene {
    let options = Options::default().fps(FPS.into()).solved_transforms(true);
    let text = format!("Scene(entities: [{entities}])");
    Scene::from_text(&text, folder.join("s.ron"), &options).unwrap()
}

fn load(folder: &Path, entities: &str) -> Scene {
    let scene = load_warned(folder, entities);
    assert!(scene.warnings().is_empty(), "{:?}", scene.warnings());
    scene
}

fn bake(mut scene: Scene, options: &BakeOptions, frames: u64) -> Result<Baked, BakeError> {
    let mut recorder = Recorder::start(&scene, options)?;
    while scene.frame() < frames {
        scene.step();
        recorder.record(&scene)?;
    }
    recorder.finish()
}

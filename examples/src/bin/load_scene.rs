//! Loads a RON scene from Rust, steps it, and edits it while it runs.
//!
//! `cargo run -p ik-examples --bin load_scene`

use std::error::Error;

use ik_scene::{Options, Scene};
use ik_world::TwoBoneIk;

const SCENE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../scenes/first.ron");

fn main() -> Result<(), Box<dyn Error>> {
    let mut scene = Scene::load(SCENE, &Options::default())?;
    run_until(&mut scene, 1.0);
    println!("holding the ball, the hand is {:.2} m from it", hand_to_ball(&scene)?);

    // A scene is an ordinary hecs world, and an edit needs no call to take effect.
    for reach in scene.world_mut().query_mut::<&mut TwoBoneIk>() {
        reach.weight = 0.0;
    }
    run_until(&mut scene, 2.0);
    println!("after letting go, it is {:.2} m from it", hand_to_ball(&scene)?);

    scene.warnings().iter().for_each(|warning| eprintln!("{warning}"));
    Ok(())
}

fn run_until(scene: &mut Scene, seconds: f64) {
    while scene.time() < seconds {
        scene.step();
    }
}

fn hand_to_ball(scene: &Scene) -> Result<f32, String> {
    let position = |name: &str| {
        let entity = scene.entities().find(|entity| entity.name == name);
        entity
            .map(|entity| entity.pose().position)
            .ok_or_else(|| format!("the scene has no {name}"))
    };
    Ok(position("RightHand")?.distance(position("Ball")?))
}

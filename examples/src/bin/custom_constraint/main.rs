//! Registers a constraint of your own, and uses it in a scene as if it were built in.
//!
//! `cargo run -p ik-examples --bin custom_constraint`

mod gaze;

use std::error::Error;

use gaze::Gaze;
use glam::Vec3;
use ik_scene::{Options, Profile, Scene};
use ik_world::{GlobalTransform, ModelInstance, register_constraint};

const SCENE: &str = r#"Scene(entities: [
    (name: "Hero", model: "builtin:mannequin", bones: {
        "Head": [Gaze(target: "Bird", neck: "Neck", half_life: 0.5)],
    }),
    (name: "Bird", position: (100, 1.6, 0)),
])"#;

fn main() -> Result<(), Box<dyn Error>> {
    register_constraint::<Gaze>()?;

    let mut scene = Scene::from_text(SCENE, "gaze.ron", &Options::default())?;
    while scene.time() < 0.499 {
        scene.step();
    }

    let hero = scene.entities().next().ok_or("the scene is empty")?.entity;
    let head = scene.world().get::<&ModelInstance>(hero)?.find("Head").ok_or("no head")?;
    let forward = scene.world().get::<&GlobalTransform>(head)?.0.transform_vector3(Vec3::Z);
    let yaw = forward.x.atan2(forward.z).to_degrees();
    println!("after one half-life, the head has turned {yaw:.0} degrees of 90");
    print!("{}", Profile::capture(scene.world(), hero)?.to_ron()?);
    Ok(())
}

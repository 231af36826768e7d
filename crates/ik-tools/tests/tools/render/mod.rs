//! Pictures, judged by where their colours fall.

mod files;
mod framing;
mod looks;
mod textures;

use glam::Vec2;
use ik_scene::{Options, Scene};
use ik_tools::render::{Picture, Renderer, View};

const HERO: &str = r#"(name: "Hero", model: "builtin:mannequin")"#;

fn load(entities: &str) -> Scene {
    let text = format!("Scene(entities: [{entities}])");
    Scene::from_text(&text, "s.ron", &Options::default()).unwrap()
}

fn small() -> View {
    View::default().size(120, 120)
}

fn draw(entities: &str, view: &View) -> Picture {
    let scene = load(entities);
    Renderer::new(&scene, view).unwrap().draw(&scene)
}

/// The centres of the pixels whose colour passes a test.
fn pixels_where(picture: &Picture, test: impl Fn([u8; 3]) -> bool) -> Vec<Vec2> {
    let found = picture.pixels().iter().enumerate().filter(|(_, color)| test(**color));
    let width = picture.width();
    found.map(|(at, _)| Vec2::new((at % width) as f32, (at / width) as f32) + 0.5).collect()
}

/// Characters and targets are warm, and the ground and sky are blue.
fn is_warm([red, _, blue]: [u8; 3]) -> bool {
    red > blue
}

/// The top left and bottom right of all that is warm.
fn extent(picture: &Picture) -> [Vec2; 2] {
    let warm = pixels_where(picture, is_warm);
    [Vec2::min, Vec2::max].map(|pick| warm.iter().copied().reduce(pick).expect("nothing is drawn"))
}

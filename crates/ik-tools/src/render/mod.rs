//! Renders a scene on the CPU, as a PNG, a contact sheet or a GIF.
//!
//! A [`Renderer`] first surveys the frames that it will draw, so that one steady camera fits them
//! all. Scenes are deterministic, so to draw several frames, load the scene again and replay it.
//!
//! ```
//! use ik_scene::{Options, Scene};
//! use ik_tools::render::{Renderer, View};
//!
//! let scene = Scene::load("../../scenes/first.ron", &Options::default())?;
//! let mut renderer = Renderer::new(&scene, &View::default().size(160, 90).yaw(60.0))?;
//! renderer.survey(&scene);
//! let png = renderer.draw(&scene).to_png()?;
//! # assert!(png.starts_with(b"\x89PNG"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod draw;
pub mod drawables;
mod error;
mod framing;
mod gif;
mod picture;
mod renderer;
mod view;

pub use error::RenderError;
pub use picture::Picture;
pub use renderer::Renderer;
pub use view::View;

pub use self::gif::Gif;

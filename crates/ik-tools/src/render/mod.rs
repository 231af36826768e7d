//! Pictures of a scene, drawn on the processor: a PNG, a sheet of moments, or a GIF.
//!
//! A [`Renderer`] first surveys the moments that it will draw, so that one steady camera suits them
//! all. A scene plays the same every time, so for several moments load it again and draw them.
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

mod bounds;
mod camera;
mod cast;
mod draw;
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

//! Tools around a scene: recognise a rig and write a scene for it, draw it, measure its quality,
//! and bake its motion into a clip. The `ik` command is a thin layer over these.

pub mod bake;
mod entities;
pub mod render;
pub mod report;
pub mod starter;

pub use ik_core::recognise;

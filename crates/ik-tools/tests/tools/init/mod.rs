//! Recognising rigs, and the scenes that are written for them.

mod labels;
mod many_legs;
pub mod rig;
mod roles;
mod scenes;
mod shape;
mod springs;

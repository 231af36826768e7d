//! Baking, paths and steering, checked against the geometry of small levels.

mod baking;
mod level;
mod paths;
mod random;
mod steering;

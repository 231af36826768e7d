//! ASCII files are built in code, imported, and checked against positions worked out by hand.

mod damage;
mod file;
mod meshes;
mod nodes;
mod takes;
mod textures;

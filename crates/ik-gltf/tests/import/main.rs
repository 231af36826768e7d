//! Files are built in code, imported through the public API, and checked against what went in.

mod accessors;
mod buffers;
mod clips;
mod compression;
mod containers;
mod damage;
mod draco;
mod export;
mod file;
mod humanoid;
mod meshes;
mod node_constraints;
mod nodes;
mod properties;
mod scenes;
mod skins;
mod springs;
mod textures;

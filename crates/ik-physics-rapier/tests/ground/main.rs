//! One binary, since each links rapier.

mod against_rapier;
mod casts;
mod filtering;
mod heightfields;
mod inside;
mod meshes;
mod support;

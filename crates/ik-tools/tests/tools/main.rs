//! The tools, through their public API.

mod bake;
mod init;
mod render;
mod report;
mod transfer;

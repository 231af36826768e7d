//! The tools, through their public API.

mod bake;
mod body;
mod init;
mod render;
mod report;
mod transfer;

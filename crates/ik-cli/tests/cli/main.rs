//! Tests the `ik` binary from the command line.

mod bake;
mod bench;
mod check;
mod formats;
mod init;
mod inspect;
mod outputs;
mod render;
mod report;
mod retarget;
mod run;
mod scripts;
mod support;
mod trace;

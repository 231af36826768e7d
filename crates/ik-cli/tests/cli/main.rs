//! Tests the `ik` binary from the command line.

mod bake;
mod bench;
mod check;
mod init;
mod inspect;
mod outputs;
mod render;
mod report;
mod run;
mod scripts;
mod support;
mod trace;

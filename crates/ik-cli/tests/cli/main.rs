//! The `ik` binary, as a shell meets it.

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

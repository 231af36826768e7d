//! The `ik` binary, as a shell meets it.

mod bench;
mod check;
mod inspect;
mod run;
mod scripts;
mod support;
mod trace;

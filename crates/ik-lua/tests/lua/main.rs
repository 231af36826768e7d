//! Scripts as a host sees them.

mod control;
mod differential;
mod host;
mod iteration;
mod library;
mod lifecycle;
mod limits;
mod programs;
mod stage;

//! Scripts as a host sees them.

mod control;
mod host;
mod library;
mod lifecycle;
mod limits;
mod stage;

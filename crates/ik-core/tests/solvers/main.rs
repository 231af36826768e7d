//! The constraints, through `Character::builder` and `Solver`.

mod bad_input;
mod determinism;
mod foot_ground;
mod foot_motion;
mod limb_continuity;
mod limb_degenerate;
mod limb_fields;
mod look_at;
mod look_at_speed;
mod order;
mod random_rigs;
mod setup;
mod soft;
mod spaces;
mod support;
mod weights;

//! The constraints, through `Character::builder` and `Solver`.

mod bad_input;
mod copies;
mod custom_step;
mod determinism;
mod fields;
mod foot_ground;
mod foot_motion;
mod limb_continuity;
mod limb_degenerate;
mod limb_fields;
mod look_at;
mod look_at_speed;
mod order;
mod random_rigs;
mod rotation_limit;
mod setup;
mod soft;
mod spaces;
mod spring_contact;
mod spring_motion;
mod support;
mod weights;

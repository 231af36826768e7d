//! The first phase of a frame: everything that sets an entity's local transform.

mod motion;

use hecs::World;
use ik_world::{Transform, apply_root_motion};

pub(crate) use motion::RunningMotion;

use crate::load::KeyedPath;

/// Advances the world by `dt` seconds, to `time`. Keyframes apply last, so they win.
pub(crate) fn advance(world: &mut World, time: f64, dt: f64) {
    apply_root_motion(world, dt as f32);
    for (transform, mover) in world.query_mut::<(&mut Transform, &mut RunningMotion)>() {
        mover.advance(transform, dt);
    }
    for (transform, path) in world.query_mut::<(&mut Transform, &KeyedPath)>() {
        path.apply(transform, time);
    }
}

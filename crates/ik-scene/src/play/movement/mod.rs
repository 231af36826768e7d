//! The first phase of a frame: everything that sets an entity's local transform.

mod motion;

use hecs::World;
use ik_world::{RagdollStatus, Transform, apply_root_motion};

pub(crate) use motion::RunningMotion;

use crate::load::KeyedPath;

/// Advances the world by `dt` seconds, to `time`. Keyframes apply last, so they win.
pub(crate) fn advance(world: &mut World, time: f64, dt: f64) {
    apply_root_motion(world, dt as f32);
    type Moving<'a> = (&'a mut Transform, &'a mut RunningMotion, Option<&'a RagdollStatus>);
    for (transform, mover, ragdoll) in world.query_mut::<Moving>() {
        if !ragdoll.is_some_and(RagdollStatus::is_down) {
            mover.advance(transform, dt);
        }
    }
    for (transform, path) in world.query_mut::<(&mut Transform, &KeyedPath)>() {
        path.apply(transform, time);
    }
}

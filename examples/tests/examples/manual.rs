//! Every Rust snippet in the README and `docs/` compiles. `build.rs` gathers them.

#![allow(warnings, reason = "a snippet leaves most of what it is given unused")]

use std::collections::HashMap;
use std::sync::Arc;

use glam::{Quat, Vec3};
use hecs::{Entity, World};
use ik_core::{Caster, CharacterBuilder};
use ik_lua::{Script, Scripts, mlua};
use ik_nav::{NavMesh, Pilot};
use ik_physics_rapier::rapier3d::prelude::{PhysicsWorld, RigidBodyHandle};
use ik_physics_rapier::{Motor, Ragdolls, RapierGround, physics_handles};
use ik_scene::{Options, Profile, Scene, write_whole};
use ik_tools::bake::{BakeOptions, Recorder};
use ik_world::*;

type Outcome = Result<(), Box<dyn std::error::Error>>;

include!(concat!(env!("OUT_DIR"), "/manual.rs"));

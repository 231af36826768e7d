//! The scene's navmeshes, one for each size of agent, and the rules for rebaking when a size
//! changes.

use std::sync::Arc;

use glam::Vec3;
use hecs::World;
use ik_core::{AnimationPlayer, Locomotion, Mover};
use ik_nav::{BakeError, NavMesh};

use crate::load::{KeyedPath, WorldPose};
use crate::play::movement::RunningMotion;
use crate::play::physics::{Hierarchy, Physics};

/// A new size is baked once it has been constant for this many seconds, so that a crouch does not
/// bake in every frame.
const SETTLING_TIME: f32 = 0.1;
/// A size that has been changing for this many seconds is baked too, unless a similar one exists.
const MAX_CHANGE_TIME: f32 = 1.0;
/// Sizes that differ by at most this fraction are similar.
const SIMILAR_SIZE: f32 = 0.1;
/// Sizes that differ by at most this fraction are the same, so that an animated size that returns
/// to an earlier value finds its navmesh.
const SAME_SIZE: f32 = 1e-3;
/// Maximum number of navmeshes kept while no agent uses them, such as the one for a crouch.
const MAX_UNUSED: usize = 16;

/// The cache of baked navmeshes, oldest first.
#[derive(Default)]
pub(super) struct NavMeshes(Vec<Arc<Baked>>);

struct Baked {
    size: Size,
    navmesh: Result<NavMesh, BakeError>,
}

/// The settings that a bake depends on.
#[derive(Clone, Copy)]
struct Size {
    radius: f32,
    height: f32,
    step_height: f32,
    max_slope: f32,
    /// 0 for the default.
    cell_size: f32,
}

/// The navmesh that one agent uses.
pub(super) struct NavMeshSelection {
    baked: Arc<Baked>,
    /// The agent's size in the latest frame.
    size: Size,
    /// Seconds for which `size` has been constant.
    stable_time: f32,
    /// Seconds since its navmesh last matched its size.
    mismatch_time: f32,
}

impl NavMeshSelection {
    pub fn navmesh(&self) -> Option<&NavMesh> {
        self.baked.navmesh.as_ref().ok()
    }

    pub fn error(&self) -> Option<&BakeError> {
        self.baked.navmesh.as_ref().err()
    }
}

impl Size {
    fn new(mover: &Mover, cell_size: Option<f32>) -> Self {
        Self {
            radius: mover.radius,
            height: mover.full_height(),
            step_height: mover.step_height,
            max_slope: mover.max_slope,
            cell_size: cell_size.unwrap_or(0.0),
        }
    }

    fn to_array(self) -> [f32; 5] {
        [self.radius, self.height, self.step_height, self.max_slope, self.cell_size]
    }

    /// The largest relative difference in any setting. A NaN equals itself, so that it does not
    /// cause a bake in every frame.
    fn difference(self, other: Self) -> f32 {
        let pairs = self.to_array().into_iter().zip(other.to_array());
        let unequal = pairs.filter(|(a, b)| a.to_bits() != b.to_bits());
        unequal.map(|(a, b)| ((a - b).abs() / a.abs().max(b.abs())).min(1.0)).fold(0.0, f32::max)
    }
}

impl NavMeshes {
    /// Picks or bakes an agent's navmesh. While its size changes, it uses the nearest one already
    /// baked.
    pub fn choose(
        &mut self,
        last: Option<NavMeshSelection>,
        mover: &Mover,
        cell_size: Option<f32>,
        dt: f32,
        level: impl FnOnce() -> Vec<[Vec3; 3]>,
    ) -> NavMeshSelection {
        let size = Size::new(mover, cell_size);
        let (stable_time, mismatch_time) = match last {
            Some(last) if last.baked.size.difference(size) <= SAME_SIZE => {
                return NavMeshSelection { size, stable_time: 0.0, mismatch_time: 0.0, ..last };
            }
            Some(last) if last.size.difference(size) == 0.0 => {
                (last.stable_time + dt, last.mismatch_time + dt)
            }
            Some(last) => (0.0, last.mismatch_time + dt),
            None => (SETTLING_TIME, 0.0),
        };
        let tolerance = if stable_time >= SETTLING_TIME {
            SAME_SIZE
        } else if mismatch_time >= MAX_CHANGE_TIME {
            SIMILAR_SIZE
        } else {
            f32::INFINITY
        };
        let difference = |baked: &&Arc<Baked>| baked.size.difference(size);
        let nearest = self.0.iter().min_by(|a, b| difference(a).total_cmp(&difference(b)));
        let baked =
            nearest.filter(|baked| difference(baked) <= tolerance).cloned().unwrap_or_else(|| {
                self.add(Baked { size, navmesh: NavMesh::bake(&level(), mover, cell_size) })
            });
        NavMeshSelection { baked, size, stable_time, mismatch_time }
    }

    fn add(&mut self, baked: Baked) -> Arc<Baked> {
        let is_unused = |baked: &Arc<Baked>| Arc::strong_count(baked) == 1;
        let excess =
            self.0.iter().filter(|baked| is_unused(baked)).count().saturating_sub(MAX_UNUSED);
        self.0.extract_if(.., |baked| is_unused(baked)).take(excess).for_each(drop);
        let baked = Arc::new(baked);
        self.0.push(baked.clone());
        baked
    }
}

/// The world-space triangles of the solid colliders that nothing moves.
pub(super) fn static_triangles(world: &World, physics: &Physics) -> Vec<[Vec3; 3]> {
    let hierarchy = Hierarchy::of(world);
    let moves = |entity| {
        world.satisfies::<&Mover>(entity)
            || world.satisfies::<&KeyedPath>(entity)
            || world.satisfies::<&RunningMotion>(entity)
            || world.satisfies::<&AnimationPlayer>(entity)
            || world.satisfies::<&Locomotion>(entity)
    };
    let mut triangles = Vec::new();
    for mesh in physics.meshes(world) {
        let is_static = !mesh.is_sensor && !hierarchy.upward_from(mesh.entity).any(moves);
        if let Some(transform) = hierarchy.authored_world(mesh.entity).filter(|_| is_static) {
            let WorldPose { position, rotation } = transform.into();
            let to_world = |corner: u32| position + rotation * mesh.positions[corner as usize];
            triangles.extend(mesh.triangles.iter().map(|corners| corners.map(to_world)));
        }
    }
    triangles
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Plays a minute of these heights. Returns the number of bakes and the last navmesh's height.
    fn play(height_at: fn(f32) -> f32) -> (u32, f32) {
        let mut navmeshes = NavMeshes::default();
        let mut selection = None;
        let mut bakes = 0;
        for frame in 0..3600 {
            let mover = Mover::new().height(height_at(frame as f32 / 60.0));
            let level = || {
                bakes += 1;
                Vec::new()
            };
            selection = Some(navmeshes.choose(selection, &mover, None, 1.0 / 60.0, level));
        }
        (bakes, selection.unwrap().baked.size.height)
    }

    #[test]
    fn repeated_crouching_bakes_once_for_each_height() {
        let crouches = |time: f32| (1.4 + (time * 1.5).cos()).clamp(1.0, 1.8);
        assert_eq!(play(crouches), (2, crouches(60.0)));
    }

    #[test]
    fn a_height_that_never_rests_is_followed_with_few_bakes() {
        let (bakes, height) = play(|time| 1.8 - time / 75.0);
        assert!(bakes <= 7 && (height - 1.0).abs() < 0.12, "{bakes} bakes, for {height} m");
        assert!(play(|time| 1.4 + 0.4 * (time * 7.0).sin()).0 <= 7);
    }
}

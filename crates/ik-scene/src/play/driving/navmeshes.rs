//! The scene's navmeshes, one for each size of agent, and when a size that changes is baked.

use std::sync::Arc;

use glam::Vec3;
use hecs::World;
use ik_core::{AnimationPlayer, Mover};
use ik_nav::{BakeError, NavMesh};

use crate::load::{KeyedPath, WorldPose};
use crate::play::movement::RunningMotion;
use crate::play::physics::{Hierarchy, Physics};

/// A new size is baked once it has held for this many seconds, so not in each frame of a crouch.
const SETTLING_TIME: f32 = 0.1;
/// A size that has been changing for this many seconds is baked too, unless a similar one is.
const LONGEST_CHANGE: f32 = 1.0;
/// Sizes within this share are similar.
const SIMILAR_SIZE: f32 = 0.1;
/// Sizes within this share are the same, so that a keyed one that comes back finds its navmesh.
const SAME_SIZE: f32 = 1e-3;
/// The most navmeshes that are kept while no agent uses them, such as that of a crouch.
const MOST_UNUSED: usize = 16;

/// The oldest first.
#[derive(Default)]
pub(super) struct NavMeshes(Vec<Arc<Baked>>);

struct Baked {
    size: Size,
    navmesh: Result<NavMesh, BakeError>,
}

/// The settings that a bake depends on.
#[derive(Clone, Copy)]
struct Size([f32; 5]);

/// The navmesh that one agent uses.
pub(super) struct Choice {
    baked: Arc<Baked>,
    /// The agent's size in the latest frame, and the seconds for which that has held.
    size: Size,
    held: f32,
    /// Seconds since its navmesh was of its size.
    changing: f32,
}

impl Choice {
    pub fn navmesh(&self) -> Option<&NavMesh> {
        self.baked.navmesh.as_ref().ok()
    }

    pub fn error(&self) -> Option<&BakeError> {
        self.baked.navmesh.as_ref().err()
    }
}

impl Size {
    fn new(mover: &Mover, cell_size: Option<f32>) -> Self {
        let cell_size = cell_size.unwrap_or(0.0);
        Self([mover.radius, mover.full_height(), mover.step_height, mover.max_slope, cell_size])
    }

    /// The largest difference in a setting, as a share of it. A NaN equals itself, so that it is
    /// not baked anew in every frame.
    fn difference(self, other: Self) -> f32 {
        let unequal = self.0.into_iter().zip(other.0).filter(|(a, b)| a.to_bits() != b.to_bits());
        unequal.map(|(a, b)| ((a - b).abs() / a.abs().max(b.abs())).min(1.0)).fold(0.0, f32::max)
    }
}

impl NavMeshes {
    /// While a size changes, the nearest one that has been baked stands in.
    pub fn choose(
        &mut self,
        last: Option<Choice>,
        mover: &Mover,
        cell_size: Option<f32>,
        dt: f32,
        level: impl FnOnce() -> Vec<[Vec3; 3]>,
    ) -> Choice {
        let size = Size::new(mover, cell_size);
        let (held, changing) = match last {
            Some(last) if last.baked.size.difference(size) <= SAME_SIZE => {
                return Choice { size, held: 0.0, changing: 0.0, ..last };
            }
            Some(last) if last.size.difference(size) == 0.0 => (last.held + dt, last.changing + dt),
            Some(last) => (0.0, last.changing + dt),
            None => (SETTLING_TIME, 0.0),
        };
        let tolerance = match (held >= SETTLING_TIME, changing >= LONGEST_CHANGE) {
            (true, _) => SAME_SIZE,
            (false, true) => SIMILAR_SIZE,
            (false, false) => f32::INFINITY,
        };
        let difference = |baked: &&Arc<Baked>| baked.size.difference(size);
        let nearest = self.0.iter().min_by(|a, b| difference(a).total_cmp(&difference(b)));
        let baked =
            nearest.filter(|it| difference(it) <= tolerance).cloned().unwrap_or_else(|| {
                self.add(Baked { size, navmesh: NavMesh::bake(&level(), mover, cell_size) })
            });
        Choice { baked, size, held, changing }
    }

    fn add(&mut self, baked: Baked) -> Arc<Baked> {
        let is_unused = |baked: &Arc<Baked>| Arc::strong_count(baked) == 1;
        let excess = self.0.iter().filter(|it| is_unused(it)).count().saturating_sub(MOST_UNUSED);
        self.0.extract_if(.., |it| is_unused(it)).take(excess).for_each(drop);
        let baked = Arc::new(baked);
        self.0.push(baked.clone());
        baked
    }
}

/// In world space, of the solid colliders that nothing moves.
pub(super) fn static_triangles(world: &World, physics: &Physics) -> Vec<[Vec3; 3]> {
    let hierarchy = Hierarchy::of(world);
    let moves = |entity| {
        world.satisfies::<&Mover>(entity)
            || world.satisfies::<&KeyedPath>(entity)
            || world.satisfies::<&RunningMotion>(entity)
            || world.satisfies::<&AnimationPlayer>(entity)
    };
    let mut triangles = Vec::new();
    for mesh in physics.meshes(world) {
        let is_static = !mesh.is_sensor && !hierarchy.upward_from(mesh.entity).any(moves);
        if let Some(placed) = hierarchy.authored_world(mesh.entity).filter(|_| is_static) {
            let WorldPose { position, rotation } = placed.into();
            let place = |corner: u32| position + rotation * mesh.positions[corner as usize];
            triangles.extend(mesh.triangles.iter().map(|corners| corners.map(place)));
        }
    }
    triangles
}

#[cfg(test)]
mod tests {
    use super::*;

    /// How often a minute of these heights bakes, and the height that it ends up baked for.
    fn play(height_at: fn(f32) -> f32) -> (u32, f32) {
        let (mut navmeshes, mut choice, mut bakes) = (NavMeshes::default(), None, 0);
        for frame in 0..3600 {
            let mover = Mover::new().height(height_at(frame as f32 / 60.0));
            let level = || {
                bakes += 1;
                Vec::new()
            };
            choice = Some(navmeshes.choose(choice, &mover, None, 1.0 / 60.0, level));
        }
        (bakes, choice.unwrap().baked.size.0[1])
    }

    #[test]
    fn crouching_again_and_again_bakes_once_for_each_stance() {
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

//! The scene's `NavAgent`s: their navmeshes and their goals.

use std::sync::{Arc, Weak};

use glam::Vec3;
use hecs::{Entity, World};
use ik_core::{AnimationPlayer, DebugDraw, Driver, MoveInput, Mover, NavAgent, NavState, Target};
use ik_nav::{BakeError, NavMesh, Pilot};

use super::Surroundings;
use crate::movement::{KeyedPath, RunningMotion};
use crate::physics::{Hierarchy, Physics};
use crate::{Cause, WorldPose};

/// Seconds between searches for a target that matches nothing. The number of entities shows most
/// spawns at once, but not a new name, nor a spawn that comes with a despawn.
const SEARCH_INTERVAL: f32 = 1.0;

/// Agents of one size share a navmesh, which lasts as long as any of them has that size.
#[derive(Default)]
pub(super) struct NavMeshes(Vec<Weak<Baked>>);

struct Baked {
    /// Bits, so that a NaN is not baked anew in every frame.
    size: [u32; 5],
    navmesh: Result<NavMesh, BakeError>,
}

#[derive(Default)]
pub(super) struct Agent {
    pilot: Pilot,
    baked: Option<Arc<Baked>>,
    quarry: Option<Quarry>,
    /// Its target matches nothing, or it has no navmesh.
    is_lost: bool,
}

/// What a target led to, when the world had this many entities.
struct Quarry {
    target: Target,
    entity: Option<Entity>,
    among: u32,
    age: f32,
}

impl Agent {
    /// The AI's input. While the player drives it only bakes, so that a bad size shows on loading.
    pub fn steer(
        &mut self,
        entity: Entity,
        mover: &Mover,
        position: Vec3,
        around: &mut Surroundings,
        navmeshes: &mut NavMeshes,
    ) -> MoveInput {
        self.is_lost = false;
        let Ok(agent) = around.world.query_one_mut::<&NavAgent>(entity).cloned() else {
            *self = Self::default();
            return MoveInput::new();
        };
        let baked = self.bake(entity, mover, &agent, around, navmeshes);
        if mover.driver == Driver::Player {
            return MoveInput::new();
        }
        let goal = self.goal(entity, &agent, around);
        let Ok(navmesh) = &baked.navmesh else {
            self.is_lost = true;
            return MoveInput::new();
        };
        let before = self.pilot.state();
        let input = self.pilot.steer(navmesh, &agent, position, goal, around.dt);
        if let Some(to) = goal
            && before != NavState::NoRoute
            && self.pilot.state() == NavState::NoRoute
        {
            let field = if agent.target == Target::None { "target_position" } else { "target" };
            around.warnings.blame(entity, "NavAgent", field, Cause::NoRoute { from: position, to });
        }
        input.unwrap_or_else(|error| {
            around.warnings.blame(entity, "NavAgent", error.field, Cause::Halted(error));
            MoveInput::new()
        })
    }

    /// Keeps it ready to take over from the player.
    pub fn stand_by(&mut self, velocity: Vec3) {
        self.pilot = Pilot::moving_at(velocity);
    }

    pub fn state(&self) -> NavState {
        if self.is_lost { NavState::NoRoute } else { self.pilot.state() }
    }

    pub fn debug_draw(&self, draw: &mut dyn DebugDraw) {
        if let Some(Baked { navmesh: Ok(navmesh), .. }) = self.baked.as_deref() {
            self.pilot.debug_draw(navmesh, draw);
        }
    }

    fn bake(
        &mut self,
        entity: Entity,
        mover: &Mover,
        agent: &NavAgent,
        around: &mut Surroundings,
        NavMeshes(shared): &mut NavMeshes,
    ) -> Arc<Baked> {
        let cell_size = agent.cell_size.unwrap_or(f32::INFINITY);
        let size = [mover.radius, mover.height, mover.step_height, mover.max_slope, cell_size]
            .map(f32::to_bits);
        if let Some(baked) = self.baked.clone().filter(|baked| baked.size == size) {
            return baked;
        }
        let found = shared.iter().filter_map(Weak::upgrade).find(|baked| baked.size == size);
        let baked = found.unwrap_or_else(|| {
            let level = static_triangles(around.world, around.physics);
            let baked =
                Arc::new(Baked { size, navmesh: NavMesh::bake(&level, mover, agent.cell_size) });
            shared.retain(|baked| baked.strong_count() > 0);
            shared.push(Arc::downgrade(&baked));
            baked
        });
        if let Err(error) = &baked.navmesh {
            around.warnings.blame(entity, "NavAgent", "cell_size", Cause::NavMesh(error.clone()));
        }
        self.baked.insert(baked).clone()
    }

    fn goal(
        &mut self,
        entity: Entity,
        agent: &NavAgent,
        around: &mut Surroundings,
    ) -> Option<Vec3> {
        if agent.target == Target::None {
            return agent.target_position;
        }
        let Surroundings { world, runtime, warnings, dt, .. } = around;
        let holds = |old: &Quarry| {
            let is_recent = old.among == world.len() && old.age < SEARCH_INTERVAL;
            old.target == agent.target
                && old.entity.map_or(is_recent, |found| world.contains(found))
        };
        let quarry = self.quarry.take().filter(holds).unwrap_or_else(|| {
            let found = runtime.control(world).on(entity).find(&agent.target);
            let blame =
                |why: Box<_>| warnings.blame(entity, "NavAgent", "target", Cause::Runtime(why));
            let entity = found.map_err(blame).ok().flatten();
            Quarry { target: agent.target.clone(), entity, among: world.len(), age: 0.0 }
        });
        let found = self.quarry.insert(Quarry { age: quarry.age + *dt, ..quarry }).entity;
        let placed = found.and_then(|found| Hierarchy::of(world).authored_world(found));
        self.is_lost = placed.is_none();
        placed.map(|placed| placed.translation.into())
    }
}

/// In world space, of the solid colliders that nothing moves.
fn static_triangles(world: &World, physics: &Physics) -> Vec<[Vec3; 3]> {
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
    use ik_core::{MoverStatus, Name, Transform};

    use super::*;
    use crate::{Options, Scene};

    #[test]
    fn a_target_is_found_that_leaves_the_number_of_entities_as_it_was() {
        let text = r#"(entities: [
            (name: "Floor", position: (0, -0.5, 0), components: [Collider(shape: Box(size: (6, 1, 6)))]),
            (name: "Hero", components: [Mover(driver: Ai), NavAgent(target: "Door")]),
        ])"#;
        let mut scene = Scene::from_text(text, "test.ron", &Options::default()).unwrap();
        let play = |scene: &mut Scene| {
            let end = scene.time() + 3.0;
            while scene.time() < end {
                scene.step();
            }
            scene.world_mut().query_mut::<&MoverStatus>().into_iter().next().unwrap().nav
        };
        let prop = scene.world_mut().spawn((Transform::IDENTITY,));
        assert_eq!(play(&mut scene), NavState::NoRoute);
        scene.world_mut().despawn(prop).unwrap();
        scene.world_mut().spawn((Name::from("Door"), Transform::at(Vec3::X)));
        assert_eq!(play(&mut scene), NavState::Arrived);
    }
}

//! The scene's `NavAgent`s: their goals and their steering.

use glam::Vec3;
use hecs::Entity;
use ik_core::{DebugDraw, Driver, MoveInput, Mover, NavAgent, NavState, Target};
use ik_nav::Pilot;

use super::Surroundings;
pub(super) use super::navmeshes::NavMeshes;
use super::navmeshes::{Choice, static_triangles};
use crate::diagnostics::Cause;
use crate::play::physics::Hierarchy;

/// Seconds between searches for a target that matches nothing. The number of entities shows most
/// spawns at once, but not a new name, nor a spawn that comes with a despawn.
const SEARCH_INTERVAL: f32 = 1.0;

#[derive(Default)]
pub(super) struct Agent {
    pilot: Pilot,
    navmesh: Option<Choice>,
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
    /// The AI's input. While the player drives it bakes only once, so that a bad size shows on loading.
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
        if mover.driver == Driver::Ai || self.navmesh.is_none() {
            self.choose_navmesh(entity, mover, &agent, around, navmeshes);
        }
        if mover.driver == Driver::Player {
            return MoveInput::new();
        }
        let goal = self.goal(entity, &agent, around);
        let Some(navmesh) = self.navmesh.as_ref().and_then(Choice::navmesh) else {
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
        if let Some(navmesh) = self.navmesh.as_ref().and_then(Choice::navmesh) {
            self.pilot.debug_draw(navmesh, draw);
        }
    }

    fn choose_navmesh(
        &mut self,
        entity: Entity,
        mover: &Mover,
        agent: &NavAgent,
        around: &mut Surroundings,
        navmeshes: &mut NavMeshes,
    ) {
        let level = || static_triangles(around.world, around.physics);
        let choice =
            navmeshes.choose(self.navmesh.take(), mover, agent.cell_size, around.dt, level);
        if let Some(error) = choice.error() {
            around.warnings.blame(entity, "NavAgent", "cell_size", Cause::NavMesh(error.clone()));
        }
        self.navmesh = Some(choice);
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

#[cfg(test)]
mod tests {
    use ik_core::{MoverStatus, Name, Transform};

    use super::*;
    use crate::load::Options;
    use crate::play::Scene;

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

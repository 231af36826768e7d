//! The scene's `NavAgent`s: their goals and their steering.

use glam::Vec3;
use hecs::Entity;
use ik_core::{DebugDraw, Driver, MoveInput, Mover, NavAgent, NavState, Target};
use ik_nav::Pilot;

use super::MoverContext;
pub(super) use super::navmeshes::NavMeshes;
use super::navmeshes::{NavMeshSelection, static_triangles};
use crate::diagnostics::Cause;
use crate::play::physics::Hierarchy;

/// Seconds between searches for a target that matches nothing. A change in the entity count
/// triggers a search at once, but misses a rename, or a spawn in the same frame as a despawn.
const SEARCH_INTERVAL: f32 = 1.0;

#[derive(Default)]
pub(super) struct Agent {
    pilot: Pilot,
    navmesh: Option<NavMeshSelection>,
    lookup: Option<TargetLookup>,
    /// Its target matches nothing, or it has no navmesh.
    cannot_route: bool,
}

/// The cached result of looking up a target, with the world's entity count at that time.
struct TargetLookup {
    target: Target,
    entity: Option<Entity>,
    entity_count: u32,
    age: f32,
}

impl Agent {
    /// Computes the AI's input. While the player drives, it bakes a navmesh only once, so that an
    /// invalid size is still reported on loading.
    pub fn steer(
        &mut self,
        entity: Entity,
        mover: &Mover,
        position: Vec3,
        context: &mut MoverContext,
        navmeshes: &mut NavMeshes,
    ) -> MoveInput {
        self.cannot_route = false;
        let Ok(agent) = context.world.query_one_mut::<&NavAgent>(entity).cloned() else {
            *self = Self::default();
            return MoveInput::new();
        };
        if mover.driver == Driver::Ai || self.navmesh.is_none() {
            self.choose_navmesh(entity, mover, &agent, context, navmeshes);
        }
        if mover.driver == Driver::Player {
            return MoveInput::new();
        }
        let goal = self.goal(entity, &agent, context);
        let Some(navmesh) = self.navmesh.as_ref().and_then(NavMeshSelection::navmesh) else {
            self.cannot_route = true;
            return MoveInput::new();
        };
        let previous_state = self.pilot.state();
        let input = self.pilot.steer(navmesh, &agent, position, goal, context.dt);
        if let Some(to) = goal
            && previous_state != NavState::NoRoute
            && self.pilot.state() == NavState::NoRoute
        {
            let field = if agent.target == Target::None { "target_position" } else { "target" };
            context.warnings.report_component(
                entity,
                "NavAgent",
                field,
                Cause::NoRoute { from: position, to },
            );
        }
        input.unwrap_or_else(|error| {
            context.warnings.report_component(
                entity,
                "NavAgent",
                error.field,
                Cause::Halted(error),
            );
            MoveInput::new()
        })
    }

    /// Follows the player's velocity, so that the AI can take over smoothly.
    pub fn stand_by(&mut self, velocity: Vec3) {
        self.pilot = Pilot::moving_at(velocity);
    }

    pub fn state(&self) -> NavState {
        if self.cannot_route { NavState::NoRoute } else { self.pilot.state() }
    }

    pub fn debug_draw(&self, draw: &mut dyn DebugDraw) {
        if let Some(navmesh) = self.navmesh.as_ref().and_then(NavMeshSelection::navmesh) {
            self.pilot.debug_draw(navmesh, draw);
        }
    }

    fn choose_navmesh(
        &mut self,
        entity: Entity,
        mover: &Mover,
        agent: &NavAgent,
        context: &mut MoverContext,
        navmeshes: &mut NavMeshes,
    ) {
        let level = || static_triangles(context.world, context.physics);
        let selection =
            navmeshes.choose(self.navmesh.take(), mover, agent.cell_size, context.dt, level);
        if let Some(error) = selection.error() {
            context.warnings.report_component(
                entity,
                "NavAgent",
                "cell_size",
                Cause::NavMesh(error.clone()),
            );
        }
        self.navmesh = Some(selection);
    }

    fn goal(
        &mut self,
        entity: Entity,
        agent: &NavAgent,
        context: &mut MoverContext,
    ) -> Option<Vec3> {
        if agent.target == Target::None {
            return agent.target_position;
        }
        let MoverContext { world, runtime, warnings, dt, .. } = context;
        let is_valid = |lookup: &TargetLookup| {
            let is_recent = lookup.entity_count == world.len() && lookup.age < SEARCH_INTERVAL;
            lookup.target == agent.target
                && lookup.entity.map_or(is_recent, |found| world.contains(found))
        };
        let lookup = self.lookup.take().filter(is_valid).unwrap_or_else(|| {
            let found = runtime.control(world).on(entity).find(&agent.target);
            let report = |why: Box<_>| {
                warnings.report_component(entity, "NavAgent", "target", Cause::Runtime(why))
            };
            let entity = found.map_err(report).ok().flatten();
            TargetLookup {
                target: agent.target.clone(),
                entity,
                entity_count: world.len(),
                age: 0.0,
            }
        });
        let found = self.lookup.insert(TargetLookup { age: lookup.age + *dt, ..lookup }).entity;
        let transform = found.and_then(|found| Hierarchy::of(world).authored_world(found));
        self.cannot_route = transform.is_none();
        transform.map(|transform| transform.translation.into())
    }
}

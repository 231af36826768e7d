//! Path following: turns a goal into the input that a player would give.

use glam::{Vec2, Vec3, Vec3Swizzles};
use ik_core::{DebugDraw, Gizmo, MoveInput, NavAgent, NavState, RangeError};

use crate::NavMesh;
use crate::route::Route;

/// The agent has arrived when it is within this many metres of where it should stop.
const ARRIVAL_TOLERANCE: f32 = 0.01;
/// The agent replans when the goal has moved by this fraction of its distance.
const GOAL_DRIFT: f32 = 0.1;
/// Seconds between checks that the agent has not fallen to another floor, and between retries when
/// there is no route.
const CHECK_INTERVAL: f32 = 1.0;

/// The running state of one [`NavAgent`]. Only a frame that finds a new route allocates.
#[derive(Clone, Debug, Default)]
pub struct Pilot {
    state: NavState,
    position: Vec3,
    velocity: Vec2,
    plan: Option<Plan>,
}

#[derive(Clone, Debug)]
struct Plan {
    /// The id of the navmesh that the plan was made on.
    navmesh: u64,
    goal: Vec3,
    stop_distance: f32,
    /// Seconds since the plan was made or checked.
    age: f32,
    route: Option<Route>,
}

impl Pilot {
    /// An idle pilot, at rest.
    pub fn new() -> Self {
        Self::default()
    }

    /// A pilot that takes over a body that is already moving, without a jolt.
    pub fn moving_at(velocity: Vec3) -> Self {
        let velocity = if velocity.is_finite() { velocity.xz() } else { Vec2::ZERO };
        Self { velocity, ..Self::default() }
    }

    /// The input for the next `dt` seconds of a body at `position`. With no goal or no route, the
    /// body brakes.
    ///
    /// `goal` is the current position of the agent's `target`, or else its `target_position`. A
    /// position that is not finite has no route. An error changes nothing.
    pub fn steer(
        &mut self,
        navmesh: &NavMesh,
        agent: &NavAgent,
        position: Vec3,
        goal: Option<Vec3>,
        dt: f32,
    ) -> Result<MoveInput, RangeError> {
        agent.check()?;
        let dt = if dt.is_finite() { dt.max(0.0) } else { 0.0 };
        self.position = position;
        self.plan = goal.map(|goal| self.plan_for(navmesh, agent, goal, dt));
        let (state, desired) = self.follow(navmesh, agent, dt);
        self.state = state;
        self.velocity = self.velocity.move_towards(desired, agent.acceleration * dt);

        let mut input = MoveInput::new().velocity(Vec3::new(self.velocity.x, 0.0, self.velocity.y));
        let to_goal = goal.filter(|_| self.state == NavState::Arrived).map(|goal| goal - position);
        // Do not turn to face a goal that is under the body.
        if let Some(to_goal) = to_goal.filter(|to_goal| to_goal.xz().length() > navmesh.radius) {
            input.facing = to_goal;
        }
        Ok(input)
    }

    /// The state as of the last [`steer`](Self::steer).
    pub fn state(&self) -> NavState {
        self.state
    }

    /// The corners that are still ahead. Empty if there is no route.
    pub fn path(&self) -> &[Vec3] {
        self.plan.as_ref().and_then(|plan| plan.route.as_ref()).map_or(&[], Route::ahead)
    }

    /// Draws the goal and the path to it, or a miss if there is no route.
    pub fn debug_draw(&self, navmesh: &NavMesh, draw: &mut dyn DebugDraw) {
        let Some(Plan { goal, .. }) = self.plan else { return };
        if goal.is_finite() && self.position.is_finite() {
            draw.point(Gizmo::Target, goal);
            navmesh.draw_path([self.position].iter().chain(self.path()).copied(), draw);
            if self.state == NavState::NoRoute {
                draw.line(Gizmo::Miss, self.position, goal);
            }
        }
    }

    /// The old plan if it is still valid, or else a new one.
    fn plan_for(&mut self, navmesh: &NavMesh, agent: &NavAgent, goal: Vec3, dt: f32) -> Plan {
        let position = self.position;
        let stop_distance = agent.stop_distance;
        let is_valid = |plan: &Plan| {
            let is_due = plan.age >= CHECK_INTERVAL;
            let (max_drift, is_on_course) = match &plan.route {
                Some(route) => {
                    let remaining = goal.distance(position) - stop_distance;
                    let off_route = route.nearest(position.xz()).distance(position.xz());
                    let is_on_course = off_route <= 2.0 * navmesh.radius + navmesh.cell_size()
                        && (!is_due || is_on_route(navmesh, route, position));
                    ((GOAL_DRIFT * remaining).max(ARRIVAL_TOLERANCE), is_on_course)
                }
                None => (navmesh.cell_size(), !is_due),
            };
            is_on_course
                && plan.navmesh == navmesh.id
                && plan.goal.distance(goal) <= max_drift
                && plan.stop_distance == stop_distance
        };
        let aging = if self.state == NavState::Arrived { 0.0 } else { dt };
        match self.plan.take().filter(is_valid) {
            Some(plan) => Plan { age: plan.age % CHECK_INTERVAL + aging, ..plan },
            None => {
                let route = navmesh.path(position, goal, stop_distance).and_then(Route::new);
                Plan { navmesh: navmesh.id, goal, stop_distance, age: 0.0, route }
            }
        }
    }

    /// Advances along the route, and returns the new state and the desired velocity.
    fn follow(&mut self, navmesh: &NavMesh, agent: &NavAgent, dt: f32) -> (NavState, Vec2) {
        let Some(plan) = &mut self.plan else { return (NavState::Idle, Vec2::ZERO) };
        let Some(route) = &mut plan.route else { return (NavState::NoRoute, Vec2::ZERO) };
        let position = self.position.xz();
        let leeway = navmesh.radius / 2.0;
        route.advance(position, (leeway / 2.0).max(self.velocity.length() * dt));

        let short_of_end = (agent.stop_distance - route.end().distance(plan.goal.xz())).max(0.0);
        let remaining = route.segments(position).map(Vec2::length).sum::<f32>() - short_of_end;
        // Hysteresis: without it, a slowly moving goal would make the agent stutter.
        let slack = if self.state == NavState::Arrived { leeway } else { 0.0 };
        if remaining <= ARRIVAL_TOLERANCE + slack {
            return (NavState::Arrived, Vec2::ZERO);
        }
        // Plan to brake at half of the acceleration, which leaves the rest for steering.
        let stopping = (agent.acceleration * remaining).sqrt().min(remaining / dt);
        let cornering = route.cornering_speed(position, leeway, agent.acceleration);
        let heading = route.segments(position).next().unwrap_or_default().normalize_or_zero();
        (NavState::Moving, heading * agent.speed.min(stopping).min(cornering))
    }
}

/// Whether the body is close to its route, and on the same floor.
fn is_on_route(navmesh: &NavMesh, route: &Route, position: Vec3) -> bool {
    let expected = navmesh.walk(route.previous_corner(), route.nearest(position.xz()));
    expected.is_some_and(|at| {
        at.xz().distance(position.xz()) <= navmesh.radius / 2.0
            && (at.y - position.y).abs() <= navmesh.step_height + navmesh.cell_size()
    })
}

use glam::Vec3;
use ik_core::{DebugDraw, Gizmo, Mover, NavAgent, NavState};
use ik_nav::{NavMesh, Pilot};

use crate::level::{Level, at};

/// A body that follows its input exactly.
struct Follower {
    navmesh: NavMesh,
    agent: NavAgent,
    pilot: Pilot,
    position: Vec3,
    velocity: Vec3,
}

impl Follower {
    fn new(level: &Level, agent: NavAgent) -> Self {
        let navmesh = level.bake(&Mover::new());
        Self { navmesh, agent, pilot: Pilot::new(), position: at(0.0, -4.0), velocity: Vec3::ZERO }
    }

    fn step(&mut self, goal: Option<Vec3>, dt: f32) -> NavState {
        let input = self.pilot.steer(&self.navmesh, &self.agent, self.position, goal, dt).unwrap();
        assert!(input.velocity.distance(self.velocity) <= self.agent.acceleration * dt + 1e-3);
        assert!(input.velocity.length() <= self.agent.speed + 1e-3);
        self.velocity = input.velocity;
        self.position += input.velocity * dt;
        self.pilot.state()
    }
}

fn slalom() -> Level {
    Level::floor(16.0).wall([-8.0, -2.0], [3.0, -1.5]).wall([-3.0, 1.0], [8.0, 1.5])
}

#[test]
fn it_rounds_walls_smoothly_and_comes_to_rest_on_the_goal() {
    let (level, goal) = (slalom(), at(0.0, 5.0));
    for (fps, speed) in [(30, 2.0), (30, 8.0), (144, 2.0), (144, 8.0)] {
        let mut follower = Follower::new(&level, NavAgent::new().speed(speed));
        for _ in 0..12 * fps {
            follower.step(Some(goal), 1.0 / fps as f32);
            assert!(
                level.clearance(follower.position) > 0.1,
                "{fps} fps: at {}",
                follower.position
            );
        }
        assert_eq!((follower.pilot.state(), follower.velocity), (NavState::Arrived, Vec3::ZERO));
        assert!(follower.position.distance(goal) < 0.02, "{fps} fps: at {}", follower.position);
    }
}

#[test]
fn it_follows_a_goal_that_moves_and_stops_short_of_it() {
    let mut follower = Follower::new(&slalom(), NavAgent::new().speed(4.0).stop_distance(1.5));
    for frame in 0..900 {
        follower.step(Some(at(-6.0 + (frame as f32 / 60.0).min(12.0), 5.0)), 1.0 / 60.0);
    }
    assert_eq!(follower.pilot.state(), NavState::Arrived);
    let gap = follower.position.distance(at(6.0, 5.0));
    assert!((1.45..1.7).contains(&gap), "{gap}");
}

#[test]
fn each_state_is_reported_and_left_again() {
    let mut follower =
        Follower::new(&Level::floor(12.0).wall([-6.0, 0.0], [6.0, 0.5]), NavAgent::new());
    let (near, beyond) = (Some(at(3.0, -4.0)), Some(at(0.0, 4.0)));
    let states =
        [None, near, beyond, near, Some(Vec3::NAN), None].map(|goal| follower.step(goal, 0.1));
    use NavState::{Idle, Moving, NoRoute};
    assert_eq!(states, [Idle, Moving, NoRoute, Moving, NoRoute, Idle]);
}

#[test]
fn following_a_route_allocates_nothing_and_shows_it() {
    struct Lines(Vec<(Vec3, Vec3)>);
    impl DebugDraw for Lines {
        fn line(&mut self, gizmo: Gizmo, from: Vec3, to: Vec3) {
            self.0.extend((gizmo == Gizmo::Path).then_some((from, to)));
        }
        fn point(&mut self, _: Gizmo, _: Vec3) {}
    }
    let (level, goal) = (slalom(), at(0.0, 5.0));
    let mut follower = Follower::new(&level, NavAgent::new());
    follower.step(Some(goal), 0.01);
    let counted =
        allocation_counter::measure(|| (0..500).for_each(|_| _ = follower.step(Some(goal), 0.01)));
    assert_eq!(counted.count_total, 0);

    let mut lines = Lines(Vec::new());
    follower.pilot.debug_draw(&follower.navmesh, &mut lines);
    assert!(
        lines.0.windows(2).all(|pair| pair[0].1 == pair[1].0 && level.clearance(pair[0].1) > 0.15)
    );
    assert!(lines.0[0].0.distance(follower.position) < 0.03);
    assert!(lines.0.last().unwrap().1.distance(goal) < 0.06);
}

#[test]
fn waiting_with_no_route_allocates_nothing_and_another_navmesh_is_used_at_once() {
    let (fenced, goal) = (Level::floor(12.0).wall([-6.0, 0.0], [6.0, 0.5]), Some(at(0.0, 4.0)));
    let mut follower = Follower::new(&fenced, NavAgent::new());
    let counted =
        allocation_counter::measure(|| (0..50).for_each(|_| _ = follower.step(goal, 0.1)));
    assert_eq!((counted.count_total, follower.pilot.state()), (0, NavState::NoRoute));
    for (level, state) in [(Level::floor(12.0), NavState::Moving), (fenced, NavState::NoRoute)] {
        follower.navmesh = level.bake(&Mover::new());
        assert_eq!(follower.step(goal, 0.01), state);
    }
}

#[test]
fn a_body_that_falls_to_the_floor_under_its_route_notices() {
    let level = Level::floor(12.0).block([-1.0, 2.8, -5.0], [1.0, 3.0, 5.0]);
    let (mut follower, goal) =
        (Follower::new(&level, NavAgent::new()), Some(Vec3::new(0.0, 3.0, 4.0)));
    follower.position.y = 3.0;
    assert!((0..15).all(|_| follower.step(goal, 0.1) == NavState::Moving));
    follower.position.y = 0.0;
    assert!((0..11).any(|_| follower.step(goal, 0.1) == NavState::NoRoute));
}

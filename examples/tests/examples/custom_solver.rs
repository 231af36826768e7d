//! A game's own constraint that calls the plain solvers, in a module with unhelpful names in scope.

use glam::Vec3;
use ik_world::solvers::{
    ChainGoal, ChainState, SpringParams, SpringState, SwingTwistLimit, solve_chain, step_spring,
};
use ik_world::{
    Character, CustomConstraint, Field, Link, Name, NoPhysics, Node, Order, PoseView, Skeleton,
    Solver, Stage, Transform, record, settings,
};

type Result<T> = std::result::Result<T, &'static str>;

const JOINTS: usize = 5;

settings! {
    /// Reaches for a point on a spring, whose anchor circles the chain's root.
    struct Path { tip: Name = Name::default() }
}

#[derive(Clone, Default)]
struct State {
    time: f32,
    spring: SpringState,
    chain: ChainState,
}
record!(State { time, spring, chain });

impl CustomConstraint for Path {
    type State = State;

    fn order(&self) -> Order {
        Order::after(Stage::Chains)
    }

    fn effective_weight(&self) -> f32 {
        1.0
    }

    fn links(&self) -> impl Iterator<Item = (Field, Link<'_>)> {
        [("tip", Link::ChainEnd(&self.tip))].into_iter()
    }

    fn solve(&self, state: &mut State, pose: &mut PoseView) -> Result<()> {
        state.time += pose.dt();
        let (sin, cos) = (state.time * 6.0).sin_cos();
        let anchor = Vec3::new(sin * 0.4, 0.6, cos * 0.4);
        let mut swung = [Vec3::ZERO; 2];
        let animated = [anchor, anchor - Vec3::Y * 0.2];
        step_spring(&mut state.spring, &animated, &SpringParams::new(), &[], pose.dt(), &mut swung)
            .map_err(|_| "the spring failed")?;

        let mut joints = [pose.linked_bone(&self.tip).ok_or("there is no tip")?; JOINTS];
        for index in (1..JOINTS).rev() {
            joints[index - 1] = pose.parent(joints[index]).ok_or("the chain is too short")?;
        }
        let mut locals = joints.map(|joint| pose.local(joint));
        let limits = [(); JOINTS].map(|()| Some(SwingTwistLimit::new().swing_limit(70.0)));
        let goal = ChainGoal::new().target(swung[1]);
        solve_chain(&mut state.chain, &mut locals, &limits, &goal, pose.dt())
            .map_err(|_| "the chain failed")?;
        joints.into_iter().zip(locals).for_each(|(joint, local)| pose.set_local(joint, local));
        Ok(())
    }
}

#[test]
fn the_solvers_states_are_saved_with_the_constraint_s() {
    let node = |index: usize| {
        let offset = if index == 0 { Vec3::ZERO } else { Vec3::Y * 0.2 };
        Node::new(format!("J{index}"), index.checked_sub(1), Transform::at(offset))
    };
    let skeleton = Skeleton::new((0..JOINTS).map(node).collect()).unwrap();
    let mut builder = Character::builder(&skeleton);
    let id = builder.add("J0", Path::new()).unwrap();
    let mut first = builder.build();
    let mut second = first.clone();
    let run = |character: &mut Character, frames: usize| {
        (0..frames).for_each(|_| Solver::new().solve([&mut *character], &NoPhysics, 1.0 / 60.0));
        character.relative().to_vec()
    };

    let tip = run(&mut first, 40)[JOINTS - 1].translation;
    assert!(tip.with_y(0.0).length() > 0.2, "the joints before the tip must move too: {tip}");
    let mut saved = Vec::new();
    first.save_constraint(id, &mut saved);
    second.restore_constraint(id, &saved).unwrap();
    assert_eq!(run(&mut second, 10), run(&mut first, 10));
}

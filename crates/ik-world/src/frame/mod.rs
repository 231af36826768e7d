//! One frame, once the bindings match the world: gather, solve, scatter.

mod cycles;
mod gather;
mod loan;
mod member;
mod passive;
mod plan;
mod scatter;
mod solve;
mod timings;
mod turns;
mod worker;

use hecs::World;
use ik_core::Ground;

pub(crate) use loan::Lender;
use loan::{Loan, Queries};
pub(crate) use passive::Passives;
pub(crate) use plan::Plan;
pub(crate) use solve::Workers;
pub use timings::Timings;
pub(crate) use timings::{Laps, TimedGround};

use crate::bind::Bindings;
use crate::components::Host;

/// What the parts of a frame work on.
pub(crate) struct Frame<'a> {
    pub bindings: &'a mut Bindings,
    pub passives: &'a mut Passives,
    pub timings: &'a mut Timings,
    pub terms: Terms<'a>,
}

/// What is the same for every character in a frame.
#[derive(Clone, Copy)]
pub(crate) struct Terms<'a> {
    pub ground: &'a dyn Ground,
    pub dt: f32,
    pub number: u64,
    pub switches: Switches,
}

/// What a host can switch on and off.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Switches {
    pub is_enabled: bool,
    /// Whether it has been so ever since the last update.
    pub was_enabled: bool,
    pub runs_constraints: bool,
    pub propagates_scenery: bool,
    pub writes_outputs: bool,
    pub is_timed: bool,
}

impl Default for Switches {
    fn default() -> Self {
        Self {
            is_enabled: true,
            was_enabled: true,
            runs_constraints: true,
            propagates_scenery: true,
            writes_outputs: true,
            is_timed: false,
        }
    }
}

impl Frame<'_> {
    pub fn run<H: Host>(
        &mut self,
        world: &mut World,
        plan: &Plan,
        workers: &mut Workers,
        lender: &mut Lender<H>,
    ) {
        let mut laps = Laps::start(self.terms.switches.is_timed);
        self.gather(world);
        let mut queries = Queries::new(world);
        let mut loans = self.lend(&mut queries, plan, lender);
        self.timings.gather += laps.lap();
        self.solve(plan, workers, &mut loans);
        laps.lap();
        let writes_outputs = self.terms.switches.writes_outputs;
        if writes_outputs {
            self.scatter_passives(&mut loans.entities[plan.joint_count()..]);
        }
        lender.take_back(loans);
        drop(queries);
        if writes_outputs {
            self.scatter(world);
        }
        self.timings.scatter += laps.lap();
    }
}

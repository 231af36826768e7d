//! One frame, once the bindings match the world: gather, solve, scatter.

mod cycles;
mod gather;
mod loan;
mod passive;
mod plan;
mod scatter;
mod solve;

use hecs::World;
use ik_core::Ground;

pub(crate) use loan::Lender;
use loan::Loan;
pub(crate) use passive::Passives;
pub(crate) use plan::Plan;
pub(crate) use solve::Workers;

use crate::bind::Bindings;
use crate::{Diagnostic, Host};

/// What the parts of a frame work on.
pub(crate) struct Frame<'a> {
    pub bindings: &'a mut Bindings,
    pub passives: &'a mut Passives,
    /// What is wrong in this frame alone.
    pub diagnostics: &'a mut Vec<Diagnostic>,
    pub ground: &'a dyn Ground,
    pub dt: f32,
    pub switches: Switches,
}

/// What a host can switch off.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Switches {
    pub is_enabled: bool,
    /// Whether it has been so ever since the last update.
    pub was_enabled: bool,
    pub runs_constraints: bool,
    pub propagates_scenery: bool,
}

impl Switches {
    pub const ALL_ON: Self = Self {
        is_enabled: true,
        was_enabled: true,
        runs_constraints: true,
        propagates_scenery: true,
    };
}

impl Frame<'_> {
    pub fn run<H: Host>(
        &mut self,
        world: &mut World,
        plan: &Plan,
        workers: &mut Workers,
        lender: &mut Lender<H>,
    ) {
        self.gather(world);
        let mut loans = self.lend(world, plan, lender);
        let (joints, passives) = loans.split_at_mut(plan.joint_count);
        self.solve(plan, workers, joints);
        self.scatter_passives(passives);
        lender.spare = loan::recycle(loans);
        self.scatter(world);
    }
}

//! The cost of saving, restoring and replaying a crowd, as rollback netcode does.

use ik_world::Snapshot;

use crate::runtime::Crowd;
use crate::workload::Work;

const REPLAYED: usize = 8;

pub struct Rollback {
    crowd: Crowd,
    saved: Snapshot,
    replays: bool,
}

impl Rollback {
    /// A workload that saves a snapshot in each step.
    pub fn saving(mut crowd: Crowd) -> Self {
        let mut saved = Snapshot::new();
        crowd.step();
        crowd.ik.save(&crowd.world, &mut saved);
        Self { crowd, saved, replays: false }
    }

    /// A workload that restores a snapshot in each step, and replays eight frames with no output.
    pub fn replaying(crowd: Crowd) -> Self {
        let mut rollback = Self { replays: true, ..Self::saving(crowd) };
        rollback.crowd.ik.set_writes_outputs(false);
        rollback
    }
}

impl Work for Rollback {
    fn step(&mut self) {
        let Self { crowd, saved, replays } = self;
        if *replays {
            crowd.ik.restore(&mut crowd.world, saved).expect("it is this crowd's");
            (0..REPLAYED).for_each(|_| crowd.step());
        } else {
            crowd.ik.save(&crowd.world, saved);
        }
    }
}

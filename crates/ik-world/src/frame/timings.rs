//! Measures the time that an update spends in each stage.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use ik_core::{BodyId, Cast, Caster, Ground, Hit, Transform};

/// The time that the last update spent in each stage, added up over all threads.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Timings {
    /// Detecting changes, and binding them.
    pub bind: Duration,
    /// Reading transforms, players and targets.
    pub gather: Duration,
    /// Sampling and blending clips.
    pub sampling: Duration,
    /// Forward kinematics.
    pub kinematics: Duration,
    /// Constraints, without their casts.
    pub solvers: Duration,
    /// Casts at the ground.
    pub rays: Duration,
    /// Writing the outputs.
    pub scatter: Duration,
}

impl Timings {
    /// Each stage with its name, in the order of a frame.
    pub fn stages(&self) -> impl Iterator<Item = (&'static str, Duration)> + use<> {
        let Self { bind, gather, sampling, kinematics, solvers, rays, scatter } = *self;
        let names = ["bind", "gather", "sampling", "kinematics", "solvers", "rays", "scatter"];
        names.into_iter().zip([bind, gather, sampling, kinematics, solvers, rays, scatter])
    }
}

/// A lap timer that reads no clock while it is off.
pub(crate) struct Stopwatch(Option<Instant>);

impl Stopwatch {
    #[inline]
    pub fn start(is_on: bool) -> Self {
        Self(is_on.then(Instant::now))
    }

    /// The time since the start or the last lap.
    #[inline]
    pub fn lap(&mut self) -> Duration {
        let Some(last) = &mut self.0 else { return Duration::ZERO };
        let now = Instant::now();
        now - std::mem::replace(last, now)
    }
}

/// Wraps a ground, and adds up the time that its casts take.
pub(crate) struct TimedGround<'a> {
    ground: &'a dyn Ground,
    nanoseconds: AtomicU64,
}

impl<'a> TimedGround<'a> {
    pub fn new(ground: &'a dyn Ground) -> Self {
        Self { ground, nanoseconds: AtomicU64::new(0) }
    }

    pub fn total(self) -> Duration {
        Duration::from_nanos(self.nanoseconds.into_inner())
    }
}

impl Ground for TimedGround<'_> {
    fn cast(&self, caster: &Caster, casts: &[Cast], hits: &mut [Option<Hit>]) {
        let start = Instant::now();
        self.ground.cast(caster, casts, hits);
        self.nanoseconds.fetch_add(start.elapsed().as_nanos() as u64, Relaxed);
    }

    fn place_of(&self, body: BodyId) -> Option<Transform> {
        self.ground.place_of(body)
    }

    fn is_absent(&self) -> bool {
        self.ground.is_absent()
    }
}

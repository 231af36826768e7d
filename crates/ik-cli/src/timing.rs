//! Collects frame times and computes their quantiles.

use std::time::Duration;

/// Past this many samples, every other one is dropped, so that a run of days needs no more memory.
const MAX_SAMPLES: usize = 1 << 16;

#[derive(Default)]
pub struct Timings {
    samples: Vec<Duration>,
    seen: u64,
    /// How many times the samples have been halved.
    halvings: u32,
}

impl Timings {
    pub fn add(&mut self, time: Duration) {
        if self.seen.trailing_zeros() >= self.halvings {
            self.samples.push(time);
        }
        self.seen += 1;
        if self.samples.len() == MAX_SAMPLES {
            self.samples = self.samples.iter().copied().step_by(2).collect();
            self.halvings += 1;
        }
    }

    /// The time in nanoseconds that this fraction of the frames stays within. `None` for no frames.
    pub fn quantile(&self, fraction: f64) -> Option<f64> {
        let mut sorted = self.samples.clone();
        sorted.sort_unstable();
        let rank = (sorted.len().checked_sub(1)? as f64 * fraction).round() as usize;
        Some(sorted[rank].as_nanos() as f64)
    }

    pub fn median(&self) -> Option<f64> {
        self.quantile(0.5)
    }
}

/// A note to print beside a time measured by an unoptimised build.
pub const BUILD_NOTE: &str = if cfg!(debug_assertions) { ", debug build" } else { "" };

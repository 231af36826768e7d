//! Statistics of one measure over a run.

use std::collections::BTreeMap;
use std::fmt;

use ik_core::Name;
use ik_scene::{Measure, Unit};

/// Samples that differ only in this many low bits share a bucket, which is under 1% wide.
const BUCKET_BITS: u32 = 16;

/// Statistics of one measure of a character or a constraint. Each sample is the value of the worst
/// bone of one copy in one frame.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Stats {
    /// What was measured, which also gives the unit.
    pub measure: Measure,
    /// The number of samples. It is 0 only for a chain that moved and never settled: `worst` is
    /// then how long the chain was seen moving.
    pub samples: u64,
    /// The largest sample. A pose that is not finite counts as infinity.
    pub worst: f32,
    /// The 99th percentile. It is never too low, and less than 1% too high.
    pub p99: f32,
    /// The bone of the worst sample.
    pub bone: Name,
    /// When the worst value first occurred.
    pub when: SampleTime,
}

/// A frame of one copy of a character. It displays as `at 1.25 s in copy 3`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct SampleTime {
    /// The frame's number.
    pub frame: u64,
    /// The scene's time, in seconds.
    pub time: f64,
    /// The copy's number, in a crowd.
    pub copy: Option<usize>,
}

impl fmt::Display for SampleTime {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "at {:.3} s", self.time)?;
        self.copy.map_or(Ok(()), |copy| write!(f, " in copy {copy}"))
    }
}

/// A value of a measure, which displays with its unit. Lengths show in millimetres.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Quantity(pub f32, pub Unit);

impl fmt::Display for Quantity {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self(value, unit) = *self;
        let (value, unit) = match unit {
            Unit::Metres => (value * 1e3, " mm"),
            Unit::Degrees => (value, "°"),
            Unit::DegreesPerSecond => (value, "°/s"),
            _ => (value, " s"),
        };
        let decimals = f.precision().unwrap_or(2);
        match value {
            ..1e9 => write!(f, "{value:.decimals$}{unit}"),
            _ if value.is_finite() => write!(f, "{value:.decimals$e}{unit}"),
            _ => f.write_str("not finite"),
        }
    }
}

/// Accumulates [`Stats`] in memory that does not grow with the number of samples.
#[derive(Debug, Default)]
pub(super) struct Histogram {
    /// The count and the largest sample of each bucket, keyed by the samples' high bits.
    buckets: BTreeMap<u32, (u64, f32)>,
    worst: Option<(f32, Name, SampleTime)>,
}

impl Histogram {
    /// Adds a sample, which must not be negative or NaN.
    pub fn add(&mut self, value: f32) {
        let (count, largest) = self.buckets.entry(value.to_bits() >> BUCKET_BITS).or_default();
        *count += 1;
        *largest = largest.max(value);
    }

    pub fn keep_if_worst(&mut self, value: f32, when: SampleTime, bone: impl FnOnce() -> Name) {
        if self.worst.as_ref().is_none_or(|&(worst, ..)| value > worst) {
            self.worst = Some((value, bone(), when));
        }
    }

    pub fn stats(&self, measure: Measure) -> Option<Stats> {
        let (worst, bone, when) = self.worst.clone()?;
        let samples: u64 = self.buckets.values().map(|(count, _)| count).sum();
        let top_percent = samples / 100;
        let mut above = 0;
        let bucket = self.buckets.values().rev().find(|(count, _)| {
            above += count;
            above > top_percent
        });
        let p99 = bucket.filter(|_| top_percent > 0).map_or(worst, |&(_, largest)| largest);
        Some(Stats { measure, samples, worst, p99, bone, when })
    }
}

//! What became of one measure over a run.

use std::collections::BTreeMap;
use std::fmt;

use ik_core::Name;
use ik_scene::{Measure, Unit};

/// Samples that differ only in this many low bits share a bucket, which is under 1% wide.
const BUCKET_BITS: u32 = 16;

/// One measure of a character or a constraint. A sample is the worst bone of one copy in one frame.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Figure {
    /// What was measured, which also gives the unit.
    pub measure: Measure,
    /// 0 only for a chain that moved and never settled: `worst` is then how long it was seen moving.
    pub samples: u64,
    /// The largest sample. A pose that is not finite counts as infinity.
    pub worst: f32,
    /// What 99% of the samples stay within. It is never too low, and less than 1% too high.
    pub p99: f32,
    /// The bone of the worst sample.
    pub bone: Name,
    /// When that was first seen.
    pub moment: Moment,
}

/// A frame of one copy of a character. It displays as `at 1.25 s in copy 3`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Moment {
    /// The frame's number.
    pub frame: u64,
    /// In seconds.
    pub time: f64,
    /// The copy's number, in a crowd.
    pub copy: Option<usize>,
}

impl fmt::Display for Moment {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "at {:.3} s", self.time)?;
        self.copy.map_or(Ok(()), |copy| write!(f, " in copy {copy}"))
    }
}

/// A value of a measure, which displays with its unit. Lengths show in millimetres.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Amount(pub f32, pub Unit);

impl fmt::Display for Amount {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (value, unit) = match self.1 {
            Unit::Metres => (self.0 * 1e3, " mm"),
            Unit::Degrees => (self.0, "°"),
            _ => (self.0, " s"),
        };
        let decimals = f.precision().unwrap_or(2);
        match value {
            ..1e9 => write!(f, "{value:.decimals$}{unit}"),
            _ if value.is_finite() => write!(f, "{value:.decimals$e}{unit}"),
            _ => f.write_str("not finite"),
        }
    }
}

/// Gathers a [`Figure`] in memory that does not grow with the number of samples.
#[derive(Debug, Default)]
pub(super) struct Tally {
    /// By the high bits of a sample: how many there were, and the largest.
    buckets: BTreeMap<u32, (u64, f32)>,
    worst: Option<(f32, Name, Moment)>,
}

impl Tally {
    /// `value` is not negative, and not NaN.
    pub fn count(&mut self, value: f32) {
        let (count, largest) = self.buckets.entry(value.to_bits() >> BUCKET_BITS).or_default();
        (*count, *largest) = (*count + 1, largest.max(value));
    }

    pub fn keep_if_worst(&mut self, value: f32, moment: Moment, bone: impl FnOnce() -> Name) {
        if self.worst.as_ref().is_none_or(|&(worst, ..)| value > worst) {
            self.worst = Some((value, bone(), moment));
        }
    }

    pub fn figure(&self, measure: Measure) -> Option<Figure> {
        let (worst, bone, moment) = self.worst.clone()?;
        let samples: u64 = self.buckets.values().map(|(count, _)| count).sum();
        let (spared, mut above) = (samples / 100, 0);
        let bucket = self.buckets.values().rev().find(|(count, _)| {
            above += count;
            above > spared
        });
        let p99 = bucket.filter(|_| spared > 0).map_or(worst, |&(_, largest)| largest);
        Some(Figure { measure, samples, worst, p99, bone, moment })
    }
}

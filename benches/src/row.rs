//! One line of the table, and how it is timed.

use std::time::Instant;

use rayon::{ThreadPool, ThreadPoolBuilder};
use xxhash_rust::xxh3::xxh3_64;

use crate::workload::{CHARACTERS, Work};

/// The first frames of a round refill the caches, and are not counted.
const WARM_UP: usize = 2;
const FRAMES: usize = 8;

pub struct Row {
    pub label: String,
    pub work: Box<dyn Work>,
    characters: usize,
    pool: ThreadPool,
    /// The time per character of each measured frame.
    microseconds: Vec<f64>,
}

impl Row {
    pub fn new(label: &str, characters: usize, threads: usize, work: impl Work + 'static) -> Self {
        let pool = ThreadPoolBuilder::new().num_threads(threads).build().expect("threads start");
        Self {
            label: label.into(),
            work: Box::new(work),
            characters,
            pool,
            microseconds: Vec::new(),
        }
    }

    pub fn run_round(&mut self) {
        // One character's frame is too short for the clock.
        let repeats = if self.characters == 1 { CHARACTERS } else { 1 };
        self.pool.install(|| {
            for frame in 0..WARM_UP + FRAMES {
                self.work.prepare();
                let start = Instant::now();
                (0..repeats).for_each(|_| self.work.step());
                let each = start.elapsed().as_secs_f64() * 1e6 / (repeats * self.characters) as f64;
                self.microseconds.extend((frame >= WARM_UP).then_some(each));
            }
        });
    }

    /// The median, in microseconds for each character.
    pub fn time(&self) -> f64 {
        median(self.microseconds.clone())
    }

    /// The hash of the last frame's matrices, if the workload has any.
    pub fn hash(&self) -> Option<u64> {
        let matrices = self.work.matrices();
        let bytes =
            matrices.iter().flat_map(|matrix| matrix.to_cols_array()).flat_map(f32::to_le_bytes);
        (!matrices.is_empty()).then(|| xxh3_64(&Vec::from_iter(bytes)))
    }

    /// Plays a few more frames, and returns each stage's median in microseconds for each character.
    pub fn stages(&mut self) -> Vec<(&'static str, f64)> {
        let frames =
            self.pool.install(|| Vec::from_iter((0..15).map_while(|_| self.work.timings())));
        let frames = Vec::from_iter(frames.iter().map(|frame| Vec::from_iter(frame.stages())));
        let stages = frames.first().into_iter().flatten().enumerate();
        let times =
            |stage: usize| frames.iter().map(|frame| frame[stage].1.as_secs_f64() * 1e6).collect();
        stages
            .map(|(stage, &(name, _))| (name, median(times(stage)) / self.characters as f64))
            .collect()
    }
}

pub fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

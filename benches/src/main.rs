//! Times the standard workload through the runtime and through plain hecs, in one run.
//!
//! `cargo run --release -p ik-benches`

mod baseline;
mod runtime;
mod walkers;
mod workload;

use std::process::ExitCode;
use std::sync::Arc;
use std::time::Instant;

use ik_world::Simd;
use rayon::{ThreadPool, ThreadPoolBuilder};

use baseline::PlainCrowd;
use runtime::RuntimeCrowd;
use workload::{CHARACTERS, Crowd, difference};

/// Rows take turns, so that a busy moment of the machine falls on all of them alike.
const ROUNDS: usize = 12;
/// The first frame of a turn refills the caches, and is not counted.
const FRAMES_PER_ROUND: usize = 16;
/// Metres by which a row's pose may differ from the baseline's.
const SAME_POSE: f32 = 1e-3;

struct Row {
    label: String,
    crowd: Box<dyn Crowd + Send>,
    pool: ThreadPool,
    frame_seconds: Vec<f64>,
}

impl Row {
    fn new(label: &str, threads: usize, crowd: impl Crowd + Send + 'static) -> Self {
        let pool = ThreadPoolBuilder::new().num_threads(threads).build().expect("threads start");
        let label = format!("{label}, {threads} thread{}", if threads == 1 { "" } else { "s" });
        Self { label, crowd: Box::new(crowd), pool, frame_seconds: Vec::new() }
    }

    fn take_turn(&mut self) {
        self.pool.install(|| {
            self.crowd.step();
            for _ in 0..FRAMES_PER_ROUND {
                let start = Instant::now();
                self.crowd.step();
                self.frame_seconds.push(start.elapsed().as_secs_f64());
            }
        });
    }

    fn median_microseconds_per_character(&self) -> f64 {
        let mut seconds = self.frame_seconds.clone();
        seconds.sort_by(f64::total_cmp);
        seconds[seconds.len() / 2] * 1e6 / CHARACTERS as f64
    }
}

fn main() -> ExitCode {
    let model = Arc::new(ik_samples::mannequin());
    let runtime = |simd: Simd, threads| {
        let label = format!("IkRuntime, SIMD {}", simd.instruction_set());
        Row::new(&label, threads, RuntimeCrowd::new(&model, CHARACTERS, simd))
    };
    let mut rows = vec![Row::new("Plain hecs", 1, PlainCrowd::new(&model, CHARACTERS))];
    rows.extend([Simd::Off, Simd::Baseline, Simd::Auto].map(|simd| runtime(simd, 1)));
    rows.extend(
        std::thread::available_parallelism()
            .ok()
            .filter(|cores| cores.get() > 1)
            .map(|cores| runtime(Simd::Auto, cores.get())),
    );
    // The baseline has no springs, so this row does more than it does.
    let springy = RuntimeCrowd::new(&model, CHARACTERS, Simd::Auto).with_springs();
    rows.push(Row::new("IkRuntime + 20 spring joints", 1, springy));
    for _ in 0..ROUNDS {
        rows.iter_mut().for_each(Row::take_turn);
    }

    println!(
        "{CHARACTERS} mannequins of {} joints: a clip, four look-ats and four two-bone solves each\n",
        model.skeleton().nodes().len()
    );
    println!("{:<40}{:>18}{:>10}{:>18}", "", "µs per character", "speed", "pose differs by");
    let (baseline, mut all_agree) = (&rows[0], true);
    for row in &rows {
        let time = row.median_microseconds_per_character();
        let speed = baseline.median_microseconds_per_character() / time;
        let gap = difference(&*baseline.crowd, &*row.crowd);
        println!("{:<40}{time:>18.2}{speed:>9.1}×{:>15.3} mm", row.label, gap * 1e3);
        all_agree &= gap < SAME_POSE;
    }
    if !all_agree {
        eprintln!("error: the poses differ, so the rows did not do the same work");
        return ExitCode::FAILURE;
    }

    let update = walkers::median_update().expect("the scene is one of our own");
    let (time, threads) = (update.as_secs_f64() * 1e3, rayon::current_num_threads());
    println!("\n500 eight-legged walkers on terrain, {threads} threads: {time:.2} ms a frame");
    ExitCode::SUCCESS
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_baseline_strikes_the_same_poses_all_through_the_clip() {
        let model = Arc::new(ik_samples::mannequin());
        let (mut plain, mut runtime) =
            (PlainCrowd::new(&model, 40), RuntimeCrowd::new(&model, 40, Simd::Auto));
        for frame in 0..70 {
            plain.step();
            runtime.step();
            let gap = difference(&plain, &runtime);
            assert!(gap < SAME_POSE, "frame {frame}: off by {gap} m");
        }
        plain.step();
        assert!(difference(&plain, &runtime) > SAME_POSE, "a frame apart, the poses must differ");
    }
}

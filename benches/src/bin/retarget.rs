//! How long it takes to retarget a clip, against copying it onto its own skeleton.
//!
//! `cargo run --release -p ik-benches --bin retarget`

use std::error::Error;
use std::hint::black_box;
use std::time::Instant;

use ik_core::{Clip, Interpolation, Model, ModelError, Track};

const SECONDS: usize = 2;
const REPEATS: usize = 31;

fn main() -> Result<(), Box<dyn Error>> {
    println!("A {SECONDS} s clip of the mannequin's 65 joints. Median of {REPEATS} runs.");
    for rate in [30, 60, 120] {
        let mut source = ik_samples::mannequin();
        let clip = source.add_clip(looped_walk(&source, rate)?)?;
        let target = ik_samples::stocky();
        let adopt = |model: &Model| {
            median_milliseconds(|| drop(black_box(model.clone().adopt_clip("", &source, clip))))
        };
        // A clone of a model whose body is not yet known has to find it again.
        let first = adopt(&target);
        target.clone().adopt_clip("", &source, clip)?;
        target.body();
        let (later, copied) = (adopt(&target), adopt(&source));
        println!(
            "{rate:>3} keys a second: {later:.2} ms, {:.1} times a copy; {first:.2} ms with finding the body",
            later / copied
        );
    }
    Ok(())
}

/// The walk twice over, with every joint keyed.
fn looped_walk(model: &Model, rate: usize) -> Result<Clip, ModelError> {
    let times = Vec::from_iter((0..=SECONDS * rate).map(|key| key as f32 / rate as f32));
    let poses = Vec::from_iter(times.iter().map(|time| {
        let mut pose = model.skeleton().rest_pose();
        model.clips()[1].sample(time.fract(), &mut pose);
        pose
    }));
    let tracks = (0..poses[0].len()).flat_map(|node| {
        let rotations = Vec::from_iter(poses.iter().map(|pose| pose[node].rotation));
        let translations = Vec::from_iter(poses.iter().map(|pose| pose[node].translation));
        [
            Track::rotation(node, Interpolation::Linear, times.clone(), &rotations),
            Track::translation(node, Interpolation::Linear, times.clone(), &translations),
        ]
    });
    Clip::new("Looped", &Vec::from_iter(tracks))
}

fn median_milliseconds(work: impl Fn()) -> f64 {
    let time = |_| {
        let start = Instant::now();
        work();
        start.elapsed()
    };
    let mut times = Vec::from_iter((0..REPEATS).map(time));
    times.sort();
    times[REPEATS / 2].as_secs_f64() * 1e3
}

//! Results are bit-identical for any thread count and SIMD level.

use ik_world::Simd;
use rayon::ThreadPoolBuilder;

use crate::crowd::Crowd;

const LEVELS: [Simd; 3] = [Simd::Off, Simd::Baseline, Simd::Auto];

fn run(pool: ThreadPoolBuilder, simd: Simd, frames: u16) -> Vec<Vec<u32>> {
    let mut crowd = Crowd::new();
    crowd.ik.set_simd(simd);
    let pool = pool.build().unwrap();
    let frame = |frame| {
        if frame == 1 {
            crowd.fade_to("Run");
        }
        pool.install(|| crowd.step(frame));
        assert_eq!(crowd.ik.diagnostics().next(), None);
        crowd.bits()
    };
    (0..frames).map(frame).collect()
}

#[test]
fn any_thread_count_and_simd_level_gives_the_same_bits() {
    let run = |threads, simd| run(ThreadPoolBuilder::new().num_threads(threads), simd, 20);
    let expected = run(1, Simd::Off);
    assert!(expected.windows(2).all(|pair| pair[0] != pair[1]), "the crowd should move");
    for simd in LEVELS {
        for threads in [1, 2, 7] {
            assert!(run(threads, simd) == expected, "{threads} threads, {simd:?}");
        }
    }
}

/// Stack use is highest at opt-level 0, where each temporary of inlined lane code has its own slot.
/// `.ci/platforms` runs such a build.
#[test]
fn a_crowd_updates_on_a_small_stack() {
    let pool = || ThreadPoolBuilder::new().num_threads(2).stack_size(1 << 20);
    let [scalar, baseline, auto] = LEVELS.map(|simd| run(pool(), simd, 2));
    assert!(scalar == baseline && scalar == auto);
}

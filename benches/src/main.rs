//! Times the runtime against plain hecs and against itself, in one run, and prints each target.
//!
//! `cargo run --release -p ik-benches [PEER]`
//!
//! `PEER` is a program that runs the standard workload and prints its microseconds per character.
//! It runs once in each round.

mod baseline;
mod full_body;
mod locomotion;
mod memory_floor;
mod ragdolls;
mod rays;
mod rollback;
mod row;
mod runtime;
mod workload;

use std::alloc::System;
use std::error::Error;
use std::ffi::OsStr;
use std::process::Command;
use std::sync::Arc;

use ik_world::{Lod, Model, Simd};
use stats_alloc::{INSTRUMENTED_SYSTEM, Region, StatsAlloc};

use baseline::PlainCrowd;
use full_body::ReachingCrowd;
use locomotion::{Animation, MovingCrowd};
use memory_floor::MemoryFloor;
use ragdolls::{PoweredCrowd, Share};
use rays::{Heightfield, Rays};
use rollback::Rollback;
use row::Row;
use runtime::Bones::{Entities, Packed};
use runtime::Crowd;
use workload::{CHARACTERS, Work, max_pose_difference};

#[global_allocator]
static ALLOCATOR: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;

/// Rows are interleaved in this many rounds, so that background load affects them all equally.
const ROUNDS: usize = 12;
/// Metres by which a pose may differ from the baseline's.
const POSE_TOLERANCE: f32 = 1e-3;
const MANY: usize = 10 * CHARACTERS;
const FEWER: usize = 800;

fn main() -> Result<(), Box<dyn Error>> {
    let model = &Arc::new(ik_samples::mannequin());
    let (one, joints) = (std::slice::from_ref(model), model.skeleton().nodes().len());
    let twenty = Vec::from_iter((0..20).map(|number| runtime::variant(model, number)));
    let packed = |count| Crowd::new(one, count, Packed);
    let standard = |label, work| Row::new(label, CHARACTERS, 1, work);
    let lod = |label, lod| standard(label, packed(CHARACTERS).lod(&lod));
    let moving =
        |label, how| Row::new(label, CHARACTERS, 1, MovingCrowd::new(model, CHARACTERS, how));
    let field = Arc::new(Heightfield::new());
    let rays = |label, is_plain| {
        Row::new(label, CHARACTERS, 1, Rays { field: Arc::clone(&field), is_plain })
    };
    let powered =
        |label, share| Row::new(label, ragdolls::COUNT, 1, PoweredCrowd::new(model, share));
    let mut rows = [
        Row::new("Plain hecs", CHARACTERS, 1, PlainCrowd::new(model, CHARACTERS)),
        standard("Packed", packed(CHARACTERS)),
        Row::new("Packed, 2 threads", CHARACTERS, 2, packed(CHARACTERS)),
        standard("Bone entities", Crowd::new(one, CHARACTERS, Entities)),
        Row::new("Plain hecs, one alone", 1, 1, PlainCrowd::new(model, 1)),
        Row::new("Packed, one alone", 1, 1, packed(1)),
        Row::new("Bone entities, one alone", 1, 1, Crowd::new(one, 1, Entities)),
        Row::new("Packed, 10,000", MANY, 1, packed(MANY)),
        Row::new("Packed, 10,000, 10 come and 10 go", MANY, 1, packed(MANY).turnover(10)),
        standard("Packed, 20 rigs and 60 clips", Crowd::new(&twenty, CHARACTERS, Packed)),
        Row::new("Packed, 800", FEWER, 1, packed(FEWER)),
        Row::new("Packed, 800, props and new targets", FEWER, 1, packed(FEWER).with_retargeting()),
        rays("Two rays, plain rapier", true),
        rays("Two rays, RapierGround", false),
        moving("One clip and nothing else", Animation::OneClip),
        moving("Locomotion", Animation::Locomotion),
        moving("Locomotion, two gaits, turned aside", Animation::LocomotionAtWorst),
        Row::new(
            "Full-body IK, four effectors",
            CHARACTERS,
            1,
            ReachingCrowd::new(model, CHARACTERS),
        ),
        powered("50 powered ragdolls, the runtime", Share::Runtime),
        powered("50 powered ragdolls, rapier", Share::Rapier),
        Row::new("Memory floor", CHARACTERS, 1, MemoryFloor::new(CHARACTERS * joints)),
        standard("Packed, baseline SIMD", packed(CHARACTERS).simd(Simd::Baseline)),
        standard("Packed, one lane", packed(CHARACTERS).simd(Simd::Off)),
        standard(
            "Packed, 20 spring joints more",
            Crowd::new(&[Arc::new(ik_samples::tasselled())], CHARACTERS, Packed),
        ),
        standard(
            "Packed, a 12 by 5 skirt more",
            Crowd::new(&[runtime::in_a_skirt()], CHARACTERS, Packed),
        ),
        lod("Packed, no fingers", Lod::new().fingers(false)),
        lod("Packed, every 4th frame", Lod::new().every(4)),
        lod("Packed, asleep", Lod::new().asleep(true)),
        Row::new("Save, 800", FEWER, 1, Rollback::saving(packed(FEWER))),
        Row::new("Restore and 8 blind frames, 800", FEWER, 1, Rollback::replaying(packed(FEWER))),
    ];
    let (peer, mut peer_times) = (std::env::args_os().nth(1), Vec::new());
    for _ in 0..ROUNDS {
        rows.iter_mut().for_each(Row::run_round);
        if let Some(peer) = &peer {
            peer_times.push(time_of(peer).map_err(|why| format!("the peer {peer:?}: {why}"))?);
        }
    }

    let [plain, packed, threaded, entities, ..] = &rows;
    let gap = max_pose_difference(&*plain.work, &*packed.work);
    let checks = [
        (gap < POSE_TOLERANCE, "the poses differ from the baseline's"),
        (packed.hash() == threaded.hash(), "two threads give other bits than one"),
        (packed.hash() == entities.hash(), "packed bones give other bits than entities"),
        (field.agrees_with_rapier(), "our rays find other ground than rapier's"),
    ];
    println!("Mannequins of {joints} joints: a clip, four look-ats and four two-bone solves each.");
    println!(
        "SIMD {}. Poses are within {:.2} mm of the baseline's.\n",
        Simd::Auto.instruction_set(),
        gap * 1e3
    );
    print_targets(&rows, bytes_per_character(model));
    if !peer_times.is_empty() {
        let time = row::median(peer_times);
        let ratio = time / packed.time();
        println!(
            "\nThe peer takes {time:.2} µs for each character: {ratio:.1} times as long as packed."
        );
    }
    print_rows(&mut rows);
    let fault = checks.into_iter().find(|(holds, _)| !holds);
    fault.map_or(Ok(()), |(_, why)| Err(format!("the figures do not count: {why}").into()))
}

fn time_of(peer: &OsStr) -> Result<f64, Box<dyn Error>> {
    Ok(String::from_utf8(Command::new(peer).output()?.stdout)?.trim().parse()?)
}

/// The heap memory per character of a packed crowd after a frame, including its world and runtime.
fn bytes_per_character(model: &Arc<Model>) -> f64 {
    let region = Region::new(ALLOCATOR);
    let mut crowd = Crowd::new(std::slice::from_ref(model), MANY, Packed);
    crowd.step();
    let change = region.change();
    (change.bytes_allocated - change.bytes_deallocated) as f64 / MANY as f64
}

fn print_targets(rows: &[Row; 30], bytes: f64) {
    let [
        plain,
        packed,
        threaded,
        entities,
        plain_alone,
        alone,
        entities_alone,
        many,
        turnover,
        mixed,
        uniform,
        retargeting,
        plain_rays,
        rays,
        one_clip,
        locomotion,
        locomotion_at_worst,
        full_body,
        ..,
    ] = rows.each_ref().map(Row::time);
    let at_least = [
        ("Packed, times the baseline's speed", plain / packed, 18.0),
        ("Bone entities, times the baseline's speed", plain / entities, 8.0),
        ("One alone, packed, times the baseline's speed", plain_alone / alone, 3.0),
        ("One alone, bone entities, times the baseline's speed", plain_alone / entities_alone, 3.0),
        ("2 threads, times the speed of 1", packed / threaded, 1.7),
        ("Foot rays, times plain rapier's speed", plain_rays / rays, 2.0),
    ];
    let at_most = [
        ("Cost of each at 10,000, times that at 1,000", many / packed, 1.4),
        ("Cost with 20 rigs, times that with one", mixed / packed, 1.5),
        ("Cost with props and new targets, times that without", retargeting / uniform, 1.3),
        ("Cost with spawning and despawning, times that without", turnover / many, 1.2),
        ("Cost of Locomotion, times that of one clip", locomotion / one_clip, 2.0),
        ("The same, between two gaits and turned aside", locomotion_at_worst / one_clip, 2.0),
        ("Microseconds for full-body IK with four effectors", full_body, 25.0),
        ("The same, times the baseline's cost", full_body / plain, 1.5),
        ("Kilobytes for a packed character", bytes / 1e3, 8.0),
    ];
    println!("{:<56}{:>9}{:>9}", "", "measured", "target");
    for (sign, targets) in [('≥', &at_least[..]), ('≤', &at_most[..])] {
        for &(label, measured, target) in targets {
            let is_met = if sign == '≥' { measured >= target } else { measured <= target };
            let (target, status) =
                (format!("{sign} {target}"), if is_met { "met" } else { "MISSED" });
            println!("{label:<56}{measured:>9.2}{target:>9}  {status}");
        }
    }
}

fn print_rows(rows: &mut [Row]) {
    let names = ik_world::Timings::default().stages().map(|(name, _)| format!("{name:>11}"));
    println!(
        "\n{:<36}{:>7}  {:<16}{}",
        "µs for each character",
        "all",
        "hash",
        String::from_iter(names)
    );
    for row in rows {
        let (time, hash) =
            (row.time(), row.hash().map_or(String::new(), |hash| format!("{hash:016x}")));
        let stages =
            String::from_iter(row.stages().iter().map(|(_, time)| format!("{time:>11.2}")));
        println!("{}", format!("{:<36}{time:>7.2}  {hash:<16}{stages}", row.label).trim_end());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_baseline_gives_the_same_poses_throughout_the_clip() {
        let model = [Arc::new(ik_samples::mannequin())];
        let (mut plain, mut runtime) =
            (PlainCrowd::new(&model[0], 40), Crowd::new(&model, 40, Packed));
        for frame in 0..70 {
            plain.step();
            runtime.step();
            let gap = max_pose_difference(&plain, &runtime);
            assert!(gap < POSE_TOLERANCE, "frame {frame}: off by {gap} m");
        }
        plain.step();
        assert!(
            max_pose_difference(&plain, &runtime) > POSE_TOLERANCE,
            "a frame apart, the poses must differ"
        );
    }

    #[test]
    fn both_kinds_of_ray_find_the_same_ground() {
        assert!(Heightfield::new().agrees_with_rapier());
    }
}

//! Every row of the table.

use std::sync::Arc;

use ik_world::{Lod, Model, Simd};

use crate::baseline::PlainCrowd;
use crate::full_body::ReachingCrowd;
use crate::locomotion::{Animation, MovingCrowd};
use crate::memory_floor::MemoryFloor;
use crate::ragdolls::{self, PoweredCrowd, Share};
use crate::rays::{Heightfield, Rays};
use crate::rollback::Rollback;
use crate::row::Row;
use crate::runtime::Bones::{Entities, Packed};
use crate::runtime::{self, Crowd};
use crate::terrain::CrowdOnHills;
use crate::workload::{CHARACTERS, Work};

pub const MANY: usize = 10 * CHARACTERS;
const FEWER: usize = 800;
const SPIDERS: usize = 500;

/// The rows that are wanted. The work of the others is never made.
struct Table<'a> {
    rows: Vec<Row>,
    is_wanted: &'a dyn Fn(&str) -> bool,
}

impl Table<'_> {
    fn add<W: Work + 'static>(&mut self, label: &str, count: usize, work: impl FnOnce(usize) -> W) {
        if (self.is_wanted)(label) {
            let threads = if label.ends_with("2 threads") { 2 } else { 1 };
            self.rows.push(Row::new(label, count, threads, work(count)));
        }
    }
}

pub fn rows(model: &Arc<Model>, is_wanted: &dyn Fn(&str) -> bool) -> Vec<Row> {
    let (one, joints) = (std::slice::from_ref(model), model.skeleton().nodes().len());
    let plain = |count| PlainCrowd::new(model, count);
    let packed = |count| Crowd::new(one, count, Packed);
    let entities = |count| Crowd::new(one, count, Entities);
    let mut table = Table { rows: Vec::new(), is_wanted };

    table.add("Game characters", CHARACTERS, CrowdOnHills::game_characters);
    table.add("Walkers of eight legs", SPIDERS, CrowdOnHills::spiders);
    table.add("Plain hecs", CHARACTERS, plain);
    table.add("Packed", CHARACTERS, packed);
    table.add("Packed, 2 threads", CHARACTERS, packed);
    table.add("Bone entities", CHARACTERS, entities);
    table.add("Plain hecs, one alone", 1, plain);
    table.add("Packed, one alone", 1, packed);
    table.add("Bone entities, one alone", 1, entities);
    table.add("Packed, 10,000", MANY, packed);
    table.add("Packed, 10,000, 10 come and 10 go", MANY, |count| packed(count).turnover(10));
    table.add("Packed, 20 rigs and 60 clips", CHARACTERS, |count| {
        let twenty = Vec::from_iter((0..20).map(|number| runtime::variant(model, number)));
        Crowd::new(&twenty, count, Packed)
    });
    table.add("Packed, 800", FEWER, packed);
    table
        .add("Packed, 800, props and new targets", FEWER, |count| packed(count).with_retargeting());
    let field = Arc::new(Heightfield::new());
    for (label, is_plain) in [("Two rays, plain rapier", true), ("Two rays, RapierGround", false)] {
        table.add(label, CHARACTERS, |_| Rays { field: Arc::clone(&field), is_plain });
    }
    for (label, animation) in [
        ("One clip and nothing else", Animation::OneClip),
        ("Locomotion", Animation::Locomotion),
        ("Locomotion, two gaits, turned aside", Animation::LocomotionAtWorst),
    ] {
        table.add(label, CHARACTERS, |count| MovingCrowd::new(model, count, animation));
    }
    table.add("Full-body IK, four effectors", CHARACTERS, |count| ReachingCrowd::new(model, count));
    for (label, share) in [
        ("50 powered ragdolls, the runtime", Share::Runtime),
        ("50 powered ragdolls, rapier", Share::Rapier),
    ] {
        table.add(label, ragdolls::COUNT, |_| PoweredCrowd::new(model, share));
    }
    table.add("Memory floor", CHARACTERS, |count| MemoryFloor::new(count * joints));
    for (label, simd) in
        [("Packed, baseline SIMD", Simd::Baseline), ("Packed, one lane", Simd::Off)]
    {
        table.add(label, CHARACTERS, |count| packed(count).simd(simd));
    }
    table.add("Packed, 20 spring joints more", CHARACTERS, |count| {
        Crowd::new(&[Arc::new(ik_samples::tasselled())], count, Packed)
    });
    table.add("Packed, a 12 by 5 skirt more", CHARACTERS, |count| {
        Crowd::new(&[runtime::in_a_skirt()], count, Packed)
    });
    for (label, lod) in [
        ("Packed, no fingers", Lod::new().fingers(false)),
        ("Packed, every 4th frame", Lod::new().every(4)),
        ("Packed, asleep", Lod::new().asleep(true)),
    ] {
        table.add(label, CHARACTERS, |count| packed(count).lod(&lod));
    }
    table.add("Save, 800", FEWER, |count| Rollback::saving(packed(count)));
    table.add("Restore and 8 blind frames, 800", FEWER, |count| Rollback::replaying(packed(count)));
    table.rows
}

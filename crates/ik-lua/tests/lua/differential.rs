//! Seeded random programs print the same as scripts and in a stock Lua state.

use ik_lua::Limits;

use crate::programs::{self, Grammar};
use crate::stage::{Stage, stock_output};

const PROGRAMS: u64 = 40;
const LINES: usize = 150;

#[track_caller]
fn assert_same_programs(grammar: Grammar) {
    for seed in 0..PROGRAMS {
        let lines = programs::generate(grammar, seed, LINES);
        let calls: String =
            lines.iter().map(|line| format!("try(function() {line} end)\n")).collect();
        let source = format!("{}{calls}", include_str!("differential.lua"));
        let expected = stock_output(&source);
        assert_eq!(expected.len(), LINES);

        for mut stage in Stage::of_each_kind() {
            stage.scripts.set_limits(Limits::default().with_work(10_000_000));
            stage.spawn(&source);
            let (printed, errors) = stage.try_frame();
            for (index, line) in lines.iter().enumerate() {
                assert_eq!(
                    printed.get(index),
                    expected.get(index),
                    "seed {seed}: {line} {errors:?}"
                );
            }
        }
    }
}

#[test]
fn patterns() {
    assert_same_programs(programs::PATTERNS);
}

#[test]
fn strings() {
    assert_same_programs(programs::STRINGS);
}

#[test]
fn tables() {
    assert_same_programs(programs::TABLES);
}

#[test]
fn math() {
    assert_same_programs(programs::MATH);
}

#[test]
fn errors_and_coroutines() {
    assert_same_programs(programs::CONTROL_FLOW);
}

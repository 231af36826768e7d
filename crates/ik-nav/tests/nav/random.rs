//! Seeded levels, against Dijkstra's search of a fine grid that knows the walls exactly.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use fastrand::Rng;
use glam::{IVec2, Vec3};
use ik_core::Mover;

use crate::level::{Level, along, at, length, placement};

/// The side of the room, in metres and in the grid's points.
const SIDE: f32 = 16.0;
const POINTS: i32 = 200;

/// A walled room with walls and crates in it, some along the axes and some not.
fn room(random: &mut Rng) -> Level {
    let mut level = Level::floor(SIDE + 1.0);
    for turn in 0..4 {
        let wall = Level::default().wall([-SIDE / 2.0, SIDE / 2.0], [SIDE / 2.0, SIDE / 2.0 + 0.5]);
        level = level.with(wall.placed(placement(90.0 * turn as f32, Vec3::ZERO)));
    }
    for _ in 0..random.u32(3..36) {
        let [x, z, long, short, turn] = [SIDE, SIDE, 6.0, 0.8, 4.0].map(|most| random.f32() * most);
        let turn = if random.bool() { turn.floor() } else { turn };
        let wall = Level::default().wall([0.0, 0.0], [long + 0.02, short + 0.02]);
        // Half are sunk until they are only just too high to step onto.
        let place = Vec3::new(x - SIDE / 2.0, [0.0, -0.95][random.usize(..2)], z - SIDE / 2.0);
        level = level.with(wall.placed(placement(90.0 * turn, place)));
    }
    level
}

fn point(index: usize) -> Vec3 {
    let [x, z] = [index as i32 % POINTS, index as i32 / POINTS];
    (at(x as f32, z as f32) / POINTS as f32 - at(0.5, 0.5)) * SIDE
}

/// The distance that a disc must travel to each point. The grid has sixteen directions, so this is
/// up to 2.8% too long.
fn distances(clearances: &[f32], radius: f32, start: usize) -> Vec<f32> {
    let square = (0..25).map(|index| IVec2::new(index % 5, index / 5) - 2);
    let moves = Vec::from_iter(square.filter(|it| matches!(it.length_squared(), 1 | 2 | 5)));
    let mut found = vec![f32::INFINITY; clearances.len()];
    let mut queue = BinaryHeap::from([Reverse((0, start))]);
    while let Some(Reverse((bits, index))) = queue.pop() {
        if found[index].is_infinite() {
            found[index] = f32::from_bits(bits);
            // The room's walls keep it away from the grid's edge.
            for step in &moves {
                let next = (index as i32 + step.y * POINTS + step.x) as usize;
                if clearances[next] >= radius && found[next].is_infinite() {
                    let distance = found[index] + point(index).distance(point(next));
                    queue.push(Reverse((distance.to_bits(), next)));
                }
            }
        }
    }
    found
}

/// `IK_SEEDS` asks for a longer search.
#[test]
fn a_path_is_found_where_a_grid_search_finds_one_and_is_as_short_and_keeps_the_radius() {
    let seeds = std::env::var("IK_SEEDS").map_or(30, |count| count.parse().unwrap());
    let mut found = 0;
    for seed in 0..seeds {
        let mut random = Rng::with_seed(seed);
        let (level, radius) = (room(&mut random), [0.3, 0.3, 0.25, 0.5][seed as usize % 4]);
        let degrees = if seed % 3 == 0 { 0.0 } else { random.f32() * 360.0 };
        let placement =
            placement(degrees, Vec3::new(random.f32(), random.f32(), random.f32()) * 300.0);
        let placed = level.placed(placement);
        let navmesh = placed.bake(&Mover::new().radius(radius));

        // The skin, and half a cell's diagonal.
        let roomy = 1.05 * radius + 0.71 * navmesh.cell_size();
        let all = 0..(POINTS * POINTS) as usize;
        let clearances = Vec::from_iter(all.clone().map(|index| level.clearance(point(index))));
        let open = Vec::from_iter(all.filter(|&index| clearances[index] >= roomy));
        let start = open[random.usize(..open.len())];
        let with_room = distances(&clearances, roomy, start);
        for _ in 0..60 {
            let end = open[random.usize(..open.len())];
            let [from, to] = [start, end].map(|index| placement.transform_point3(point(index)));
            let context = format!("seed {seed}, from {from} to {to}");
            let Some(path) = navmesh.path(from, to, 0.0) else {
                assert!(with_room[end].is_infinite(), "{context}: no path");
                continue;
            };
            let nearest = along(&path).map(|it| placed.clearance(it)).fold(f32::MAX, f32::min);
            assert!(nearest >= radius, "{context}: {nearest} m from a wall");
            if with_room[end].is_finite() {
                let miss = path[0].distance(from).max(path.last().unwrap().distance(to));
                assert!(miss < 1e-3, "{context}: {path:?}");
                let (length, most) = (length(&path), 1.04 * with_room[end] + 0.05);
                assert!(length <= most, "{context}: {length} m for {}", with_room[end]);
                found += 1;
            }
        }
    }
    assert!(found > 30 * seeds, "{found}");
}

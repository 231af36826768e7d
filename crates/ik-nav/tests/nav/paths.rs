use glam::{Vec3, Vec3Swizzles};
use ik_core::Mover;

use crate::level::{Level, at};

fn length(path: &[Vec3]) -> f32 {
    path.windows(2).map(|leg| leg[0].xz().distance(leg[1].xz())).sum()
}

#[test]
fn a_path_takes_the_shorter_way_round_a_wall() {
    let navmesh = Level::floor(20.0).wall([-5.0, 0.0], [3.0, 1.0]).bake(&Mover::new());
    let path = navmesh.path(at(0.0, -4.0), at(0.0, 5.0), 0.0).unwrap();
    // Two legs of 5 m and the wall's end, and a little for the radius.
    assert!((11.2..11.9).contains(&length(&path)), "{path:?}");
}

#[test]
fn heights_choose_between_a_bridge_and_the_floor_under_it() {
    let navmesh = Level::floor(24.0)
        .quad(at(-1.5, -10.0), Vec3::new(0.0, 3.0, 6.0), Vec3::X * 3.0)
        .block([-1.5, 2.8, -4.0], [1.5, 3.0, 6.0])
        .bake(&Mover::new());
    let under = navmesh.path(at(5.0, 4.0), at(0.0, 4.0), 0.0).unwrap();
    assert!((length(&under) - 5.0).abs() < 0.02, "{under:?}");
    let onto = navmesh.path(at(5.0, 4.0), Vec3::new(0.0, 3.0, 4.0), 0.0).unwrap();
    assert!(length(&onto) > 26.0 && (onto.last().unwrap().y - 3.0).abs() < 0.06, "{onto:?}");
    assert!(length(&navmesh.path(at(0.0, 3.0), Vec3::new(0.0, 3.0, 4.0), 0.0).unwrap()) > 24.0);
}

#[test]
fn a_goal_beyond_a_fence_is_reached_only_by_a_stop_distance() {
    let navmesh = Level::floor(12.0).wall([-6.0, 0.0], [6.0, 0.2]).bake(&Mover::new());
    assert_eq!(navmesh.path(at(0.0, -4.0), at(0.0, 0.4), 0.0), None);
    assert_eq!(navmesh.path(at(0.0, -4.0), at(0.0, 2.0), 2.0), None);
    let end = *navmesh.path(at(0.0, -4.0), at(0.0, 2.0), 3.0).unwrap().last().unwrap();
    assert!(end.distance(at(0.0, -0.35)) < 0.15, "{end}");
    for nowhere in [at(50.0, 0.0), Vec3::NAN, Vec3::splat(3e38)] {
        assert_eq!(navmesh.path(at(0.0, -4.0), nowhere, 0.0), None);
        assert_eq!(navmesh.path(nowhere, at(0.0, -4.0), 0.0), None);
    }
}

/// The points of a 10 cm grid that a disc of this radius can get to from `start`.
fn flood(level: &Level, radius: f32, start: (i32, i32)) -> std::collections::BTreeSet<(i32, i32)> {
    let (mut reached, mut open) = (std::collections::BTreeSet::new(), vec![start]);
    while let Some((x, z)) = open.pop() {
        let point = at(x as f32, z as f32) / 10.0;
        let fits = level.clearance(point).min(8.0 - point.abs().max_element()) >= radius;
        if fits && reached.insert((x, z)) {
            open.extend([(x + 1, z), (x - 1, z), (x, z + 1), (x, z - 1)]);
        }
    }
    reached
}

#[test]
fn in_random_mazes_a_path_is_found_where_a_flood_gets_and_keeps_off_the_walls() {
    let mut found = 0;
    for seed in 0..12 {
        let (mut random, mut level) = (fastrand::Rng::with_seed(seed), Level::floor(16.0));
        for index in 0..18 {
            let [x, z, long, short] = [14.0, 14.0, 5.0, 0.6].map(|most| random.f32() * most);
            let (width, depth) = if index % 2 == 0 { (long, short) } else { (short, long) };
            level = level.wall([x - 8.0, z - 8.0], [x - 7.9 + width, z - 7.9 + depth]);
        }
        let navmesh = level.bake(&Mover::new());
        for _ in 0..4 {
            let start = (random.i32(-70..70), random.i32(-70..70));
            for &end in flood(&level, 0.55, start).iter().step_by(211) {
                let [from, to] = [start, end].map(|(x, z)| at(x as f32, z as f32) / 10.0);
                let path = navmesh.path(from, to, 0.0);
                let path = path.unwrap_or_else(|| panic!("seed {seed}: none from {from} to {to}"));
                assert!(path.last().unwrap().distance(to) < 0.1, "seed {seed}: {path:?} to {to}");
                for (leg, share) in path.windows(2).flat_map(|leg| (0..50).map(move |at| (leg, at)))
                {
                    let gap = level.clearance(leg[0].lerp(leg[1], share as f32 / 50.0));
                    assert!(gap > 0.15, "seed {seed}: {gap} m from a wall on {path:?}");
                }
                found += 1;
            }
        }
    }
    assert!(found > 500, "{found}");
}

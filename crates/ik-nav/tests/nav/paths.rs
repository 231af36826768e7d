use glam::Vec3;
use ik_core::Mover;

use crate::level::{Level, along, at, length, placement, placements};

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

#[test]
fn a_goal_in_a_crate_is_reached_beside_it_and_a_start_on_one_walks_off() {
    let navmesh = Level::floor(12.0).block([-0.4, 0.0, -0.4], [0.4, 0.6, 0.4]).bake(&Mover::new());
    let end = *navmesh.path(at(0.0, -4.0), Vec3::Y * 0.5, 0.0).unwrap().last().unwrap();
    assert!(end.y.abs() < 0.2 && (0.6..0.85).contains(&end.length()), "{end}");
    assert!(navmesh.path(Vec3::Y * 0.6, at(0.0, -4.0), 0.0).is_some());
}

#[test]
fn a_goal_sunk_in_thick_ground_is_on_top_of_it() {
    let ground = Level::default().block([-6.0, -1.0, -6.0], [6.0, 3.0, 6.0]);
    let path = ground.bake(&Mover::new()).path(Vec3::Y * 3.0, at(0.0, 4.0), 0.0).unwrap();
    assert!(path.last().unwrap().distance(Vec3::new(0.0, 3.0, 4.0)) < 0.01, "{path:?}");
}

#[test]
fn a_low_block_is_passed_as_closely_as_a_wall() {
    let [low, high] = [0.37, 2.0].map(|height| {
        let level = Level::floor(12.0).block([-2.0, 0.0, -0.5], [2.0, height, 0.5]);
        length(&level.bake(&Mover::new()).path(at(0.0, -2.0), at(0.0, 2.0), 0.0).unwrap())
    });
    assert!(low > 6.0 && (low - high).abs() < 0.01, "{low} m and {high} m");
}

#[test]
fn there_is_no_way_out_of_a_cupboard() {
    let cupboard = (0..4).fold(Level::floor(12.0), |level, turn| {
        let side = Level::default().wall([-0.42, 0.4], [0.42, 0.42]);
        level.with(side.placed(placement(90.0 * turn as f32, Vec3::ZERO)))
    });
    assert_eq!(cupboard.bake(&Mover::new()).path(at(0.0, 0.08), at(0.0, 4.0), 0.0), None);
}

#[test]
fn it_keeps_off_a_ledge_but_crosses_a_plank() {
    let pit = || {
        let banks = Level::default().block([-6.0, -1.0, -6.0], [6.0, 0.0, -2.0]);
        banks.block([-6.0, -1.0, 2.0], [6.0, 0.0, 6.0])
    };
    let bridged = |half: f32| pit().block([3.0 - half, -0.1, -2.0], [3.0 + half, 0.0, 2.0]);
    let path = |level: Level| level.bake(&Mover::new()).path(at(0.0, -4.0), at(0.0, 4.0), 0.0);
    assert_eq!(path(pit()), None);
    for (half, most_aside) in [(1.0, 0.7), (0.15, 0.23)] {
        let path = path(bridged(half)).unwrap();
        let mut over_pit = along(&path).filter(|point| point.z.abs() < 2.0);
        assert!(over_pit.all(|point| (point.x - 3.0).abs() <= most_aside), "{path:?}");
        assert!(length(&path) < 12.0, "{path:?}");
    }
}

#[test]
fn stairs_and_kerbs_are_climbed_wherever_they_are_and_whichever_way_they_face() {
    for (steps, rise, run) in [(10, 0.17, 0.3), (8, 0.25, 0.25), (4, 0.35, 0.5), (1, 0.2, 2.0)] {
        let (top, end) = (steps as f32 * rise, steps as f32 * run);
        let stairs = (0..steps).fold(Level::floor(12.0), |level, step| {
            level.block([-0.6, 0.0, step as f32 * run], [0.6, (step + 1) as f32 * rise, end + 1.0])
        });
        for placement in placements(8) {
            let [from, to] = [at(0.0, -2.0), Vec3::new(0.0, top, end + 0.5)]
                .map(|end| placement.transform_point3(end));
            let path = stairs.placed(placement).bake(&Mover::new()).path(from, to, 0.0);
            let path = path.unwrap_or_else(|| panic!("rise {rise}: no path from {from} to {to}"));
            assert!(path.last().unwrap().distance(to) < 0.02, "{path:?} to {to}");
            assert!(length(&path) < end + 2.55, "rise {rise}: {path:?}");
        }
    }
}

#[test]
fn identical_storeys_are_climbed_one_after_another() {
    let mut tower = Level::floor(10.0);
    for y in [0.0, 3.0, 6.0, 9.0] {
        tower = tower
            .block([-2.1, y + 1.35, 1.5], [2.1, y + 1.5, 3.5])
            .block([-2.1, y + 2.85, -3.5], [2.1, y + 3.0, -1.5])
            .block([-0.1, y, -1.5], [0.1, y + 3.0, 1.5]);
        for (y, z) in (0..10).map(|step| (y + 0.15 * step as f32, 0.3 * step as f32 - 1.5)) {
            tower = tower.block([-2.1, y, z], [-0.1, y + 0.15, z + 0.3]);
            tower = tower.block([0.1, y + 1.5, -z - 0.3], [2.1, y + 1.65, -z]);
        }
    }
    for placement in placements(6) {
        let [bottom, top] =
            [0.0, 12.0].map(|y| placement.transform_point3(Vec3::new(0.0, y, -2.5)));
        let navmesh = tower.placed(placement).bake(&Mover::new());
        for (from, to) in [(bottom, top), (top, bottom)] {
            let path = navmesh.path(from, to, 0.0).unwrap();
            assert!(path.last().unwrap().distance(to) < 0.02, "{path:?}");
            // Eight flights of 3 m, and seven turns round the core at the body's radius.
            assert!((33.0..37.0).contains(&length(&path)), "{} m: {path:?}", length(&path));
        }
    }
}

#[test]
fn a_hall_of_pillars_is_crossed_to_its_only_door() {
    let mut hall = Level::floor(54.0).wall([24.9, -24.0], [25.1, 27.0]);
    for index in 0..256 {
        let [x, z] = [index % 16, index / 16].map(|at| 3.0 * at as f32 - 22.7);
        hall = hall.wall([x, z], [x + 0.4, z + 0.4]);
    }
    let path = hall.bake(&Mover::new()).path(at(-26.0, 0.0), at(26.0, 26.0), 0.0).unwrap();
    // With no pillars and no radius it would be 106.5 m.
    assert!((106.5..108.0).contains(&length(&path)), "{} m", length(&path));
}

#[test]
fn a_narrow_door_is_found_in_a_level_of_any_size() {
    for (side, count) in [(12.0, 12), (200.0, 1), (600.0, 1)] {
        let half = side / 2.0;
        let level =
            Level::floor(side).wall([-half, 0.0], [-0.4, 0.2]).wall([0.4, 0.0], [half, 0.2]);
        for placement in placements(count) {
            let [from, to] = [-4.0, 4.0].map(|z| placement.transform_point3(at(3.0, z)));
            let path = level.placed(placement).bake(&Mover::new()).path(from, to, 0.0);
            let path = path.unwrap_or_else(|| panic!("{side} m: no path from {from} to {to}"));
            assert!((10.0..11.0).contains(&length(&path)), "{side} m: {path:?}");
        }
    }
}

#[test]
fn a_path_over_open_hills_is_straight_and_ends_on_the_ground() {
    let height = |x: f32, z: f32| 3.0 * (x / 9.0).sin() * (z / 7.0).cos();
    let mut hills = Level::default();
    for (x, z) in (0..60 * 60).map(|index| (index % 60, index / 60)) {
        let [a, b, c, d] = [(0, 0), (0, 1), (1, 1), (1, 0)].map(|(right, ahead)| {
            let (x, z) = ((x + right) as f32, (z + ahead) as f32);
            Vec3::new(x, height(x, z), z)
        });
        hills.triangles.extend([[a, b, c], [a, c, d]]);
    }
    let path = hills.bake(&Mover::new()).path(at(2.0, 5.0), at(57.0, 44.0), 0.0).unwrap();
    assert_eq!(path.len(), 2, "{path:?}");
    assert!(path.iter().all(|end| (end.y - height(end.x, end.z)).abs() < 0.06), "{path:?}");
}

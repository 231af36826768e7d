use glam::Vec3;
use ik_core::Mover;
use ik_nav::{BakeError, NavMesh};

use crate::level::{Level, at};

fn crosses(level: &Level, mover: Mover, to: Vec3) -> bool {
    level.bake(&mover).path(at(0.0, -4.0), to, 0.0).is_some()
}

#[test]
fn the_radius_decides_which_doors_are_open() {
    let door = Level::floor(12.0).wall([-6.0, 0.0], [-0.6, 0.5]).wall([0.6, 0.0], [6.0, 0.5]);
    assert!(crosses(&door, Mover::new().radius(0.3), at(0.0, 4.0)));
    assert!(!crosses(&door, Mover::new().radius(0.65), at(0.0, 4.0)));
}

#[test]
fn the_height_decides_which_beams_are_passed_under() {
    let beam = Level::floor(12.0).block([-6.0, 1.5, 0.0], [6.0, 3.0, 0.5]);
    assert!(crosses(&beam, Mover::new().height(1.4), at(0.0, 4.0)));
    assert!(!crosses(&beam, Mover::new().height(1.6), at(0.0, 4.0)));
}

#[test]
fn the_step_height_decides_which_ledges_are_climbed() {
    let ledge = Level::floor(12.0).block([-6.0, 0.0, 0.0], [6.0, 0.4, 6.0]);
    assert!(crosses(&ledge, Mover::new().step_height(0.45), Vec3::new(0.0, 0.4, 4.0)));
    assert!(!crosses(&ledge, Mover::new().step_height(0.35), Vec3::new(0.0, 0.4, 4.0)));
}

#[test]
fn the_slope_decides_which_ramps_are_climbed() {
    // 36.9 degrees.
    let ramp = Level::floor(12.0)
        .quad(at(-6.0, -2.0), Vec3::new(0.0, 3.0, 4.0), Vec3::X * 12.0)
        .block([-6.0, 0.0, 2.0], [6.0, 3.0, 6.0]);
    for step in [0.0, 0.35] {
        let (mover, top) = (Mover::new().step_height(step), Vec3::new(0.0, 3.0, 4.0));
        assert!(crosses(&ramp, mover.clone().max_slope(38.0), top));
        assert!(!crosses(&ramp, mover.max_slope(36.0), top));
    }
}

#[test]
fn a_level_far_from_the_origin_bakes_as_well() {
    let (mut level, far) =
        (Level::floor(12.0).wall([-3.0, 0.0], [3.0, 0.5]), Vec3::splat(20_000.0));
    level.triangles.as_flattened_mut().iter_mut().for_each(|corner| *corner += far);
    let path =
        level.bake(&Mover::new()).path(far + at(0.0, -4.0), far + at(0.0, 4.0), 0.0).unwrap();
    assert!(path.iter().any(|corner| (corner.x - far.x).abs() > 3.2), "{path:?}");
}

#[test]
fn a_floor_is_walked_on_whichever_way_its_triangles_face() {
    let (corner, x, z) = (at(-6.0, -6.0), Vec3::X * 12.0, Vec3::Z * 12.0);
    let up = || Level::default().quad(corner, z, x);
    for floor in [up(), Level::default().quad(corner, x, z), up().quad(corner + x, z, -x)] {
        assert!(crosses(&floor, Mover::new(), at(0.0, 4.0)));
    }
}

#[test]
fn cracks_between_boards_are_walked_over() {
    let board = |level: Level, index| {
        let z = 0.31 * index as f32 - 6.0;
        level.block([-2.0, -0.1, z], [2.0, 0.0, z + 0.25])
    };
    assert!(crosses(&(0..40).fold(Level::default(), board), Mover::new(), at(0.0, 4.0)));
}

#[test]
fn no_cell_size_lets_a_path_through_a_wall_of_no_thickness() {
    let sheet = Level::floor(12.0).quad(at(-6.0, 0.0), Vec3::Y * 2.0, Vec3::X * 12.0);
    for cell_size in [0.05, 0.3, 5.0] {
        let navmesh = NavMesh::bake(&sheet.triangles, &Mover::new(), Some(cell_size)).unwrap();
        assert!(navmesh.path(at(0.0, -4.0), at(4.0, -1.0), 0.0).is_some());
        assert_eq!(navmesh.path(at(0.0, -4.0), at(0.0, 4.0), 0.0), None);
    }
}

#[test]
fn a_roof_that_comes_down_to_open_ground_ends_the_floor_under_it() {
    // It is 1.8 m high at z = 20, in the middle of the level, far from any edge.
    let (corner, down) = (Vec3::new(-50.0, 5.3, -50.0), Vec3::new(0.0, -5.0, 100.0));
    let navmesh = Level::floor(100.0).quad(corner, down, Vec3::X * 100.0).bake(&Mover::new());
    let reaches = |z| {
        let path = navmesh.path(at(0.0, -30.0), at(0.0, z), 0.0);
        path.is_some_and(|path| path.last().unwrap().distance(at(0.0, z)) < 0.02)
    };
    assert!(reaches(18.5) && !reaches(20.5));
}

#[test]
fn bad_sizes_are_refused_with_what_would_do() {
    let refusal = |level: Level, cell_size| {
        NavMesh::bake(&level.triangles, &Mover::new(), cell_size).unwrap_err()
    };
    assert_eq!(
        refusal(Level::floor(30_000.0), None).to_string(),
        "a level of 30000 by 30000 m is too large: cells of 0.100 m cover 26213 m a side, and \
         `cell_size` can go up to the body's radius"
    );
    assert!(matches!(refusal(Level::floor(3e38), None), BakeError::TooLarge { .. }));
    assert!(matches!(refusal(Level::floor(9.0), Some(f32::NAN)), BakeError::Setting(_)));
    let fence = |level: Level, z| level.wall([-1e3, 4.0 * z as f32], [1e3, 4.0 * z as f32 + 0.1]);
    let fields = (0..500).fold(Level::floor(4000.0), fence);
    assert!(matches!(refusal(fields, None), BakeError::TooDense { .. }));
    assert_eq!(
        refusal(Level::floor(9.0).quad(Vec3::NAN, Vec3::Z, Vec3::X), None),
        BakeError::NotFinite(12)
    );
    assert_eq!(refusal(Level::default(), None), BakeError::NothingWalkable);
}

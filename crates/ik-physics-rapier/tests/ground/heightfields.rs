//! Heightfields have no cracks.

use ik_core::Cast;
use ik_core::glam::{Quat, Vec3};
use ik_physics_rapier::rapier3d::parry::shape::HeightFieldCellStatus;
use ik_physics_rapier::rapier3d::prelude::*;

use crate::support::*;

/// A plane, so that the height between the vertices has a formula too.
fn ramp(x: f32, z: f32) -> f32 {
    0.2 * x - 0.1 * z
}

#[test]
fn vertical_rays_meet_every_grid_line_diagonal_and_rim() {
    let moved = Pose::from_parts(Vec3::new(130.7, 2.0, -55.3), Quat::from_rotation_y(0.6));
    for (size, cells, pose) in [(100.0, 255, Pose::IDENTITY), (33.3, 47, moved)] {
        let physics = world_of([terrain(size, cells, ramp).position(pose)]);
        let normal = pose.rotation * Vec3::new(-0.2, 1.0, 0.1).normalize();
        // Twice as fine as the field: its vertices, and the middle of each edge and diagonal.
        let lines = (0..=2 * cells).map(|line| grid_line(size, 2 * cells, line));
        for (x, z) in lines.clone().flat_map(|x| lines.clone().map(move |z| (x, z))) {
            let point = pose * Vec3::new(x, ramp(x, z), z);
            for (ray, side) in [(down_from(point + Vec3::Y), 1.0), (up_from(point - Vec3::Y), -1.0)]
            {
                let hit =
                    first_hit(&physics, ray).unwrap_or_else(|| panic!("{ray:?} fell through"));
                assert!(hit.point.abs_diff_eq(point, 1e-4), "{ray:?}: {hit:?}");
                assert!(hit.normal.abs_diff_eq(normal * side, 1e-4), "{ray:?}: {hit:?}");
            }
        }
    }
}

#[test]
fn there_is_no_crack_between_tiles() {
    let size = 33.3;
    let tile = |index: u8| terrain(size, 7, |_, _| 0.0).translation(Vec3::X * size * index as f32);
    let physics = world_of((0..30).map(tile));
    for seam in (0..29).map(|index| (index as f32 + 0.5) * size) {
        for x in [seam.next_down(), seam, seam.next_up()] {
            assert_meets_level(&physics, down_from([x, 1.0, 0.3]), 0.0);
        }
    }
}

#[test]
fn a_field_ends_at_its_rim_and_its_holes_are_open() {
    let mut field = terrain(4.0, 4, |_, _| 0.0);
    let cells = field.shape.make_mut().as_heightfield_mut().unwrap();
    cells.set_cell_status(2, 2, HeightFieldCellStatus::CELL_REMOVED);
    let physics = world_of([field]);

    for (solid, open) in [(1.995, 2.005), (-0.005, 0.005), (1.005, 0.995)] {
        assert_meets_level(&physics, down_from([solid, 1.0, 0.5]), 0.0);
        assert_eq!(first_hit(&physics, down_from([open, 1.0, 0.5])), None);
    }
}

#[test]
fn a_level_cast_crosses_many_cells_to_a_slope() {
    let physics = world_of([terrain(100.0, 100, |x, _| ramp(x, 0.0))]);
    for radius in [0.0, 0.3] {
        let along_a_grid_line = Cast::sphere(Vec3::new(-60.0, 4.0, 0.0), Vec3::X, 200.0, radius);
        let hit = first_hit(&physics, along_a_grid_line).unwrap();
        let expected = 80.0 - radius / 0.2_f32.atan().sin();
        assert!((hit.distance - expected).abs() < 1e-3, "{hit:?} is not {expected} m away");
    }
}

#[test]
fn vertical_rays_meet_rough_cells_as_a_mesh_of_their_triangles_does() {
    let mut rng = fastrand::Rng::with_seed(3);
    let mut field = terrain(12.0, 9, |x, z| 0.4 * (7.0 * x + 3.0 * z * z).sin());
    let cells = field.shape.make_mut().as_heightfield_mut().unwrap();
    for (row, column) in (0..81).map(|cell| (cell / 9, cell % 9)) {
        // Either diagonal, with either triangle or both removed.
        cells.set_cell_status(row, column, HeightFieldCellStatus::from_bits_truncate(rng.u8(..)));
    }
    let [mesh, field] = [Soup::of_terrain(&field).collider(), field].map(|it| world_of([it]));
    let mut misses = 0;
    for _ in 0..2000 {
        let ray = down_from(random_point(&mut rng, 6.5).with_y(1.0));
        match [&field, &mesh].map(|physics| first_hit(physics, ray)) {
            [Some(hit), Some(expected)] => {
                assert!(hit.point.abs_diff_eq(expected.point, 1e-4), "{ray:?}");
                assert!(hit.normal.abs_diff_eq(expected.normal, 1e-4), "{ray:?}");
            }
            [None, None] => misses += 1,
            hits => panic!("{ray:?}: {hits:?}"),
        }
    }
    assert!((500..1500).contains(&misses), "{misses}");
}

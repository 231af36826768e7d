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
fn bad_sizes_are_refused_with_what_would_do() {
    let refusal = |level: Level, cell_size| {
        NavMesh::bake(&level.triangles, &Mover::new(), cell_size).unwrap_err()
    };
    assert_eq!(
        refusal(Level::floor(10_000.0), Some(0.01)).to_string(),
        "a level of 10000 by 10000 m is too large for cells of 0.01 m: it needs a `cell_size` of \
         4.883 or more"
    );
    assert!(matches!(refusal(Level::floor(10_000.0), None), BakeError::TooLarge { .. }));
    assert!(matches!(refusal(Level::floor(3e38), None), BakeError::TooLarge { .. }));
    assert!(matches!(refusal(Level::floor(1.0), Some(0.001)), BakeError::TooFine { .. }));
    assert!(matches!(refusal(Level::floor(9.0), Some(f32::NAN)), BakeError::Setting(_)));
    let tower = Level::floor(9.0).block(Vec3::ZERO, [1.0, 1e6, 1.0]);
    assert!(matches!(refusal(tower, None), BakeError::TooTall { .. }));
    let mut stack = Level::floor(100.0);
    stack.triangles = stack.triangles.repeat(100);
    assert!(matches!(refusal(stack, None), BakeError::TooDense { .. }));
    assert_eq!(
        refusal(Level::floor(9.0).quad(Vec3::NAN, Vec3::Z, Vec3::X), None),
        BakeError::NotFinite(12)
    );
    assert_eq!(refusal(Level::default(), None), BakeError::NothingWalkable);
    assert_eq!(refusal(Level::floor(0.4), None), BakeError::NothingWalkable);
}

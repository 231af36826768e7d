//! Where a biped's feet end up on awkward scenery, through `IkRuntime::update`.

use ik_core::glam::Vec3;
use ik_physics_rapier::rapier3d::prelude::*;

use crate::biped::{FOOT_OFFSET, Game, HIP_HEIGHT};
use crate::support::*;

/// Stands a biped 5 cm above height 0, so that a foot which found no ground would show.
#[track_caller]
fn assert_stands_at(scenery: impl IntoIterator<Item = ColliderBuilder>, soles: [f32; 2]) {
    let mut game = Game::new(scenery);
    let biped = game.biped(None, [0.0, 0.05, 0.0]);
    game.run_frame();
    game.assert_soles_at(&biped, soles);
}

/// A floor, and a solid over the left foot: as two boxes, as one compound and as one mesh.
fn floor_and_solid(bottom: f32, top: f32) -> [Vec<ColliderBuilder>; 3] {
    let (min, max) = ([0.0, bottom, -1.0], [1.0, top, 1.0]);
    let boxes = vec![floor(), block(min, max)];
    let parts = boxes.iter().map(|part| (part.position, part.shape.clone())).collect();
    let mesh = Soup::sheet(0.0).and(Soup::block(min, max));
    [boxes, vec![ColliderBuilder::compound(parts)], vec![mesh.collider()]]
}

#[test]
fn a_foot_climbs_a_step_that_its_ankle_is_inside() {
    for scenery in floor_and_solid(0.0, 0.35) {
        assert_stands_at(scenery, [0.35, 0.0]);
    }
}

#[test]
fn a_foot_stays_on_the_floor_under_a_low_roof() {
    for scenery in floor_and_solid(0.35, 0.45) {
        assert_stands_at(scenery, [0.0, 0.0]);
    }
}

#[test]
fn a_foot_whose_ray_starts_inside_a_collider_finds_the_floor() {
    for bottom in [0.4, 0.0] {
        for scenery in floor_and_solid(bottom, 1.0) {
            assert_stands_at(scenery, [0.0, 0.0]);
        }
    }
}

#[test]
fn feet_lie_on_a_slope_that_buries_one_ankle() {
    let slope = 30_f32.to_radians();
    let field = terrain(8.0, 16, |x, _| 0.2 + x * slope.tan());
    for hill in [Soup::of_terrain(&field).collider(), field] {
        let mut game = Game::new([hill]);
        let biped = game.biped(None, Vec3::ZERO);
        game.run_frame();
        game.assert_soles_at(&biped, [FOOT_OFFSET, -FOOT_OFFSET].map(|x| 0.2 + x * slope.tan()));
        for foot in biped.feet {
            let up = game.placement(foot).0.transform_vector3(Vec3::Y);
            assert!(up.abs_diff_eq(Vec3::new(-slope.sin(), slope.cos(), 0.0), 1e-3), "{up}");
        }
    }
}

#[test]
fn a_foot_over_a_void_eases_back_and_the_hips_come_up() {
    let mut game = Game::new([block([0.0, -1.0, -1.0], [1.0, 0.0, 1.0])]);
    let lower_step = game.body(block([-1.0, -1.0, -1.0], [0.0, -0.2, 1.0]));
    let biped = game.biped(None, Vec3::ZERO);
    game.run_frame();
    game.assert_soles_at(&biped, [0.0, -0.2]);
    assert!((game.height(biped.hips) - (HIP_HEIGHT - 0.2)).abs() < 1e-3);

    game.physics.remove_body(lower_step);
    game.run_frame();
    game.assert_soles_at(&biped, [0.0, -0.2 * (-15.0_f32 / 60.0).exp()]);

    game.settle();
    game.assert_soles_at(&biped, [0.0, 0.0]);
    assert!((game.height(biped.hips) - HIP_HEIGHT).abs() < 1e-3);
}

#[test]
fn a_foot_over_a_void_does_not_climb_onto_a_low_roof() {
    assert_stands_at([slab(0.35, 0.45)], [0.05, 0.05]);
}

#[test]
fn a_foot_climbs_a_step_of_stacked_boxes() {
    assert_stands_at([floor(), slab(0.0, 0.25), slab(0.25, 0.4)], [0.4, 0.4]);
}

#[test]
fn a_foot_stays_on_the_floor_under_a_roof_that_is_a_sheet() {
    assert_stands_at([floor(), Soup::sheet(0.4).flipped().collider()], [0.0, 0.0]);
}

#[test]
fn a_foot_finds_the_floor_under_two_shelves() {
    assert_stands_at([floor(), slab(0.3, 0.33), slab(0.5, 0.53)], [0.0, 0.0]);
}

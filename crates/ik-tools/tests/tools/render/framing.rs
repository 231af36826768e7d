use glam::Vec3;
use ik_tools::render::RenderError;

use super::*;

fn assert_fills(picture: &Picture, least: f32) {
    let [min, max] = extent(picture);
    assert!(min.min_element() > 2.0 && max.max_element() < 118.0, "cut off: {min} to {max}");
    assert!((max - min).max_element() > least * 120.0, "too small: {min} to {max}");
}

#[test]
fn a_rig_of_any_size_fills_the_picture_from_any_side() {
    let mut random = fastrand::Rng::with_seed(4);
    for scale in [0.005, 1.0, 100.0, -1.0] {
        for bones in [false, true] {
            let (yaw, pitch) = (random.f32() * 360.0, random.f32() * 60.0);
            let hero = format!(
                r#"(model: "builtin:mannequin", scale: ({scale}, {0}, {0}), position: (3, 0, -2))"#,
                f32::abs(scale)
            );
            assert_fills(&draw(&hero, &small().yaw(yaw).pitch(pitch).bones(bones)), 0.65);
        }
    }
}

#[test]
fn a_rig_of_bare_entities_is_drawn_and_framed() {
    let arm = "(children: [(position: (0, 9, 0), children: [(position: (7, 0, 0))])])";
    let picture = draw(arm, &small().yaw(0.0).pitch(0.0));
    assert_fills(&picture, 0.7);
    let [min, max] = extent(&picture);
    let shape = (max.x - min.x) / (max.y - min.y);
    assert!((shape - 7.0 / 9.0).abs() < 0.08, "it is {shape} times as wide as it is high");
}

#[test]
fn the_camera_follows_a_traveller_unless_it_is_fixed() {
    let runner = r#"(model: "builtin:mannequin", components: [Motion(velocity: (4, 0, 0))])"#;
    let ends = |view: View| {
        let (first, mut last) = (load(runner), load(runner));
        let mut renderer = Renderer::new(&first, &view.yaw(0.0)).unwrap();
        while last.time() < 1.0 {
            renderer.survey(&last);
            last.step();
        }
        renderer.survey(&last);
        [first, last].map(|scene| renderer.draw(&scene))
    };
    let [start, end] = ends(small());
    assert_fills(&end, 0.7);
    assert!(extent(&start)[0].distance(extent(&end)[0]) < 2.0);
    let [start, end] = ends(small().fixed(true));
    assert_fills(&end, 0.2);
    assert!(extent(&start)[1].x < 50.0 && extent(&end)[0].x > 70.0);
}

#[test]
fn a_subject_is_chosen_by_path_and_copy() {
    let crowd = r#"(name: "Hero", model: "builtin:mannequin", crowd: (count: 2, spacing: 40))"#;
    let covered = |view: View| pixels_where(&draw(crowd, &view.yaw(0.0)), is_warm).len();
    let (both, one) = (covered(small()), covered(small().copy(1)));
    let head = covered(small().subject("Hero/head").copy(1));
    assert!(both * 20 < one && one * 2 < head, "{both}, {one} and {head} pixels");

    let refusal = |view: View| Renderer::new(&load(crowd), &view).err().unwrap();
    assert!(matches!(refusal(small().copy(2)), RenderError::NoSuchCopy { last: 1, .. }));
    assert!(matches!(refusal(small().subject("Hero/Hed")), RenderError::UnknownEntity(_)));
    assert!(matches!(refusal(small().fov(f32::NAN)), RenderError::OutOfRange { .. }));
}

#[test]
fn through_an_entity_a_ball_is_where_perspective_puts_it() {
    // Turned to face +X, the camera has +Z on its right.
    let ball = Vec3::new(2.0, 0.5, 0.8);
    let scene = format!(
        r#"(name: "Eye", position: (0, 5, 0), rotation: (0, 90, 0)),
           (position: ({}, {}, {}), components: [Collider(shape: Ball(radius: 0.1), sensor: true)])"#,
        ball.x,
        ball.y + 5.0,
        ball.z
    );
    let [min, max] = extent(&draw(&scene, &small().camera("Eye").fov(90.0)));
    let expected = 60.0 + Vec2::new(ball.z, -ball.y) / ball.x * 60.0;
    assert!(min.midpoint(max).distance(expected) < 1.0, "from {min} to {max}, not at {expected}");
}

#[test]
fn geometry_that_crosses_the_near_plane_is_clipped_and_not_dropped() {
    // A barrel that starts behind the eye and ends 1 m ahead, with its top 0.1 m below.
    let scene = r#"(name: "Eye", position: (0, 2, 0)),
        (position: (0, 1.85, 0), components: [Collider(shape: Box(size: (0.1, 0.1, 2)), sensor: true)])"#;
    let [min, max] = extent(&draw(scene, &small().camera("Eye").fov(90.0)));
    assert!(min.distance(Vec2::new(30.5, 66.5)) < 1.5, "{min}");
    assert!(max.distance(Vec2::new(89.5, 119.5)) < 1.5, "{max}");
}

#[test]
fn a_camera_in_a_head_looks_out_of_it() {
    let hero = r#"(model: "builtin:mannequin", children: [(name: "Eye", socket: "Head", position: (0, 0.08, 0.03))])"#;
    assert_eq!(pixels_where(&draw(hero, &small().camera("Eye")), is_warm).len(), 0);
}

#[test]
fn empty_and_extreme_scenes_are_drawn() {
    let far = r#"(model: "builtin:mannequin", position: (1e30, 0, 0))"#;
    let flat = r#"(model: "builtin:mannequin", scale: 0)"#;
    let vast = r#"(model: "builtin:mannequin", scale: 1e30)"#;
    for entities in ["", "()", far, flat, vast] {
        for view in [small(), small().bones(true).gizmos(true).pitch(90.0).distance(1e-6)] {
            assert_eq!(draw(entities, &view).pixels().len(), 120 * 120);
        }
    }
}

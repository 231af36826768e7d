use ik_core::Gizmo;

use super::*;

fn brightness(color: [u8; 3]) -> u32 {
    color.into_iter().map(u32::from).sum()
}

#[test]
fn a_scene_with_no_collider_has_a_floor_with_a_shadow_on_it() {
    let view = small().camera("Eye").fov(60.0);
    let eye = r#"(name: "Eye", position: (0, 5, 0), rotation: (90, 0, 0))"#;
    let (empty, cast) = (draw(eye, &view), draw(&format!("{eye}, {HERO}"), &view));
    let tones = || empty.pixels().iter().copied().map(brightness);
    let (darkest, lightest) = (tones().min().unwrap(), tones().max().unwrap());
    assert!(lightest > darkest + 20, "no pattern: from {darkest} to {lightest}");
    let shadow = pixels_where(&cast, |color| !is_warm(color) && brightness(color) + 40 < darkest);
    assert!(shadow.len() > 80, "{} pixels of shadow", shadow.len());
}

#[test]
fn a_wall_hides_a_character_and_a_trigger_does_not() {
    let seen = |sensor: bool| {
        let wall = format!(
            "(position: (0, 1, 1), components: [Collider(shape: Box(size: (6, 6, 1)), sensor: {sensor})])"
        );
        pixels_where(&draw(&format!("{HERO}, {wall}"), &small().yaw(0.0)), is_warm).len()
    };
    let alone = pixels_where(&draw(HERO, &small().yaw(0.0)), is_warm).len();
    assert_eq!((seen(false), seen(true)), (0, alone));
}

#[test]
fn edges_are_smooth() {
    let scene = r#"(name: "Eye", position: (0, 2, 0)),
        (position: (0, 3, 2), rotation: (0, 0, 20), components: [Collider(shape: Box(size: (1, 0.4, 0.001)), sensor: true)])"#;
    let picture = draw(scene, &small().camera("Eye").fov(90.0));
    let plate = picture.pixels()[30 * 120 + 60];
    let between = pixels_where(&picture, |[_, _, blue]| (plate[2] + 15..140).contains(&blue));
    assert!(
        is_warm(plate) && between.len() > 20,
        "{} pixels between {plate:?} and the sky",
        between.len()
    );
}

#[test]
fn a_gizmo_marks_a_target_only_when_asked() {
    let scene = r#"(name: "Eye", position: (0, 1.2, 2.3), rotation: (0, 180, 0)),
        (model: "builtin:mannequin", bones: {"LeftHand": [TwoBoneIk(target_position: (0.4, 1.2, 0.3))]})"#;
    let view = View::default().size(400, 400).camera("Eye").fov(90.0);
    let is_marked = |view: View| {
        let marks = pixels_where(&draw(scene, &view), |color| color == Gizmo::Target.color());
        marks.iter().any(|mark| mark.distance(Vec2::new(240.0, 200.0)) < 2.0)
    };
    assert!(is_marked(view.clone().gizmos(true)) && !is_marked(view));
}

#[test]
fn the_picture_is_the_same_on_any_number_of_threads() {
    let crowd = r#"(components: [Collider(shape: Terrain(size: 30, height: 0.5))]),
        (model: "builtin:mannequin", crowd: (count: 30), components: [AnimationPlayer(clip: "Run"), FootIk()])"#;
    let [one, three] = [1, 3].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| draw(crowd, &small().gizmos(true)))
    });
    assert_eq!(one, three);
    assert!(pixels_where(&one, is_warm).len() > 100);
}

#[test]
fn collider_meshes_lie_where_rays_hit_and_face_outward() {
    let shapes = [
        "Box(size: (1, 2, 3))",
        "Ball()",
        "Capsule()",
        "Stairs()",
        "Terrain(size: (9, 5), hill_size: 4)",
    ];
    for (shape, scale) in shapes.into_iter().flat_map(|shape| [(shape, "2"), (shape, "(-1, 2, 3)")])
    {
        let scene = load(&format!("(scale: {scale}, components: [Collider(shape: {shape})])"));
        let mesh = scene.collider_meshes().next().unwrap();
        let mut checked = 0;
        for corners in &mesh.triangles {
            let [a, b, c] = corners.map(|corner| mesh.positions[corner as usize]);
            let point = a * 0.3 + b * 0.33 + c * 0.37;
            if (b - a).cross(c - a).normalize_or_zero().y > 0.7 {
                let (ray, mut hits) =
                    (ik_core::Cast::ray(point.with_y(20.0), glam::Vec3::NEG_Y, 40.0), [None]);
                scene.with_ground(|ground| ground.cast(&Default::default(), &[ray], &mut hits));
                let gap = hits[0].unwrap().point.distance(point);
                assert!(gap < 0.01, "{shape} at {scale}: {point} is {gap} m from the collider");
                checked += 1;
            }
        }
        assert!(checked >= 2, "{shape} at {scale} has no top");
    }
}

#[test]
fn fine_ground_has_no_cracks_and_no_pixel_is_left_out_at_any_size() {
    let hills = "(components: [Collider(shape: Terrain(size: 12, height: 0.01, hill_size: 1))])";
    let eye = r#"(name: "Eye", position: (0.1, 2, 0.2), rotation: (90, 0, 17))"#;
    for (width, height) in [(16, 16), (17, 31), (64, 47), (201, 150)] {
        let view = View::default().size(width, height).camera("Eye");
        let picture = draw(&format!("{hills}, {eye}"), &view);
        // The sky under the ground, which would show through a crack, is far darker.
        let blues = picture.pixels().iter().map(|color| color[2]);
        let (darkest, brightest) = (blues.clone().min().unwrap(), blues.max().unwrap());
        assert!(brightest - darkest < 18, "{width}x{height}: from {darkest} to {brightest}");
    }
}

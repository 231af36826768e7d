//! `FootIk` with planted feet: locks, soles, platforms, four legs and any up.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use ik_core::{
    BodyId, Cast, Caster, Character, DrawnGround, FlatGround, FootEventKind, FootIk, FootLeg,
    FootMode, Ground, Hit, Status, Transform,
};

use crate::support::*;

const FEET: [&str; 2] = ["LeftFoot", "RightFoot"];

fn person() -> Puppet {
    Puppet::new(&biped(), "Root", FootIk::new().foot_length(0.2).heel_length(0.06))
}

fn step(person: &mut Puppet, root: Transform, ground: &dyn Ground, dt: f32) {
    person.character.set_placement(root);
    person.step_on(ground, dt);
    assert_eq!(person.status(), Status::Solved);
}

fn sole(person: &Puppet, foot: &str) -> [Vec3; 2] {
    [-0.06, 0.2].map(|along| person.world(foot).transform_point3(vec3(0.0, -ANKLE_HEIGHT, along)))
}

#[test]
fn a_locked_foot_holds_until_its_distance_and_then_steps_smoothly() {
    let (mut person, mut events) = (person().solved(), Vec::new());
    let start = person.at("LeftFoot");
    for frame in 1..=300 {
        let (before, travel) = (person.at("LeftFoot"), Vec3::X * 0.08 * frame as f32 * DT);
        step(&mut person, Transform::at(travel), &FlatGround::at(0.0), DT);
        let gone = person.at("LeftFoot") - start;
        // The hips are on a spring, so an all but straight leg lifts its foot a little as they lag.
        let holds = gone.with_y(0.0).length() < 1e-4 && (0.0..5e-3).contains(&(gone.y + 1e-6));
        assert!(travel.x > 0.24 || holds, "frame {frame}: {gone}");
        assert!(person.at("LeftFoot").distance(before) < 0.04, "frame {frame}");
        events.extend(
            person.character.foot_events(person.ids[0]).iter().map(|event| (event.leg, event.kind)),
        );
    }
    let (lift, plant) = (FootEventKind::Lift, FootEventKind::Plant);
    assert_eq!(events, [(0, lift), (0, plant), (1, lift), (1, plant)]);
    assert!(person.at("LeftFoot").x > start.x + 0.24);
}

#[test]
fn a_root_that_steps_up_in_one_frame_moves_neither_feet_nor_hips() {
    let mut person = person().solved();
    let start = ["LeftFoot", "RightFoot", "Hips"].map(|bone| (bone, person.at(bone)));
    for _ in 0..30 {
        step(&mut person, Transform::at(Vec3::Y * 0.18), &FlatGround::at(0.0), DT);
        start.iter().for_each(|&(bone, at)| assert_near(person.at(bone), at, 1e-3));
    }
}

#[test]
fn on_slopes_of_30_degrees_heel_and_toe_lie_on_the_ground() {
    for toward in [Vec3::Z, Vec3::NEG_Z, Vec3::X, vec3(-1.0, 0.0, 1.0)] {
        let (slope, mut person) = (Slope::rising(toward, 30.0), person());
        for _ in 0..30 {
            person.step_on(&slope, DT);
            for point in FEET.map(|foot| sole(&person, foot)).as_flattened() {
                assert_close(point.dot(slope.0), 0.0, 0.005);
            }
        }
    }
}

#[test]
fn a_foot_across_an_edge_stands_on_one_side_with_most_of_its_sole() {
    for step in (-8..24).flat_map(|edge| [0.17, -0.17].map(|rise| (edge as f32 * 0.01, rise))) {
        let height = |at: Vec3| if at.z > step.0 { step.1 } else { 0.0 };
        let person = person().solved_on(&HeightField(|at| Some(height(at))));
        let [heel, toe] = sole(&person, "LeftFoot");
        let gaps = (0..=20).map(|at| heel.lerp(toe, at as f32 / 20.0)).map(|it| it.y - height(it));
        assert!(gaps.clone().all(|gap| gap > -1e-3), "{step:?}");
        assert!(gaps.filter(|&gap| gap < 1e-3).count() > 11, "{step:?}");
    }
}

#[test]
fn a_sole_rests_on_top_of_a_mound() {
    struct Mound(f32);
    impl Ground for Mound {
        fn cast(&self, _: &Caster, casts: &[Cast], hits: &mut [Option<Hit>]) {
            for (cast, hit) in casts.iter().zip(hits) {
                let z = cast.origin.z - 0.07;
                let out = vec3(0.0, (self.0 * self.0 - z * z).sqrt(), z);
                let point = cast.origin.with_y(out.y - self.0);
                *hit = Some(Hit::new(cast.origin.y - point.y, point, out / self.0));
            }
        }
    }
    for radius in [0.5, 1.0, 2.0, 4.0, 8.0] {
        let [heel, toe] = sole(&person().solved_on(&Mound(radius)), "LeftFoot");
        assert_close(heel.lerp(toe, 0.5).y, 0.0, 1.5e-3);
    }
}

#[test]
fn soles_are_those_of_the_rest_pose_whatever_pose_it_starts_in() {
    let mut person = person();
    let rest = ["Hips", "LeftThigh"].map(|bone| *person.authored(bone));
    *person.authored("Hips") = Transform::at(Vec3::Y * 0.2).with_rotation(turn(Vec3::X, 90.0));
    person.authored("LeftThigh").rotation = turn(Vec3::X, 40.0);
    (0..30).for_each(|_| person.step_on(&Blocks::floors(0.1, -0.1), DT));
    *person.authored("Hips") = rest[0];
    *person.authored("LeftThigh") = rest[1];
    (0..120).for_each(|_| person.step_on(&Blocks::floors(0.1, -0.1), DT));
    FEET.into_iter().zip([0.1, -0.1]).for_each(|(foot, floor)| {
        assert_close(person.at(foot).y, floor + ANKLE_HEIGHT, 2e-3);
    });
}

#[test]
fn standing_far_from_the_origin_nothing_creeps() {
    let (at, slope) = (vec3(900.0, 0.0, -900.0), Slope::rising(vec3(1.0, 0.0, 1.0), 15.0));
    let mut person = person().placed(Transform::at(at)).solved_on(&slope);
    let start = ["LeftFoot", "RightFoot", "Hips"].map(|bone| (bone, person.at(bone)));
    (0..5000).for_each(|_| person.step_on(&slope, DT));
    start.iter().for_each(|&(bone, at)| assert_near(person.at(bone), at, 1e-3));
}

#[test]
fn with_no_controller_it_lets_go_for_a_jump_and_takes_hold_with_no_pop() {
    for (height, fps) in [(0.2, 60.0), (0.45, 30.0), (0.45, 240.0), (1.2, 60.0)] {
        let (mut person, speed) = (person().solved(), f32::sqrt(2.0 * 9.81 * height));
        let (hips, mut last_knee) = (person.at("Hips").y, person.local("LeftKnee").rotation);
        for time in (0..2 * fps as u32).map(|frame| frame as f32 / fps) {
            let root = (speed * time - 0.5 * 9.81 * time * time).max(0.0);
            step(&mut person, Transform::at(Vec3::Y * root), &FlatGround::at(0.0), fps.recip());
            let knee = person.local("LeftKnee").rotation;
            assert!(degrees_apart(knee, last_knee) * fps < 900.0, "{height} m at {time} s");
            last_knee = knee;
            if root > 0.9 * height {
                assert_close(person.at("Hips").y - root, hips, 0.03);
                assert_close(person.at("LeftFoot").y - root, ANKLE_HEIGHT, 0.03);
            }
        }
        assert_lifts(&person, [0.0; 3]);
    }
}

#[test]
fn a_long_foot_goes_into_the_ground_before_its_knee_doubles_up() {
    let mut person = Puppet::new(&biped(), "Root", FootIk::new().foot_length(0.8));
    for (bone, degrees) in [("LeftThigh", -60.0), ("LeftKnee", 120.0), ("LeftFoot", 20.0)] {
        person.authored(bone).rotation = turn(Vec3::X, degrees);
    }
    let slope = Slope::rising(Vec3::Z, 20.0);
    for at in (0..60).map(|frame| Vec3::Z * frame as f32 * DT) {
        step(&mut person, Transform::at(at.with_y(slope.height_under(at))), &slope, DT);
        let [hip, knee, ankle] = ["LeftThigh", "LeftKnee", "LeftFoot"].map(|bone| person.at(bone));
        let bend = degrees_between(knee - hip, ankle - knee);
        assert!(bend < 152.0, "{bend}° at {at}");
    }
}

#[test]
fn simple_feet_refuse_a_list_of_legs() {
    let skeleton = biped();
    let mut builder = Character::builder(&skeleton);
    let error = builder.add("Root", FootIk::new().mode(FootMode::Simple).leg("LeftFoot"));
    assert!(error.unwrap_err().to_string().contains("needs `mode: Planted`"));
}

#[test]
fn over_a_void_the_offset_fades_and_under_a_roof_the_floor_is_chosen() {
    let mut person = person().solved_on(&Blocks::floors(-0.2, 0.0));
    assert!(person.at("Hips").y < 0.8);
    (0..90).for_each(|_| person.step_on(&Blocks::floors(None, 0.0), DT));
    assert_near(person.at("Hips"), person.animated().at("Hips"), 1e-3);
    assert_near(person.at("LeftFoot"), person.animated().at("LeftFoot"), 1e-3);

    let person = self::person().solved_on(&Blocks::floors(0.05, 0.05).with_slab(0.3, 0.4));
    assert_close(person.at("LeftFoot").y, ANKLE_HEIGHT + 0.05, 1e-4);
}

#[test]
fn a_platform_that_moves_turns_and_tilts_carries_locked_feet() {
    let platform = |time: f32| {
        Transform::at(vec3(time * 2.0, time.sin(), 0.0))
            .with_rotation(turn(Vec3::Y, time * 60.0) * turn(Vec3::X, 10.0 * time.sin()))
    };
    let mut person = person();
    for time in (0..200).map(|frame| frame as f32 * DT) {
        // The root creeps over the platform, and the feet must not.
        let root = platform(time).stepped(&Transform::at(vec3(1.0, 0.0, 0.03 * time)));
        step(&mut person, root, &Platform(platform(time)), DT);
        let on_platform =
            platform(time).to_affine().inverse().transform_point3(person.at("LeftFoot"));
        assert_near(on_platform, vec3(1.1, ANKLE_HEIGHT, 0.0), 1e-3);
    }
}

#[test]
fn on_a_lift_stepped_at_50_hz_and_drawn_at_144_feet_are_on_the_drawn_surface() {
    let (lift, mut person) = (|time: f32| Transform::at(vec3(time, 3.0 * time, 0.0)), person());
    for time in (0..200).map(|frame| frame as f32 / 144.0) {
        let ground = DrawnGround::new(Platform(lift((time * 50.0).ceil() / 50.0)), |_: BodyId| {
            Some(lift(time))
        });
        step(&mut person, lift(time), &ground, 1.0 / 144.0);
        assert_near(
            person.at("LeftFoot"),
            lift(time).translation + vec3(0.1, ANKLE_HEIGHT, 0.0),
            1e-3,
        );
    }
}

#[test]
fn as_the_body_turns_right_round_the_lock_lets_go_before_the_leg_twists() {
    let (mut person, mut max_twist) = (person().solved(), 0.0f32);
    for frame in 1..=150 {
        let heading = turn(Vec3::Y, (frame as f32 * 2.0).min(180.0));
        step(&mut person, Transform::IDENTITY.with_rotation(heading), &FlatGround::at(0.0), DT);
        for foot in FEET {
            let twist = degrees_between(person.axis(foot, Vec3::Z).with_y(0.0), heading * Vec3::Z);
            assert!(twist < 65.0, "{foot} in frame {frame}: {twist}°");
            max_twist = max_twist.max(twist);
        }
    }
    assert!(max_twist > 35.0, "the feet were never locked");
}

#[test]
fn on_a_wall_the_pose_is_that_of_the_floor_turned() {
    let (slope, wall) =
        (Slope::rising(vec3(1.0, 0.0, 1.0), 20.0), turn(Vec3::Z, 90.0) * turn(Vec3::Y, 30.0));
    let level = person().solved_on(&slope);
    for up in [wall * Vec3::Y, Vec3::ZERO] {
        let mut climber = person().placed(Transform::IDENTITY.with_rotation(wall));
        climber.settings::<FootIk>().up = up;
        climber.step_on(&Slope(wall * slope.0), DT);
        for bone in ["Hips", "LeftKnee", "LeftFoot", "RightFoot"] {
            assert_same_transform(
                climber.world(bone),
                Affine3A::from_quat(wall) * level.world(bone),
                1e-3,
            );
        }
    }
}

#[test]
fn four_legs_of_three_bones_pitch_the_body_with_the_slope() {
    let mut rows = vec![
        ("Root", "", Vec3::ZERO),
        ("Hips", "Root", vec3(0.0, 0.6, -0.4)),
        ("Chest", "Hips", Vec3::Z * 0.8),
    ];
    let names = ["A", "B", "C", "D"].map(|leg| [0, 1, 2, 3].map(|joint| format!("{leg}{joint}")));
    let mut feet = FootIk::new().shoulders("Chest");
    for (index, [top, knee, hock, foot]) in names.iter().enumerate() {
        rows.push((top, ["Hips", "Chest"][index / 2], Vec3::X * [0.1, -0.1][index % 2]));
        rows.extend([
            (&**knee, &**top, vec3(0.0, -0.2, 0.1)),
            (hock, knee, vec3(0.0, -0.2, -0.15)),
            (foot, hock, vec3(0.0, -0.2, 0.05)),
        ]);
        feet = feet.leg(FootLeg::new().foot(&**foot).upper(&**top));
    }
    let slope = Slope::rising(Vec3::Z, 20.0);
    let dog = Puppet::new(&skeleton(&rows), "Root", feet).solved_on(&slope);
    names.iter().for_each(|leg| assert_close(dog.at(&leg[3]).dot(slope.0), 0.0, 1e-3));
    assert_close(degrees_between(dog.at("Chest") - dog.at("Hips"), Vec3::Z), 20.0, 0.5);
}

#[test]
fn a_long_leg_of_any_shape_reaches_a_step_and_keeps_its_bones() {
    for seed in 0..60 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let bones = rng.usize(3..7);
        let names = Vec::from_iter((0..=bones).map(|joint| format!("L{joint}")));
        let height = 0.2 * bones as f32;
        let mut rows = vec![("Root", "", Vec3::ZERO), ("Hips", "Root", Vec3::Y * height)];
        rows.push((&names[0], "Hips", Vec3::X * 0.1));
        // Every third leg is straight.
        let zigzag = if seed % 3 == 0 { 0.0 } else { 0.04 + 0.1 * rng.f32() };
        for joint in 1..=bones {
            let forward = [-zigzag, zigzag][joint % 2];
            rows.push((&names[joint], &names[joint - 1], vec3(0.0, -0.2, forward)));
        }
        let (foot, rise) = (&*names[bones], height * 0.3 * rng.f32());
        let feet = FootIk::new().leg(FootLeg::new().foot(foot).upper("L0"));
        let leg = Puppet::new(&skeleton(&rows), "Root", feet).solved_on(&FlatGround::at(rise));
        assert_close(leg.at(foot).y, rise, 1e-3);
        assert_close(leg.at("Hips").y, height, 1e-3);
        for pair in names.windows(2) {
            assert_close(leg.at(&pair[0]).distance(leg.at(&pair[1])), zigzag.hypot(0.2), 1e-4);
        }
    }
}

#[test]
fn feet_that_are_locked_on_a_still_body_cast_rays_in_few_frames() {
    struct Watched(AtomicBool);
    impl Ground for Watched {
        fn cast(&self, caster: &Caster, casts: &[Cast], hits: &mut [Option<Hit>]) {
            self.0.fetch_or(!casts.is_empty(), Relaxed);
            Platform(Transform::IDENTITY).cast(caster, casts, hits);
        }

        fn place_of(&self, _: BodyId) -> Option<Transform> {
            Some(Transform::IDENTITY)
        }
    }
    let (mut person, ground) = (person(), Watched(false.into()));
    let casts = Vec::from_iter((0..180).map(|_| {
        step(&mut person, Transform::IDENTITY, &ground, DT);
        ground.0.swap(false, Relaxed)
    }));
    // A collider that comes or goes must still be noticed.
    let frames = casts[60..].iter().filter(|&&casts| casts).count();
    assert!((1..=6).contains(&frames), "{frames} of 120");
}

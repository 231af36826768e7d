//! Jumps, falls and landings.

use super::*;

fn jumper() -> Hero {
    Hero::new(three_clips().jump("Jump").fall("Fall").land("Land"))
}

/// Half a second of standing, a jump that lasts one, and two of standing. `tell` is given whether the
/// body is on the ground.
fn jump(mut hero: Hero, ground: &dyn Ground, tell: impl Fn(&mut Hero, bool)) -> Vec<Frame> {
    let frame = |frame: i32| {
        let time = (frame - 30) as f32 * DT;
        let height = (4.9 * time * (1.0 - time)).max(0.0);
        tell(&mut hero, height == 0.0);
        hero.step_on(ground, |root, _| root.translation.y = height)
    };
    (0..210).map(frame).collect()
}

#[test]
fn a_jump_is_seen_from_a_mover_a_field_the_ground_or_the_motion_alone() {
    let by_mover =
        |hero: &mut Hero, grounded| hero.app.put(hero.root, MoverStatus::new().grounded(grounded));
    let by_field = |hero: &mut Hero, grounded| {
        hero.app.edit::<Locomotion>(hero.root).grounded = Some(grounded)
    };
    let plain = Hero::new(three_clips()).go(210.0 * DT, Vec3::ZERO);
    for (way, frames) in [
        ("a mover", jump(jumper(), &NoPhysics, by_mover)),
        ("the field", jump(jumper(), &NoPhysics, by_field)),
        ("the ground", jump(jumper(), &FlatGround::at(0.0), |_, _| {})),
        ("the motion", jump(jumper(), &NoPhysics, |_, _| {})),
    ] {
        let raised = |frame: usize, bone| frames[frame].local(bone).y - plain[frame].local(bone).y;
        assert!(
            (31..60).all(|frame| raised(frame, "Hips") > -0.06),
            "{way}: it crouches in the air"
        );
        assert!(raised(45, "LeftHand") > 0.3 && raised(80, "LeftHand") > 0.15, "{way}");
        assert!((90..110).any(|frame| raised(frame, "Hips") < -0.12), "{way}: it does not land");
        assert!(raised(209, "Hips").abs() < 1e-4 && largest_turn(&frames) < 25.0, "{way}");
    }
}

#[test]
fn stairs_hills_and_missing_ground_are_no_fall() {
    let courses: [fn(f32) -> f32; 3] =
        [|_| 30.0, |z| -0.17 * (z / 0.3).floor(), |z| 0.6 * (0.5 * z).sin()];
    for height in courses {
        let [with_clips, without] = [jumper(), Hero::new(three_clips())].map(|mut hero| {
            hero.play(5.0, |root, dt| {
                root.translation.z += 3.6 * dt;
                root.translation.y = height(root.translation.z);
            })
        });
        for (a, b) in with_clips.iter().zip(&without) {
            assert!(
                a.at("LeftHand").distance(b.at("LeftHand")) < 1e-3,
                "at {}",
                a.root.translation
            );
        }
    }
}

#[test]
fn with_no_clips_for_the_air_a_runner_holds_the_stride() {
    let in_air =
        cadence(&Hero::new(three_clips().grounded(Some(false))).go(9.0, Vec3::Z * 3.6)[60..]);
    assert!((0.3..0.7).contains(&in_air), "{in_air} cycles a second");
}

#[test]
fn with_no_clips_for_the_air_the_legs_are_drawn_up_and_give_way_on_landing() {
    let still = Hero::new(three_clips()).go(210.0 * DT, Vec3::ZERO);
    let frames = jump(Hero::new(three_clips()), &FlatGround::at(0.0), |_, _| {});
    let raised = |frame: usize, bone| frames[frame].local(bone).y - still[frame].local(bone).y;
    assert!(raised(62, "LeftFoot") > 0.15 && raised(62, "Hips").abs() < 1e-3);
    assert!(raised(100, "Hips") < -0.08 && raised(100, "LeftFoot").abs() < 1e-3);
    assert!(
        raised(150, "Hips").abs() < 1e-5 && largest_turn(&frames) < 15.0,
        "{}°",
        largest_turn(&frames)
    );
}

#[test]
fn a_fall_whose_feet_hang_low_lands_on_the_floor_and_a_running_jump_is_smooth() {
    let mut model = (**MANNEQUIN).clone();
    let low = Track::translation(0, Interpolation::Linear, vec![0.0], &[Vec3::Y * 0.7]);
    model.add_clip(Clip::new("Hang", &[low]).unwrap()).unwrap();
    let hero = Hero::of(&Arc::new(model), three_clips().fall("Hang").land("Land"));
    let frames = jump(hero, &FlatGround::at(0.0), |_, _| {});
    assert!(frames.iter().all(|frame| frame.at("LeftFoot").y > 0.08));

    let mut hero = Hero { dt: DT / 8.0, ..jumper() };
    let mut time = -1.0;
    let frames = hero.play(3.0, |root, dt| {
        time += dt;
        root.translation = Vec3::new(0.0, (4.9 * time * (1.0 - time)).max(0.0), 3.0 * (time + 1.0));
    });
    assert!(largest_turn(&frames) < 3.5, "{}°", largest_turn(&frames));
}

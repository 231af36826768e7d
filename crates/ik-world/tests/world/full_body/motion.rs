//! Nothing pops, trembles or sticks.

use super::*;

/// Plays these frames, and returns the most that a bone moved in one, in metres and in degrees.
fn largest_step(
    actor: &mut Actor,
    frames: u32,
    dt: f32,
    mut edit: impl FnMut(&mut FullBodyIk, f32),
) -> (f32, f32) {
    let mut largest = (0.0_f32, 0.0_f32);
    edit(actor.settings(), 0.0);
    actor.step_by(dt);
    for frame in 1..=frames {
        let last = actor.pose();
        edit(actor.settings(), frame as f32 / frames as f32);
        actor.step_by(dt);
        actor.assert_feet_stay();
        let (metres, angle) = gap(&last, &actor.pose());
        largest = (largest.0.max(metres), largest.1.max(angle));
    }
    largest
}

/// Moves the right hand's target through three random points in four seconds each.
fn wander(seed: u64, nearest: f32) -> (Actor, f32) {
    let mut rng = Rng::with_seed(seed);
    let points =
        [(); 3].map(|()| point_in(&mut rng, vec3(-0.9, 0.1, nearest), vec3(0.9, 2.2, 1.2)));
    let mut actor = Actor::standing(reaching("RightHand", points[0]));
    let (_, angle) = largest_step(&mut actor, 480, DT, |ik, t| {
        let [a, b, c] = points;
        ik.effectors[0].target_position =
            if t < 0.5 { a.lerp(b, t * 2.0) } else { b.lerp(c, t * 2.0 - 1.0) };
    });
    (actor, angle)
}

#[test]
fn a_target_that_wanders_in_front_leaves_the_pose_of_a_fresh_start() {
    for seed in 0..12 {
        let (mut actor, angle) = wander(seed, 0.25);
        assert!(angle < 5.0, "seed {seed}: {angle}° in a frame");
        (0..120).for_each(|_| actor.step_by(DT));
        let fresh = Actor::standing(actor.settings().clone()).solved();
        let (metres, _) = gap(&actor.pose(), &fresh.pose());
        assert!(metres < 0.02, "seed {seed}: {metres} m from a fresh start");
    }
}

#[test]
fn a_target_that_wanders_behind_is_faded_to_and_then_the_body_is_still() {
    for seed in 0..20 {
        let (mut actor, angle) = wander(seed, -0.7);
        assert!(angle < 13.0, "seed {seed}: {angle}° in a frame");
        (0..300).for_each(|_| actor.step_by(DT));
        let (metres, _) = largest_step(&mut actor, 60, DT, |_, _| {});
        assert!(metres < 2e-5, "seed {seed} trembles by {metres} m");
    }
}

#[test]
fn an_arm_that_is_wound_around_the_body_unwinds() {
    for direction in [1.0, -1.0] {
        let circle = |t: f32| {
            Quat::from_rotation_y(t * std::f32::consts::TAU * direction) * vec3(0.0, 1.2, 0.45)
        };
        let mut actor = Actor::standing(reaching("RightHand", Vec3::ZERO));
        largest_step(&mut actor, 300, DT, |ik, t| ik.effectors[0].target_position = circle(t));
        (0..120).for_each(|_| actor.step_by(DT));
        let (metres, _) = gap(
            &actor.pose(),
            &Actor::standing(reaching("RightHand", circle(0.0))).solved().pose(),
        );
        assert!(metres < 0.01, "{metres} m from a fresh start");
    }
}

#[test]
fn a_weight_fades_from_the_animation_with_the_feet_in_place() {
    type SetWeight = fn(&mut FullBodyIk, f32);
    let weights: [SetWeight; 2] = [|ik, t| ik.weight = t, |ik, t| ik.effectors[0].weight = t];
    for (target, set_weight) in
        [LOW_LEVER, vec3(-0.2, 2.0, 0.0)].into_iter().flat_map(|it| weights.map(|set| (it, set)))
    {
        let mut actor = Actor::standing(reaching("RightHand", target));
        let (metres, angle) = largest_step(&mut actor, 120, DT, set_weight);
        assert!(metres < 0.04 && angle < 4.0, "in, for {target}: {metres} m and {angle}°");
        actor.assert_reaches("RightHand", target);
        let (metres, angle) = largest_step(&mut actor, 120, DT, |ik, t| set_weight(ik, 1.0 - t));
        assert!(metres < 0.04 && angle < 4.0, "out, for {target}: {metres} m and {angle}°");
        assert!(gap(&actor.pose(), &actor.animated().pose()).0 < 1e-4);
    }
}

#[test]
fn one_effector_fades_out_while_another_holds_the_body_down() {
    let left = effector("LeftHand", vec3(0.3, 0.8, 0.5));
    let mut actor = Actor::standing(reaching("RightHand", LOW_LEVER).effector(left));
    let (metres, angle) =
        largest_step(&mut actor, 120, DT, |ik, t| ik.effectors[1].weight = 1.0 - t);
    assert!(metres < 0.05 && angle < 8.0, "{metres} m and {angle}°");
    actor.assert_reaches("RightHand", LOW_LEVER);
    assert!(actor.shift("LeftHand").y < -0.2, "the free hand comes down with the body");
}

#[test]
fn hands_stay_on_their_targets_through_runs_and_cuts() {
    let hands = [("LeftHand", vec3(0.2, 1.05, 0.35)), ("RightHand", vec3(-0.2, 1.05, 0.35))];
    for fps in [20.0, 60.0, 240.0] {
        let mut actor = Actor::playing(
            "Idle",
            FullBodyIk::new().effectors(hands.map(|(bone, at)| effector(bone, at)).into()),
        );
        for clip in ["Run", "Idle", "Walk", "Land", "Run"] {
            actor.player.play(clip, 0.0);
            for _ in 0..(0.7 * fps) as u32 {
                actor.step_by(1.0 / fps);
                actor.assert_feet_stay();
                hands.into_iter().for_each(|(bone, at)| actor.assert_reaches(bone, at));
            }
        }
    }
}

#[test]
fn the_pose_is_alike_at_any_frame_rate_and_with_no_time_passing() {
    let poses = [(30, 1.0 / 30.0), (240, 1.0 / 240.0), (60, 0.0)].map(|(frames, dt)| {
        let mut actor = Actor::standing(reaching("RightHand", Vec3::ZERO));
        largest_step(&mut actor, frames, dt, |ik, t| {
            ik.effectors[0].target_position = vec3(-0.3, 1.4, 0.4).lerp(LOW_LEVER, t)
        });
        actor.assert_reaches("RightHand", LOW_LEVER);
        actor.pose()
    });
    assert!(poses.iter().all(|pose| gap(pose, &poses[0]).0 < 0.01));
}

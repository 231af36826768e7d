//! How a humanoid reaches, with nothing set.

use super::*;

const ARM: [&str; 3] = ["UpperArm", "LowerArm", "Hand"];
const LEG: [&str; 3] = ["UpperLeg", "LowerLeg", "Foot"];

fn bend([upper, mid, end]: [Vec3; 3]) -> f32 {
    (mid - upper).angle_between(end - mid).to_degrees()
}

/// The centre of mass, from Winter's table of the body's segments.
fn center_of_mass(actor: &Actor) -> Vec3 {
    let middle = |a: Vec3, b: Vec3| a.midpoint(b);
    let mut sum = middle(actor.at("Hips"), actor.at("Neck")) * 0.497 + actor.at("Head") * 0.081;
    for side in SIDES {
        let ([shoulder, elbow, hand], [hip, knee, foot]) =
            (actor.limb(side, ARM), actor.limb(side, LEG));
        sum += middle(shoulder, elbow) * 0.028 + middle(elbow, hand) * 0.016 + hand * 0.006;
        sum += middle(hip, knee) * 0.1 + middle(knee, foot) * 0.0465 + foot * 0.0145;
    }
    sum
}

#[test]
fn the_arm_goes_first_then_the_spine_and_then_the_knees() {
    let solve = |target| Actor::standing(reaching("RightHand", target)).solved();
    let [near, far, low] =
        [vec3(-0.25, 1.2, 0.35), vec3(-0.2, 1.25, 0.8), LOW_LEVER].map(|target| {
            let actor = solve(target);
            actor.assert_reaches("RightHand", target);
            actor.assert_feet_stay();
            actor
        });
    assert!(near.shift("Head").length() < 0.03 && near.shift("Hips").length() < 0.015);
    assert!(far.shift("Head").z > 0.1 && far.shift("Hips").y > -0.04, "it leans");
    assert!(low.shift("Hips").y < -0.25 && low.shift("Hips").z < -0.05, "it crouches");
    assert!(low.at("Head").y > low.at("Hips").y + 0.2);
}

#[test]
fn any_build_stays_human_and_on_its_feet_for_any_target() {
    for (index, model) in BODIES.iter().enumerate() {
        let rest = Actor::new(model, reaching("Head", Vec3::ZERO)).animated();
        let (size, mut rng) = (rest.at("LeftUpperArm").y, Rng::with_seed(index as u64));
        for case in 0..120 {
            let target = point_in(&mut rng, vec3(-1.2, 0.0, -0.8), vec3(1.2, 1.8, 1.2)) * size;
            let hand = ["LeftHand", "RightHand"][case % 2];
            let actor = Actor::new(model, reaching(hand, target)).solved();
            actor.assert_feet_stay();
            for (side, bones) in SIDES.into_iter().flat_map(|side| [(side, ARM), (side, LEG)]) {
                let ([upper, mid, end], name) =
                    (actor.limb(side, bones), format!("{side}{}", bones[0]));
                let limb = model.body().humanoid.iter().flat_map(|it| it.arms().chain(it.legs()));
                let hinge =
                    limb.into_iter().find(|it| it.upper == actor.joint(&name)).unwrap().hinge_axis;
                let hinge = actor.rotation(&name) * rest.rotation(&name).inverse() * hinge;
                let sine = (mid - upper).normalize().cross((end - mid).normalize()).dot(hinge);
                assert!(
                    sine > -0.02 && bend([upper, mid, end]) < 151.0,
                    "{name} of {index} for {target}"
                );
            }
        }
    }
}

#[test]
fn the_weight_stays_over_the_feet_and_the_head_stays_up() {
    let mut rng = Rng::with_seed(3);
    for _ in 0..200 {
        let target = point_in(&mut rng, vec3(-2.0, 0.2, -1.0), vec3(1.0, 2.5, 2.0));
        let actor = Actor::standing(reaching("RightHand", target)).solved();
        // The soles reach from 5 cm behind the ankles to 22 cm ahead, and 5 cm to their sides.
        let over = center_of_mass(&actor) - actor.at("LeftFoot").midpoint(actor.at("RightFoot"));
        assert!(
            (-0.05..0.2).contains(&over.z) && over.x.abs() < actor.at("LeftFoot").x + 0.05,
            "{over} for {target}"
        );
        let tilt = |bone| (actor.rotation(bone) * Vec3::Y).angle_between(Vec3::Y).to_degrees();
        assert!(tilt("Head") < (tilt("Spine2") * 0.6).max(5.0), "{}° for {target}", tilt("Head"));
    }
}

#[test]
fn an_elbow_hangs_below_and_outside_a_hand_that_is_held_out() {
    for model in &*BODIES {
        for (side, out) in SIDES.into_iter().zip([1.0, -1.0]) {
            let [shoulder, elbow, hand] =
                Actor::new(model, reaching("Head", Vec3::ZERO)).animated().limb(side, ARM);
            let target = shoulder
                + vec3(0.0, -0.15, 0.65) * (shoulder.distance(elbow) + elbow.distance(hand));
            let [shoulder, elbow, hand] =
                Actor::new(model, reaching(&format!("{side}Hand"), target))
                    .solved()
                    .limb(side, ARM);
            let points = (elbow - shoulder).reject_from(hand - shoulder).normalize();
            assert!(points.y < -0.3 && points.x * out > 0.0, "{side}: {points}");
        }
    }
}

#[test]
fn targets_on_the_animated_pose_change_nothing() {
    let bones = ["LeftHand", "RightHand", "Head", "Hips", "LeftFoot"];
    let effectors = bones.map(|bone| Effector::new().bone(bone).match_target_rotation(true));
    for clip in ["Idle", "Run", "Jump"] {
        let mut actor = Actor::playing(clip, FullBodyIk::new().effectors(effectors.to_vec()));
        for _ in 0..40 {
            let animated = actor.clone().solved().animated();
            for (effector, bone) in actor.settings().effectors.iter_mut().zip(bones) {
                (effector.target_position, effector.target_rotation) =
                    (animated.at(bone), animated.rotation(bone));
            }
            actor.step_by(DT);
            let (metres, _) = gap(&actor.pose(), &animated.pose());
            assert!(metres < 2e-4, "{clip}: {metres} m");
        }
    }
}

#[test]
fn a_target_out_of_reach_gets_a_straight_arm_and_a_reported_miss() {
    let target = vec3(-0.3, 1.3, 3.0);
    let actor = Actor::standing(reaching("RightHand", target)).solved();
    let [shoulder, elbow, hand] = actor.limb("Right", ARM);
    assert!(
        bend([shoulder, elbow, hand]) < 12.0
            && (hand - shoulder).angle_between(target - shoulder) < 0.05
    );
    let reach = actor.character.reach(actor.id).unwrap();
    assert!(!reach.reached && (reach.miss - hand.distance(target)).abs() < 1e-5 && hand.z > 0.85);
}

#[test]
fn a_head_and_two_hands_pose_an_avatar_that_stands_or_crouches() {
    let standing = Actor::standing(reaching("Head", Vec3::ZERO)).solved().animated();
    for drop in [0.02, 0.25, 0.5, 0.7] {
        let head = standing.at("Head") + vec3(0.03, -drop, drop * 0.3);
        let goals = [
            ("Head", head, Quat::from_rotation_y(0.5) * Quat::from_rotation_x(0.3)),
            ("LeftHand", head + vec3(0.25, -0.35, 0.35), Quat::from_rotation_y(-1.4)),
            (
                "RightHand",
                head + vec3(-0.3, -0.1, 0.3),
                Quat::from_rotation_x(-0.6) * Quat::from_rotation_y(1.6),
            ),
        ];
        let effectors = goals.map(|(bone, at, rotation)| {
            effector(bone, at).target_rotation(rotation).match_target_rotation(true)
        });
        let actor = Actor::standing(FullBodyIk::new().effectors(effectors.into())).solved();
        actor.assert_feet_stay();
        for (bone, at, rotation) in goals {
            actor.assert_reaches(bone, at);
            assert!(degrees(actor.rotation(bone), rotation) < 0.1, "{bone} at {drop}");
        }
        assert!(actor.at("Hips").y < head.y - 0.4, "the trunk is upright at {drop}");
    }
}

#[test]
fn a_scaled_turned_or_mirrored_character_takes_the_same_pose() {
    let plain = Actor::standing(reaching("RightHand", LOW_LEVER)).solved();
    for scale in [Vec3::splat(0.01), Vec3::splat(30.0), vec3(-1.0, 1.0, 1.0), vec3(1.3, 0.8, 1.0)] {
        let placement =
            Transform::at(scale * 3.0).with_rotation(Quat::from_rotation_z(1.0)).with_scale(scale);
        let to_world = placement.to_affine();
        let mut actor =
            Actor::standing(reaching("RightHand", to_world.transform_point3(LOW_LEVER)));
        actor.character.set_placement(placement);
        let pose =
            Vec::from_iter(actor.solved().pose().into_iter().map(|it| to_world.inverse() * it));
        let (metres, _) = gap(&pose, &plain.pose());
        assert!(metres < 2e-3, "{scale}: {metres} m");
    }
}

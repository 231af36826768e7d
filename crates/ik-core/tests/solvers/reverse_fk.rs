//! `ReverseFk`, checked against rigid rotations in world space.

use fastrand::Rng;
use ik_core::{BoneMap, Character, Fields, ReverseFk, SetupError, Skeleton, Value, euler_degrees};

use crate::support::*;

fn random_controls(rng: &mut Rng, bones: usize) -> BoneMap<Vec3> {
    (0..=bones).map(|bone| (format!("B{bone}"), rng.vector(-40.0, 40.0))).collect()
}

/// The same character with other settings, as if `ik-world` had rebound it.
fn rebound(old: &Puppet, settings: ReverseFk) -> Puppet {
    let mut new = Puppet::new(&old.skeleton, "B0", settings);
    new.restore(&old.saved());
    new.solved()
}

/// The reference result: each control rotates one side of the chain rigidly about a joint, in world
/// space.
fn by_rigid_rotations(rig: &Skeleton, pivot: usize, controls: &BoneMap<Vec3>) -> Vec<Affine3A> {
    let rest = Puppet::with_all(rig, []).solved();
    let mut frames =
        Vec::from_iter((0..controls.iter().len()).map(|bone| rest.world(&format!("B{bone}"))));
    for bone in (0..pivot).rev().chain(pivot..frames.len()) {
        let own = frames[bone].to_scale_rotation_translation().1;
        let rotation =
            own * euler_degrees(controls.get(&format!("B{bone}")).unwrap()) * own.inverse();
        let (about, side) =
            if bone < pivot { (bone + 1, 0..bone + 1) } else { (bone, bone..frames.len()) };
        let about = Vec3::from(frames[about].translation);
        let motion = Affine3A::from_rotation_translation(rotation, about - rotation * about);
        frames[side].iter_mut().for_each(|frame| *frame = motion * *frame);
    }
    frames
}

#[test]
fn controls_turn_each_side_outward_from_the_pivot() {
    let mut rng = Rng::with_seed(5);
    for _ in 0..100 {
        let (rig, pivot, controls) =
            (random_chain(&mut rng, 8), rng.usize(..=8), random_controls(&mut rng, 8));
        let settings = ReverseFk::new().pivot(format!("B{pivot}")).controls(controls.clone());
        let snake = Puppet::new(&rig, "B0", settings).solved();
        for (bone, wanted) in by_rigid_rotations(&rig, pivot, &controls).into_iter().enumerate() {
            assert_same_transform(snake.world(&format!("B{bone}")), wanted, 1e-5);
        }
        snake.assert_lengths_hold();
    }
}

#[test]
fn moving_the_pivot_moves_nothing_and_later_controls_act_from_it() {
    let mut rng = Rng::with_seed(6);
    for weight in [1.0, 1.0, 1.0, 0.6] {
        let settings = ReverseFk::new().controls(random_controls(&mut rng, 20)).weight(weight);
        let mut snake = Puppet::new(&random_chain(&mut rng, 20), "B0", settings).solved();
        for _ in 0..50 {
            let (before, pivot) = (snake.joints(), rng.usize(..=20));
            let settings = snake.settings::<ReverseFk>().clone().pivot(format!("B{pivot}"));
            snake = rebound(&snake, settings);
            let jump = greatest_move(&before, &snake.joints());
            assert!(jump < 1e-5, "weight {weight}: {jump}");

            let bone = rng.usize(1..20);
            snake
                .settings::<ReverseFk>()
                .controls
                .insert(&format!("B{bone}"), rng.vector(-40.0, 40.0));
            snake.step();
            let (kept, swung) = if bone < pivot { (pivot..21, 0) } else { (0..bone + 1, 20) };
            assert!(
                greatest_move(&before[kept.clone()], &snake.joints()[kept]) < 3e-5 || weight < 1.0
            );
            assert_near(snake.joints()[pivot], before[pivot], 3e-5);
            assert!(snake.joints()[swung].distance(before[swung]) > 1e-3);
        }
    }
}

#[test]
fn with_settle_the_old_bends_fade_and_the_pivot_stays() {
    let settings = ReverseFk::new().controls([("B1", Vec3::Z * 90.0)]).settle(10.0);
    let snake = Puppet::new(&straight_chain(4, Vec3::X), "B0", settings.clone()).solved();
    let mut snake = rebound(&snake, settings.pivot("B3").controls([]));
    (0..120).for_each(|_| snake.step());
    let straight = Vec::from_iter((-1..4).map(|height| vec3(1.0, height as f32, 0.0)));
    assert!(greatest_move(&snake.joints(), &straight) < 1e-4, "{:?}", snake.joints());
}

#[test]
fn a_control_is_set_by_a_path_even_with_dots_in_its_name() {
    let mut snake = ReverseFk::new();
    snake.set("controls.spine.001", &Value::Vector(Vec3::X)).unwrap();
    snake.set("controls.spine.001.z", &Value::Number(2.0)).unwrap();
    snake.set("controls.neck.x", &Value::Vector(Vec3::Y)).unwrap();
    assert_eq!(snake.controls, [("spine.001", vec3(1.0, 0.0, 2.0)), ("neck.x", Vec3::Y)].into());
    assert_eq!(snake.get("controls.neck.x"), Ok(Value::Vector(Vec3::Y)));
    assert_eq!(snake.get("controls.tail.y"), Ok(Value::Number(0.0)));
    assert!(snake.set("controls.tail", &Value::Bool(true)).is_err());
    snake.set("controls.neck.x", &Value::Nil).unwrap();
    assert_eq!(snake.controls.iter().len(), 1);
}

#[test]
fn the_pivot_and_the_controls_must_be_on_the_chain() {
    let rig = straight_chain(4, Vec3::X);
    let field = |settings: ReverseFk| match Character::builder(&rig).add("B1", settings.tip("B3")) {
        Err(SetupError::NotOnChain { field, .. }) => field,
        other => panic!("{other:?}"),
    };
    assert_eq!(field(ReverseFk::new().pivot("B0")), "pivot");
    assert_eq!(field(ReverseFk::new().controls([("B4", Vec3::X)])), "controls");
}

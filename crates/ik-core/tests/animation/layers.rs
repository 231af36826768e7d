//! Override and additive layers, and their masks.

use ik_core::glam::{Affine3A, Quat, Vec3, vec3};
use ik_core::{
    AnimationLayer, AnimationPlayer, BoneMask, Fields, Interpolation, LayerBlend, Node, RootMotion,
    Track, Transform, Value,
};

use crate::{Actor, assert_near, degrees_between, rotation_track, translation_track};

/// The hand comes before its parent, as it may in a file.
const HIPS: usize = 0;
const HAND: usize = 1;
const ARM: usize = 2;
const LEG: usize = 3;
const BONES: [usize; 4] = [HIPS, HAND, ARM, LEG];

/// `X`, `Y` and `Z` slide every bone along that axis at 1 m/s, for 2 s.
fn actor(player: AnimationPlayer) -> Actor {
    let nodes = [("Hips", None), ("Hand", Some(ARM)), ("rig:Arm", Some(HIPS)), ("Leg", Some(HIPS))];
    let nodes = nodes.map(|(name, parent)| Node::new(name, parent, Transform::at(Vec3::NEG_Y)));
    let [x, y, z] = Vec3::AXES
        .map(|axis| BONES.map(|bone| translation_track(bone, Vec3::ZERO, axis * 2.0, 2.0)));
    let sizes = [Vec3::splat(3.0), Vec3::splat(4.0)];
    let flinch = [
        rotation_track(LEG, Vec3::X, 20.0, 100.0),
        translation_track(LEG, Vec3::ONE, vec3(1.0, 1.0, 3.0), 2.0),
        Track::scale(LEG, Interpolation::Linear, vec![0.0, 2.0], &sizes),
    ];
    let twist = [rotation_track(LEG, Vec3::Y, 0.0, 120.0)];
    let clips = [("X", &x[..]), ("Y", &y), ("Z", &z), ("Flinch", &flinch), ("Twist", &twist)];
    let mut actor = Actor::new(nodes.into(), &clips, player);
    actor.character.keep_solved_local();
    actor
}

fn over(base: &str, layers: impl Into<Vec<AnimationLayer>>) -> Actor {
    actor(AnimationPlayer::new().clip(base).layers(layers))
}

fn layer(clip: &str) -> AnimationLayer {
    AnimationLayer::new().clip(clip)
}

fn local(actor: &Actor, bone: usize) -> Transform {
    actor.character.solved_local()[bone]
}

fn bits(actor: &Actor) -> [[u32; 12]; 4] {
    let bits = |world: Affine3A| world.to_cols_array().map(f32::to_bits);
    BONES.map(|bone| bits(actor.character.world(bone)))
}

#[test]
fn a_mask_covers_its_bones_and_all_under_them_and_follows_edits() {
    let mut actor = over("X", [layer("Y")]);
    actor.step(1.0);
    for (mask, covered, is_found) in [
        (&["arm"][..], &[ARM, HAND][..], true),
        (&["Hand", "Leg"], &[HAND, LEG], true),
        (&["Tail", "Leg"], &[LEG], false),
        (&[], &BONES, true),
        (&["Tail"], &[], false),
        (&["Hips"], &BONES, true),
    ] {
        actor.player.layers[0].mask = BoneMask::from_iter(mask.iter().copied());
        assert_eq!(actor.step(0.0), is_found, "{mask:?}");
        for bone in BONES {
            let want = if covered.contains(&bone) { Vec3::Y } else { Vec3::X };
            assert_near(local(&actor, bone).translation, want, 1e-6);
        }
    }
}

#[test]
fn layers_apply_in_order_over_a_cross_fade() {
    let mut actor = over("", [layer("Y").weight(0.5), layer("Z").weight(0.25)]);
    actor.player.play("X", 2.0);
    actor.step(1.0);
    let want = Vec3::NEG_Y.lerp(Vec3::X, 0.5).lerp(Vec3::Y, 0.5).lerp(Vec3::Z, 0.25);
    assert_near(actor.at(HIPS), want, 1e-6);

    actor.player.layers.remove(0);
    actor.step(0.0);
    assert_near(actor.at(HIPS), Vec3::NEG_Y.lerp(Vec3::X, 0.5).lerp(Vec3::Z, 0.25), 1e-6);
}

#[test]
fn what_a_layer_does_not_drive_shows_through() {
    let mut actor = over("X", [layer("Twist").weight(0.5)]);
    actor.step(1.0);
    let leg = local(&actor, LEG);
    assert_near(leg.translation, Vec3::X, 0.0);
    assert!(degrees_between(leg.rotation, Quat::from_rotation_y(30_f32.to_radians())) < 0.02);
}

#[test]
fn an_additive_layer_adds_the_change_since_its_first_frame() {
    for weight in [0.25, 1.0] {
        let mut actor = over("Twist", [layer("Flinch").blend(LayerBlend::Additive).weight(weight)]);
        actor.step(1.0);
        let leg = local(&actor, LEG);
        let want = Quat::from_rotation_y(60_f32.to_radians())
            * Quat::from_rotation_x((40.0 * weight).to_radians());
        assert!(degrees_between(leg.rotation, want) < 0.03, "at weight {weight}");
        assert_near(leg.translation, Vec3::NEG_Y + Vec3::Z * weight, 1e-6);
        assert_near(leg.scale, Vec3::splat(1.0 + 0.5 * weight), 1e-6);
    }
}

#[test]
fn a_layer_with_nothing_to_show_leaves_the_base_bit_for_bit() {
    let additive = layer("Flinch").blend(LayerBlend::Additive);
    for (idle, is_found) in [
        (layer("Flinch").weight(0.0), true),
        (layer("Flinch").weight(-1.0), true),
        (layer("Flinch").weight(f32::NAN), true),
        (additive.clone().weight(0.0), true),
        (additive.speed(0.0), true),
        (layer(""), true),
        (layer("Flinsh"), false),
    ] {
        let (mut plain, mut layered) = (over("Twist", []), over("Twist", [idle.clone()]));
        for _ in 0..10 {
            plain.step(0.13);
            assert_eq!(layered.step(0.13), is_found);
            assert_eq!(bits(&layered), bits(&plain), "{idle:?}");
        }
    }
}

#[test]
fn a_layer_keeps_its_own_time_even_unseen() {
    let hidden = || layer("Y").time(0.5).weight(0.0);
    for (layer, want) in
        [(hidden(), 0.75), (hidden().looping(false), 2.0), (hidden().speed(-1.0), 0.25)]
    {
        let mut actor = actor(AnimationPlayer::new().clip("X").speed(0.0).layers([layer]));
        (0..9).for_each(|_| assert!(actor.step(0.25)));
        actor.player.layers[0].weight = 7.0;
        actor.step(0.0);
        assert_near(actor.at(HIPS), Vec3::Y * want, 1e-6);
    }
}

#[test]
fn bad_numbers_in_a_layer_poison_nothing() {
    for bad in [f32::NAN, f32::INFINITY] {
        let mut actor = over("X", [layer("Y").time(bad).speed(bad)]);
        actor.step(0.25);
        assert_near(actor.at(HIPS), Vec3::ZERO, 0.0);
        actor.player.layers[0].speed = 1.0;
        actor.step(0.25);
        assert_near(actor.at(HIPS), Vec3::Y * 0.25, 1e-6);
    }
}

#[test]
fn the_player_alone_is_a_snapshot_of_its_layers() {
    let flinch = layer("Flinch").blend(LayerBlend::Additive).speed(1.7);
    let mut original = over("Twist", [layer("Y").mask(["Arm"]).weight(0.3), flinch]);
    original.step(0.4);
    let mut other = over("Z", [layer("X").mask(["Leg"])]);
    other.step(0.9);
    other.player = original.player.clone();
    for _ in 0..20 {
        original.step(0.1);
        other.step(0.1);
        assert_eq!(bits(&other), bits(&original));
    }
}

#[test]
fn a_layer_loses_its_travel_with_the_players_and_adds_none() {
    for (motion, want) in [(RootMotion::Keep, Vec3::Z), (RootMotion::Apply, Vec3::ZERO)] {
        let mut actor = actor(AnimationPlayer::new().root_motion(motion).layers([layer("Z")]));
        assert_eq!(actor.player.travel(&actor.model, 1.0).translation, Vec3::ZERO);
        actor.step(1.0);
        assert_near(actor.at(HIPS), want, 1e-6);
    }
}

#[test]
fn a_layers_fields_are_reached_by_path() {
    let mut player = AnimationPlayer::new().layers([layer("X")]);
    player.set("layers.0.mask", &Value::List(vec!["Arm".into(), "Hand".into()])).unwrap();
    player.set("layers.0.mask.1", &"Leg".into()).unwrap();
    player.set("layers.0.blend", &"Additive".into()).unwrap();
    assert_eq!(player.layers, [layer("X").mask(["Arm", "Leg"]).blend(LayerBlend::Additive)]);
    assert_eq!(player.get("layers.0.mask.0"), Ok("Arm".into()));
}

//! Characters that share a batch, and play different clips.

use fastrand::Rng;
use ik_core::glam::{Vec3, vec3};
use ik_core::{
    AnimationLayer, AnimationPlayer, Interpolation, NoPhysics, Node, RootMotion, Simd, Solver,
    Track, Transform,
};

use crate::{Actor, rotation_track, translation_track};

const DT: f32 = 1.0 / 60.0;
const CLIPS: [&str; 4] = ["March", "Wave", "Swell", ""];
const JOINTS: usize = 4;

/// Its clips drive different channels of different bones, and one has constant tracks.
fn actor() -> Actor {
    let parents = [None, Some(0), Some(1), Some(0)];
    let nodes = parents.map(|parent| Node::new("", parent, Transform::at(vec3(0.1, 0.9, 0.0))));
    let march = [
        translation_track(0, Vec3::Y, vec3(0.0, 1.1, 3.0), 2.0),
        rotation_track(3, Vec3::X, -40.0, 40.0),
    ];
    let wave = [rotation_track(1, Vec3::Z, 0.0, 170.0), rotation_track(2, Vec3::Y, 30.0, 30.0)];
    let sizes = [Vec3::ONE, vec3(2.0, 1.0, 0.5)];
    let swell = [
        Track::scale(1, Interpolation::Linear, vec![0.0, 0.7], &sizes),
        translation_track(3, Vec3::X, Vec3::X, 0.7),
    ];
    let clips = [("March", &march[..]), ("Wave", &wave), ("Swell", &swell)];
    Actor::new(nodes.into(), &clips, AnimationPlayer::new())
}

fn direct(actor: &mut Actor, rng: &mut Rng) {
    let (clip, player) = (CLIPS[rng.usize(..CLIPS.len())], &mut actor.player);
    match rng.u8(..30) {
        0..3 => *player = AnimationPlayer::new().clip(clip).time(rng.f32()).speed(rng.f32() * 3.0),
        3 => player.play(clip, 0.1),
        4 => player.layers = vec![AnimationLayer::new().clip(clip).weight(0.5)],
        5..8 => player.root_motion = RootMotion::Strip,
        8 => actor.character.authored_mut()[rng.usize(..JOINTS)].translation.x = rng.f32(),
        _ => {}
    }
}

fn bits(actor: &Actor) -> [[u32; 12]; JOINTS] {
    std::array::from_fn(|joint| actor.character.world(joint).to_cols_array().map(f32::to_bits))
}

#[test]
fn each_has_the_bits_that_it_has_alone_whatever_its_neighbours_play() {
    for simd in [Simd::Auto, Simd::Baseline] {
        let (mut solver, mut rng) = (Solver::new(), Rng::with_seed(3));
        solver.set_simd(simd);
        let mut crowd = vec![actor(); 19];
        for frame in 0..200 {
            crowd.iter_mut().for_each(|actor| direct(actor, &mut rng));
            let mut apart = crowd.clone();
            for Actor { character, animation, player, .. } in &mut crowd {
                character.play(*animation, player, DT);
            }
            solver.solve(crowd.iter_mut().map(|actor| &mut actor.character), &NoPhysics, DT);
            for (number, (together, alone)) in crowd.iter().zip(&mut apart).enumerate() {
                alone.step(DT);
                assert!(bits(together) == bits(alone), "{simd:?}: {number} in frame {frame}");
            }
        }
    }
}

/// A layer moves a character from the lane path to the scalar blending path.
#[test]
fn bones_that_a_layer_does_not_drive_keep_the_bits_of_the_clip() {
    for (clip, root_motion) in [("March", RootMotion::Strip), ("Swell", RootMotion::Keep)] {
        let mut plain = actor();
        plain.player = AnimationPlayer::new().clip(clip).root_motion(root_motion);
        let mut layered = plain.clone();
        layered.player.layers = vec![AnimationLayer::new().clip("Wave")];
        for _ in 0..90 {
            plain.step(DT);
            layered.step(DT);
            assert_eq!(
                [0, 3].map(|joint| bits(&plain)[joint]),
                [0, 3].map(|joint| bits(&layered)[joint])
            );
            assert_ne!(bits(&plain)[2], bits(&layered)[2]);
        }
    }
}

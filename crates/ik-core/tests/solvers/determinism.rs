//! The same inputs give the same bits.

use fastrand::Rng;
use ik_core::{
    BoneCloth, CopyRotation, CustomStep, FootIk, FootMode, LookAt, Simd, Soft, Solver, SpringBones,
    SpringCollider, Transform, TwoBoneIk, Wind,
};

use crate::support::*;

const FRAMES: usize = 120;
/// Two full batches and a part of one.
const CROWD: usize = 21;

/// A person whose settings, pose and bad inputs are all derived from a seed.
#[derive(Clone)]
struct Actor {
    puppet: Puppet,
    rng: Rng,
    seed: u64,
}

fn crowd() -> Vec<Actor> {
    let puppet = busiest_person();
    let actor = |seed| Actor { puppet: puppet.clone(), rng: Rng::with_seed(seed), seed };
    (0..CROWD as u64).map(actor).collect()
}

impl Actor {
    fn is_broken(&self) -> bool {
        self.seed % 5 == 4
    }

    fn act(&mut self, frame: usize) {
        if frame == 0 || self.rng.u8(..10) == 0 {
            self.change_settings();
        }
        let (broken, Self { puppet, rng, seed }) = (self.is_broken(), self);
        for local in &mut puppet.character.authored_mut()[2..] {
            local.rotation *= turn(rng.direction(), 2.0);
        }
        if *seed % 3 == 0 {
            puppet.authored("RightArm").scale = rng.vector(0.8, 1.2);
            puppet.authored("LeftThigh").scale = rng.vector(0.9, 1.1);
        }
        puppet.settings::<TwoBoneIk>().target_position += rng.direction() * 0.03;
        let position = if broken && rng.bool() { Vec3::NAN } else { rng.vector(-0.2, 0.2) };
        let heading = turn(Vec3::Y, [0.0, rng.between(-40.0, 40.0)][*seed as usize % 2]);
        puppet.character.set_placement(Transform::at(position).with_rotation(heading));
        puppet.character.set_wind((*seed % 4 != 0).then(|| Wind::new().seed(*seed as u32)));
        if broken {
            puppet.authored("Spine").scale.x = [f32::NAN, 0.0, 3e30, 1.0][rng.usize(..4)];
        }
    }

    fn change_settings(&mut self) {
        let Self { puppet, rng, .. } = self;
        let weights = [(); 3].map(|()| [0.0, 0.4, 1.0, 1.0][rng.usize(..4)]);
        let directions = [(); 2].map(|()| [Vec3::ZERO, rng.direction()][rng.usize(..2)]);
        *puppet.settings() = TwoBoneIk::new()
            .target_position(vec3(-0.2, 1.4, 0.0) + rng.vector(-0.5, 0.5))
            .pole_direction(directions[0])
            .soft([Soft::Off, Soft::SINE, Soft::EXPONENTIAL][rng.usize(..3)])
            .keep_end_rotation(rng.bool())
            .match_target_rotation(rng.bool())
            .weight(weights[0]);
        *puppet.settings() = LookAt::new()
            .target_position(rng.direction() * 9.0)
            .world_up(directions[1])
            .max_angle(rng.between(20.0, 200.0))
            .turn_speed([0.0, 400.0][rng.usize(..2)])
            .weight(weights[1]);
        *puppet.settings() = FootIk::new()
            .mode(FootMode::Simple)
            .smoothing([0.0, 15.0][rng.usize(..2)])
            .teleport_distance(rng.between(0.1, 0.6))
            .align_to_ground(rng.bool())
            .weight(weights[2]);
        let spring: &mut SpringBones = puppet.settings();
        (spring.stiffness, spring.max_angle) =
            (rng.between(0.0, 900.0), [30.0, 180.0][rng.usize(..2)]);
        (spring.teleport_distance, spring.weight) = (rng.between(0.1, 0.6), weights[0]);
        (spring.follow_parent, spring.joints_only) = (rng.bool(), rng.bool());
        let cloth: &mut BoneCloth = puppet.settings();
        (cloth.travel_inertia, cloth.turn_inertia) = (weights[1], weights[2]);
        (cloth.stretch, cloth.follow_parent) = (rng.between(0.0, 0.5), rng.bool());
        puppet.settings::<SpringCollider>().inside = rng.u8(..4) == 0;
        let copy: &mut CopyRotation = puppet.settings();
        (copy.x, copy.z, copy.weight) = (rng.bool(), rng.bool(), weights[1]);
        puppet.settings::<CustomStep>().weight = weights[2];
        puppet.character.character_settings_mut().length_scale = rng.between(0.8, 1.2);
    }
}

/// The seed and pose bits of each actor with valid input, in each frame. The actors are shuffled
/// between frames.
fn play(actors: &mut [Actor], simd: Simd, frames: std::ops::Range<usize>) -> Vec<Recording> {
    let (mut solver, mut rng, mut recordings) = (Solver::new(), Rng::with_seed(10), Vec::new());
    solver.set_simd(simd);
    for frame in frames {
        rng.shuffle(actors);
        actors.iter_mut().for_each(|actor| actor.act(frame));
        let dt = [DT, 0.0, 0.047][frame % 3];
        solver.solve(actors.iter_mut().map(|actor| &mut actor.puppet.character), &hillside(), dt);
        let valid = actors.iter().filter(|actor| !actor.is_broken());
        recordings.extend(valid.map(|actor| (frame, actor.seed, bits(&actor.puppet.character))));
    }
    recordings
}

/// A frame number, an actor's seed, and the bits of its pose.
type Recording = (usize, u64, Vec<u32>);

#[track_caller]
fn assert_same_recordings(mut got: Vec<Recording>, mut want: Vec<Recording>) {
    got.sort();
    want.sort();
    assert!(!want.is_empty() && got.len() == want.len());
    for (got, want) in got.iter().zip(&want) {
        assert!(got == want, "actor {} differs in frame {}", want.1, want.0);
    }
}

#[test]
fn every_instruction_set_gives_the_same_bits() {
    for simd in [Simd::Auto, Simd::Baseline] {
        assert_same_recordings(
            play(&mut crowd(), simd, 0..FRAMES),
            play(&mut crowd(), Simd::Off, 0..FRAMES),
        );
    }
}

#[test]
fn character_alone_has_the_same_bits_as_among_nan_and_unlike_neighbours() {
    let alone = crowd().into_iter().flat_map(|actor| play(&mut [actor], Simd::Auto, 0..FRAMES));
    assert_same_recordings(play(&mut crowd(), Simd::Auto, 0..FRAMES), alone.collect());
}

#[test]
fn replay_from_a_clone_gives_the_same_bits() {
    let mut actors = crowd();
    play(&mut actors, Simd::Auto, 0..40);
    let mut snapshot = actors.clone();
    let first = play(&mut actors, Simd::Auto, 40..FRAMES);
    assert_same_recordings(play(&mut snapshot, Simd::Auto, 40..FRAMES), first);
}

#[test]
fn state_that_is_restored_in_every_frame_changes_no_bit() {
    let (mut steady, mut restored) = (crowd(), crowd());
    for frame in 0..FRAMES {
        for actor in &mut restored {
            // Restore onto a character that has never run, so that only the saved bytes carry over.
            let (saved, old) = (actor.puppet.saved(), &actor.puppet.character);
            let mut new = busiest_person();
            new.character
                .authored_mut()
                .iter_mut()
                .enumerate()
                .for_each(|(joint, local)| *local = *old.authored(joint));
            new.character.character_settings_mut().clone_from(old.character_settings());
            actor.puppet.copy_settings_to::<TwoBoneIk>(&mut new);
            actor.puppet.copy_settings_to::<LookAt>(&mut new);
            actor.puppet.copy_settings_to::<FootIk>(&mut new);
            actor.puppet.copy_settings_to::<SpringBones>(&mut new);
            actor.puppet.copy_settings_to::<BoneCloth>(&mut new);
            actor.puppet.copy_settings_to::<SpringCollider>(&mut new);
            actor.puppet.copy_settings_to::<CopyRotation>(&mut new);
            actor.puppet.copy_settings_to::<CustomStep>(&mut new);
            new.restore(&saved);
            actor.puppet = new;
        }
        let [want, got] =
            [&mut steady, &mut restored].map(|actors| play(actors, Simd::Auto, frame..frame + 1));
        assert_same_recordings(got, want);
    }
}

impl Puppet {
    fn copy_settings_to<C: ik_core::Settings>(&mut self, other: &mut Self) {
        other.settings::<C>().clone_from(self.settings());
    }
}

//! What a level of detail skips, and how it fades back in.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use ik_core::{Cast, Caster, Hit};
use ik_world::glam::{Affine3, Vec3};
use ik_world::hecs::Entity;
use ik_world::*;

use crate::support::*;

/// A floor at 15 cm that counts its casts.
#[derive(Default)]
struct Floor(AtomicUsize);

impl Ground for Floor {
    fn cast(&self, caster: &Caster, casts: &[Cast], hits: &mut [Option<Hit>]) {
        self.0.fetch_add(casts.len(), Relaxed);
        FlatGround::at(0.15).cast(caster, casts, hits);
    }
}

struct Dancer {
    app: TestApp,
    root: Entity,
    floor: Floor,
}

impl Dancer {
    /// A character that runs in place, with springs and foot IK.
    fn new(lod: Lod) -> Self {
        let mut app = TestApp::default();
        let (root, bones) =
            (app.top("Hero", Vec3::ZERO), PackedModel::new(&ik_samples::tasselled().into()));
        let player = AnimationPlayer::new().clip("Run");
        app.put_all(root, (bones, player, FootIk::new(), lod, BoneMatrices::default()));
        add_packed_springs(&mut app.world, root).unwrap();
        Self { app, root, floor: Floor::default() }
    }

    fn step_by(&mut self, dt: f32) -> Vec<Affine3> {
        self.app.ik.update(&mut self.app.world, &self.floor, dt);
        self.app.edit::<BoneMatrices>(self.root).get().to_vec()
    }

    fn play(&mut self, frames: usize) -> Vec<Vec<Affine3>> {
        (0..frames).map(|_| self.step_by(DT)).collect()
    }

    fn set(&mut self, lod: Lod) {
        self.app.put(self.root, lod);
    }
}

fn gap(one: &[Affine3], other: &[Affine3]) -> f32 {
    one.iter().zip(other).map(|(a, b)| a.translation.distance(b.translation)).fold(0.0, f32::max)
}

fn largest_jump(poses: &[Vec<Affine3>]) -> f32 {
    poses.windows(2).map(|pair| gap(&pair[0], &pair[1])).fold(0.0, f32::max)
}

#[test]
fn every_nth_frame_is_solved_at_its_phase_over_the_time_between() {
    let (mut rare, mut slow) = (Dancer::new(Lod::new().every(4).phase(7)), Dancer::new(Lod::new()));
    let poses = rare.play(40);
    for frame in 1..40 {
        if frame % 4 == 3 {
            assert!(gap(&poses[frame], &slow.step_by(4.0 * DT)) < 1e-3, "frame {frame}");
        } else {
            assert!(poses[frame] == poses[frame - 1], "frame {frame}");
        }
    }
}

#[test]
fn an_output_that_one_peer_adds_changes_no_running_state() {
    let [mut peer, mut other] = [(); 2].map(|()| Dancer::new(Lod::new().every(4)));
    let _ = (peer.play(6), other.play(6));
    peer.app.put(peer.root, SolvedPose::default());
    let _ = (peer.play(1), other.play(1));
    assert!(peer.app.edit::<SolvedPose>(peer.root).get()[1] != Transform::IDENTITY);
    assert!(peer.play(12)[1..] == other.play(12)[1..]);
}

#[test]
fn what_is_dropped_is_gone_once_it_has_faded() {
    let (mut full, mut dropped) = (Dancer::new(Lod::new()), Dancer::new(Lod::new()));
    full.app.take::<FootIk>(full.root);
    full.app.put(full.root, CharacterSettings::new().spring_weight(0.0));
    assert!(gap(&full.play(20)[19], &dropped.play(20)[19]) > 0.1);

    dropped.set(Lod::new().springs(false).rays(false));
    let _ = (full.play(16), dropped.play(16));
    let casts = dropped.floor.0.load(Relaxed);
    assert!(full.play(5) == dropped.play(5));
    assert!(casts > 0 && dropped.floor.0.load(Relaxed) == casts);
}

#[test]
fn dropped_fingers_rest_and_the_hand_plays_on() {
    let (mut full, mut dropped) = (Dancer::new(Lod::new()), Dancer::new(Lod::new().fingers(false)));
    let [full, dropped] = [&mut full, &mut dropped].map(|dancer| {
        dancer.app.put(dancer.root, SolvedPose::default());
        dancer.play(5);
        dancer.app.edit::<SolvedPose>(dancer.root).get().to_vec()
    });
    let model = ik_samples::tasselled();
    let [hand, finger] = ["LeftHand", "LeftHandIndex2"].map(|name| model.find_node(name).unwrap());
    let rest = model.skeleton().nodes()[finger].rest.rotation;
    assert_eq!(dropped[hand], full[hand]);
    assert!(
        dropped[finger].rotation.abs_diff_eq(rest, 1e-6)
            && !full[finger].rotation.abs_diff_eq(rest, 0.01)
    );
}

#[test]
fn nothing_pops_as_it_goes_or_comes_back() {
    // Standing, so that a pop is not lost in the clip's own motion.
    let standing = |lod: &Lod| {
        let mut dancer = Dancer::new(lod.clone());
        dancer.app.edit::<AnimationPlayer>(dancer.root).speed = 0.0;
        let mut poses = dancer.play(150).split_off(149);
        for change in [lod.clone().springs(false).rays(false).fingers(false), lod.clone()] {
            dancer.set(change);
            poses.extend(dancer.play(30));
        }
        largest_jump(&poses)
    };
    let (faded, cut) = (standing(&Lod::new()), standing(&Lod::new().fade(0.0)));
    assert!(cut > 0.1 && faded < cut / 5.0, "{faded} against {cut}");
}

#[test]
fn a_sleeper_keeps_its_pose_casts_nothing_and_wakes_from_where_it_was() {
    let (mut sleeper, mut awake) = (Dancer::new(Lod::new()), Dancer::new(Lod::new()));
    for dancer in [&mut sleeper, &mut awake] {
        dancer.app.put(dancer.root, CharacterSettings::new().spring_weight(0.0));
    }
    let usual = awake.play(120);
    sleeper.play(20);
    sleeper.set(Lod::new().asleep(true));
    let (dozed, casts) = (sleeper.step_by(DT), sleeper.floor.0.load(Relaxed));
    assert!(sleeper.play(20).iter().all(|pose| *pose == dozed));
    assert_eq!(sleeper.floor.0.load(Relaxed), casts);

    sleeper.set(Lod::new());
    let woken = sleeper.play(79);
    assert!(gap(&dozed, &usual[41]) > 0.4 && gap(&dozed, &woken[0]) < 0.03);
    assert!(gap(&woken[78], &usual[119]) < 1e-3);
}

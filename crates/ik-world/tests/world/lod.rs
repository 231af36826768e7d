//! What a level of detail skips, and how it fades back in.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use ik_core::{Cast, Caster, Hit};
use ik_world::glam::{Affine3, Affine3A, Quat, Vec3};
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
fn every_nth_frame_is_solved_over_the_time_between_and_shown_before_the_next() {
    let (mut rare, mut slow) = (Dancer::new(Lod::new().every(4).phase(8)), Dancer::new(Lod::new()));
    let poses = rare.play(40);
    for solve in (0..40).step_by(4) {
        let solved = slow.step_by(if solve == 0 { DT } else { 4.0 * DT });
        assert!(gap(&poses[solve + 3], &solved) < 1e-3, "frame {solve}");
    }
}

#[test]
fn frames_between_solves_move_as_evenly_as_solved_ones() {
    let [full, rare] = [Lod::new(), Lod::new().every(4)].map(|lod| {
        let poses = Dancer::new(lod.springs(false)).play(120).split_off(20);
        let steps = Vec::from_iter(poses.windows(2).map(|pair| gap(&pair[0], &pair[1])));
        (steps.iter().copied().fold(f32::MAX, f32::min), largest_jump(&poses))
    });
    assert!(rare.0 > 0.5 * full.0 && rare.1 < 1.1 * full.1, "{rare:?} against {full:?}");
}

#[test]
fn bones_and_skins_ride_on_a_root_that_moves_and_turns() {
    for lod in [Lod::new().every(5).phase(2), Lod::new().asleep(true)] {
        let [mut still, mut carried] =
            [(); 2].map(|()| Dancer::new(lod.clone().springs(false).rays(false)));
        [&mut still, &mut carried]
            .into_iter()
            .for_each(|it| it.app.put(it.root, SkinMatrices::default()));
        for frame in 0..30 {
            // It rests now and then, as a sleeper may.
            let way = (frame / 3) as f32;
            let root = Transform::at(Vec3::new(way, 0.3 * way, -way))
                .with_rotation(Quat::from_rotation_y(way));
            carried.app.put(carried.root, root);
            let ([here, there], root) =
                ([&mut still, &mut carried].map(|it| it.step_by(DT)), root.to_affine());
            let moved =
                Vec::from_iter(here.iter().map(|&bone| (root * Affine3A::from(bone)).into()));
            assert!(gap(&moved, &there) < 1e-4, "frame {frame}");
            let [here, there] =
                [&mut still, &mut carried].map(|it| it.app.edit::<SkinMatrices>(it.root).of(0)[9]);
            assert!((root * here).abs_diff_eq(there, 1e-4), "frame {frame}");
        }
    }
}

#[test]
fn a_restore_between_two_solves_shows_the_same_poses() {
    for lod in [Lod::new().every(4), Lod::new().every(7).phase(3), Lod::new().asleep(true)] {
        let (mut dancer, mut saved) = (Dancer::new(lod.clone().asleep(false)), Snapshot::new());
        dancer.play(9);
        dancer.set(lod.clone());
        dancer.play(2);
        dancer.app.ik.save(&dancer.app.world, &mut saved);
        let first = dancer.play(13);
        dancer.set(Lod::new());
        dancer.play(5);
        dancer.set(lod);
        dancer.app.ik.restore(&mut dancer.app.world, &saved).unwrap();
        assert!(dancer.play(13) == first);
    }
}

#[test]
fn every_level_keeps_the_footsteps_and_each_casts_fewer_rays() {
    let levels = [
        Lod::new(),
        Lod::new().planted_feet(false),
        Lod::new().planted_feet(false).every(3),
        Lod::new().rays(false),
    ];
    let runs = levels.map(|lod| {
        let (mut dancer, mut plants) = (Dancer::new(lod), 0);
        dancer.app.put(dancer.root, AnimationPlayer::new().clip("Walk"));
        for frame in 0..315 {
            let along = ik_samples::WALK_SPEED * DT * frame as f32;
            dancer.app.put(dancer.root, Transform::at(Vec3::new(0.0, 0.15, along)));
            dancer.step_by(DT);
            dancer.app.ik.foot_events(|_, event| {
                assert!(
                    (event.position.y - 0.15).abs() < 1e-3
                        && (event.position.z - along).abs() < 0.7
                );
                plants += i32::from(event.kind == FootEventKind::Plant && frame >= 15);
            });
        }
        (plants, dancer.floor.0.load(Relaxed))
    });
    // The clip takes two steps a second.
    assert!(runs.iter().all(|&(plants, _)| (plants - 10).abs() <= 1), "{runs:?}");
    assert!(runs.is_sorted_by(|more, fewer| more.1 > fewer.1) && runs[3].1 == 0, "{runs:?}");
}

#[test]
fn simple_feet_stand_where_planted_ones_do() {
    let [planted, simple] = [Lod::new(), Lod::new().planted_feet(false)].map(|lod| {
        let mut dancer = Dancer::new(lod.springs(false));
        dancer.app.put(dancer.root, AnimationPlayer::new().clip("Idle").speed(0.0));
        dancer.play(60).remove(59)
    });
    let ankle = ik_samples::tasselled().find_node("LeftFoot").unwrap();
    assert!(gap(&planted, &simple) < 1e-3 && simple[ankle].translation.y > 0.2);
}

#[test]
fn levels_follow_the_nearest_viewpoint_without_flicker() {
    let mut app = TestApp::default();
    let (camera, level) = (app.top("Camera", Vec3::ZERO), app.top("Level", Vec3::X * 100.0));
    let extra = app.world.spawn((Transform::IDENTITY, Parent(level), Lod::new().asleep(true)));
    app.put(camera, LodViewpoint::new());
    let level_at = |app: &mut TestApp, distance: f32| {
        app.put(extra, Transform::at(Vec3::X * (distance - 100.0)));
        set_lod_by_distance(&mut app.world);
        let lod = app.edit::<Lod>(extra);
        assert!(lod.asleep);
        (lod.every, [lod.fingers, lod.planted_feet, lod.springs, lod.rays])
    };
    assert_eq!(level_at(&mut app, 500.0), (8, [false; 4]));
    assert_eq!(level_at(&mut app, 50.0), (4, [false, false, false, true]));
    assert_eq!(level_at(&mut app, 21.0), (2, [false, false, true, true]));
    assert_eq!(level_at(&mut app, 19.0), (1, [false, true, true, true]));
    assert_eq!(level_at(&mut app, 21.0), (1, [false, true, true, true]));
    assert_eq!(level_at(&mut app, 23.0), (2, [false, false, true, true]));
    app.world.spawn((Transform::at(Vec3::X * 495.0), LodViewpoint::new()));
    assert_eq!(level_at(&mut app, 500.0), (1, [true; 4]));
}

#[test]
fn a_viewpoint_on_a_socket_is_where_its_bone_is() {
    let mut app = TestApp::default();
    let giant = app.top("Giant", Vec3::ZERO);
    app.edit::<Transform>(giant).scale = Vec3::splat(40.0);
    app.put(giant, PackedModel::new(&MANNEQUIN));
    let head = Socket(MANNEQUIN.find_node("Head").unwrap());
    app.world.spawn((Parent(giant), head, Transform::IDENTITY, LodViewpoint::new()));
    let [on_foot, on_shoulder] =
        [0.0, 60.0].map(|height| app.world.spawn((Transform::at(Vec3::Y * height), Lod::new())));
    set_lod_by_distance(&mut app.world);
    assert_eq!(app.edit::<Lod>(on_shoulder).every, 1);
    assert!(app.edit::<Lod>(on_foot).every > 1);
}

#[test]
fn levels_by_distance_spread_a_crowd_over_the_frames() {
    let mut world = hecs::World::new();
    world.spawn((Transform::at(Vec3::X * 500.0), LodViewpoint::new()));
    for _ in 0..400 {
        world.spawn((Transform::IDENTITY, Lod::new()));
        (1..64).for_each(|_| _ = world.spawn(()));
    }
    set_lod_by_distance(&mut world);
    let mut due = [0; 8];
    world.query_mut::<&Lod>().into_iter().for_each(|lod| due[lod.phase as usize % 8] += 1);
    assert!(due.iter().all(|count| (40..=60).contains(count)), "{due:?}");
}

#[test]
fn an_output_that_one_peer_adds_changes_no_running_state() {
    let [mut peer, mut other] = [(); 2].map(|()| Dancer::new(Lod::new().every(4)));
    let _ = (peer.play(6), other.play(6));
    peer.app.put(peer.root, SolvedPose::default());
    let _ = (peer.play(1), other.play(1));
    assert!(peer.app.edit::<SolvedPose>(peer.root).get()[1] != Transform::IDENTITY);
    assert!(peer.play(12) == other.play(12));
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

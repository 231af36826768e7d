use glam::Vec2;
use ik_core::Mover;
use ik_scene::Measure;

use super::*;

const IDLE: Controls = Controls { stick: Vec2::ZERO, run: false, jump: false };
const AHEAD: Controls = Controls { stick: Vec2::Y, ..IDLE };

/// A session that plays a hero with these components on a floor.
fn playing(components: &str) -> (Session, TempDir) {
    let (mut session, folder) = open(&format!(
        r#"Scene(entities: [
            (position: (0, -0.5, 0), components: [Collider(shape: Box(size: (24, 1, 24)))]),
            (name: "Hero", model: "builtin:mannequin", components: [{components}]),
        ])"#
    ));
    assert_eq!(session.errors().next().map(ToString::to_string), None);
    session.play_or_pause();
    (session, folder)
}

#[test]
fn the_stick_walks_runs_and_jumps_relative_to_the_camera() {
    let (mut session, _folder) = playing("Mover()");
    session.camera.turn(Vec2::new(100.0, 20.0));
    let camera = session.camera.camera([1, 1], 0.0);
    let away = (camera.focus - camera.eye).with_y(0.0).normalize();
    let run_right = Controls { stick: Vec2::X, run: true, jump: false };
    let moves = [(AHEAD, away * 1.4), (run_right, away.cross(Vec3::Y) * 4.0), (IDLE, Vec3::ZERO)];
    for (controls, velocity) in moves {
        session.play_frames(40, controls);
        let start = session.at("Hero");
        session.play_frames(30, controls);
        assert_near((session.at("Hero") - start) * 2.0, velocity, 0.2);
    }
    session.play_frames(1, Controls { jump: true, ..IDLE });
    session.play_frames(15, IDLE);
    assert!(session.at("Hero").y > 0.3);
    session.play_frames(90, IDLE);
    assert!(session.at("Hero").y.abs() < 0.05);
}

#[test]
fn leaving_play_restores_the_authored_pose() {
    let (mut session, _folder) = playing("Mover(), Locomotion(clips: [\"Idle\", \"Walk\"])");
    let authored = session.shown.frame.poses.clone();
    session.play_frames(30, AHEAD);
    assert_ne!(session.shown.frame.poses, authored);
    session.stop();
    assert_eq!(session.shown.frame.poses, authored);
    assert!(!session.editor.has_unsaved_edits());
}

#[test]
fn scrubbing_back_shows_what_was_played_and_new_input_replaces_the_future() {
    let (mut session, _folder) = playing("Mover(), Locomotion(clips: [\"Idle\", \"Walk\"])");
    session.play_frames(40, AHEAD);
    session.play_or_pause();
    let (frame, poses) = (session.cursor(), session.shown.frame.poses.clone());
    session.play_or_pause();
    session.play_frames(40, AHEAD);
    let far = session.at("Hero");

    session.seek(frame);
    session.settle();
    assert_eq!(session.shown.frame.poses, poses);
    // Comparing loads the scene again, so this moment is replayed from the log.
    session.set_extras(Extras { compares: true, measures: false });
    session.settle();
    assert_eq!(session.shown.frame.poses, poses);

    session.play_or_pause();
    session.play_frames(40, Controls { stick: Vec2::NEG_Y, ..IDLE });
    assert!(session.at("Hero").length() < 0.4 * far.length());
}

#[test]
fn slow_motion_shows_moments_between_steps() {
    let (mut session, _folder) = playing("Motion(velocity: (6, 0, 0))");
    session.speed = 0.25;
    for frame in 1..10 {
        session.play_frames(1, IDLE);
        assert_near(session.at("Hero"), Vec3::X * 0.025 * frame as f32, 1e-5);
    }
}

#[test]
fn an_edit_shows_at_once_in_play_and_in_a_pause_and_outlasts_both() {
    let (mut session, _folder) = open(REACH);
    session.play_or_pause();
    session.play_frames(10, IDLE);
    session.edit_once("Ball", Edit::Move(Vec3::Y * 0.1));
    session.play_frames(2, IDLE);
    assert_near(session.at("RightHand"), [-0.3, 1.3, 0.3], 1e-4);

    session.play_or_pause();
    let foot = session.at("LeftFoot");
    session.edit_once("Ball", Edit::Move(Vec3::Y * 0.1));
    assert_near(session.at("RightHand"), [-0.3, 1.4, 0.3], 1e-4);
    assert_eq!(session.at("LeftFoot"), foot);
    session.stop();
    assert_near(session.at("RightHand"), [-0.3, 1.4, 0.3], 1e-4);
}

#[test]
fn a_click_on_the_ground_sends_the_agent_there() {
    let (mut session, _folder) = playing("Mover(driver: Ai), NavAgent()");
    assert!(session.click(Vec3::new(0.0, 2.0, 1.0), Vec3::new(1.0, -1.0, 0.0).normalize(), false));
    session.play_frames(240, IDLE);
    assert_near(session.at("Hero"), [2.0, 0.0, 1.0], 0.35);
}

#[test]
fn a_hard_click_knocks_a_ragdoll_down_along_the_ray() {
    let (mut session, _folder) = playing("AnimationPlayer(clip: \"Idle\"), Ragdoll()");
    session.play_frames(5, IDLE);
    assert!(session.click(session.at("Chest") + Vec3::Z * 3.0, Vec3::NEG_Z, true));
    let mut lowest = session.at("Head");
    for _ in 0..120 {
        session.play_frames(1, IDLE);
        lowest = if session.at("Head").y < lowest.y { session.at("Head") } else { lowest };
    }
    assert!(lowest.y < 0.4 && lowest.z < -0.5, "{lowest}");
    assert_near(session.camera.camera([1, 1], 0.0).focus, session.at("Chest"), 0.6);
}

#[test]
fn a_model_is_made_playable_in_one_undo_step() {
    let mut session = Session::open("builtin:mannequin".as_ref(), Options::default()).unwrap();
    session.make_playable();
    assert_eq!(session.errors().next().map(ToString::to_string), None);
    let start = session.at("Hero");
    session.play_or_pause();
    session.play_frames(30, IDLE);
    assert_near(session.at("Hero"), start, 0.02);
    session.play_frames(240, Controls { stick: Vec2::X, run: true, jump: false });
    let travel = session.at("Hero") - start;
    assert!(travel.length() > 12.0 && travel.y.abs() < 0.6, "{travel}");
    session.stop();
    session.undo();
    assert!(!session.has::<Mover>() && !session.editor.has_unsaved_edits());
}

#[test]
fn the_comparison_has_no_constraints_and_a_plot_follows_the_miss() {
    let (mut session, _folder) = open(&REACH.replace("0.3))", "2))"));
    session.set_extras(Extras { compares: true, measures: true });
    session.seek(20);
    session.settle();
    let entry = session.entry(session.find("RightHand").unwrap()).unwrap();
    let hanging = session.shown.unconstrained.as_ref().unwrap().position(entry).unwrap();
    assert!(session.at("RightHand").y > hanging.y + 0.2);

    let curves = &session.playback.plots.as_ref().unwrap().curves[&Measure::ReachError];
    let [time, miss] = *curves.values().next().unwrap().back().unwrap();
    let gap = session.at("RightHand").distance(session.at("Ball"));
    assert!(
        (time - 20.0 / FPS).abs() < 1e-6 && (miss - f64::from(gap)).abs() < 1e-3,
        "{miss} {gap}"
    );
}

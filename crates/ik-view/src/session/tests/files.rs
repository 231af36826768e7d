use ik_tools::starter::Starter;

use super::*;

const BVH: &str = "HIERARCHY\nROOT Base\n{\nOFFSET 0 0 0\nCHANNELS 3 Zrotation Xrotation Yrotation\n\
    JOINT Tip\n{\nOFFSET 0 1 0\nCHANNELS 0\nEnd Site\n{\nOFFSET 0 1 0\n}\n}\n}\n\
    MOTION\nFrames: 2\nFrame Time: 1\n0 0 0\n90 0 0\n";

fn edited() -> (Session, TempDir) {
    let (mut session, folder) = open(REACH);
    session.edit_once("Ball", Edit::Move(Vec3::Y * 0.1));
    (session, folder)
}

#[test]
fn a_reload_keeps_the_camera_the_selection_and_the_time() {
    let (mut session, _folder) = open(REACH);
    session.select(session.find("RightHand"));
    session.camera.zoom(0.5);
    session.seek(30);
    session.settle();
    let eye = |session: &Session| session.camera.camera([1, 1], 0.0).eye;
    let (eye_before, foot) = (eye(&session), session.at("LeftFoot"));
    session.change_on_disk(&REACH.replace("1.2, 0.3)),", r#"1.25, 0.3)), (name: "New"),"#));
    assert_near(session.at("RightHand"), [-0.3, 1.25, 0.3], 1e-4);
    assert_eq!((eye(&session), session.at("LeftFoot")), (eye_before, foot));
    assert_eq!(session.selection(), session.find("RightHand"));
}

#[test]
fn a_broken_file_keeps_the_old_scene_until_it_is_mended() {
    let (mut session, _folder) = open(REACH);
    session.change_on_disk(&REACH.replace("TwoBoneIk", "TwoBonesIk"));
    assert_eq!(session.errors().next().unwrap().location().unwrap().line(), 4);
    assert_near(session.at("RightHand"), [-0.3, 1.2, 0.3], 1e-4);
    session.change_on_disk(&REACH.replace("1.2", "1.3"));
    assert_eq!(session.errors().count(), 0);
    assert_near(session.at("RightHand"), [-0.3, 1.3, 0.3], 1e-4);
}

#[test]
fn a_scene_that_is_broken_from_the_start_shows_once_it_is_mended() {
    let (mut session, _folder) = open("Scene(entities: [");
    assert!(!session.editor.has_unsaved_edits());
    session.play_or_pause();
    session.play_frames(3, Controls::default());
    session.stop();
    assert_eq!(session.errors().count(), 1);
    session.change_on_disk(REACH);
    assert_near(session.at("RightHand"), [-0.3, 1.2, 0.3], 1e-4);
}

#[test]
fn an_edit_that_does_not_load_keeps_the_old_scene_and_can_be_undone() {
    let (mut session, _folder) = open(REACH);
    session.edit_once("Hero", Edit::Add("Mover"));
    assert!(session.errors().next().unwrap().to_string().contains("Collider"));
    assert_near(session.at("RightHand"), [-0.3, 1.2, 0.3], 1e-4);
    session.undo();
    assert_eq!(session.errors().count(), 0);
}

#[test]
fn quitting_asks_before_edits_are_lost() {
    for (answer, has_quit, height) in
        [(Answer::Cancel, false, "1.2"), (Answer::No, true, "1.2"), (Answer::Yes, true, "1.3")]
    {
        let (mut session, _folder) = edited();
        session.leave(Next::Quit);
        assert!(!session.has_quit);
        session.answer(answer);
        assert_eq!(session.has_quit, has_quit);
        assert_eq!(session.text_on_disk(), REACH.replace("1.2", height));
    }
}

#[test]
fn an_outside_change_asks_before_either_side_is_lost() {
    let theirs = REACH.replace("1.2", "1.05");
    let (mut session, _folder) = edited();
    session.change_on_disk(&theirs);
    assert_near(session.at("Ball"), [-0.3, 1.3, 0.3], 1e-6);
    session.answer(Answer::Yes);
    assert_near(session.at("Ball"), [-0.3, 1.05, 0.3], 1e-6);

    let (mut session, _folder) = edited();
    session.change_on_disk(&theirs);
    session.answer(Answer::No);
    session.save(Next::Quit);
    assert_eq!((session.text_on_disk(), session.has_quit), (theirs, false));
    session.answer(Answer::Yes);
    assert_eq!((session.text_on_disk(), session.has_quit), (REACH.replace("1.2", "1.3"), true));
}

#[test]
fn a_model_opens_as_its_first_scene_and_a_dropped_clip_is_added_to_it() {
    let (mut session, folder) = open("Scene()");
    let [model, clip] = ["arm.bvh", "wave.bvh"].map(|name| folder.path().join(name));
    fs::write(&model, BVH).unwrap();
    fs::write(&clip, BVH.replace("90 0 0", "-90 0 0")).unwrap();
    session.drop_file(model.clone());
    session.save(Next::Stay);
    session.answer(Answer::Yes);
    let loaded = ik_scene::load_model(&model, &Options::default()).unwrap().model;
    assert_eq!(session.file(), folder.path().join("arm.ron"));
    assert_eq!(session.text_on_disk(), Starter::new(&loaded, "arm.bvh").text);

    session.drop_file(clip);
    let owner = session.focus().unwrap().item;
    session.edit(owner, set("AnimationPlayer", "clip", "wave"));
    session.end_step();
    session.seek(30);
    session.settle();
    let direction = (session.at("Tip") - session.at("Base")).normalize();
    assert_near(direction, Vec3::new(1.0, 1.0, 0.0).normalize(), 1e-3);
}

#[test]
fn a_changed_model_is_read_again() {
    let (mut session, folder) = open("Scene()");
    let model = folder.path().join("arm.bvh");
    fs::write(&model, BVH).unwrap();
    session.change_on_disk(r#"Scene(entities: [(model: "arm.bvh")])"#);
    assert!(session.find("Tip").is_some());
    fs::write(&model, BVH.replace("Tip", "Finger")).unwrap();
    session.poll_files();
    assert!(session.find("Finger").is_some());
}

#[test]
fn a_dropped_file_that_is_no_model_changes_nothing() {
    let (mut session, folder) = edited();
    fs::write(folder.path().join("notes.txt"), "Buy milk.").unwrap();
    session.drop_file(folder.path().join("notes.txt"));
    assert!(session.notice.as_ref().unwrap().contains("notes.txt"));
    assert!(session.question.is_none() && session.editor.has_unsaved_edits());
}

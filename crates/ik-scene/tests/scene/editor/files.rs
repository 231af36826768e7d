use glam::Vec3;
use ik_scene::SaveError;

use super::*;
use crate::support::{assert_near, at};

#[test]
fn a_change_of_the_scene_a_profile_or_a_script_is_noticed_and_read() {
    let scene = SCENE.replace("0.3))", r#"0.3), components: [Script(path: "a.lua")])"#);
    let files = [("s.ron", &*scene), ("hero.ik.ron", PROFILE), ("a.lua", "print('one')")];
    let mut desk = Desk::with(&files);
    let changes = [("s.ron", "1.2", "1.25"), ("hero.ik.ron", "60", "5"), ("a.lua", "one", "three")];
    for (file, old, new) in changes {
        let stamps = desk.editor.file_stamps();
        assert!(!stamps.are_outdated() && !desk.editor.poll_files());
        desk.rewrite(file, old, new);
        assert!(stamps.are_outdated() && desk.editor.poll_files(), "{file}");
        let (reloaded, fresh) = (desk.editor.reload(Unsaved::Keep).unwrap(), desk.load_from_disk());
        assert_eq!((reloaded.hash(), reloaded.printed()), (fresh.hash(), fresh.printed()));
        assert_ne!(
            (reloaded.hash(), reloaded.printed()),
            (desk.scene.hash(), desk.scene.printed())
        );
        desk.scene = reloaded;
    }
}

#[test]
fn a_broken_file_gives_its_line_and_loses_no_edit() {
    let mut desk = Desk::new();
    desk.apply("Ball", Edit::Move(Vec3::Y * 0.1));
    desk.rewrite("hero.ik.ron", "max_angle", "max_angles");
    let error = desk.editor.reload(Unsaved::Keep).err().unwrap();
    assert_eq!(error.problems()[0].location().unwrap().line(), 4);
    assert_near(at(&desk.editor.load().unwrap(), "Ball"), [-0.4, 1.3, 0.3], 1e-6);

    desk.rewrite("hero.ik.ron", "max_angles", "max_angle");
    assert!(desk.editor.poll_files());
    assert_near(at(&desk.editor.reload(Unsaved::Keep).unwrap(), "Ball"), [-0.4, 1.3, 0.3], 1e-6);
}

#[test]
fn a_file_that_was_missing_is_noticed_when_it_appears() {
    let folder = folder_with(&[("s.ron", SCENE)]);
    let mut editor = Editor::new(folder.path().join("s.ron"), Options::default());
    assert!(editor.reload(Unsaved::Keep).is_err());
    fs::write(folder.path().join("hero.ik.ron"), PROFILE).unwrap();
    assert!(editor.poll_files());
    editor.reload(Unsaved::Keep).unwrap();
}

#[test]
fn values_that_changed_outside_are_overwritten_only_on_request() {
    for (file, old, new) in [("s.ron", "1.2", "1.25"), ("hero.ik.ron", "60", "5")] {
        let mut desk = Desk::new();
        desk.apply("Ball", Edit::Move(Vec3::X * 0.1));
        desk.apply("Head", set("LookAt", "max_angle", 25.0));
        desk.rewrite(file, old, new);
        let on_disk = |desk: &Desk| [desk.read("s.ron"), desk.read("hero.ik.ron")];
        let before = on_disk(&desk);
        desk.editor.poll_files();
        assert!(matches!(&desk.editor.conflicts()[..], [only] if only.ends_with(file)));

        // Keeping the edits does not yet permit the overwrite.
        desk.editor.reload(Unsaved::Keep).unwrap();
        (0..2).for_each(|_| desk.editor.undo());
        assert!(desk.editor.has_unsaved_edits());
        (0..2).for_each(|_| desk.editor.redo());
        let refusal = desk.editor.save(&desk.path("s.ron"), false);
        assert!(matches!(refusal, Err(SaveError::EditedSince(path)) if path.ends_with(file)));
        assert_eq!(on_disk(&desk), before);

        desk.editor.save(&desk.path("s.ron"), true).unwrap();
        assert_eq!(on_disk(&desk), [SCENE.replace("-0.4", "-0.3"), PROFILE.replace("60", "25")]);
    }
}

#[test]
fn discarding_takes_the_changed_file_and_keeps_the_edits_of_others() {
    let mut desk = Desk::new();
    desk.apply("Ball", Edit::Move(Vec3::X * 0.1));
    desk.apply("Head", set("LookAt", "max_angle", 25.0));
    desk.rewrite("s.ron", "1.2", "1.25");
    assert_near(at(&desk.editor.reload(Unsaved::Discard).unwrap(), "Ball"), [-0.4, 1.25, 0.3], 0.0);
    desk.save();
    assert_eq!(desk.read("hero.ik.ron"), PROFILE.replace("60", "25"));
}

#[test]
fn a_comment_that_is_written_outside_is_no_conflict_and_survives_the_save() {
    let mut desk = Desk::new();
    desk.apply("Ball", Edit::Move(Vec3::X * 0.1));
    desk.rewrite("s.ron", "Within reach.", "Just within reach.");
    desk.editor.poll_files();
    assert!(desk.editor.conflicts().is_empty());
    desk.editor.reload(Unsaved::Keep).unwrap();
    desk.save();
    assert_eq!(desk.read("s.ron"), SCENE.replace("-0.4", "-0.3").replace("Within", "Just within"));
}

#[test]
fn a_scene_that_is_saved_in_another_folder_still_finds_its_profile() {
    let mut desk = Desk::new();
    fs::create_dir(desk.path("levels")).unwrap();
    let copy = desk.path("levels/copy.ron");
    desk.editor.save(&copy, false).unwrap();
    assert_eq!(Scene::load(&copy, &Options::default()).unwrap().hash(), desk.scene.hash());
    assert_eq!(desk.editor.load().unwrap().hash(), desk.scene.hash());

    desk.apply("Ball", Edit::Move(Vec3::X * 0.1));
    desk.apply("Head", set("LookAt", "max_angle", 25.0));
    desk.editor.save(&copy, false).unwrap();
    let saved = Scene::load(&copy, &Options::default()).unwrap();
    assert_eq!(saved.hash(), desk.editor.load().unwrap().hash());
    assert_eq!(desk.read("s.ron"), SCENE);
    assert_eq!(desk.read("hero.ik.ron"), PROFILE.replace("60", "25"));
}

#[test]
fn a_new_scene_replaces_no_file_unasked_and_never_one_that_it_reads() {
    let folder = folder_with(&[("s.ron", "Scene()"), ("hero.ik.ron", PROFILE)]);
    let path = folder.path().join("s.ron");
    let mut editor = Editor::untitled(SCENE, &path, Options::default());
    editor.reload(Unsaved::Keep).unwrap();
    assert!(matches!(editor.save(&path, false), Err(SaveError::EditedSince(_))));
    assert!(editor.save(&folder.path().join("hero.ik.ron"), true).is_err());
    editor.save(&path, true).unwrap();
    assert_eq!(fs::read_to_string(path).unwrap(), SCENE);
}

#[test]
fn a_scene_that_does_not_load_is_not_saved() {
    let mut desk = Desk::new();
    desk.apply("Hero", Edit::Add("Mover"));
    let error = desk.editor.save(&desk.path("s.ron"), true).unwrap_err();
    assert!(error.to_string().contains("needs a `Collider`"), "{error}");
    assert_eq!(desk.read("s.ron"), SCENE);
}

#[test]
fn a_file_from_windows_is_edited_and_keeps_its_line_endings() {
    let windows = format!("\u{feff}{}", SCENE.replace('\n', "\r\n"));
    let utf16 = Vec::from_iter(windows.encode_utf16().flat_map(u16::to_le_bytes));
    for bytes in [windows.clone().into_bytes(), utf16] {
        let mut desk = Desk::new();
        fs::write(desk.path("s.ron"), bytes).unwrap();
        desk.editor.reload(Unsaved::Keep).unwrap();
        desk.apply("Ball", Edit::Move(Vec3::X * 0.1));
        desk.apply("LeftHand", Edit::Add("TwoBoneIk"));
        desk.save();
        assert_near(at(&desk.load_from_disk(), "Ball"), [-0.3, 1.2, 0.3], 0.0);
        let saved = desk.read("s.ron");
        assert_eq!(saved.matches('\n').count(), saved.matches("\r\n").count(), "{saved:?}");
    }
}

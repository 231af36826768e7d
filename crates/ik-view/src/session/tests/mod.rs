//! The viewer's logic, with no window.

mod files;
mod handles;
mod playing;
mod random;

use std::fs;
use std::path::PathBuf;

use glam::Vec3;
use ik_scene::edit::Edit;
use tempfile::TempDir;

use super::*;
use crate::record::set;

const REACH: &str = r#"Scene(entities: [
    (name: "Ball", position: (-0.3, 1.2, 0.3)), // The target.
    (name: "Hero", model: "builtin:mannequin", components: [AnimationPlayer(clip: "Walk")],
        bones: { "RightHand": [TwoBoneIk(target: "Ball")] }),
])"#;

/// A session on `s.ron` in a scratch folder.
fn open(text: &str) -> (Session, TempDir) {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("s.ron"), text).unwrap();
    let session = Session::open(&folder.path().join("s.ron"), Options::default()).unwrap();
    (session, folder)
}

#[track_caller]
fn assert_near(found: Vec3, expected: impl Into<Vec3>, within: f32) {
    let expected = expected.into();
    assert!(found.distance(expected) <= within, "{found} is not within {within} of {expected}");
}

impl Session {
    /// Where something is on screen.
    fn at(&self, name: &str) -> Vec3 {
        self.shown.frame.position(self.entry(self.find(name).expect(name)).unwrap()).unwrap()
    }

    fn edit_once(&mut self, name: &str, edit: Edit) {
        self.edit(self.find(name).expect(name).item, edit);
        self.end_step();
        self.settle();
    }

    /// Lets the time of this many frames pass, with the controls held.
    fn play_frames(&mut self, frames: u32, controls: Controls) {
        for _ in 0..frames {
            self.drive(controls);
            self.settle();
            self.update(1.0 / FPS);
        }
    }

    /// Finishes a replay.
    fn settle(&mut self) {
        while self.is_seeking() {
            self.update(0.0);
        }
    }

    fn file(&self) -> PathBuf {
        self.editor.path().into()
    }

    fn text_on_disk(&self) -> String {
        fs::read_to_string(self.file()).unwrap()
    }

    fn change_on_disk(&mut self, text: &str) {
        fs::write(self.file(), text).unwrap();
        self.poll_files();
        self.settle();
    }
}

//! The editor, judged by the files that it saves and by scenes that are loaded from them afresh.

mod edits;
mod every_field;
mod files;

use std::fs;
use std::path::PathBuf;

use ik_core::Value;
use ik_scene::edit::{Change, Edit, Editor, Unsaved};
use ik_scene::{Options, Scene};
use tempfile::TempDir;

use crate::support::folder_with;

const SCENE: &str = r#"// Two heroes share a profile.
Scene(
    entities: [
        (name: "Ball", position: (-0.4, 1.2, 0.3)), // Within reach.
        (
            name: "Hero",
            model: "builtin:mannequin",
            profile: "hero.ik.ron",
            bones: {
                // The hand holds the ball.
                "RightHand": [TwoBoneIk(target: "Ball", weight: 0.50)],
            },
        ),
        (name: "Twin", model: "builtin:mannequin", profile: "hero.ik.ron", position: (2, 0, 0)),
    ],
)
"#;

const PROFILE: &str = r#"// Tuned once.
Profile(
    bones: {
        "Head": [LookAt(target: "Ball", max_angle: 60)], // No owl.
    },
)
"#;

/// An editor on files in a scratch folder.
struct Desk {
    folder: TempDir,
    editor: Editor,
    scene: Scene,
}

impl Desk {
    fn new() -> Self {
        Self::with(&[("s.ron", SCENE), ("hero.ik.ron", PROFILE)])
    }

    fn with(files: &[(&str, &str)]) -> Self {
        let folder = folder_with(files);
        let mut editor = Editor::new(folder.path().join("s.ron"), Options::default());
        let scene = editor.reload(Unsaved::Keep).unwrap();
        Self { folder, editor, scene }
    }

    fn path(&self, file: &str) -> PathBuf {
        self.folder.path().join(file)
    }

    fn read(&self, file: &str) -> String {
        fs::read_to_string(self.path(file)).unwrap()
    }

    /// Changes a file as another program would.
    fn rewrite(&self, file: &str, old: &str, new: &str) {
        assert!(self.read(file).contains(old) && old.len() != new.len());
        fs::write(self.path(file), self.read(file).replace(old, new)).unwrap();
    }

    fn item(&self, name: &str) -> usize {
        self.editor.items().iter().position(|item| item.name == *name).expect(name)
    }

    /// Makes an edit an undo step of its own.
    fn apply(&mut self, name: &str, edit: Edit) -> Change {
        let change = self.editor.apply(self.item(name), edit).unwrap();
        self.editor.end_step();
        change
    }

    fn save(&mut self) {
        self.editor.save(&self.path("s.ron"), false).unwrap();
    }

    fn load_from_disk(&self) -> Scene {
        Scene::load(self.path("s.ron"), &Options::default()).unwrap()
    }
}

fn set(component: &'static str, path: &str, value: impl Into<Value>) -> Edit {
    Edit::Set { component, path: path.into(), value: value.into() }
}

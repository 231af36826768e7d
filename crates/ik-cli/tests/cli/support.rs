use std::fs;
use std::path::PathBuf;
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

pub const CROWD: &str = r#"
    (name: "Ball", position: (0, 1, 0), components: [Motion(velocity: (1, 0, 0))]),
    (components: [Collider(shape: Terrain(size: 20, height: 0.3))]),
    (name: "Hero", model: "builtin:mannequin", crowd: (count: 19),
     components: [AnimationPlayer(clip: "Walk"), FootIk()], bones: {"Head": [LookAt(target: "Ball")]})"#;

/// A scratch folder that holds `s.ron`.
pub struct Folder(TempDir);

pub struct Outcome {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Folder {
    /// The entities start on line 1.
    pub fn with_scene(entities: &str) -> Self {
        let folder = Self(TempDir::new().unwrap());
        folder.write("s.ron", &format!("Scene(entities: [{entities}])"));
        folder
    }

    pub fn path(&self, file: &str) -> PathBuf {
        self.0.path().join(file)
    }

    pub fn write(&self, file: &str, text: &str) {
        fs::create_dir_all(self.path(file).parent().unwrap()).unwrap();
        fs::write(self.0.path().join(file), text).unwrap();
    }

    pub fn read(&self, file: &str) -> String {
        fs::read_to_string(self.0.path().join(file)).unwrap()
    }

    pub fn bytes(&self, file: &str) -> Option<Vec<u8>> {
        fs::read(self.0.path().join(file)).ok()
    }

    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_ik"));
        command.args(arguments.split_whitespace()).current_dir(&self.0);
        command
    }

    pub fn ik(&self, arguments: &str) -> Outcome {
        let output = self.command(arguments).output().unwrap();
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Outcome { code: output.status.code().unwrap(), stdout, stderr }
    }

    pub fn json(&self, arguments: &str) -> Value {
        let outcome = self.ik(&format!("{arguments} --json"));
        assert_eq!(outcome.code, 0, "{}", outcome.stderr);
        serde_json::from_str(&outcome.stdout).unwrap()
    }
}

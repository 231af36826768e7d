//! All that the viewer knows and does, with no window: the document, the running scene, the
//! selection and the camera.

mod editing;
mod files;
mod frame;
mod handles;
mod input;
mod orbit;
mod playable;
mod playback;
mod playing;
mod plots;
mod selecting;
#[cfg(test)]
mod tests;

use std::path::Path;

pub use files::{Answer, Next, Question};
pub use frame::{Frame, RecordedFrame};
pub use handles::{Drag, Handle};
use ik_scene::edit::Editor;
use ik_scene::{LoadError, Options, Problem, Scene};
use ik_tools::render::View;
use ik_tools::render::drawables::Drawables;
pub use input::Controls;
pub use orbit::Orbit;
pub use playback::Playback;
pub use playing::Mode;
pub use selecting::Selection;

use self::playback::Extras;

/// Scenes are stepped at this many frames a second, whatever the display's rate.
pub const FPS: f64 = 60.0;

pub struct Session {
    pub editor: Editor,
    pub playback: Playback,
    pub drawables: Drawables,
    pub camera: Orbit,
    /// What is on screen.
    pub shown: RecordedFrame,
    /// Seconds of the scene to a second on screen.
    pub speed: f64,
    /// What the user must answer before going on.
    pub question: Option<Question>,
    /// The outcome of the last command, if that is worth a line.
    pub notice: Option<String>,
    /// Whether the window may close now.
    pub has_quit: bool,
    options: Options,
    mode: Mode,
    /// The frame on screen. It has a fraction between two steps.
    cursor: f64,
    /// Whether frames are being replayed to get to the cursor.
    is_seeking: bool,
    extras: Extras,
    selection: Option<Selection>,
    /// What the player's hands last asked for.
    last_drive: Option<input::Input>,
    /// `Some` during an undo step: whether the running scene shows all of its edits.
    is_step_shown: Option<bool>,
    /// Why the edited document does not load.
    edit_error: Option<LoadError>,
    /// Why the files on disk do not load.
    file_error: Option<LoadError>,
    /// Counts the times that `drawables` were replaced.
    generation: u64,
    /// Counts the times that `shown` was replaced.
    revision: u64,
}

impl Session {
    /// Opens a scene, or the first scene for a model. A scene that is broken opens empty, with its
    /// [`errors`](Self::errors).
    pub fn open(path: &Path, options: Options) -> Result<Self, Problem> {
        let options = options.textures(true).skin_matrices(true);
        let editor = files::editor_for(path, &options)?;
        let empty = Scene::from_text("Scene()", path, &options).expect("an empty scene loads");
        let drawables = gather(&empty, None);
        let mut session = Self {
            editor,
            playback: Playback::new(empty, Extras::default()),
            drawables,
            camera: Orbit::default(),
            shown: RecordedFrame::default(),
            speed: 1.0,
            question: None,
            notice: None,
            has_quit: false,
            options,
            mode: Mode::Editing,
            cursor: 0.0,
            is_seeking: false,
            extras: Extras::default(),
            selection: None,
            last_drive: None,
            is_step_shown: None,
            edit_error: None,
            file_error: None,
            generation: 0,
            revision: 0,
        };
        session.reload(ik_scene::edit::Unsaved::Keep);
        Ok(session)
    }

    /// Why the scene on screen is not the one in the editor or on disk.
    pub fn errors(&self) -> impl Iterator<Item = &Problem> {
        let errors = self.edit_error.iter().chain(&self.file_error);
        errors.flat_map(LoadError::problems).filter(|problem| problem.is_error())
    }

    /// Changes whenever the addresses of the drawables' meshes do.
    pub fn generation(&self) -> u64 {
        self.generation
    }

    /// Changes whenever what is on screen does.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    /// Loads the document again, and replays it up to the cursor. On an error the old scene stays.
    fn restart(&mut self) {
        match self.editor.load() {
            Ok(scene) => self.show(scene),
            Err(error) => self.edit_error = Some(error),
        }
    }

    fn show(&mut self, scene: Scene) {
        let is_first = self.shown.frame.poses.is_empty();
        self.edit_error = None;
        self.drawables = gather(&scene, Some(&self.drawables));
        self.generation += 1;
        self.playback.restart(scene, self.extras);
        self.keep_selection();
        self.capture();
        // The old picture stays during a replay, unless it is one of other entities.
        let start = self.playback.at(0.0).unwrap_or_default();
        self.is_seeking = self.cursor > 0.0;
        if !self.is_seeking || start.frame.poses.len() != self.shown.frame.poses.len() {
            self.set_shown(start);
        }
        if is_first {
            self.frame_all();
        }
    }

    /// Records the running scene's latest frame again, after a change to it.
    fn capture(&mut self) {
        self.playback.capture(&self.drawables, &self.entries_with_gizmos());
    }

    fn set_shown(&mut self, shown: RecordedFrame) {
        self.shown = shown;
        self.revision += 1;
    }
}

fn gather(scene: &Scene, earlier: Option<&Drawables>) -> Drawables {
    Drawables::new(scene, &View::default(), earlier).expect("the default view names no entity")
}

//! Applies edits, and keeps the running scene up with them.

use ik_scene::edit::{Edit, Unsaved};

use super::{Mode, Session};

impl Session {
    /// Edits an item as part of the present undo step. A refusal becomes the notice.
    pub fn edit(&mut self, item: usize, edit: Edit) {
        let change = match self.editor.apply(item, edit) {
            Ok(change) => change,
            Err(problem) => return self.notice = Some(problem.to_string()),
        };
        self.notice = None;
        // A paused scene is replayed, to show this same moment as it would have been.
        let is_at_head = self.mode != Mode::Paused && self.cursor() == self.playback.scene.frame();
        let is_live = is_at_head && self.edit_error.is_none() && self.playback.apply(&change);
        let is_live_in_play = is_live && self.mode == Mode::Playing;
        // At frame 0, the step ends with a load, which runs scripts and checks the values.
        self.is_step_shown = Some(is_live_in_play || !is_live);
        if !is_live {
            self.restart();
        } else if self.mode == Mode::Editing {
            self.capture();
            self.set_shown(self.playback.at(0.0).unwrap_or_default());
        }
    }

    /// Ends the undo step, as when the pointer is released.
    pub fn end_step(&mut self) {
        let Some(is_shown) = self.is_step_shown.take() else { return };
        self.editor.end_step();
        if !is_shown {
            self.restart();
        } else if self.mode == Mode::Playing {
            self.edit_error = self.editor.load().err();
        }
        self.retry_files();
    }

    pub fn undo(&mut self) {
        self.end_step();
        if self.editor.can_undo() {
            self.editor.undo();
            self.restart();
            self.retry_files();
        }
    }

    pub fn redo(&mut self) {
        self.end_step();
        if self.editor.can_redo() {
            self.editor.redo();
            self.restart();
            self.retry_files();
        }
    }

    /// Files may have failed to load only because of an edit that has now been mended.
    fn retry_files(&mut self) {
        if self.file_error.is_some() && self.edit_error.is_none() {
            self.reload(Unsaved::Keep);
        }
    }
}

//! Opening, reloading and saving, and the questions that come before anything is lost.

use std::path::{Path, PathBuf};

use ik_scene::edit::{Edit, Editor, Unsaved};
use ik_scene::{Cause, Options, Problem, SaveError, is_builtin, load_model, model_path, printable};
use ik_tools::starter::Starter;

use super::Session;

#[derive(Clone, Debug, PartialEq)]
pub enum Question {
    /// Whether to save the edits before they are lost.
    Unsaved(Next),
    /// Where to save the scene.
    SaveAs { path: String, then: Next },
    /// Whether saving the scene at `path` may replace `file`.
    Overwrite { path: PathBuf, file: PathBuf, then: Next },
    /// Whether to read these files, which have both unsaved edits and outside changes.
    Conflict(Vec<PathBuf>),
    /// Whether to open a file that has both meshes and clips, or else take its clips.
    Dropped(PathBuf),
}

/// What follows once the edits are safe.
#[derive(Clone, Debug, PartialEq)]
pub enum Next {
    Stay,
    Open(PathBuf),
    Quit,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Answer {
    Yes,
    No,
    Cancel,
}

/// The editor for a scene's file, or for the scene that `ik init` would write for a model.
pub(super) fn editor_for(path: &Path, options: &Options) -> Result<Editor, Problem> {
    if is_scene(path) {
        path.metadata().map_err(|error| Cause::Unreadable { path: path.into(), error })?;
        return Ok(Editor::new(path, options.clone()));
    }
    let model = load_model(path, &options.clone().textures(false))?.model;
    let is_built_in = path.to_str().is_some_and(is_builtin);
    let scene = if is_built_in { "scene.ron".into() } else { path.with_extension("ron") };
    let folder = scene.parent().unwrap_or(Path::new(""));
    let name = model_path(folder, path).map_err(|error| Cause::Edit(error.to_string()))?;
    Ok(Editor::untitled(&Starter::new(&model, &name).text, &scene, options.clone()))
}

fn is_scene(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("ron"))
}

impl Session {
    /// Loads whatever has changed on disk, or asks first if that would lose edits.
    pub fn poll_files(&mut self) {
        let may_ask = matches!(self.question, None | Some(Question::Conflict(_)));
        if !may_ask || self.is_step_shown.is_some() || !self.editor.poll_files() {
            return;
        }
        let conflicts = self.editor.conflicts();
        self.question = (!conflicts.is_empty()).then_some(Question::Conflict(conflicts));
        if self.question.is_none() {
            self.reload(Unsaved::Keep);
        }
    }

    pub(super) fn reload(&mut self, unsaved: Unsaved) {
        // Items may come or go, so the selection is found again by its names.
        let lineage = |session: &Self, item: usize| {
            Vec::from_iter(
                session.self_and_ancestors(item).map(|it| session.editor.items()[it].name.clone()),
            )
        };
        let selected = self.selection.map(|selection| (selection, lineage(self, selection.item)));
        let scene = match self.editor.reload(unsaved) {
            Ok(scene) => scene,
            Err(error) => return self.file_error = Some(error),
        };
        self.selection = selected.and_then(|(old, names)| {
            let all = 0..self.editor.items().len();
            let mut candidates = all.clone().filter(|&item| item == old.item).chain(all);
            Some(super::Selection {
                item: candidates.find(|&item| lineage(self, item) == names)?,
                ..old
            })
        });
        self.file_error = None;
        self.show(scene);
    }

    /// Saves the scene in its file, or asks for one.
    pub fn save(&mut self, then: Next) {
        let path = self.editor.path().to_owned();
        match self.editor.is_untitled() {
            true => self.save_as(then),
            false => self.write(&path, false, then),
        }
    }

    pub fn save_as(&mut self, then: Next) {
        self.question =
            Some(Question::SaveAs { path: self.editor.path().display().to_string(), then });
    }

    fn write(&mut self, path: &Path, overwrite: bool, then: Next) {
        self.end_step();
        match self.editor.save(path, overwrite) {
            Ok(()) => {
                self.notice = Some(format!("Saved {}", printable(&path.display().to_string())));
                if self.file_error.is_some() {
                    self.reload(Unsaved::Keep);
                }
                self.proceed(then);
            }
            Err(SaveError::EditedSince(file)) => {
                self.question = Some(Question::Overwrite { path: path.into(), file, then });
            }
            Err(error) => self.notice = Some(printable(&format!("Not saved: {error}"))),
        }
    }

    /// Opens another file or quits, but asks first if there are unsaved edits.
    pub fn leave(&mut self, next: Next) {
        match self.editor.has_unsaved_edits() {
            true => self.question = Some(Question::Unsaved(next)),
            false => self.proceed(next),
        }
    }

    fn proceed(&mut self, next: Next) {
        match next {
            Next::Stay => {}
            Next::Quit => self.has_quit = true,
            Next::Open(path) => match Self::open(&path, self.options.clone()) {
                Ok(mut opened) => {
                    opened.generation += self.generation;
                    opened.revision += self.revision;
                    opened.set_extras(self.extras);
                    *self = opened;
                }
                Err(problem) => self.notice = Some(problem.to_string()),
            },
        }
    }

    pub fn answer(&mut self, answer: Answer) {
        match (self.question.take(), answer) {
            (Some(Question::Unsaved(next)), Answer::Yes) => self.save(next),
            (Some(Question::Unsaved(next)), Answer::No) => self.proceed(next),
            (Some(Question::SaveAs { path, then }), Answer::Yes) => {
                self.write(path.as_ref(), false, then)
            }
            (Some(Question::Overwrite { path, then, .. }), Answer::Yes) => {
                self.write(&path, true, then)
            }
            (Some(Question::Conflict(_)), Answer::Yes) => self.reload(Unsaved::Discard),
            (Some(Question::Conflict(_)), _) => self.reload(Unsaved::Keep),
            (Some(Question::Dropped(file)), Answer::Yes) => self.leave(Next::Open(file)),
            (Some(Question::Dropped(file)), Answer::No) => self.add_clips(file),
            _ => {}
        }
    }

    /// Opens a scene or a model, or gives the character in focus the clips of a file.
    pub fn drop_file(&mut self, file: PathBuf) {
        let may_be_clips = !is_scene(&file) && self.focus().is_some();
        let model = may_be_clips.then(|| load_model(&file, &self.options.clone().textures(false)));
        match model.transpose().map(|loaded| loaded.map(|loaded| loaded.model)) {
            Err(problem) => self.notice = Some(problem.to_string()),
            Ok(Some(model)) if !model.clips().is_empty() => match model.meshes().is_empty() {
                true => self.add_clips(file),
                false => self.question = Some(Question::Dropped(file)),
            },
            Ok(_) => self.leave(Next::Open(file)),
        }
    }

    fn add_clips(&mut self, file: PathBuf) {
        let Some(focus) = self.focus() else { return };
        let clips = |session: &Self| {
            let model = session.editor.items().get(focus.item).and_then(|item| item.model.as_ref());
            Vec::from_iter(model.iter().flat_map(|it| it.clips()).map(|it| it.name().to_string()))
        };
        let (before, was_sound) = (clips(self).len(), self.edit_error.is_none());
        self.end_step();
        self.edit(focus.item, Edit::AddClips(file));
        self.end_step();
        if let Some(error) = self.edit_error.take_if(|_| was_sound) {
            self.undo();
            self.notice = Some(error.to_string());
        } else if let Some(added @ [_, ..]) = clips(self).get(before..) {
            self.notice = Some(printable(&format!("Added clips: {}", added.join(", "))));
            self.select(Some(focus));
        }
    }
}

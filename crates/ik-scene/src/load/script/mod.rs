//! A script's text, and the way from its line numbers back to a file.

use crate::diagnostics::{Cause, Place, Problems, Source};
use crate::format::{Script, check_path};

/// A script that any number of entities can run.
#[derive(Clone)]
pub(crate) struct Program {
    pub script: ik_lua::Script,
    /// Its whole file, or its `source` in a scene or a profile.
    pub place: Place,
    /// False for a `source` that writes its line ends as `\n`.
    has_lines_of_file: bool,
}

impl Program {
    pub fn load(written: &Script, place: &Place, problems: &mut Problems) -> Option<Self> {
        let (place, text) = match &written.path {
            Some(path) => {
                problems.or_add(&place.field("path"), check_path(path))?;
                let file = Source::read(&place.resolve(path));
                let file = file
                    .map_err(|problem| problems.found.push(problem.or_at(&place.field("path"))))
                    .ok()?;
                (Place::new(&file, 0..file.text.len()), file.text.clone())
            }
            None => (place.field("source"), written.source.clone()?),
        };
        let has_lines_of_file = text.matches('\n').count() == place.text().matches('\n').count();
        let script = ik_lua::Script::new(place.file().to_string_lossy(), text)
            .with_first_line(if has_lines_of_file { place.line() } else { 1 });
        Some(Self { script, place, has_lines_of_file })
    }

    /// Whether it names the event's function. Judged by its text, so that a slip shows before the
    /// event's time has come.
    pub fn handles(&self, event: &str) -> bool {
        let (text, handler) = (self.script.source(), format!("on_{event}"));
        let is_in_name = |letter: char| letter.is_alphanumeric() || letter == '_';
        text.match_indices(&handler).any(|(at, _)| {
            !text[..at].ends_with(is_in_name) && !text[at + handler.len()..].starts_with(is_in_name)
        })
    }

    pub fn explain(&self, error: &ik_lua::ScriptError) -> (Place, Cause) {
        let (place, message) = match error.line {
            Some(line) if self.has_lines_of_file => {
                (self.place.on_line(line), error.cause.to_string())
            }
            Some(line) => {
                (self.place.clone(), format!("{} (line {line} of `source`)", error.cause))
            }
            None => (self.place.clone(), error.cause.to_string()),
        };
        (place, Cause::Script(message))
    }
}

//! Loads a script, and maps its line numbers back to a file.

use crate::diagnostics::{Cause, Location, Problems};
use crate::format::{Script, check_path};
use crate::load::FileCache;

/// A script that any number of entities can run.
#[derive(Clone)]
pub(crate) struct Program {
    pub script: ik_lua::Script,
    /// The script's whole file, or its `source` field in a scene or a profile.
    pub location: Location,
    /// Whether the script's lines match the file's. False for a `source` with `\n` escapes.
    lines_match_file: bool,
}

impl Program {
    pub fn load(
        component: &Script,
        location: &Location,
        cache: &mut FileCache,
        problems: &mut Problems,
    ) -> Option<Self> {
        let (location, text) = match &component.path {
            Some(path) => {
                problems.or_add(&location.field("path"), check_path(path))?;
                let file = cache.text(&location.resolve(path));
                let file = file
                    .map_err(|problem| problems.found.push(problem.or_at(&location.field("path"))))
                    .ok()?;
                (Location::new(&file, 0..file.text.len()), file.text.clone())
            }
            None => (location.field("source"), component.source.clone()?),
        };
        let lines_match_file = text.matches('\n').count() == location.text().matches('\n').count();
        let script = ik_lua::Script::new(location.file().to_string_lossy(), text)
            .with_first_line(if lines_match_file { location.line() } else { 1 });
        Some(Self { script, location, lines_match_file })
    }

    /// Whether the text mentions `on_<event>`. This is a text search, so that a typo is reported on
    /// loading and not when the event fires.
    pub fn handles(&self, event: &str) -> bool {
        let text = self.script.source();
        let handler = format!("on_{event}");
        let is_in_name = |character: char| character.is_alphanumeric() || character == '_';
        text.match_indices(&handler).any(|(at, _)| {
            !text[..at].ends_with(is_in_name) && !text[at + handler.len()..].starts_with(is_in_name)
        })
    }

    pub fn explain(&self, error: &ik_lua::ScriptError) -> (Location, Cause) {
        let (location, message) = match error.line {
            Some(line) if self.lines_match_file => {
                (self.location.on_line(line), error.cause.to_string())
            }
            Some(line) => {
                (self.location.clone(), format!("{} (line {line} of `source`)", error.cause))
            }
            None => (self.location.clone(), error.cause.to_string()),
        };
        (location, Cause::Script(message))
    }
}

use std::collections::VecDeque;

use hecs::Entity;

/// With [`LONGEST_LINE`], this bounds the memory of a log that nobody drains.
const MOST_LINES: usize = 16_384;
/// In bytes. The rest of a longer text is dropped.
const LONGEST_LINE: usize = 4096;

/// What one call of `print` wrote.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct LogLine {
    /// Whose script printed it.
    pub entity: Entity,
    /// The arguments, with tabs between them and no newline at the end.
    pub text: String,
}

/// The newest lines that scripts have printed.
#[derive(Default)]
pub(crate) struct Log(VecDeque<LogLine>);

impl Log {
    pub fn push(&mut self, entity: Entity, text: &[u8]) {
        if self.0.len() == MOST_LINES {
            self.0.pop_front();
        }
        self.0.push_back(LogLine { entity, text: readable(text) });
    }

    pub fn drain(&mut self) -> impl Iterator<Item = LogLine> {
        self.0.drain(..)
    }
}

/// A Lua string, which may hold any number of any bytes, as text to show to a person.
pub(crate) fn readable(bytes: &[u8]) -> String {
    match bytes.split_at_checked(LONGEST_LINE) {
        Some((head, [_, ..])) => format!("{}…", String::from_utf8_lossy(head)),
        _ => String::from_utf8_lossy(bytes).into_owned(),
    }
}

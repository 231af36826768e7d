use std::collections::VecDeque;

use hecs::Entity;

/// With [`MAX_LINE_BYTES`], this bounds the memory of a log that nobody drains.
const MAX_LINES: usize = 16_384;
/// Longer text is truncated.
const MAX_LINE_BYTES: usize = 4096;

/// What one call of `print` wrote.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct LogLine {
    /// The entity whose script printed the line.
    pub entity: Entity,
    /// The arguments, with tabs between them and no newline at the end.
    pub text: String,
}

/// The newest lines that scripts have printed.
#[derive(Default)]
pub(crate) struct Log(VecDeque<LogLine>);

impl Log {
    pub fn push(&mut self, entity: Entity, text: &[u8]) {
        if self.0.len() == MAX_LINES {
            self.0.pop_front();
        }
        self.0.push_back(LogLine { entity, text: to_display_text(text) });
    }

    pub fn drain(&mut self) -> impl Iterator<Item = LogLine> {
        self.0.drain(..)
    }
}

/// Converts a Lua string, which may be of any length and not UTF-8, to text for display.
pub(crate) fn to_display_text(bytes: &[u8]) -> String {
    match bytes.split_at_checked(MAX_LINE_BYTES) {
        Some((head, [_, ..])) => format!("{}…", String::from_utf8_lossy(head)),
        _ => String::from_utf8_lossy(bytes).into_owned(),
    }
}

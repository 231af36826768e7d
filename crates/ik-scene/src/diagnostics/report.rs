//! A problem as a person reads it in a terminal.

use annotate_snippets::{Annotation, AnnotationKind, Group, Level, Renderer, Snippet};

use super::{Place, Problem};

/// The most characters that are underlined.
const LONGEST_MARK: usize = 80;

impl Problem {
    /// The message, `file:line:column`, the line with a caret under the mistake, and the likely
    /// fix. A long line is cut to size. With `colored` it holds ANSI colours.
    pub fn report(&self, colored: bool) -> String {
        let level = if self.is_error() { Level::ERROR } else { Level::WARNING };
        let report = Group::with_title(level.primary_title(printable(&self.headline())))
            .elements(self.place().map(excerpt))
            .elements(self.cause().help().map(|help| Level::HELP.message(printable(&help))));
        if colored { Renderer::styled() } else { Renderer::plain() }.render(&[report])
    }
}

fn excerpt(place: &Place) -> Snippet<'static, Annotation<'static>> {
    // One character for another, so that the column stays the file's.
    let harmless =
        |letter| if letter != '\t' && steers_terminal(letter) { '\u{fffd}' } else { letter };
    let [before, mistake, after]: [String; 3] =
        place.split_line().map(|part| part.chars().map(harmless).collect());
    let marked: usize = mistake.chars().take(LONGEST_MARK).map(char::len_utf8).sum();
    let mark = AnnotationKind::Primary.span(before.len()..before.len() + marked);
    Snippet::source(before + &mistake + &after)
        .path(printable(&place.file().to_string_lossy()))
        .line_start(place.line())
        .annotation(mark)
}

/// Text from a file, made safe for a terminal: whatever would move the cursor, change colours or
/// reverse the line is written as an escape.
pub fn printable(text: &str) -> String {
    let mut safe = String::with_capacity(text.len());
    for letter in text.chars() {
        if steers_terminal(letter) {
            safe.extend(letter.escape_default())
        } else {
            safe.push(letter)
        }
    }
    safe
}

fn steers_terminal(letter: char) -> bool {
    letter.is_control() || matches!(letter, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

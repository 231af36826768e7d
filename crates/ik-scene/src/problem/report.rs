//! A problem as a person reads it in a terminal.

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};

use super::{Place, Problem};

/// Characters shown on each side of a mistake. A generated scene may be one line of megabytes.
const CONTEXT: usize = 70;

impl Problem {
    /// The message, `file:line:column`, the line with a caret under the mistake, and the likely
    /// fix. With `colored` it holds ANSI colours.
    pub fn report(&self, colored: bool) -> String {
        let level = if self.is_error() { Level::ERROR } else { Level::WARNING };
        let mut group = Group::with_title(level.primary_title(printable(&self.headline())));
        if let Some(place) = &self.place {
            let file = printable(&place.file().to_string_lossy());
            let origin = Origin::path(file).line(place.line()).char_column(place.column());
            group = group.element(origin).element(excerpt(place));
        }
        if let Some(help) = self.cause.help() {
            group = group.element(Level::HELP.message(printable(&help)));
        }
        let renderer = if colored { Renderer::styled() } else { Renderer::plain() };
        // The excerpt is already cut to size.
        renderer.term_width(usize::from(u16::MAX)).render(&[group])
    }
}

fn excerpt(place: &Place) -> Snippet<'static, annotate_snippets::Annotation<'static>> {
    let [before, mistake, after] = place.split_line();
    let before = match before.char_indices().nth_back(CONTEXT) {
        Some((cut, _)) => format!("...{}", &before[cut..]),
        None => before.into(),
    };
    let shortened = |text: &str| match text.char_indices().nth(CONTEXT) {
        Some((cut, _)) => format!("{}...", &text[..cut]),
        None => text.into(),
    };
    let [before, mistake, after] = [before, shortened(mistake), shortened(after)]
        .map(|part| printable(&part.replace('\t', "    ")));
    let mark = AnnotationKind::Primary.span(before.len()..before.len() + mistake.len());
    Snippet::source(before + &mistake + &after).line_start(place.line()).annotation(mark)
}

/// Text from a file, made safe for a terminal: whatever would move the cursor, change colours or
/// reverse the line is written as an escape.
pub fn printable(text: &str) -> String {
    let mut safe = String::with_capacity(text.len());
    for letter in text.chars() {
        if letter.is_control()
            || matches!(letter, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
        {
            safe.extend(letter.escape_default());
        } else {
            safe.push(letter);
        }
    }
    safe
}

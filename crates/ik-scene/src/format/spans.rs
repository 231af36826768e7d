//! RON cut into slices that leave out no space and no comment, for changing a text in place.
//!
//! ron's own reader tells neither where a bracket or a comma is, nor what lies between two values.

use std::borrow::Cow;

use super::ron_text::RECURSION_LIMIT;

/// A value.
pub(super) struct Span<'a> {
    pub text: &'a str,
    pub brackets: Option<Brackets<'a>>,
}

/// The slices of a value in brackets, in order. Trivia is white space and comments.
pub(super) struct Brackets<'a> {
    /// The name, if there is one, and the bracket.
    pub open: &'a str,
    pub rows: Vec<Row<'a>>,
    /// The trivia before the closing bracket.
    pub end: &'a str,
    pub close: char,
}

/// The slices of a field, a map's entry or a list's item, in order.
pub(super) struct Row<'a> {
    /// Trivia.
    pub lead: &'a str,
    /// From the key up to the value, or nothing.
    pub label: &'a str,
    pub value: Span<'a>,
    /// With the trivia before it, or nothing.
    pub comma: &'a str,
    /// The rest of the line, where that is all trivia.
    pub tail: &'a str,
}

impl<'a> Span<'a> {
    /// The one value of a text, after any attributes. `None` if its syntax is broken.
    pub fn of(text: &'a str) -> Option<Self> {
        let mut scanner = Scanner { rest: text };
        scanner.trivia();
        while scanner.eat('#') {
            scanner.trivia();
            scanner.eat('!');
            scanner.trivia();
            scanner.value(0)?;
            scanner.trivia();
        }
        scanner.value(0)
    }

    /// Itself, and every value within it.
    pub fn descendants(&self) -> impl Iterator<Item = &Self> {
        let mut pending = vec![self];
        std::iter::from_fn(move || {
            let span = pending.pop()?;
            pending
                .extend(span.brackets.iter().flat_map(|it| &it.rows).map(|row| &row.value).rev());
            Some(span)
        })
    }

    pub fn is_some(&self) -> bool {
        self.brackets.is_some() && Scanner { rest: self.text }.word() == "Some"
    }

    /// The `x` of `Some(x)`.
    pub fn within_some(&self) -> Option<&Row<'a>> {
        let [row] = &self.brackets.as_ref()?.rows[..] else { return None };
        (self.is_some() && row.label.is_empty()).then_some(row)
    }
}

impl<'a> Row<'a> {
    /// A field's name, or a map's key as it is written.
    pub fn key(&self) -> &'a str {
        let word = Scanner { rest: self.label }.word();
        word.strip_prefix("r#").filter(|_| !word.contains('"')).unwrap_or(word)
    }
}

/// Where a slice starts in the text that it was cut from.
pub(super) fn offset(slice: &str, within: &str) -> usize {
    slice.as_ptr().addr() - within.as_ptr().addr()
}

/// Each comment in a text, without the line's end.
pub(super) fn comments(text: &str) -> Vec<&str> {
    let (mut scanner, mut comments) = (Scanner { rest: text }, Vec::new());
    while let Some(next) = scanner.rest.chars().next() {
        match scanner.comment() {
            "" if scanner.word().is_empty() => _ = scanner.eat(next),
            "" => {}
            comment => comments.push(comment),
        }
    }
    comments
}

/// The same text, with spaces in place of the `Some(` and the `)` round any value.
///
/// To ron, our dialect's `LookAt(..)` with no doubled brackets also rules out `Some((0, 1, 0))`.
pub(super) fn without_somes(text: &str) -> Cow<'_, str> {
    let Some(root) = text.contains("Some").then(|| Span::of(text)).flatten() else {
        return text.into();
    };
    let mut is_blank = vec![false; text.len()];
    for span in root.descendants() {
        if let Some(Row { value, .. }) = span.within_some() {
            let (outer, inner) = (offset(span.text, text), offset(value.text, text));
            for blank in [outer..inner, inner + value.text.len()..outer + span.text.len()] {
                is_blank[blank].fill(true);
            }
        }
    }
    // Letter for letter and line for line, so that an error's line and column stay the same.
    let blanked =
        |(at, letter): (usize, char)| if is_blank[at] && letter != '\n' { ' ' } else { letter };
    text.char_indices().map(blanked).collect()
}

#[derive(Clone, Copy)]
struct Scanner<'a> {
    rest: &'a str,
}

impl<'a> Scanner<'a> {
    fn value(&mut self, depth: usize) -> Option<Span<'a>> {
        let start = *self;
        let word = self.word();
        let mut ahead = *self;
        ahead.trivia();
        let mut pairs = [('(', ')'), ('[', ']'), ('{', '}')].into_iter();
        let Some((_, close)) = pairs.find(|&(open, _)| ahead.eat(open)) else {
            return (!word.is_empty()).then_some(Span { text: word, brackets: None });
        };
        *self = ahead;
        let (open, mut rows) = (self.since(start), Vec::new());
        loop {
            let lead = self.trivia();
            if self.eat(close) {
                let brackets = Brackets { open, rows, end: lead, close };
                return Some(Span { text: self.since(start), brackets: Some(brackets) });
            } else if depth == RECURSION_LIMIT {
                return None;
            }
            rows.push(self.row(lead, depth + 1)?);
        }
    }

    fn row(&mut self, lead: &'a str, depth: usize) -> Option<Row<'a>> {
        let start = *self;
        let (mut label, mut value) = (self.take(0), self.value(depth)?);
        if !self.through(':').is_empty() {
            self.trivia();
            (label, value) = (self.since(start), self.value(depth)?);
        }
        Some(Row { lead, label, value, comma: self.through(','), tail: self.tail() })
    }

    /// Trivia and then this sign, or nothing.
    fn through(&mut self, sign: char) -> &'a str {
        let (start, mut ahead) = (*self, *self);
        ahead.trivia();
        if ahead.eat(sign) {
            *self = ahead;
        }
        self.since(start)
    }

    fn tail(&mut self) -> &'a str {
        let (start, mut ahead) = (*self, *self);
        loop {
            ahead.rest = ahead.rest.trim_start_matches([' ', '\t']);
            if ahead.comment().is_empty() {
                break;
            }
        }
        if ahead.rest.starts_with(['\r', '\n']) {
            *self = ahead;
        }
        self.since(start)
    }

    fn trivia(&mut self) -> &'a str {
        let start = *self;
        loop {
            self.rest = self.rest.trim_start_matches(is_space);
            if self.comment().is_empty() {
                return self.since(start);
            }
        }
    }

    /// Empty if none starts here.
    fn comment(&mut self) -> &'a str {
        if self.rest.starts_with("//") {
            return self.take(self.rest.lines().next().unwrap_or(self.rest).len());
        }
        let (bytes, mut length, mut depth) = (self.rest.as_bytes(), 0, 0);
        loop {
            match bytes[length..] {
                [b'/', b'*', ..] => (length, depth) = (length + 2, depth + 1),
                [b'*', b'/', ..] if depth > 0 => (length, depth) = (length + 2, depth - 1),
                [_, ..] if depth > 0 => length += 1,
                _ => return self.take(length),
            }
            if depth == 0 {
                return self.take(length);
            }
        }
    }

    /// A name, a number or quoted text. Empty if none starts here.
    fn word(&mut self) -> &'a str {
        let start = *self;
        let ends_name = |letter| is_space(letter) || "()[]{},:/\"'".contains(letter);
        let prefix = self.take(self.rest.find(ends_name).unwrap_or(self.rest.len()));
        let Some(quote) = ['"', '\''].into_iter().find(|&quote| self.eat(quote)) else {
            return prefix;
        };
        let end = match prefix.split_once('r') {
            Some((_, hashes)) => {
                self.rest.find(&format!("{quote}{hashes}")).map(|at| at + hashes.len())
            }
            None => {
                let mut is_escaped = false;
                self.rest.find(|letter| {
                    let ends = letter == quote && !is_escaped;
                    is_escaped = letter == '\\' && !is_escaped;
                    ends
                })
            }
        };
        self.take(end.map_or(self.rest.len(), |last| last + 1));
        self.since(start)
    }

    fn eat(&mut self, sign: char) -> bool {
        self.rest.strip_prefix(sign).map(|rest| self.rest = rest).is_some()
    }

    fn take(&mut self, length: usize) -> &'a str {
        let taken;
        (taken, self.rest) = self.rest.split_at(length);
        taken
    }

    fn since(&self, earlier: Self) -> &'a str {
        &earlier.rest[..earlier.rest.len() - self.rest.len()]
    }
}

/// ron also skips the marks of writing direction.
fn is_space(letter: char) -> bool {
    letter.is_whitespace() || matches!(letter, '\u{200e}' | '\u{200f}')
}

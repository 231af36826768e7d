//! A lossless RON scanner, which keeps all white space and comments, for editing text in place.
//!
//! ron's own parser does not report where brackets, commas and comments are.

use std::borrow::Cow;

use super::ron_text::RECURSION_LIMIT;

/// The text of one value.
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
    /// The trivia before the row.
    pub lead: &'a str,
    /// The text from the key up to the value. Empty for a list's item.
    pub label: &'a str,
    pub value: Span<'a>,
    /// The comma with the trivia before it. Empty if there is no comma.
    pub comma: &'a str,
    /// The rest of the line, if that is all trivia.
    pub tail: &'a str,
}

impl<'a> Span<'a> {
    /// Scans the first value of a text, after any attributes. `None` if its syntax is broken.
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

    /// This value, and every value nested in it.
    pub fn descendants(&self) -> impl Iterator<Item = &Self> {
        let mut pending = vec![self];
        std::iter::from_fn(move || {
            let span = pending.pop()?;
            pending.extend(
                span.brackets
                    .iter()
                    .flat_map(|brackets| &brackets.rows)
                    .map(|row| &row.value)
                    .rev(),
            );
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

/// The byte offset of `slice`, which must be a subslice of `within`.
pub(super) fn offset(slice: &str, within: &str) -> usize {
    slice.as_ptr().addr() - within.as_ptr().addr()
}

/// Each comment in a text, without the line's end.
pub(super) fn comments(text: &str) -> Vec<&str> {
    let mut scanner = Scanner { rest: text };
    let mut comments = Vec::new();
    while let Some(next) = scanner.rest.chars().next() {
        let comment = scanner.comment();
        if !comment.is_empty() {
            comments.push(comment);
            continue;
        }
        // Skip a whole word at once, since quoted text may look like a comment.
        let word = scanner.word();
        if word.is_empty() {
            scanner.eat(next);
        }
    }
    comments
}

/// The text with spaces in place of the `Some(` and `)` around any value.
///
/// The ron extension that allows `LookAt(..)` without doubled brackets rejects `Some((0, 1, 0))`.
pub(super) fn without_somes(text: &str) -> Cow<'_, str> {
    let Some(root) = text.contains("Some").then(|| Span::of(text)).flatten() else {
        return text.into();
    };
    let mut is_blank = vec![false; text.len()];
    for span in root.descendants() {
        if let Some(Row { value, .. }) = span.within_some() {
            let outer = offset(span.text, text);
            let inner = offset(value.text, text);
            for blank in [outer..inner, inner + value.text.len()..outer + span.text.len()] {
                is_blank[blank].fill(true);
            }
        }
    }
    // One space for each character, with newlines kept, so that errors keep their line and column.
    let blanked = |(at, character): (usize, char)| {
        if is_blank[at] && character != '\n' { ' ' } else { character }
    };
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
        let open = self.since(start);
        let mut rows = Vec::new();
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
        // Empty, but still a slice of the file, so that it has an offset.
        let mut label = self.take(0);
        let mut value = self.value(depth)?;
        if !self.through_sign(':').is_empty() {
            self.trivia();
            label = self.since(start);
            value = self.value(depth)?;
        }
        Some(Row { lead, label, value, comma: self.through_sign(','), tail: self.tail() })
    }

    /// Consumes trivia and then `sign`. If `sign` does not follow, it consumes nothing.
    fn through_sign(&mut self, sign: char) -> &'a str {
        let start = *self;
        let mut ahead = *self;
        ahead.trivia();
        if ahead.eat(sign) {
            *self = ahead;
        }
        self.since(start)
    }

    fn tail(&mut self) -> &'a str {
        let start = *self;
        let mut ahead = *self;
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

    /// Consumes a comment. Empty if none starts here.
    fn comment(&mut self) -> &'a str {
        if self.rest.starts_with("//") {
            return self.take(self.rest.lines().next().unwrap_or(self.rest).len());
        }
        let bytes = self.rest.as_bytes();
        let mut length = 0;
        let mut depth = 0;
        loop {
            match bytes[length..] {
                [b'/', b'*', ..] => {
                    length += 2;
                    depth += 1;
                }
                [b'*', b'/', ..] if depth > 0 => {
                    length += 2;
                    depth -= 1;
                }
                [_, ..] if depth > 0 => length += 1,
                _ => return self.take(length),
            }
            if depth == 0 {
                return self.take(length);
            }
        }
    }

    /// Consumes a name, a number or quoted text. Empty if none starts here.
    fn word(&mut self) -> &'a str {
        let start = *self;
        let ends_name = |character| is_space(character) || "()[]{},:/\"'".contains(character);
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
                self.rest.find(|character| {
                    let ends = character == quote && !is_escaped;
                    is_escaped = character == '\\' && !is_escaped;
                    ends
                })
            }
        };
        self.take(end.map_or(self.rest.len(), |last| last + 1));
        self.since(start)
    }

    fn eat(&mut self, sign: char) -> bool {
        let Some(rest) = self.rest.strip_prefix(sign) else { return false };
        self.rest = rest;
        true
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

/// Like ron, this counts the left-to-right and right-to-left marks as white space.
fn is_space(character: char) -> bool {
    character.is_whitespace() || matches!(character, '\u{200e}' | '\u{200f}')
}

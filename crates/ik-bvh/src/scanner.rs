//! Splits the text into words, and counts its lines.

use crate::{Cause, Error};

/// The most characters of a word that an error quotes.
const MAX_QUOTED: usize = 40;

/// A position in the text, which is always at a word or at the end.
pub(crate) struct Scanner<'a> {
    rest: &'a str,
    line: usize,
}

impl<'a> Scanner<'a> {
    pub fn new(text: &'a str) -> Self {
        let mut scanner = Self { rest: text, line: 1 };
        scanner.advance(0);
        scanner
    }

    /// The line of the next word, or of the last one at the end of the text.
    pub fn line(&self) -> usize {
        self.line
    }

    pub fn is_at_end(&self) -> bool {
        self.rest.is_empty()
    }

    /// The next word, which is empty at the end. A brace is a word of its own.
    pub fn peek(&self) -> &'a str {
        let is_brace = |letter| matches!(letter, '{' | '}');
        match self.rest.find(|letter| is_space(letter) || is_brace(letter)) {
            Some(end) => &self.rest[..end.max(1)],
            None => self.rest,
        }
    }

    /// Takes the next word if `parse` accepts it.
    pub fn word<T>(
        &mut self,
        expected: &'static str,
        parse: impl FnOnce(&'a str) -> Option<T>,
    ) -> Result<T, Error> {
        let word = self.peek();
        let value = Some(word).filter(|word| !word.is_empty()).and_then(parse);
        let value = value.ok_or_else(|| self.unexpected(expected))?;
        self.advance(word.len());
        Ok(value)
    }

    pub fn number(&mut self) -> Result<f32, Error> {
        self.word("a finite number, such as -1.5", |word| {
            word.parse().ok().filter(|number: &f32| number.is_finite())
        })
    }

    /// Takes a keyword in any letter case. No space need follow it, as in `Frames:20`.
    pub fn accept(&mut self, keyword: &str) -> bool {
        let start = self.rest.get(..keyword.len());
        let is_next = start.is_some_and(|start| start.eq_ignore_ascii_case(keyword));
        if is_next {
            self.advance(keyword.len());
        }
        is_next
    }

    /// Takes the keywords of a phrase that is written as a message shows it, in backticks.
    pub fn expect(&mut self, phrase: &'static str) -> Result<(), Error> {
        let is_next = phrase.trim_matches('`').split(' ').all(|keyword| self.accept(keyword));
        if is_next { Ok(()) } else { Err(self.unexpected(phrase)) }
    }

    /// The error for finding the next word in place of what was expected.
    pub fn unexpected(&self, expected: &'static str) -> Error {
        let cause = match self.peek() {
            "" => Cause::CutShort { expected },
            word => Cause::Unexpected { expected, found: word.chars().take(MAX_QUOTED).collect() },
        };
        cause.at(self.line)
    }

    /// Skips some bytes, and the space after them.
    fn advance(&mut self, bytes: usize) {
        let after = &self.rest[bytes..];
        self.rest = after.trim_start_matches(is_space);
        if !self.rest.is_empty() {
            let space = &after.as_bytes()[..after.len() - self.rest.len()];
            let ends_line = |&at: &usize| match space[at] {
                b'\r' => space.get(at + 1) != Some(&b'\n'),
                byte => byte == b'\n',
            };
            self.line += (0..space.len()).filter(ends_line).count();
        }
    }
}

/// Old exporters end a file with a zero, or with the end-of-file mark of DOS.
fn is_space(letter: char) -> bool {
    letter.is_whitespace() || matches!(letter, '\0' | '\x1a')
}

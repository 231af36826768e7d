//! ron's errors, put in a scene author's terms.

use ron::Error;
use ron::error::{Position, SpannedError};

use super::value::{Fault, Value};
use crate::{Cause, Noun};

/// Explains an error that ron met while it read `value`.
pub(super) fn explain(error: SpannedError, value: Value) -> Fault {
    let [start, end] = [error.span.start, error.span.end].map(|at| byte_at(value.text, at));
    let (read, unread) = value.text.split_at(end);
    let last = |word: &str| read.rfind(word).map_or(&read[end..], |at| &read[at..][..word.len()]);
    let unknown = |noun, name: &str, known: &[&str]| {
        (last(name), Cause::unknown(noun, name, known.iter().copied()))
    };
    let syntax = |text, message: &str, help: Option<&str>| {
        (text, Cause::Syntax { message: message.into(), help: help.map(Into::into) })
    };
    let at_the_end = &read[read.trim_end().len()..][..0];

    let (text, cause) = match &error.code {
        Error::NoSuchStructField { expected, found, .. } => unknown(Noun::Field, found, expected),
        Error::NoSuchEnumVariant { expected, found, outer } => match outer.as_deref() {
            Some("Component") => unknown(Noun::Component, found, expected),
            Some("Shape") => unknown(Noun::Shape, found, expected),
            _ => unknown(Noun::Variant, found, expected),
        },
        Error::DuplicateStructField { field, .. } => {
            (last(field), Cause::Duplicate { noun: Noun::Field, name: (*field).into() })
        }
        // A raw value is checked again under ron's own, lower, limit.
        Error::ExceededRecursionLimit | Error::ExpectedRawValue => (at_the_end, Cause::TooDeep),
        Error::ExpectedNamedStructLike("Vec3") => {
            syntax(first_token(unread), "expected three numbers", Some("write them as `(x, y, z)`"))
        }
        Error::ExpectedStructLike if unread.is_empty() && is_word(read) => {
            let help = format!("write `{read}()`");
            syntax(read, "expected brackets after the name", Some(&help))
        }
        Error::ExpectedString => {
            syntax(first_token(unread), "expected text in double quotes", None)
        }
        Error::ExpectedFloat => syntax(first_token(unread), "expected a number", None),
        _ if read.trim().is_empty() && unread.is_empty() => {
            syntax(at_the_end, "the file is empty", Some("start with `Scene(entities: [])`"))
        }
        Error::Eof | Error::ExpectedComma | Error::ExpectedIdentifier
            if unread.is_empty() && read.ends_with('\n') =>
        {
            syntax(at_the_end, "the file ends before its brackets are closed", None)
        }
        Error::ExpectedComma => {
            syntax(first_token(unread), "expected a comma or a closing bracket before this", None)
        }
        other => {
            let just_read = read[start.min(end)..].trim();
            let is_about_it = !just_read.is_empty() && !just_read.contains(['\n', ',', ':']);
            let text = if is_about_it { just_read } else { first_token(unread) };
            syntax(text, &lower_case_first(&other.to_string()), None)
        }
    };
    Fault { value: cause, span: value.inner(text).span() }
}

/// ron counts lines and characters from 1.
fn byte_at(text: &str, position: Position) -> usize {
    let lines_before = text.split_inclusive('\n').take(position.line.saturating_sub(1));
    let line_start: usize = lines_before.map(str::len).sum();
    let letters_before = text[line_start..].chars().take(position.col.saturating_sub(1));
    line_start + letters_before.map(char::len_utf8).sum::<usize>()
}

fn is_word(text: &str) -> bool {
    !text.is_empty() && text.chars().all(is_in_word)
}

fn is_in_word(letter: char) -> bool {
    letter.is_alphanumeric() || matches!(letter, '_' | '.' | '-')
}

/// The word or number that the text starts with; empty before a sign.
fn first_token(text: &str) -> &str {
    text.trim_start().split(|letter| !is_in_word(letter)).next().unwrap_or(text)
}

fn lower_case_first(sentence: &str) -> String {
    let mut letters = sentence.chars();
    letters.next().into_iter().flat_map(char::to_lowercase).chain(letters).collect()
}

//! Lua's string patterns (section 6.4.1 of its manual), with a search that gives up after a set
//! number of steps.

mod byte_set;
mod parse;
mod search;

use byte_set::ByteSet;
pub(crate) use search::{Capture, Search};

/// How to read a pattern's text.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Syntax {
    Full,
    /// A leading `^` is an ordinary character, as it is for `gmatch`.
    Unanchored,
    /// Every character is.
    Plain,
}

pub(crate) struct Pattern {
    is_anchored: bool,
    items: Vec<Item>,
    capture_count: usize,
}

/// The numbers are indices of captures.
enum Item {
    One(ByteSet),
    Repeat(ByteSet, Repeat),
    Open(usize),
    Close(usize),
    /// `()`
    Position(usize),
    /// `%1`
    SameAs(usize),
    /// `%b()`
    Balanced(u8, u8),
    /// `%f[set]`
    Frontier(ByteSet),
    /// `$`
    End,
}

#[derive(Clone, Copy)]
enum Repeat {
    /// `?`
    Optional,
    /// `*`
    Longest,
    /// `-`
    Shortest,
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum PatternError {
    #[error("malformed pattern (missing {0})")]
    Missing(&'static str),
    #[error("malformed pattern (')' closes no capture)")]
    StrayClose,
    #[error("invalid capture index %{0} in pattern")]
    NoSuchCapture(char),
    #[error("pattern too complex")]
    TooComplex,
}

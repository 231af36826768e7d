use std::ops::Range;

use super::{ByteSet, Item, Pattern, Repeat};

/// Lua raises an error before it has recursed this deep.
const MAX_RECURSION_DEPTH: u32 = 200;

/// A backtracking search. Nothing matches once it exceeds its step limit, or reaches a point where
/// Lua raises an error. Offsets count from 0.
pub(crate) struct Search<'a> {
    pattern: &'a Pattern,
    subject: &'a [u8],
    /// `None` for a position capture. Backtracking need not restore these, because each attempt
    /// sets a capture before using it.
    captures: Vec<Option<Range<usize>>>,
    depth: u32,
    is_aborted: bool,
    steps: u64,
    step_limit: u64,
}

/// The search has passed its step limit, or reached a point where Lua raises an error.
struct Aborted;

impl<'a> Search<'a> {
    pub fn new(pattern: &'a Pattern, subject: &'a [u8], step_limit: u64) -> Self {
        let captures = vec![None; pattern.capture_count];
        Self { pattern, subject, captures, depth: 0, is_aborted: false, steps: 0, step_limit }
    }

    /// The end of the first match that starts at or after `from`, and does not end at `last_end`.
    pub fn find(&mut self, from: usize, last_end: Option<usize>) -> Option<usize> {
        let Pattern { is_anchored, items, .. } = self.pattern;
        let last_start = if *is_anchored { from } else { usize::MAX }.min(self.subject.len());
        for start in from..=last_start {
            let end = self.match_items(items, start).filter(|&end| Some(end) != last_end);
            if end.is_some() || self.is_aborted {
                return end;
            }
        }
        None
    }

    /// The steps taken so far. Above the limit if the search gave up.
    pub fn steps(&self) -> u64 {
        self.steps
    }

    /// Matches `items` starting at offset `at`, and returns the end of the match.
    fn match_items(&mut self, mut items: &[Item], mut at: usize) -> Option<usize> {
        while let Some(item) = items.split_off_first() {
            self.spend(1).ok()?;
            match *item {
                Item::One(set) => at = self.is_in(&set, at).then_some(at + 1)?,
                Item::Repeat(set, _) if !self.is_in(&set, at) => {}
                Item::Repeat(_, Repeat::Optional) => {
                    if let Some(end) = self.branch(items, at + 1) {
                        return Some(end);
                    }
                }
                Item::Repeat(set, Repeat::Longest) => return self.match_longest(&set, items, at),
                Item::Repeat(set, Repeat::Shortest) => return self.match_shortest(&set, items, at),
                Item::Open(index) => self.captures[index] = Some(at..at),
                Item::Close(index) => {
                    if let Some(range) = &mut self.captures[index] {
                        range.end = at;
                    }
                }
                Item::Position(index) => self.captures[index] = None,
                Item::BackReference(index) => at = self.match_capture(index, at)?,
                Item::Balanced(open, close) => at = self.match_balanced(open, close, at)?,
                Item::Frontier(set) if self.is_frontier(&set, at) => {}
                Item::End if at == self.subject.len() => {}
                Item::Frontier(_) | Item::End => return None,
                Item::Malformed => {
                    self.is_aborted = true;
                    return None;
                }
            }
        }
        Some(at)
    }

    /// Recurses to try `rest` at `at`: one alternative of a quantifier.
    fn branch(&mut self, rest: &[Item], at: usize) -> Option<usize> {
        self.is_aborted |= self.depth == MAX_RECURSION_DEPTH;
        // Branching is free, but must not go on after an abort.
        self.spend(0).ok()?;
        self.depth += 1;
        let end = self.match_items(rest, at);
        self.depth -= 1;
        end
    }

    fn match_longest(&mut self, set: &ByteSet, rest: &[Item], at: usize) -> Option<usize> {
        let run = self.subject[at..].iter().take_while(|&&byte| set.contains(byte)).count();
        self.spend(run).ok()?;
        (at..=at + run).rev().find_map(|next| self.branch(rest, next))
    }

    fn match_shortest(&mut self, set: &ByteSet, rest: &[Item], mut at: usize) -> Option<usize> {
        loop {
            if let Some(end) = self.branch(rest, at) {
                return Some(end);
            }
            self.spend(1).ok()?;
            at = self.is_in(set, at).then_some(at + 1)?;
        }
    }

    fn match_capture(&mut self, index: usize, at: usize) -> Option<usize> {
        let range = self.captures[index].clone()?;
        self.spend(range.len()).ok()?;
        self.subject[at..].starts_with(&self.subject[range.clone()]).then_some(at + range.len())
    }

    fn match_balanced(&mut self, open: u8, close: u8, mut at: usize) -> Option<usize> {
        let mut depth = (*self.subject.get(at)? == open).then_some(1_usize)?;
        while depth > 0 {
            self.spend(1).ok()?;
            at += 1;
            match *self.subject.get(at)? {
                byte if byte == close => depth -= 1,
                byte if byte == open => depth += 1,
                _ => {}
            }
        }
        Some(at + 1)
    }

    /// Tests `%f[set]`. As in Lua, the bytes beyond both ends of the subject count as zero.
    fn is_frontier(&self, set: &ByteSet, at: usize) -> bool {
        let (before, after) = self.subject.split_at(at);
        !set.contains(*before.last().unwrap_or(&0)) && set.contains(*after.first().unwrap_or(&0))
    }

    fn is_in(&self, set: &ByteSet, at: usize) -> bool {
        self.subject.get(at).is_some_and(|&byte| set.contains(byte))
    }

    /// Counts `steps`, and fails if the search has been aborted, by them or earlier.
    fn spend(&mut self, steps: usize) -> Result<(), Aborted> {
        self.steps += steps as u64 * self.pattern.step_cost;
        self.is_aborted |= self.steps > self.step_limit;
        if self.is_aborted { Err(Aborted) } else { Ok(()) }
    }
}

use std::ops::Range;

use super::{ByteSet, Item, Pattern, Repeat};

/// Offsets count from 0.
#[derive(Clone)]
pub(crate) enum Capture {
    Text(Range<usize>),
    Position(usize),
}

/// A backtracking search. Once it is over its limit of steps, nothing matches.
pub(crate) struct Search<'a> {
    pattern: &'a Pattern,
    subject: &'a [u8],
    /// Never undone: an attempt that succeeds has passed through every capture again.
    captures: Vec<Capture>,
    steps: u64,
    step_limit: u64,
}

impl<'a> Search<'a> {
    pub fn new(pattern: &'a Pattern, subject: &'a [u8], step_limit: u64) -> Self {
        let captures = vec![Capture::Position(0); pattern.capture_count];
        Self { pattern, subject, captures, steps: 0, step_limit }
    }

    /// The first match that starts at or after `from`, and does not end at `last_end`.
    pub fn find(&mut self, from: usize, last_end: Option<usize>) -> Option<Range<usize>> {
        let Pattern { is_anchored, items, .. } = self.pattern;
        let last_start = if *is_anchored { from } else { usize::MAX }.min(self.subject.len());
        (from..=last_start).find_map(|start| {
            let end = self.match_items(items, start).filter(|&end| Some(end) != last_end)?;
            Some(start..end)
        })
    }

    /// Those of the match that was found.
    pub fn captures(&self) -> &[Capture] {
        &self.captures
    }

    /// More than the limit if the search gave up.
    pub fn steps(&self) -> u64 {
        self.steps
    }

    /// Where a match of `items` that starts at `at` ends.
    fn match_items(&mut self, mut items: &[Item], mut at: usize) -> Option<usize> {
        while let Some(item) = items.split_off_first() {
            self.spend(1)?;
            match *item {
                Item::One(set) => at = self.is_in(&set, at).then_some(at + 1)?,
                Item::Repeat(set, repeat) => return self.match_repeat(&set, repeat, items, at),
                Item::Open(index) => self.captures[index] = Capture::Text(at..at),
                Item::Close(index) => {
                    if let Capture::Text(range) = &mut self.captures[index] {
                        range.end = at;
                    }
                }
                Item::Position(index) => self.captures[index] = Capture::Position(at),
                Item::SameAs(index) => at = self.match_capture(index, at)?,
                Item::Balanced(open, close) => at = self.match_balanced(open, close, at)?,
                Item::Frontier(set) => self.is_frontier(&set, at).then_some(())?,
                Item::End => (at == self.subject.len()).then_some(())?,
            }
        }
        Some(at)
    }

    fn match_repeat(
        &mut self,
        set: &ByteSet,
        repeat: Repeat,
        rest: &[Item],
        mut at: usize,
    ) -> Option<usize> {
        let most = match repeat {
            Repeat::Optional => 1,
            Repeat::Longest => usize::MAX,
            Repeat::Shortest => loop {
                if let Some(end) = self.match_items(rest, at) {
                    return Some(end);
                }
                self.spend(1)?;
                at = self.is_in(set, at).then_some(at + 1)?;
            },
        };
        let run = self.subject[at..].iter().take(most).take_while(|&&b| set.contains(b)).count();
        self.spend(run)?;
        (at..=at + run).rev().find_map(|next| self.match_items(rest, next))
    }

    fn match_capture(&mut self, index: usize, at: usize) -> Option<usize> {
        let Capture::Text(range) = self.captures[index].clone() else { return None };
        self.spend(range.len())?;
        self.subject[at..].starts_with(&self.subject[range.clone()]).then_some(at + range.len())
    }

    fn match_balanced(&mut self, open: u8, close: u8, mut at: usize) -> Option<usize> {
        let mut depth = (*self.subject.get(at)? == open).then_some(1_usize)?;
        while depth > 0 {
            self.spend(1)?;
            at += 1;
            match *self.subject.get(at)? {
                byte if byte == close => depth -= 1,
                byte if byte == open => depth += 1,
                _ => {}
            }
        }
        Some(at + 1)
    }

    /// Beyond either end of the subject there is a zero byte.
    fn is_frontier(&self, set: &ByteSet, at: usize) -> bool {
        let (before, after) = self.subject.split_at(at);
        !set.contains(*before.last().unwrap_or(&0)) && set.contains(*after.first().unwrap_or(&0))
    }

    fn is_in(&self, set: &ByteSet, at: usize) -> bool {
        self.subject.get(at).is_some_and(|&byte| set.contains(byte))
    }

    fn spend(&mut self, steps: usize) -> Option<()> {
        self.steps += steps as u64;
        (self.steps <= self.step_limit).then_some(())
    }
}

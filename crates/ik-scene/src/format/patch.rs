//! Updates RON text in place to hold new values, and leaves the rest of the text alone.
//!
//! A value that is written stays written, even at its default. No comment is ever removed.

use std::collections::HashMap;

use super::ron_text::dialect;
use super::rows::{Line, Rows};
use super::spans::{Brackets, Row, Span, comments, offset};
use super::term::{Group, Item, Term};

/// Edits `file`, which holds `old`, so that it holds `new`. `None` if its syntax is broken.
pub(super) fn patch_file(file: &str, old: &Term, new: &Term) -> Option<String> {
    let root = Span::of(file)?;
    Some(splice(file, &root, &Patcher { file }.value(&root, old, new)))
}

fn splice(outer: &str, inner: &Span, text: &str) -> String {
    let start = offset(inner.text, outer);
    [&outer[..start], text, &outer[start + inner.text.len()..]].concat()
}

fn value_of((_, value): &Item) -> &Term {
    value
}

/// A change to one row, or the insertion of a new one.
enum Edit<'a> {
    Keep(&'a Row<'a>),
    Change { row: &'a Row<'a>, old: &'a Term, new: &'a Term },
    Remove(&'a Row<'a>),
    Insert(&'a Item),
}

struct Patcher<'a> {
    file: &'a str,
}

impl Patcher<'_> {
    fn value(&self, span: &Span, old: &Term, new: &Term) -> String {
        if old == new {
            return span.text.into();
        }
        if let Some(Row { value, .. }) =
            span.within_some().filter(|_| *new != Term::Word("None".into()))
        {
            return splice(span.text, value, &self.value(value, old, new));
        }
        if let (Some(brackets), Term::Group(old), Term::Group(new)) = (&span.brackets, old, new)
            && (&old.open, old.close) == (&new.open, brackets.close)
            && let Some(edits) = edits(brackets, old, new)
        {
            return self.group(brackets, edits);
        }
        let line = Line::at(self.file, span.text);
        let kept = comments(span.text).into_iter().map(|comment| line.after_comment(comment));
        String::from_iter(kept) + &line.term(new)
    }

    fn group(&self, brackets: &Brackets, edits: Vec<Edit>) -> String {
        let mut rows = Rows::new(self.file, brackets);
        for edit in edits {
            match edit {
                Edit::Keep(row) => rows.keep(row, row.value.text),
                Edit::Change { row, old, new } => rows.keep(row, &self.value(&row.value, old, new)),
                Edit::Remove(row) => rows.remove(row),
                Edit::Insert(item) => rows.insert(item),
            }
        }
        rows.finish()
    }
}

/// The edits from `old` to `new`. `None` if the rows do not match `old`.
fn edits<'a>(
    Brackets { rows, .. }: &'a Brackets,
    old: &'a Group,
    new: &'a Group,
) -> Option<Vec<Edit<'a>>> {
    let has_keys = [old, new].into_iter().flat_map(Group::all).any(|(key, _)| key.is_some());
    match new.close {
        '}' => Some(map_edits(rows, old, new)),
        ')' if has_keys => Some(struct_edits(rows, old, new)),
        _ => (rows.len() == old.items.len()).then(|| list_edits(rows, &old.items, &new.items)),
    }
}

fn struct_edits<'a>(rows: &'a [Row], old: &'a Group, new: &'a Group) -> Vec<Edit<'a>> {
    let change = |row: &'a Row| match (old.field(row.key()), new.field(row.key())) {
        (Some(old), Some(new)) => Edit::Change { row, old, new },
        _ => Edit::Keep(row),
    };
    let is_new = |(key, value): &&Item| {
        let key = key.as_deref().unwrap_or_default();
        old.field(key) != Some(value) && rows.iter().all(|row| row.key() != key)
    };
    rows.iter().map(change).chain(new.items.iter().filter(is_new).map(Edit::Insert)).collect()
}

/// Matches rows by key. A key may be repeated, and spelled as `"Head"` or `r"Head"`.
fn map_edits<'a>(rows: &'a [Row], old: &'a Group, new: &'a Group) -> Vec<Edit<'a>> {
    let name = |key: &str| dialect().from_str::<String>(key).ok();
    let by_name = |group: &'a Group| {
        let mut items = HashMap::<_, Vec<_>>::new();
        for (index, (key, _)) in group.items.iter().enumerate().rev() {
            items.entry(key.as_deref().and_then(name)).or_default().push(index);
        }
        move |row: &Row| items.get_mut(&name(row.key()))?.pop()
    };
    let mut in_old = by_name(old);
    let mut in_new = by_name(new);
    let mut unwritten = Vec::from_iter(new.items.iter().map(Some));
    let mut edits = Vec::from_iter(rows.iter().map(|row| {
        match (in_old(row), in_new(row).and_then(|index| unwritten[index].take())) {
            (Some(index), Some((_, new))) => {
                Edit::Change { row, old: value_of(&old.items[index]), new }
            }
            _ => Edit::Remove(row),
        }
    }));
    edits.extend(unwritten.into_iter().flatten().map(Edit::Insert));
    edits
}

/// Equal items at both ends are kept. Each new item in between is matched with the next old item
/// that has the same kind and first value, or else with the next of its kind that no later item
/// matches.
fn list_edits<'a>(rows: &'a [Row], old: &'a [Item], new: &'a [Item]) -> Vec<Edit<'a>> {
    let change = |index: usize, (_, new): &'a Item| Edit::Change {
        row: &rows[index],
        old: value_of(&old[index]),
        new,
    };
    let is_of_kind = |(_, old): &Item, (_, new): &Item| old.kind() == new.kind();
    if old.len() == new.len() && old.iter().zip(new).all(|(old, new)| is_of_kind(old, new)) {
        return new.iter().enumerate().map(|(index, item)| change(index, item)).collect();
    }
    let same = |(old, new): &(&Item, &Item)| old == new;
    let prefix_len = old.iter().zip(new).take_while(same).count();
    let suffix_len =
        old[prefix_len..].iter().rev().zip(new[prefix_len..].iter().rev()).take_while(same).count();
    let mut next = prefix_len;
    let end = old.len() - suffix_len;
    let middle = &new[prefix_len..new.len() - suffix_len];

    let mut edits = Vec::from_iter(rows[..prefix_len].iter().map(Edit::Keep));
    for (position, item) in middle.iter().enumerate() {
        let starts_as = |index: usize, new: &Item| {
            is_of_kind(&old[index], new) && value_of(&old[index]).head() == value_of(new).head()
        };
        let is_wanted = |index| middle[position + 1..].iter().any(|later| starts_as(index, later));
        let found = (next..end).find(|&index| starts_as(index, item)).or_else(|| {
            (next..end)
                .take_while(|&index| !is_wanted(index))
                .find(|&index| is_of_kind(&old[index], item))
        });
        let Some(found) = found else {
            edits.push(Edit::Insert(item));
            continue;
        };
        edits.extend(rows[next..found].iter().map(Edit::Remove));
        edits.push(change(found, item));
        next = found + 1;
    }
    edits.extend(rows[next..end].iter().map(Edit::Remove));
    edits.extend(rows[end..].iter().map(Edit::Keep));
    edits
}

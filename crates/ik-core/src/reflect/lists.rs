//! The three-way merge of lists, any of which may have gained, lost or reordered items.

use super::FieldType;

/// Applies the edits between `before` and `after` to `current`.
pub(super) fn merged<T: FieldType>(current: &[T], before: &[T], after: &[T]) -> Vec<T> {
    let current_to_before = counterparts(current, before);
    let before_to_after = counterparts(before, after);
    let mut needs_insert = vec![true; after.len()];
    // An item that was removed only from `current` stays removed, unless it was also edited.
    for (old, &index) in before_to_after.iter().enumerate() {
        if let Some(index) = index {
            needs_insert[index] =
                before[old] != after[index] && !current_to_before.contains(&Some(old));
        }
    }

    // The merged items, each with its index in `after` if it has one.
    let mut items = Vec::new();
    for (item, old) in current.iter().zip(current_to_before) {
        let mut item = item.clone();
        let index = match old.map(|old| (old, before_to_after[old])) {
            Some((_, None)) => continue,
            Some((old, Some(index))) => {
                item.merge(&before[old], &after[index]);
                Some(index)
            }
            None => {
                // The same item may have been added to both `current` and `after`.
                let duplicate = (0..after.len())
                    .find(|&other| needs_insert[other] && after[other].is_same_item(&item));
                if let Some(duplicate) = duplicate {
                    item = after[duplicate].clone();
                    needs_insert[duplicate] = false;
                }
                duplicate
            }
        };
        items.push((index, item));
    }
    for index in (0..after.len()).filter(|&index| needs_insert[index]) {
        let position = items.iter().position(|(other, _)| *other > Some(index));
        items.insert(position.unwrap_or(items.len()), (Some(index), after[index].clone()));
    }
    if !before_to_after.iter().flatten().is_sorted() {
        items.sort_by_key(|(index, _)| index.unwrap_or(usize::MAX));
    }
    items.into_iter().map(|(_, item)| item).collect()
}

/// For each of `items`, the index of the same item in `others`. If the lists have equal lengths, an
/// item with no match is paired with the unmatched item at its own index.
fn counterparts<T: FieldType>(items: &[T], others: &[T]) -> Vec<Option<usize>> {
    let mut is_free = vec![true; others.len()];
    let mut found = Vec::from_iter(items.iter().enumerate().map(|(index, item)| {
        let mut candidates = (index..others.len()).chain(0..index.min(others.len()));
        let same = candidates.find(|&other| is_free[other] && others[other].is_same_item(item))?;
        is_free[same] = false;
        Some(same)
    }));
    if items.len() == others.len() {
        for (index, found) in found.iter_mut().enumerate() {
            *found = found.or(is_free[index].then_some(index));
        }
    }
    found
}

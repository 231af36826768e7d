//! The three-way merge of lists, any of which may have gained, lost or reordered items.

use super::FieldType;

/// Applies the edits between `before` and `after` to `current`.
pub(super) fn merged<T: FieldType>(own: &[T], before: &[T], after: &[T]) -> Vec<T> {
    let (own_was, became) = (counterparts(own, before), counterparts(before, after));
    let mut unplaced = vec![true; after.len()];
    // An item that was removed only from `current` stays removed, unless it was also edited.
    for (was, &index) in became.iter().enumerate() {
        if let Some(index) = index {
            unplaced[index] = before[was] != after[index] && !own_was.contains(&Some(was));
        }
    }

    // The merged items, each with its index in `after` if it has one.
    let mut items = Vec::new();
    for (item, was) in own.iter().zip(own_was) {
        let mut item = item.clone();
        let index = match was.map(|was| (was, became[was])) {
            Some((_, None)) => continue,
            Some((was, Some(index))) => {
                item.merge(&before[was], &after[index]);
                Some(index)
            }
            None => {
                // The same item may have been added to both `current` and `after`.
                let twin =
                    (0..after.len()).find(|&it| unplaced[it] && after[it].is_same_item(&item));
                if let Some(twin) = twin {
                    item = after[twin].clone();
                    unplaced[twin] = false;
                }
                twin
            }
        };
        items.push((index, item));
    }
    for index in (0..after.len()).filter(|&index| unplaced[index]) {
        let place = items.iter().position(|(other, _)| *other > Some(index));
        items.insert(place.unwrap_or(items.len()), (Some(index), after[index].clone()));
    }
    if !became.iter().flatten().is_sorted() {
        items.sort_by_key(|(index, _)| index.unwrap_or(usize::MAX));
    }
    items.into_iter().map(|(_, item)| item).collect()
}

/// For each of `items`, the index of the same item in `others`. If the lists have equal lengths, an
/// item with no match is paired with the unmatched item at its own index.
fn counterparts<T: FieldType>(items: &[T], others: &[T]) -> Vec<Option<usize>> {
    let mut is_free = vec![true; others.len()];
    let mut found = Vec::from_iter(items.iter().enumerate().map(|(index, item)| {
        let mut places = (index..others.len()).chain(0..index.min(others.len()));
        let same = places.find(|&other| is_free[other] && others[other].is_same_item(item))?;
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

//! The three-way merge of lists, any of which may have gained, lost or reordered items.

use super::FieldType;

/// `own`, with the edits that lead from `before` to `after`.
pub(super) fn merged<T: FieldType>(own: &[T], before: &[T], after: &[T]) -> Vec<T> {
    let (own_was, became) = (counterparts(own, before), counterparts(before, after));
    let mut unplaced = vec![true; after.len()];
    // An item that only `own` has lost stays away, unless it was edited too.
    for (was, &index) in became.iter().enumerate() {
        if let Some(index) = index {
            unplaced[index] = before[was] != after[index] && !own_was.contains(&Some(was));
        }
    }

    // Each with its index in `after`, if it is there.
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
                // Both may have gained it.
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

/// For each of `items`, its index in `others`: that of the same item, or else, in a list of the same
/// length, that of the one that took its place.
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

//! What characters read outside themselves, listed once however many of them do.

use std::collections::BTreeMap;

use crate::hierarchy::Id;

/// An index into [`Readings`].
pub(crate) type Reading = u32;

#[derive(Debug, Default)]
pub(crate) struct Readings {
    /// Each with the number of its readers. With none its index is free.
    entries: Vec<(Id, u32)>,
    index: BTreeMap<Id, Reading>,
    free: Vec<Reading>,
}

impl Readings {
    pub(super) fn add(&mut self, id: Id) -> Reading {
        let reading = *self.index.entry(id).or_insert_with(|| {
            self.free.pop().unwrap_or_else(|| {
                self.entries.push((id, 0));
                self.entries.len() as Reading - 1
            })
        });
        let entry = &mut self.entries[reading as usize];
        *entry = (id, entry.1 + 1);
        reading
    }

    pub(super) fn remove(&mut self, reading: Reading) {
        let (id, readers) = &mut self.entries[reading as usize];
        *readers -= 1;
        if *readers == 0 {
            self.index.remove(id);
            self.free.push(reading);
        }
    }

    #[inline]
    pub fn id(&self, reading: Reading) -> Id {
        self.entries[reading as usize].0
    }

    /// One past the highest index.
    pub fn limit(&self) -> usize {
        self.entries.len()
    }

    pub fn all(&self) -> impl Iterator<Item = Reading> {
        (0..).zip(&self.entries).filter(|(_, entry)| entry.1 > 0).map(|(reading, _)| reading)
    }
}

//! A reference-counted table of the entities that characters read outside themselves.

use std::collections::BTreeMap;

use crate::hierarchy::Id;

/// An index into [`ExternalInputs`].
pub(crate) type InputIndex = u32;

/// Lists each entity once, however many characters read it.
#[derive(Debug, Default)]
pub(crate) struct ExternalInputs {
    entries: Vec<Entry>,
    index: BTreeMap<Id, InputIndex>,
    free: Vec<InputIndex>,
}

#[derive(Debug)]
struct Entry {
    id: Id,
    /// The number of its readers. An entry with none is free.
    readers: u32,
}

impl ExternalInputs {
    pub(super) fn add(&mut self, id: Id) -> InputIndex {
        let input = *self.index.entry(id).or_insert_with(|| {
            self.free.pop().unwrap_or_else(|| {
                self.entries.push(Entry { id, readers: 0 });
                self.entries.len() as InputIndex - 1
            })
        });
        let entry = &mut self.entries[input as usize];
        entry.id = id;
        entry.readers += 1;
        input
    }

    pub(super) fn remove(&mut self, input: InputIndex) {
        let Entry { id, readers } = &mut self.entries[input as usize];
        *readers -= 1;
        if *readers == 0 {
            self.index.remove(id);
            self.free.push(input);
        }
    }

    #[inline]
    pub fn id(&self, input: InputIndex) -> Id {
        self.entries[input as usize].id
    }

    /// One past the highest index.
    pub fn limit(&self) -> usize {
        self.entries.len()
    }

    pub fn all(&self) -> impl Iterator<Item = InputIndex> {
        (0..).zip(&self.entries).filter(|(_, entry)| entry.readers > 0).map(|(input, _)| input)
    }
}

//! "Did you mean" suggestions for a name that matches nothing.

use std::collections::{HashMap, HashSet};

use ik_core::Name;

use crate::hierarchy::{Hierarchy, Id};

/// Limits the names compared, so that a despawned target in a huge world does not cost a frame.
const MAX_TRIED_NAMES: usize = 2000;
/// Limits the characters searched for one missing target. The rest of a crowd reuses their results.
const MAX_SEARCHED_CHARACTERS: usize = 16;
/// Limits the missing names that get suggestions. More than this are unlikely to be typos.
const MAX_MISSING_NAMES: usize = 100;

/// Where a name was looked for.
#[derive(Clone, Copy)]
pub(super) enum Searched {
    Character(Id),
    CharacterAndWorld(Id),
}

/// Cached suggestions for each missing name, since a crowd repeats the same lookups.
#[derive(Default)]
pub(super) struct Suggestions {
    missing: HashSet<Name>,
    in_character: HashMap<(Name, Id), Vec<Name>>,
    in_world: HashMap<Name, WorldSuggestions>,
}

struct WorldSuggestions {
    near: Vec<Name>,
    /// The characters that have been searched.
    roots: Vec<Id>,
}

impl Suggestions {
    /// The names that `wanted` may be a typo for.
    pub fn near(&mut self, hierarchy: &Hierarchy, wanted: &Name, searched: Searched) -> &[Name] {
        if self.missing.len() >= MAX_MISSING_NAMES && !self.missing.contains(wanted) {
            return &[];
        }
        self.missing.insert(wanted.clone());
        match searched {
            Searched::Character(root) => (self.in_character.entry((wanted.clone(), root)))
                .or_insert_with(|| similar_names(wanted, names_in(hierarchy, root))),
            Searched::CharacterAndWorld(root) => {
                let WorldSuggestions { near, roots } =
                    self.in_world.entry(wanted.clone()).or_insert_with(|| WorldSuggestions {
                        near: similar_names(wanted, hierarchy.distinct_names()),
                        roots: Vec::new(),
                    });
                if roots.len() < MAX_SEARCHED_CHARACTERS && !roots.contains(&root) {
                    roots.push(root);
                    *near = similar_names(wanted, near.iter().chain(names_in(hierarchy, root)));
                }
                near
            }
        }
    }
}

fn names_in(hierarchy: &Hierarchy, root: Id) -> impl Iterator<Item = &Name> {
    let members = hierarchy.subtree(root).take(MAX_TRIED_NAMES);
    members.filter(move |&id| hierarchy.character(id) == root).map(|id| hierarchy.name(id))
}

fn similar_names<'a>(wanted: &str, candidates: impl Iterator<Item = &'a Name>) -> Vec<Name> {
    let candidates: Vec<_> = candidates.take(MAX_TRIED_NAMES).collect();
    wanted.split('/').flat_map(|part| Name::suggest(part, candidates.iter().copied())).collect()
}

//! The "did you mean" for a name that matches nothing.

use std::collections::HashMap;

use ik_core::Name;

use crate::hierarchy::{Hierarchy, Id};

/// The most names that are tried, so that a despawned target in a huge world does not cost a frame.
const MAX_TRIED_NAMES: usize = 2000;

/// What has been worked out for each missing name: a crowd asks the same many times.
#[derive(Default)]
pub(super) struct Suggestions(HashMap<Name, Slips>);

#[derive(Default)]
struct Slips {
    /// Whether the missing name may be a slip for each name that has been tried.
    verdicts: HashMap<Name, bool>,
    /// By character; `None` for the whole world.
    near: HashMap<Option<Id>, Vec<Name>>,
}

impl Suggestions {
    /// The names that `wanted` may be a slip for, in one character or in the whole world.
    pub fn near(&mut self, hierarchy: &Hierarchy, wanted: &Name, scope: Option<Id>) -> &[Name] {
        let Slips { verdicts, near } = self.0.entry(wanted.clone()).or_default();
        let mut is_near = |name: &&Name| match verdicts.get(*name) {
            Some(&verdict) => verdict,
            None => {
                let verdict =
                    wanted.split('/').any(|part| !Name::suggest(part, [*name]).is_empty());
                *verdicts.entry(Name::clone(name)).or_insert(verdict)
            }
        };
        near.entry(scope).or_insert_with(|| match scope {
            Some(scope) => {
                let members = hierarchy.subtree(scope).take(MAX_TRIED_NAMES);
                let members = members.filter(|&id| hierarchy.scope(id) == scope);
                members.map(|id| &hierarchy.record(id).name).filter(&mut is_near).cloned().collect()
            }
            None => {
                let names = hierarchy.distinct_names().take(MAX_TRIED_NAMES);
                let names: Vec<_> = names.filter(&mut is_near).collect();
                let best = |part| Name::suggest(part, names.iter().copied());
                wanted.split('/').flat_map(best).collect()
            }
        })
    }
}

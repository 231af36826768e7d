//! Which character each entity belongs to.
//!
//! A *scope* is a top-level entity or a `CharacterRoot`, with its descendants down to the next
//! `CharacterRoot`. It holds one character, or several if binding finds separate bodies in it.

use super::{Hierarchy, Id, ModelStorage};

/// The innermost thing that an entity is or lies in. It decides what can start a character there.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Enclosure {
    /// No body: a level, a folder, or the entity that a game moves a person by.
    #[default]
    None,
    /// An entity that has a constraint, and is no body.
    Constrained,
    /// An animated model.
    Model,
    /// A character that is never divided.
    Sealed,
}

impl Hierarchy {
    /// The root of an entity's character.
    #[inline]
    pub fn character(&self, id: Id) -> Id {
        self.locations[id.index()].character
    }

    #[inline]
    pub fn enclosure(&self, id: Id) -> Enclosure {
        self.locations[id.index()].enclosure
    }

    /// Whether an entity is outside every body. Its settings and the calls on it then reach the
    /// characters under it.
    #[inline]
    pub fn is_outside_bodies(&self, id: Id) -> bool {
        matches!(self.enclosure(id), Enclosure::None | Enclosure::Constrained)
    }

    /// Whether an entity has a `CharacterRoot`.
    pub fn is_marked(&self, id: Id) -> bool {
        id.node().is_none() && self.info(id).is_character_root
    }

    /// Whether the scope of `id` holds a character besides that of its root.
    pub fn is_divided(&self, id: Id) -> bool {
        let scope = self.scope(id);
        self.character(id) != scope
            || self.inner_roots.range((scope, Id::MIN)..=(scope, Id::MAX)).next().is_some()
    }

    /// `id` and its ancestors within its character.
    pub fn self_and_ancestors_in_character(&self, id: Id) -> impl Iterator<Item = Id> {
        let character = self.character(id);
        self.self_and_ancestors(id).take_while(move |&above| self.character(above) == character)
    }

    /// Moves an entity, without its descendants, to a character. Returns whether anything changed.
    ///
    /// If the change can affect a binding, `touched` is called before and after it.
    pub fn assign(
        &mut self,
        id: Id,
        character: Id,
        enclosure: Enclosure,
        touched: &mut impl FnMut(&Self, Id),
    ) -> bool {
        let is_reenclosed = self.enclosure(id) != enclosure;
        self.locations[id.index()].enclosure = enclosure;
        if self.character(id) == character && !(is_reenclosed && self.has_physics(id)) {
            return is_reenclosed;
        }
        touched(self, id);
        self.unlist(id);
        self.locations[id.index()].character = character;
        self.list(id);
        if let Some(old) = self.diagnostics.remove(&id) {
            self.diagnostics.insert(id, self.diagnostic(id, old.problem));
        }
        touched(self, id);
        true
    }

    /// Adds an entity to the indices that are keyed by its character.
    pub(super) fn list(&mut self, id: Id) {
        let location = self.locations[id.index()];
        let (scope, character) = (location.scope, location.character);
        self.names.extend(location.key.map(|key| (key, scope, character, id)));
        self.inner_roots.extend((character == id && scope != id).then_some((scope, id)));
        if let Some(ModelStorage::Packed(packed)) = &self.models[id.index()] {
            self.packed.insert(packed, scope, character, id);
        }
    }

    pub(super) fn unlist(&mut self, id: Id) {
        let location = self.locations[id.index()];
        let (scope, character) = (location.scope, location.character);
        if let Some(key) = location.key {
            self.names.remove(&(key, scope, character, id));
        }
        if character == id {
            self.inner_roots.remove(&(scope, id));
        }
        if let Some(ModelStorage::Packed(packed)) = &self.models[id.index()] {
            self.packed.remove(packed, scope, character, id);
        }
    }
}

/// The part of the world that a search covers.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Region {
    /// The character with this root.
    Character(Id),
    /// The scope with this root.
    Scope(Id),
    World,
}

impl Region {
    #[inline]
    pub fn contains(self, hierarchy: &Hierarchy, id: Id) -> bool {
        match self {
            Self::Character(root) => hierarchy.character(id) == root,
            Self::Scope(root) => hierarchy.scope(id) == root,
            Self::World => true,
        }
    }

    /// Its lowest and highest (scope, character), for a range of a sorted index.
    pub fn bounds(self, hierarchy: &Hierarchy) -> [(Id, Id); 2] {
        match self {
            Self::Character(root) => [(hierarchy.scope(root), root); 2],
            Self::Scope(root) => [(root, Id::MIN), (root, Id::MAX)],
            Self::World => [(Id::MIN, Id::MIN), (Id::MAX, Id::MAX)],
        }
    }
}

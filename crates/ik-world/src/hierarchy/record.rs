//! What the mirror keeps of each entity, and how a difference from the world is noticed.

use hecs::{Entity, Satisfies, World};
use ik_core::{Name, PhysicsHandles};

use super::{Hierarchy, Id};
use crate::{CharacterRoot, Host, ModelInstance};

/// What the world says of an entity, as far as binding depends on it.
#[derive(Clone, Debug)]
pub(crate) struct Record {
    pub entity: Entity,
    pub(super) parent: Option<Entity>,
    pub name: Name,
    marks: Marks,
}

/// Which components an entity has.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Marks(u8);

impl Marks {
    const TRANSFORM: u8 = 1;
    const CHARACTER_ROOT: u8 = 2;
    const PHYSICS: u8 = 4;
    const MODEL: u8 = 8;
}

impl Record {
    pub fn has_transform(&self) -> bool {
        self.marks.0 & Marks::TRANSFORM != 0
    }

    pub fn has_physics(&self) -> bool {
        self.marks.0 & Marks::PHYSICS != 0
    }

    pub(super) fn is_character_root(&self) -> bool {
        self.marks.0 & Marks::CHARACTER_ROOT != 0
    }
}

/// A record as plain numbers, for the row of the query in which it was last found unchanged.
///
/// Going through these in order spares a cache miss for each bone that lies in another archetype
/// than its neighbours. The name is the address of the text that the record holds: only a clone
/// of that can have it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Glimpse {
    entity: Entity,
    parent: Option<Entity>,
    name_address: usize,
    name_length: u32,
    marks: Marks,
}

impl Glimpse {
    #[inline]
    fn new(entity: Entity, parent: Option<Entity>, name: &str, marks: Marks) -> Self {
        let name_address = if name.is_empty() { 0 } else { name.as_ptr().addr() };
        Self { entity, parent, name_address, name_length: name.len() as u32, marks }
    }
}

/// What an id stands for from now on.
pub(crate) struct Change {
    pub(super) id: Id,
    /// `None` if its entity is despawned.
    pub(super) record: Option<Record>,
    pub(super) model: Option<ModelInstance>,
}

impl Hierarchy {
    /// Compares the world with the mirror, which is how every kind of edit is noticed unasked.
    pub fn changes<H: Host>(&mut self, world: &mut World) -> Vec<Change> {
        type Seen<'a, H> = (
            Entity,
            Option<&'a <H as Host>::Parent>,
            Option<&'a <H as Host>::Name>,
            Option<&'a ModelInstance>,
            Satisfies<&'a <H as Host>::Local>,
            Satisfies<&'a CharacterRoot>,
            Satisfies<&'a PhysicsHandles>,
        );
        let (mut changes, mut met) = (Vec::new(), 0);
        self.glimpses.resize(world.len() as usize, None);
        let rows = world.query_mut::<Seen<H>>().into_iter().zip(&mut self.glimpses);
        for ((entity, parent, name, model, transform, root, physics), glimpse) in rows {
            let (id, parent) = (entity.id(), parent.and_then(H::parent));
            let marks = Marks(
                u8::from(transform) * Marks::TRANSFORM
                    + u8::from(root) * Marks::CHARACTER_ROOT
                    + u8::from(physics) * Marks::PHYSICS
                    + u8::from(model.is_some()) * Marks::MODEL,
            );
            let text = name.map_or("", H::name);
            let same_model = model.is_none_or(|model| {
                matches!(self.models.get(id as usize), Some(Some(known)) if known.is_clone_of(model))
            });
            if same_model && *glimpse == Some(Glimpse::new(entity, parent, text, marks)) {
                met += 1;
                continue;
            }
            *glimpse = None;
            if let Some(Some(known)) = self.records.get(id as usize) {
                met += 1;
                if same_model
                    && (known.entity, known.parent, known.marks) == (entity, parent, marks)
                    && known.name == *text
                {
                    *glimpse = Some(Glimpse::new(entity, parent, &known.name, marks));
                    continue;
                }
            }
            let name = name.map(H::share_name).unwrap_or_default();
            let record = Some(Record { entity, parent, name, marks });
            changes.push(Change { id, record, model: model.cloned() });
        }
        if met < self.living {
            let gone = self.records.iter().flatten().filter(|known| !world.contains(known.entity));
            let gone =
                gone.map(|known| Change { id: known.entity.id(), record: None, model: None });
            // First, since a new entity may have taken over the id.
            changes.splice(..0, gone);
        }
        changes
    }
}

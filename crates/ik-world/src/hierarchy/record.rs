//! What the mirror keeps of each entity, and how a difference from the world is noticed.

use std::sync::Arc;

use hecs::{Entity, Or, Query, Satisfies, World};
use ik_core::{Model, Name, PhysicsHandles};

use super::{Hierarchy, Id};
use crate::{CharacterRoot, Host, ModelInstance, PackedModel, Socket};

/// What the world says of an entity, as far as binding depends on it.
#[derive(Clone, Debug)]
pub(super) struct Record {
    pub facts: Facts,
    pub name: Name,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Facts {
    pub entity: Entity,
    pub parent: Option<Entity>,
    pub socket: Option<u32>,
    /// An address that tells its model, or its instance of one; 0 for none. The mirror keeps what is
    /// there alive, so nothing else can have it.
    model: usize,
    pub has_transform: bool,
    pub is_character_root: bool,
    pub has_physics: bool,
}

impl Facts {
    /// A 64-bit hash of them and of a name's address, which only a clone of that name can have.
    ///
    /// One is kept for each row of the query. Going through those in order reads a quarter of the
    /// memory that records take, and spares a cache miss for each bone in another archetype.
    #[inline]
    fn glimpse(&self, name: &str) -> u64 {
        let fold = |a: u64, b: u64| {
            let product =
                u128::from(a ^ 0x2d35_8dcc_aa6c_78a5) * u128::from(b ^ 0x8bb8_4b93_962e_acc9);
            product as u64 ^ (product >> 64) as u64
        };
        let marks = u64::from(self.has_transform)
            | u64::from(self.is_character_root) << 1
            | u64::from(self.has_physics) << 2
            | self.socket.map_or(0, |node| u64::from(node) + 1) << 3;
        let text = if name.is_empty() { 0 } else { name.as_ptr().addr() as u64 };
        let links =
            fold(self.entity.to_bits().get(), self.parent.map_or(0, |it| it.to_bits().get()));
        fold(links ^ self.model as u64, fold(text, marks ^ (name.len() as u64) << 36))
    }
}

pub(super) enum NewModel {
    Loose(ModelInstance),
    Packed(Arc<Model>),
}

/// What an id stands for from now on.
pub(crate) struct Change {
    pub(super) id: Id,
    /// `None` if its entity is despawned.
    pub(super) record: Option<Record>,
    pub(super) model: Option<NewModel>,
}

/// What few entities have. All the others, which are nearly all bones, go through a simpler query.
type Rare<'a> = Or<
    Or<&'a ModelInstance, &'a PackedModel>,
    Or<&'a Socket, Or<&'a CharacterRoot, &'a PhysicsHandles>>,
>;
type Common<'a, H> = (
    Entity,
    Option<&'a <H as Host>::Parent>,
    Option<&'a <H as Host>::Name>,
    Satisfies<&'a <H as Host>::Local>,
);
type Extras<'a> = (
    Option<&'a Socket>,
    Option<&'a ModelInstance>,
    Option<&'a PackedModel>,
    Satisfies<&'a CharacterRoot>,
    Satisfies<&'a PhysicsHandles>,
);

/// One pass over the world.
struct Survey<'a> {
    records: &'a [Option<Record>],
    changes: Vec<Change>,
    /// Entities whose ids the mirror has no record of.
    strangers: usize,
}

impl Survey<'_> {
    #[inline(always)]
    fn meet<H: Host>(&mut self, common: Item<Common<H>>, extras: Item<Extras>, glimpse: &mut u64) {
        let (entity, parent, name, has_transform) = common;
        let (socket, loose, packed, is_character_root, has_physics) = extras;
        let model = packed.map(|packed| Arc::as_ptr(packed.model()).addr());
        let facts = Facts {
            entity,
            parent: parent.and_then(H::parent),
            socket: socket.map(|socket| u32::try_from(socket.0).unwrap_or(u32::MAX)),
            model: model.or(loose.map(ModelInstance::address)).unwrap_or(0),
            has_transform,
            is_character_root,
            has_physics,
        };
        let text = name.map_or("", H::name);
        if *glimpse == facts.glimpse(text) {
            return;
        }
        std::hint::cold_path();
        match self.records.get(entity.id() as usize) {
            Some(Some(known)) if known.facts == facts && known.name == *text => {
                *glimpse = facts.glimpse(&known.name);
                return;
            }
            Some(Some(_)) => {}
            _ => self.strangers += 1,
        }
        *glimpse = 0;
        let record = Some(Record { facts, name: name.map(H::share_name).unwrap_or_default() });
        let packed = packed.map(|packed| NewModel::Packed(Arc::clone(packed.model())));
        let model = packed.or_else(|| loose.cloned().map(NewModel::Loose));
        self.changes.push(Change { id: Id::of(entity), record, model });
    }
}

type Item<'a, Q> = <Q as Query>::Item<'a>;

impl Hierarchy {
    /// Compares the world with the mirror, which is how every kind of edit is noticed unasked.
    pub fn changes<H: Host>(&mut self, world: &mut World) -> Vec<Change> {
        // Until then a reserved entity is alive to `contains`, and in no query.
        world.flush();
        let rows = world.len() as usize;
        self.glimpses.resize(rows, 0);
        let mut survey = Survey { records: &self.records, changes: Vec::new(), strangers: 0 };
        let mut glimpses = self.glimpses.iter_mut();
        let plain = world.query_mut::<Common<H>>().without::<Rare>();
        for (common, glimpse) in plain.into_iter().zip(&mut glimpses) {
            survey.meet::<H>(common, (None, None, None, false, false), glimpse);
        }
        let rare = world.query_mut::<(Common<H>, Extras)>().with::<Rare>();
        for ((common, extras), glimpse) in rare.into_iter().zip(glimpses) {
            survey.meet::<H>(common, extras, glimpse);
        }
        let Survey { mut changes, strangers, .. } = survey;
        if rows - strangers < self.living {
            let known = self.records.iter().flatten().map(|known| known.facts.entity);
            let gone = known.filter(|&entity| !world.contains(entity));
            // First, since a new entity may have taken over the id.
            changes
                .splice(..0, gone.map(|it| Change { id: Id::of(it), record: None, model: None }));
        }
        changes
    }
}

//! What the mirror keeps of each entity, and how a difference from the world is noticed.

use std::sync::Arc;

use hecs::{Entity, Or, Query, Satisfies, World};
use ik_core::{Model, Name, PhysicsHandles};

use super::{Hierarchy, Id};
use crate::components::{CharacterRoot, Host, ModelInstance, PackedModel, Socket};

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
        let kind = if self.model == 0 { marks } else { fold(self.model as u64, marks) };
        fold(links ^ kind ^ (name.len() as u64) << 36, text)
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
type Bone<'a, H> = (Entity, &'a <H as Host>::Parent, &'a <H as Host>::Name, &'a <H as Host>::Local);
type Extras<'a> = (
    Option<&'a Socket>,
    Option<&'a ModelInstance>,
    Option<&'a PackedModel>,
    Satisfies<&'a CharacterRoot>,
    Satisfies<&'a PhysicsHandles>,
);

const NO_EXTRAS: Item<Extras> = (None, None, None, false, false);

/// One pass over the world.
struct Survey<'a> {
    records: &'a [Option<Record>],
    changes: Vec<Change>,
    /// Entities whose ids the mirror has no record of.
    strangers: usize,
}

impl Facts {
    #[inline(always)]
    fn read<H: Host>(common: Item<Common<H>>, extras: Item<Extras>) -> Self {
        let (entity, parent, _, has_transform) = common;
        let (socket, loose, packed, is_character_root, has_physics) = extras;
        let model = packed.map(|packed| Arc::as_ptr(packed.model()).addr());
        Self {
            entity,
            parent: parent.and_then(H::parent),
            socket: socket.map(|socket| u32::try_from(socket.0).unwrap_or(u32::MAX)),
            model: model.or(loose.map(ModelInstance::address)).unwrap_or(0),
            has_transform,
            is_character_root,
            has_physics,
        }
    }
}

impl Survey<'_> {
    /// For an entity whose glimpse is not that of its row. Returns the glimpse to keep.
    #[cold]
    #[inline(never)]
    fn look_closer<H: Host>(
        &mut self,
        entity: Entity,
        parent: Option<&H::Parent>,
        name: Option<&H::Name>,
        has_transform: bool,
        &extras: &Item<Extras>,
    ) -> u64 {
        let (_, loose, packed, ..) = extras;
        let facts = Facts::read::<H>((entity, parent, name, has_transform), extras);
        match self.records.get(entity.id() as usize) {
            Some(Some(known))
                if known.facts == facts && known.name == *name.map_or("", H::name) =>
            {
                return facts.glimpse(&known.name);
            }
            Some(Some(_)) => {}
            _ => self.strangers += 1,
        }
        let record = Some(Record { facts, name: name.map(H::share_name).unwrap_or_default() });
        let packed = packed.map(|packed| NewModel::Packed(Arc::clone(packed.model())));
        let model = packed.or_else(|| loose.cloned().map(NewModel::Loose));
        self.changes.push(Change { id: Id::of(entity), record, model });
        0
    }

    #[inline(always)]
    fn meet<H: Host>(&mut self, common: Item<Common<H>>, extras: &Item<Extras>, glimpse: &mut u64) {
        let (entity, parent, name, has_transform) = common;
        if *glimpse != Facts::read::<H>(common, *extras).glimpse(name.map_or("", H::name)) {
            // Apart, or every row would be written to the stack for this call.
            *glimpse = self.look_closer::<H>(entity, parent, name, has_transform, extras);
        }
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
        let glimpses = &mut self.glimpses[..];
        // `fold` runs each archetype as a loop of its own, at twice the speed of `for`.
        let row =
            world.query_mut::<Bone<H>>().without::<Rare>().into_iter().fold(0, |row, bone| {
                let (entity, parent, name, _) = bone;
                survey.meet::<H>(
                    (entity, Some(parent), Some(name), true),
                    &NO_EXTRAS,
                    &mut glimpses[row],
                );
                row + 1
            });
        let plain = world.query_mut::<Common<H>>().without::<Or<Rare, Bone<H>>>();
        let row = plain.into_iter().fold(row, |row, common| {
            survey.meet::<H>(common, &NO_EXTRAS, &mut glimpses[row]);
            row + 1
        });
        let rare = world.query_mut::<(Common<H>, Extras)>().with::<Rare>();
        rare.into_iter().fold(row, |row, (common, extras)| {
            survey.meet::<H>(common, &extras, &mut glimpses[row]);
            row + 1
        });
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

//! Change detection: what the mirror records of each entity, and how it is compared with the world.

use std::sync::Arc;

use hecs::{Entity, Or, Query, Satisfies, World};
use ik_core::{Model, Name, PhysicsHandles};

use super::{Hierarchy, Id};
use crate::components::{CharacterRoot, Host, ModelInstance, PackedModel, Socket};

/// The data of an entity that binding depends on.
#[derive(Clone, Debug)]
pub(super) struct Record {
    pub info: EntityInfo,
    pub name: Name,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct EntityInfo {
    pub entity: Entity,
    pub parent: Option<Entity>,
    pub socket: Option<u32>,
    /// The address of its packed model or model instance; 0 for none. The mirror keeps that
    /// allocation alive, so the address cannot be reused.
    model: usize,
    pub has_transform: bool,
    pub is_character_root: bool,
    pub has_physics: bool,
}

impl EntityInfo {
    /// A 64-bit hash of these fields and of the name's address, which only clones of the name
    /// share.
    ///
    /// One is kept for each row of the query. Scanning them in order reads a quarter of the memory
    /// that records take, and avoids a cache miss for each bone in another archetype.
    #[inline]
    fn fingerprint(&self, name: &str) -> u64 {
        // A folded multiply: the two halves of the product are XORed. The constants keep an input
        // of 0 from zeroing it.
        let fold = |a: u64, b: u64| {
            let product =
                u128::from(a ^ 0x2d35_8dcc_aa6c_78a5) * u128::from(b ^ 0x8bb8_4b93_962e_acc9);
            product as u64 ^ (product >> 64) as u64
        };
        let flags = u64::from(self.has_transform)
            | u64::from(self.is_character_root) << 1
            | u64::from(self.has_physics) << 2
            | self.socket.map_or(0, |node| u64::from(node) + 1) << 3;
        let name_address = if name.is_empty() { 0 } else { name.as_ptr().addr() as u64 };
        let links = fold(
            self.entity.to_bits().get(),
            self.parent.map_or(0, |parent| parent.to_bits().get()),
        );
        let kind = if self.model == 0 { flags } else { fold(self.model as u64, flags) };
        fold(links ^ kind ^ (name.len() as u64) << 36, name_address)
    }
}

pub(super) enum NewModel {
    Entities(ModelInstance),
    Packed(Arc<Model>),
}

/// The new contents of an id.
pub(crate) struct Change {
    pub(super) id: Id,
    /// `None` if its entity is despawned.
    pub(super) record: Option<Record>,
    pub(super) model: Option<NewModel>,
}

/// Components that few entities have. The other entities, nearly all bones, use a simpler query.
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

/// The state of one pass over the world that looks for changes.
struct ChangeScan<'a> {
    records: &'a [Option<Record>],
    changes: Vec<Change>,
    /// The number of entities whose ids have no record yet.
    new_entities: usize,
}

impl EntityInfo {
    #[inline(always)]
    fn read<H: Host>(common: Item<Common<H>>, extras: Item<Extras>) -> Self {
        let (entity, parent, _, has_transform) = common;
        let (socket, instance, packed, is_character_root, has_physics) = extras;
        let model = packed.map(|packed| Arc::as_ptr(packed.model()).addr());
        Self {
            entity,
            parent: parent.and_then(H::parent),
            socket: socket.map(|socket| u32::try_from(socket.0).unwrap_or(u32::MAX)),
            model: model.or(instance.map(ModelInstance::address)).unwrap_or(0),
            has_transform,
            is_character_root,
            has_physics,
        }
    }
}

impl ChangeScan<'_> {
    /// Compares an entity with its record, when its fingerprint differs from its row's. Returns the
    /// fingerprint to store.
    #[cold]
    #[inline(never)]
    fn compare_record<H: Host>(
        &mut self,
        entity: Entity,
        parent: Option<&H::Parent>,
        name: Option<&H::Name>,
        has_transform: bool,
        &extras: &Item<Extras>,
    ) -> u64 {
        let (_, instance, packed, ..) = extras;
        let info = EntityInfo::read::<H>((entity, parent, name, has_transform), extras);
        match self.records.get(entity.id() as usize) {
            Some(Some(record))
                if record.info == info && record.name == *name.map_or("", H::name) =>
            {
                return info.fingerprint(&record.name);
            }
            Some(Some(_)) => {}
            _ => self.new_entities += 1,
        }
        let record = Some(Record { info, name: name.map(H::share_name).unwrap_or_default() });
        let packed = packed.map(|packed| NewModel::Packed(Arc::clone(packed.model())));
        let model = packed.or_else(|| instance.cloned().map(NewModel::Entities));
        self.changes.push(Change { id: Id::of(entity), record, model });
        // No fingerprint yet: the next scan computes it from the name that the mirror keeps.
        0
    }

    #[inline(always)]
    fn visit<H: Host>(
        &mut self,
        common: Item<Common<H>>,
        extras: &Item<Extras>,
        fingerprint: &mut u64,
    ) {
        let (entity, parent, name, has_transform) = common;
        if *fingerprint
            != EntityInfo::read::<H>(common, *extras).fingerprint(name.map_or("", H::name))
        {
            // The fields are passed separately, or every row would be written to the stack for this
            // call.
            *fingerprint = self.compare_record::<H>(entity, parent, name, has_transform, extras);
        }
    }
}

type Item<'a, Q> = <Q as Query>::Item<'a>;

impl Hierarchy {
    /// Compares the world with the mirror. This detects every kind of edit without the host's help.
    pub fn changes<H: Host>(&mut self, world: &mut World) -> Vec<Change> {
        // Before a flush, a reserved entity passes `contains` but appears in no query.
        world.flush();
        let rows = world.len() as usize;
        self.fingerprints.resize(rows, 0);
        let mut scan = ChangeScan { records: &self.records, changes: Vec::new(), new_entities: 0 };
        let fingerprints = &mut self.fingerprints[..];
        // `fold` runs each archetype as a loop of its own, at twice the speed of `for`.
        let row =
            world.query_mut::<Bone<H>>().without::<Rare>().into_iter().fold(0, |row, bone| {
                let (entity, parent, name, _) = bone;
                let has_transform = true;
                let common = (entity, Some(parent), Some(name), has_transform);
                scan.visit::<H>(common, &NO_EXTRAS, &mut fingerprints[row]);
                row + 1
            });
        let plain = world.query_mut::<Common<H>>().without::<Or<Rare, Bone<H>>>();
        let row = plain.into_iter().fold(row, |row, common| {
            scan.visit::<H>(common, &NO_EXTRAS, &mut fingerprints[row]);
            row + 1
        });
        let rare = world.query_mut::<(Common<H>, Extras)>().with::<Rare>();
        rare.into_iter().fold(row, |row, (common, extras)| {
            scan.visit::<H>(common, &extras, &mut fingerprints[row]);
            row + 1
        });
        let ChangeScan { mut changes, new_entities, .. } = scan;
        let any_despawned = rows - new_entities < self.alive_count;
        if any_despawned {
            let recorded_entities = self.records.iter().flatten().map(|record| record.info.entity);
            let despawns = recorded_entities.filter(|&entity| !world.contains(entity));
            // Despawns go first, since a new entity may have reused the id.
            changes.splice(
                ..0,
                despawns.map(|entity| Change { id: Id::of(entity), record: None, model: None }),
            );
        }
        changes
    }
}

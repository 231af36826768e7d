//! Borrows each entity's components for the batch that solves it.
//!
//! A batch reads its inputs, solves, and writes its outputs while all of them are in cache, on its
//! own thread. Separate read and write passes would cost twice as much: the bones that hold
//! constraints lie in other archetypes, and each of those is a cache miss.

use std::any::{Any, TypeId};

use hecs::{Entity, Or, QueryBorrow, With, World};
use ik_core::glam::Affine3A;
use ik_core::{AnimationPlayer, Lod, Transform};

use super::{Plan, UpdateContext};
use crate::bind::{Role, SettingsRank};
use crate::components::{BoneMatrices, Host, ModelInstance, PackedModel, SkinMatrices, SolvedPose};
use crate::hierarchy::Id;

/// References to one entity's transform components.
pub(super) struct ComponentRefs<'w, H: Host> {
    local: Option<&'w H::Local>,
    world: Option<&'w mut H::World>,
}

impl<H: Host> ComponentRefs<'_, H> {
    const EMPTY: Self = Self { local: None, world: None };

    /// The local transform, or the identity for an entity that has none.
    #[inline]
    pub(super) fn local(&self) -> Transform {
        // A component that holds both transforms is borrowed only once, as `world`.
        let local = self.local.or_else(|| (self.world.as_deref()? as &dyn Any).downcast_ref());
        local.map_or(Transform::IDENTITY, H::local)
    }

    #[inline]
    pub(super) fn set_world(&mut self, solved: impl FnOnce() -> Affine3A) {
        if let Some(world) = &mut self.world {
            H::set_world(world, solved());
        }
    }

    #[inline]
    pub(super) fn wants_world(&self) -> bool {
        self.world.is_some()
    }
}

/// References to the components on a model's entity.
#[derive(Default)]
pub(super) struct ModelRefs<'w> {
    pub player: Option<&'w mut AnimationPlayer>,
    pub packed: Option<&'w PackedModel>,
    pub bones: Option<&'w mut BoneMatrices>,
    pub skins: Option<&'w mut SkinMatrices>,
    pub solved: Option<&'w mut SolvedPose>,
}

/// A character's `Lod`, with the rank of the entity that it is on.
#[derive(Clone, Copy)]
pub(super) struct LodRef<'w> {
    rank: SettingsRank,
    pub lod: &'w Lod,
}

/// All component references of one frame, in the plan's order.
pub(super) struct FrameRefs<'w, H: Host> {
    /// Every joint that is an entity, and then every passive entity.
    pub entities: Vec<ComponentRefs<'w, H>>,
    pub models: Vec<ModelRefs<'w>>,
    pub lods: Vec<Option<LodRef<'w>>>,
}

type ModelQuery = (
    Entity,
    Option<&'static mut AnimationPlayer>,
    Option<&'static PackedModel>,
    Option<&'static mut BoneMatrices>,
    Option<&'static mut SkinMatrices>,
    Option<&'static mut SolvedPose>,
);
type TransformQuery<H> =
    (Entity, Option<&'static <H as Host>::Local>, Option<&'static mut <H as Host>::World>);

/// The query borrows that [`FrameRefs`] points into.
pub(super) struct Queries<'w, H: Host> {
    entity_count: usize,
    transforms: QueryBorrow<'w, TransformQuery<H>>,
    /// For a host that stores both transforms in one component.
    both_in_one: QueryBorrow<'w, (Entity, Option<&'static mut H::World>)>,
    model_query:
        QueryBorrow<'w, With<ModelQuery, Or<&'static ModelInstance, &'static PackedModel>>>,
    lod_query: QueryBorrow<'w, (Entity, &'static Lod)>,
}

impl<'w, H: Host> Queries<'w, H> {
    pub fn new(world: &'w World) -> Self {
        Self {
            entity_count: world.len() as usize,
            transforms: world.query(),
            both_in_one: world.query(),
            model_query: world.query(),
            lod_query: world.query(),
        }
    }
}

/// Memory and lookups that are reused when collecting each frame's references.
pub(crate) struct RefCache<H: Host> {
    /// Always empty: kept only for its allocations.
    spare: Option<FrameRefs<'static, H>>,
    /// An entry for each row of the transform query. Scanning these in order is faster than looking
    /// up roles.
    rows: Vec<CachedRow>,
}

/// The joint that a row of the transform query last held.
#[derive(Clone, Copy)]
struct CachedRow {
    entity_id: u32,
    /// The joint's index in `FrameRefs::entities`.
    refs_index: u32,
}

impl CachedRow {
    /// Matches no entity's id.
    const EMPTY: Self = Self { entity_id: u32::MAX, refs_index: 0 };
}

impl<H: Host> Default for RefCache<H> {
    fn default() -> Self {
        Self { spare: None, rows: Vec::new() }
    }
}

impl<H: Host> RefCache<H> {
    /// Call this when a new plan changes the order of the joints.
    pub fn clear_rows(&mut self) {
        self.rows.clear();
    }

    /// Drops the references and keeps their allocations.
    pub(super) fn recycle(&mut self, FrameRefs { entities, models, lods }: FrameRefs<H>) {
        self.spare = Some(FrameRefs {
            entities: reuse_buffer(entities),
            models: reuse_buffer(models),
            lods: reuse_buffer(lods),
        });
    }
}

/// Empties a vector and changes the lifetime in its item type, which `clear` cannot do. `collect`
/// keeps the buffer, because `T` and `U` have the same layout.
fn reuse_buffer<T, U>(items: Vec<T>) -> Vec<U> {
    items.into_iter().map_while(|_| None).collect()
}

impl UpdateContext<'_> {
    pub(super) fn collect_refs<'q, H: Host>(
        &mut self,
        queries: &'q mut Queries<H>,
        plan: &Plan,
        ref_cache: &mut RefCache<H>,
    ) -> FrameRefs<'q, H> {
        let Queries { entity_count, transforms, both_in_one, model_query, lod_query } = queries;
        let FrameRefs { mut entities, mut models, mut lods } = ref_cache
            .spare
            .take()
            .unwrap_or(FrameRefs { entities: Vec::new(), models: Vec::new(), lods: Vec::new() });
        entities.resize_with(plan.joint_count(), || ComponentRefs::EMPTY);
        models.resize_with(plan.model_count(), ModelRefs::default);
        lods.resize(plan.character_count(), None);
        ref_cache.rows.resize(*entity_count, CachedRow::EMPTY);

        self.passives.clear();
        let rows = &mut ref_cache.rows[..];
        // `fold` runs each archetype as a loop of its own, at twice the speed of `for`.
        if TypeId::of::<H::Local>() == TypeId::of::<H::World>() {
            both_in_one.iter().fold(0, |row, (entity, world)| {
                self.store_refs(
                    entity,
                    ComponentRefs { local: None, world },
                    &mut rows[row],
                    plan,
                    &mut entities,
                );
                row + 1
            });
        } else {
            transforms.iter().fold(0, |row, (entity, local, world)| {
                self.store_refs(
                    entity,
                    ComponentRefs { local, world },
                    &mut rows[row],
                    plan,
                    &mut entities,
                );
                row + 1
            });
        }
        self.passives.invalidate();

        let bindings = &*self.bindings;
        for (entity, player, packed, bones, skins, solved) in model_query.iter() {
            let index = entity.id() as usize;
            if let (Role::Joint { slot, .. }, Some(model)) =
                (bindings.roles[index], bindings.model_indices[index])
            {
                let model_index = plan.entry(slot).models.start + model.index;
                models[model_index as usize] = ModelRefs { player, packed, bones, skins, solved };
            }
        }
        for (entity, lod) in
            bindings.presence.may_have::<Lod>().then(|| lod_query.iter()).into_iter().flatten()
        {
            bindings.governed_by(Id::of(entity)).for_each(|(slot, rank)| {
                let best = &mut lods[plan.entry_index(slot)];
                if best.is_none_or(|best| rank < best.rank) {
                    *best = Some(LodRef { rank, lod });
                }
            });
        }
        FrameRefs { entities, models, lods }
    }

    #[inline(always)]
    fn store_refs<'q, H: Host>(
        &mut self,
        entity: Entity,
        refs: ComponentRefs<'q, H>,
        row: &mut CachedRow,
        plan: &Plan,
        entities: &mut Vec<ComponentRefs<'q, H>>,
    ) {
        if row.entity_id == entity.id() {
            entities[row.refs_index as usize] = refs;
        } else {
            self.store_refs_uncached(entity, refs, row, plan, entities);
        }
    }

    #[inline(never)]
    fn store_refs_uncached<'q, H: Host>(
        &mut self,
        entity: Entity,
        refs: ComponentRefs<'q, H>,
        row: &mut CachedRow,
        plan: &Plan,
        entities: &mut Vec<ComponentRefs<'q, H>>,
    ) {
        let role = &mut self.bindings.roles[entity.id() as usize];
        if let Role::Joint { slot, joint } = *role {
            let refs_index = plan.entry(slot).joints.start + joint;
            *row = CachedRow { entity_id: entity.id(), refs_index };
            entities[refs_index as usize] = refs;
        } else if refs.local.is_some() || refs.world.is_some() {
            *role = Role::Passive(self.passives.push(Id::of(entity), refs.local()));
            entities.push(refs);
        } else {
            *role = Role::None;
        }
    }
}

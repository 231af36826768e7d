//! Lends each entity's components to the batch that solves it.
//!
//! A batch reads its inputs, solves, and writes its outputs while all of them are in cache, on its
//! own thread. Passes over whole columns cost twice as much: the bones that hold constraints lie in
//! other archetypes, and each of those is a cache miss.

use std::any::{Any, TypeId};

use hecs::{Entity, Or, QueryBorrow, With, World};
use ik_core::glam::Affine3A;
use ik_core::{AnimationPlayer, Lod, Transform};

use super::{Frame, Plan};
use crate::bind::Role;
use crate::components::{BoneMatrices, Host, ModelInstance, PackedModel, SkinMatrices, SolvedPose};
use crate::hierarchy::Id;

/// One entity's transforms.
pub(super) struct Loan<'w, H: Host> {
    local: Option<&'w H::Local>,
    world: Option<&'w mut H::World>,
}

impl<H: Host> Loan<'_, H> {
    const EMPTY: Self = Self { local: None, world: None };

    /// An entity with no transform stands where its parent does.
    #[inline]
    pub(super) fn local(&self) -> Transform {
        // One component may be both, and is then lent once.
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

/// What lies beside a model.
#[derive(Default)]
pub(super) struct HolderLoan<'w> {
    pub player: Option<&'w mut AnimationPlayer>,
    pub packed: Option<&'w PackedModel>,
    pub bones: Option<&'w mut BoneMatrices>,
    pub skins: Option<&'w mut SkinMatrices>,
    pub solved: Option<&'w mut SolvedPose>,
}

/// A character's `Lod`, with the depth and the id of its entity.
pub(super) type LodLoan<'w> = Option<((u32, Id), &'w Lod)>;

/// All in the plan's order.
pub(super) struct Loans<'w, H: Host> {
    /// Every joint that is an entity, and then every passive entity.
    pub entities: Vec<Loan<'w, H>>,
    pub holders: Vec<HolderLoan<'w>>,
    pub lods: Vec<LodLoan<'w>>,
}

type Beside = (
    Entity,
    Option<&'static mut AnimationPlayer>,
    Option<&'static PackedModel>,
    Option<&'static mut BoneMatrices>,
    Option<&'static mut SkinMatrices>,
    Option<&'static mut SolvedPose>,
);
type Transforms<H> =
    (Entity, Option<&'static <H as Host>::Local>, Option<&'static mut <H as Host>::World>);

/// What loans borrow from.
pub(super) struct Queries<'w, H: Host> {
    entities: usize,
    transforms: QueryBorrow<'w, Transforms<H>>,
    /// For a host whose one component holds both.
    both_in_one: QueryBorrow<'w, (Entity, Option<&'static mut H::World>)>,
    holders: QueryBorrow<'w, With<Beside, Or<&'static ModelInstance, &'static PackedModel>>>,
    lods: QueryBorrow<'w, (Entity, &'static Lod)>,
}

impl<'w, H: Host> Queries<'w, H> {
    pub fn new(world: &'w World) -> Self {
        Self {
            entities: world.len() as usize,
            transforms: world.query(),
            both_in_one: world.query(),
            holders: world.query(),
            lods: world.query(),
        }
    }
}

/// What lending keeps between frames.
pub(crate) struct Lender<H: Host> {
    /// Always empty: it holds the memory of the loans.
    spare: Option<Loans<'static, H>>,
    /// For each row of the query, its entity's id and the place of its loan, if it held a joint.
    /// Going through these in order is quicker than looking up roles.
    seats: Vec<(u32, u32)>,
}

/// No entity has that id.
const NO_SEAT: (u32, u32) = (u32::MAX, 0);

impl<H: Host> Default for Lender<H> {
    fn default() -> Self {
        Self { spare: None, seats: Vec::new() }
    }
}

impl<H: Host> Lender<H> {
    /// For a plan that seats the joints anew.
    pub fn forget_seats(&mut self) {
        self.seats.clear();
    }

    /// Ends the loans and keeps their memory, which collecting a vector into its own shape does.
    pub(super) fn take_back(&mut self, Loans { entities, holders, lods }: Loans<H>) {
        self.spare = Some(Loans {
            entities: entities.into_iter().map_while(|_| None).collect(),
            holders: holders.into_iter().map_while(|_| None).collect(),
            lods: lods.into_iter().map_while(|_| None).collect(),
        });
    }
}

impl Frame<'_> {
    pub(super) fn lend<'q, H: Host>(
        &mut self,
        queries: &'q mut Queries<H>,
        plan: &Plan,
        lender: &mut Lender<H>,
    ) -> Loans<'q, H> {
        let Queries { entities: count, transforms, both_in_one, holders: beside, lods: of_lods } =
            queries;
        let (mut entities, mut holders, mut lods) = lender
            .spare
            .take()
            .map_or_else(Default::default, |it| (it.entities, it.holders, it.lods));
        entities.resize_with(plan.joint_count(), || Loan::EMPTY);
        holders.resize_with(plan.holder_count(), HolderLoan::default);
        lods.resize(plan.character_count(), None);
        lender.seats.resize(*count, NO_SEAT);

        self.passives.clear();
        let seats = &mut lender.seats[..];
        // `fold` runs each archetype as a loop of its own, at twice the speed of `for`.
        if TypeId::of::<H::Local>() == TypeId::of::<H::World>() {
            both_in_one.iter().fold(0, |row, (entity, world)| {
                self.seat(
                    entity,
                    Loan { local: None, world },
                    &mut seats[row],
                    plan,
                    &mut entities,
                );
                row + 1
            });
        } else {
            transforms.iter().fold(0, |row, (entity, local, world)| {
                self.seat(entity, Loan { local, world }, &mut seats[row], plan, &mut entities);
                row + 1
            });
        }
        self.passives.forget();

        let bindings = &*self.bindings;
        for (entity, player, packed, bones, skins, solved) in beside.iter() {
            let index = entity.id() as usize;
            if let (Role::Joint { slot, .. }, Some(holder)) =
                (bindings.roles[index], bindings.holder_ranks[index])
            {
                let place = plan.seat(slot).holders.start + holder.rank;
                holders[place as usize] = HolderLoan { player, packed, bones, skins, solved };
            }
        }
        for (entity, lod) in of_lods.iter() {
            let Some(slot) = bindings.slot_of(entity) else { continue };
            let (id, loan) = (Id::of(entity), &mut lods[plan.rank(slot)]);
            // Of several in one character, the one nearest its root counts.
            let rank = (bindings.hierarchy.depth(id), id);
            *loan = loan.filter(|&(other, _)| other < rank).or(Some((rank, lod)));
        }
        Loans { entities, holders, lods }
    }

    #[inline(always)]
    fn seat<'q, H: Host>(
        &mut self,
        entity: Entity,
        loan: Loan<'q, H>,
        seat: &mut (u32, u32),
        plan: &Plan,
        loans: &mut Vec<Loan<'q, H>>,
    ) {
        if seat.0 == entity.id() {
            loans[seat.1 as usize] = loan;
        } else {
            self.find_seat(entity, loan, seat, plan, loans);
        }
    }

    #[inline(never)]
    fn find_seat<'q, H: Host>(
        &mut self,
        entity: Entity,
        loan: Loan<'q, H>,
        seat: &mut (u32, u32),
        plan: &Plan,
        loans: &mut Vec<Loan<'q, H>>,
    ) {
        let role = &mut self.bindings.roles[entity.id() as usize];
        if let Role::Joint { slot, joint } = *role {
            *seat = (entity.id(), plan.seat(slot).joints.start + joint);
            loans[seat.1 as usize] = loan;
        } else if loan.local.is_some() || loan.world.is_some() {
            *role = Role::Passive(self.passives.push(Id::of(entity), loan.local()));
            loans.push(loan);
        } else {
            *role = Role::None;
        }
    }
}

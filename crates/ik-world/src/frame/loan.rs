//! Lends each entity's transform components to the batch that solves it.
//!
//! A batch reads its local transforms, solves, and writes its world transforms while all of them
//! are in cache, on its own thread. Passes over whole columns cost twice as much: the bones that
//! hold constraints lie in other archetypes, and each of those is a cache miss.

use std::any::{Any, TypeId};

use hecs::{Entity, World};
use ik_core::glam::Affine3A;
use ik_core::{Character, Transform};

use super::{Frame, Plan};
use crate::Host;
use crate::bind::Role;
use crate::hierarchy::Id;

/// One entity's components.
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

    pub(super) fn wants_world(&self) -> bool {
        self.world.is_some()
    }
}

/// `loans` starts with those of the character's joints.
#[inline]
pub(super) fn read<H: Host>(loans: &[Loan<H>], character: &mut Character) {
    for (authored, loan) in character.authored_mut().iter_mut().zip(loans) {
        *authored = loan.local();
    }
}

/// `loans` are those of the character's joints.
#[inline]
pub(super) fn write<H: Host>(loans: &mut [Loan<H>], character: &Character) {
    for (joint, loan) in loans.iter_mut().enumerate() {
        loan.set_world(|| character.world(joint));
    }
}

/// Ends the loans and keeps their memory, which collecting a vector into its own shape does.
pub(super) fn recycle<H: Host>(loans: Vec<Loan<'_, H>>) -> Vec<Loan<'static, H>> {
    loans.into_iter().map_while(|_| None).collect()
}

/// What lending keeps between frames.
pub(crate) struct Lender<H: Host> {
    /// Always empty: it holds the memory of the loans.
    pub(super) spare: Vec<Loan<'static, H>>,
    /// For each row of the query that held a joint, its entity's id and the place of its loan.
    /// Going through these in order is quicker than looking up roles.
    seats: Vec<Option<(Id, u32)>>,
}

impl<H: Host> Default for Lender<H> {
    fn default() -> Self {
        Self { spare: Vec::new(), seats: Vec::new() }
    }
}

impl<H: Host> Lender<H> {
    /// For a new plan, which seats the joints anew.
    pub fn forget_seats(&mut self) {
        self.seats.clear();
    }
}

impl Frame<'_> {
    /// A loan for every joint in the plan's order, and then for every passive entity.
    pub(super) fn lend<'w, H: Host>(
        &mut self,
        world: &'w mut World,
        plan: &Plan,
        lender: &mut Lender<H>,
    ) -> Vec<Loan<'w, H>> {
        let mut loans = std::mem::take(&mut lender.spare);
        loans.resize_with(plan.joint_count, || Loan::EMPTY);
        lender.seats.resize(world.len() as usize, None);
        self.passives.clear();
        let mut lend = |seat: &mut Option<(Id, u32)>, id: Id, loan: Loan<'w, H>| {
            if let Some((_, place)) = seat.filter(|&(seated, _)| seated == id) {
                loans[place as usize] = loan;
                return;
            }
            let role = &mut self.bindings.roles[id as usize];
            if let Role::Joint { slot, joint } = *role {
                let place = plan.first_joint(slot) + joint as usize;
                (*seat, loans[place]) = (Some((id, place as u32)), loan);
            } else if loan.local.is_some() || loan.world.is_some() {
                *role = Role::Passive(self.passives.push(id, loan.local()));
                loans.push(loan);
            } else {
                *role = Role::None;
            }
        };
        if TypeId::of::<H::Local>() == TypeId::of::<H::World>() {
            let rows = world.query_mut::<(Entity, Option<&mut H::World>)>();
            for ((entity, world), seat) in rows.into_iter().zip(&mut lender.seats) {
                lend(seat, entity.id(), Loan { local: None, world });
            }
        } else {
            let rows = world.query_mut::<(Entity, Option<&H::Local>, Option<&mut H::World>)>();
            for ((entity, local, world), seat) in rows.into_iter().zip(&mut lender.seats) {
                lend(seat, entity.id(), Loan { local, world });
            }
        }
        self.passives.forget();
        loans
    }
}

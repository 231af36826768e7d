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

/// One entity's components.
pub(crate) struct Loan<'w, H: Host> {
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
    loans.into_iter().filter_map(|_| None).collect()
}

impl Frame<'_> {
    /// Fills `loans` with every joint in the plan's order, and then every passive entity.
    pub(super) fn lend<'w, H: Host>(
        &mut self,
        world: &'w mut World,
        plan: &Plan,
        loans: &mut Vec<Loan<'w, H>>,
    ) {
        loans.resize_with(plan.joint_count, || Loan::EMPTY);
        self.passives.clear();
        let mut lend = |entity: Entity, loan: Loan<'w, H>| {
            let role = &mut self.bindings.roles[entity.id() as usize];
            if let Role::Joint { slot, joint } = *role {
                loans[plan.first_joint(slot) + joint as usize] = loan;
            } else if loan.local.is_some() || loan.world.is_some() {
                *role = Role::Passive(self.passives.push(entity.id(), loan.local()));
                loans.push(loan);
            } else {
                *role = Role::None;
            }
        };
        if TypeId::of::<H::Local>() == TypeId::of::<H::World>() {
            for (entity, world) in world.query_mut::<(Entity, Option<&mut H::World>)>() {
                lend(entity, Loan { local: None, world });
            }
        } else {
            for (entity, local, world) in
                world.query_mut::<(Entity, Option<&H::Local>, Option<&mut H::World>)>()
            {
                lend(entity, Loan { local, world });
            }
        }
        self.passives.forget();
    }
}

//! World transforms of passive entities, which are those in no rig: props, targets and scenery.
//!
//! Each is computed on demand, so they need no ordering: a prop in a hand is only requested after
//! that hand is solved.

use ik_core::integration::CharacterExt;
use ik_core::{Placement, Transform};

use super::UpdateContext;
use crate::bind::Role;
use crate::hierarchy::Id;

#[derive(Debug, Default)]
pub(crate) struct Passives {
    pub(super) ids: Vec<Id>,
    locals: Vec<Transform>,
    /// For each of `locals`, its cached world placement and the epoch in which it was computed.
    placements: Vec<(u64, Placement)>,
    epoch: u64,
    /// Whether every character has its final pose.
    pub(super) all_solved: bool,
    path: Vec<Id>,
}

impl Passives {
    pub(super) fn clear(&mut self) {
        self.ids.clear();
        self.locals.clear();
    }

    /// Returns the entity's index for this frame.
    #[inline]
    pub(super) fn push(&mut self, id: Id, local: Transform) -> u32 {
        self.ids.push(id);
        self.locals.push(local);
        self.ids.len() as u32 - 1
    }

    /// Invalidates the cached placements, after the transforms or poses above them have changed.
    pub(super) fn invalidate(&mut self) {
        self.epoch += 1;
        self.placements.resize(self.locals.len(), Default::default());
    }
}

impl UpdateContext<'_> {
    /// The world placement of any entity. The character that moves it must already be posed.
    pub(super) fn placement(&mut self, id: Id) -> Placement {
        let mut next = Some(id);
        let mut placement = loop {
            let Some(id) = next else { break Placement::default() };
            if let Some(placement) = self.cached_placement(id) {
                break placement;
            }
            self.passives.path.push(id);
            next = self.bindings.hierarchy.parent(id);
        };
        while let Some(id) = self.passives.path.pop() {
            let local = self.authored(id);
            // Recentre as the solver does, so that an entity gets the same bits in a rig and out of
            // one.
            if self.bindings.hierarchy.character(id) == id {
                placement = placement.centred_on(local.translation);
            }
            placement = placement.child(&local);
            if let Role::Passive(index) = self.bindings.role(id) {
                self.passives.placements[index as usize] = (self.passives.epoch, placement);
            }
        }
        placement
    }

    /// An entity's authored local transform, or the identity if it has none.
    pub(super) fn authored(&mut self, id: Id) -> Transform {
        match self.bindings.role(id) {
            Role::None => Transform::IDENTITY,
            Role::Passive(index) => self.passives.locals[index as usize],
            Role::Joint { slot, joint } => *self.bindings.character(slot).authored(joint as usize),
        }
    }

    #[inline]
    fn cached_placement(&mut self, id: Id) -> Option<Placement> {
        match self.bindings.role(id) {
            Role::None => None,
            Role::Passive(index) => {
                let (epoch, placement) = self.passives.placements[index as usize];
                (epoch == self.passives.epoch).then_some(placement)
            }
            // A joint that nothing drives, such as a root, creates no dependency, so its character
            // may not be solved yet.
            Role::Joint { slot, joint } => {
                let character = self.bindings.character(slot);
                let is_ready = self.passives.all_solved || character.drives(joint as usize);
                let placement = is_ready.then(|| character.place(joint as usize))?;
                if placement.is_none() {
                    character.watch(joint as usize);
                }
                placement
            }
        }
    }
}

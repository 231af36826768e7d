//! The places of entities that are in no rig: props, targets and scenery.
//!
//! Each is worked out when it is first asked for, so none needs an order of its own: a prop in a
//! hand is asked for only after that hand is solved.

use ik_core::integration::CharacterExt;
use ik_core::{Placement, Transform};

use super::Frame;
use crate::bind::Role;
use crate::hierarchy::Id;

#[derive(Debug, Default)]
pub(crate) struct Passives {
    pub(super) ids: Vec<Id>,
    locals: Vec<Transform>,
    /// For each of `locals`, its place, and the epoch in which that was worked out.
    places: Vec<(u64, Placement)>,
    epoch: u64,
    /// Whether every character has its final pose.
    pub(super) settled: bool,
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

    /// Forgets every place, because the transforms or the poses above them have changed.
    pub(super) fn forget(&mut self) {
        self.epoch += 1;
        self.places.resize(self.locals.len(), Default::default());
    }
}

impl Frame<'_> {
    /// Any entity's place in the world. Whoever moves it must have been posed.
    pub(super) fn place(&mut self, id: Id) -> Placement {
        let mut next = Some(id);
        let mut place = loop {
            let Some(id) = next else { break Placement::default() };
            if let Some(known) = self.known_place(id) {
                break known;
            }
            self.passives.path.push(id);
            next = self.bindings.hierarchy.parent(id);
        };
        while let Some(id) = self.passives.path.pop() {
            let local = self.authored(id);
            // As the solver does, so that an entity has the same bits in a rig and out of one.
            if self.bindings.hierarchy.scope(id) == id {
                place = place.centred_on(local.translation);
            }
            place = place.child(&local);
            if let Role::Passive(index) = self.bindings.role(id) {
                self.passives.places[index as usize] = (self.passives.epoch, place);
            }
        }
        place
    }

    /// An entity with no transform stands where its parent does.
    pub(super) fn authored(&mut self, id: Id) -> Transform {
        match self.bindings.role(id) {
            Role::None => Transform::IDENTITY,
            Role::Passive(index) => self.passives.locals[index as usize],
            Role::Joint { slot, joint } => *self.bindings.character(slot).authored(joint as usize),
        }
    }

    #[inline]
    fn known_place(&mut self, id: Id) -> Option<Placement> {
        match self.bindings.role(id) {
            Role::None => None,
            Role::Passive(index) => {
                let (epoch, place) = self.passives.places[index as usize];
                (epoch == self.passives.epoch).then_some(place)
            }
            // Nobody waits for a joint that nothing drives, such as a character's root.
            Role::Joint { slot, joint } => {
                let character = self.bindings.character(slot);
                let is_ready = self.passives.settled || character.drives(joint as usize);
                let place = is_ready.then(|| character.place(joint as usize))?;
                if place.is_none() {
                    character.watch(joint as usize);
                }
                place
            }
        }
    }
}

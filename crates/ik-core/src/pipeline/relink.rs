//! Points a constraint at something else without building its character again.

use glam::{Affine3A, Vec3};

use super::{Character, ConstraintId};
use crate::constraints::MAX_LINKS;
use crate::{Constraint, EntityId, Placement, Resolved};

/// Where an outside entity is until the host tells.
const NOWHERE: Placement = Placement { origin: Vec3::NAN, relative: Affine3A::IDENTITY };

impl Character {
    /// Replaces a constraint and what its links lead to, and keeps its running state.
    ///
    /// Returns false, and changes nothing, if that would take another rig: when the kind, `run` or
    /// a link to a joint differs. Otherwise [`outside`](Self::outside) is listed anew, and must be
    /// placed again.
    #[must_use]
    pub fn relink(&mut self, id: ConstraintId, constraint: Constraint, links: &[Resolved]) -> bool {
        let (slot, links) = (&mut self.slots[id.0], padded(links));
        let joint = |link| if let Resolved::Joint(joint) = link { Some(joint) } else { None };
        if (slot.constraint.kind(), slot.constraint.run()) != (constraint.kind(), constraint.run())
            || self.links[id.0].map(joint) != links.map(joint)
        {
            return false;
        }
        (slot.constraint, self.links[id.0]) = (constraint, links);
        self.list_outside();
        true
    }

    /// Gives each outside entity that a link leads to an input.
    pub(super) fn list_outside(&mut self) {
        self.outside.clear();
        for (slot, links) in self.slots.iter_mut().zip(&self.links) {
            slot.lacks_target = links.contains(&Resolved::Missing);
            slot.inputs = links.map(|link| match link {
                Resolved::Outside(entity) => Some(index_in(&mut self.outside, entity)),
                _ => None,
            });
        }
        self.outside_places.clear();
        self.outside_places.resize(self.outside.len(), NOWHERE);
    }
}

/// Links that are left out are unset.
pub(super) fn padded(links: &[Resolved]) -> [Resolved; MAX_LINKS] {
    std::array::from_fn(|index| links.get(index).copied().unwrap_or(Resolved::Unset))
}

fn index_in(outside: &mut Vec<EntityId>, entity: EntityId) -> u32 {
    let known = outside.iter().position(|&known| known == entity);
    known.unwrap_or_else(|| {
        outside.push(entity);
        outside.len() - 1
    }) as u32
}

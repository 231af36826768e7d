//! Points a constraint at something else without building its character again.

use glam::{Affine3A, Vec3};

use super::{Character, ConstraintId};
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
        let (slot, links) = (&mut self.slots[id.0], padded(&constraint, links));
        let joint =
            |link: &Resolved| if let Resolved::Joint(joint) = *link { Some(joint) } else { None };
        let form =
            |constraint: &Constraint| (constraint.kind(), constraint.moment(), constraint.shape());
        let fields =
            |constraint: &Constraint| Vec::from_iter(constraint.links().map(|(field, _)| field));
        let known = &mut self.links[slot.links.clone()];
        if form(&slot.constraint) != form(&constraint)
            || fields(&slot.constraint) != fields(&constraint)
            || !known.iter().map(joint).eq(links.iter().map(joint))
        {
            return false;
        }
        slot.constraint = constraint;
        known.copy_from_slice(&links);
        self.list_outside();
        true
    }

    /// Gives each outside entity that a link leads to an input.
    pub(super) fn list_outside(&mut self) {
        self.outside.clear();
        for slot in &mut self.slots {
            slot.lacks_target = self.links[slot.links.clone()].contains(&Resolved::Missing);
        }
        let input = |link: &Resolved| match *link {
            Resolved::Outside(entity) => Some(index_in(&mut self.outside, entity)),
            _ => None,
        };
        self.inputs = self.links.iter().map(input).collect();
        self.outside_places.clear();
        self.outside_places.resize(self.outside.len(), NOWHERE);
    }
}

/// Links that are left out are unset.
pub(super) fn padded(constraint: &Constraint, links: &[Resolved]) -> Vec<Resolved> {
    let links = links.iter().copied().chain(std::iter::repeat(Resolved::Unset));
    links.take(constraint.links().count()).collect()
}

fn index_in(outside: &mut Vec<EntityId>, entity: EntityId) -> u32 {
    let known = outside.iter().position(|&known| known == entity);
    known.unwrap_or_else(|| {
        outside.push(entity);
        outside.len() - 1
    }) as u32
}

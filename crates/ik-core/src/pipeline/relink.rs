//! Points a constraint at something else without building its character again.

use glam::{Affine3A, Vec3};

use super::{Character, ConstraintId};
use crate::{Constraint, EntityId, Placement, Resolved};

/// Where an outside entity is until the host tells.
const NOWHERE: Placement = Placement { origin: Vec3::NAN, relative: Affine3A::IDENTITY };

/// A [`Resolved`] in half the room.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Input {
    Unset,
    Missing,
    Joint(u32),
    /// An index into the character's outside entities.
    Outside(u32),
}

impl Character {
    /// Replaces a constraint and what its links lead to, and keeps its running state.
    ///
    /// Returns false, and changes nothing, if that would take another rig: when the kind, `run` or
    /// a link to a joint differs. Otherwise [`outside`](Self::outside) is listed anew, and must be
    /// placed again.
    #[must_use]
    pub fn relink(&mut self, id: ConstraintId, constraint: Constraint, links: &[Resolved]) -> bool {
        let mut all = Vec::from_iter(self.inputs.iter().map(|&input| self.resolved(input)));
        let (slot, links) = (&mut self.slots[id.0], padded(&constraint, links));
        let joint =
            |link: &Resolved| if let Resolved::Joint(joint) = *link { Some(joint) } else { None };
        let form =
            |constraint: &Constraint| (constraint.kind(), constraint.moment(), constraint.shape());
        let fields =
            |constraint: &Constraint| Vec::from_iter(constraint.links().map(|(field, _)| field));
        let known = &mut all[slot.first_input as usize..][..slot.constraint.links().count()];
        if form(&slot.constraint) != form(&constraint)
            || fields(&slot.constraint) != fields(&constraint)
            || !known.iter().map(joint).eq(links.iter().map(joint))
        {
            return false;
        }
        slot.constraint = constraint;
        known.copy_from_slice(&links);
        slot.lacks_target = links.contains(&Resolved::Missing);
        slot.reads_outside = any_outside(&links);
        self.set_links(&all);
        true
    }

    fn resolved(&self, input: Input) -> Resolved {
        match input {
            Input::Unset => Resolved::Unset,
            Input::Missing => Resolved::Missing,
            Input::Joint(joint) => Resolved::Joint(joint as usize),
            Input::Outside(index) => Resolved::Outside(self.outside[index as usize]),
        }
    }

    /// `links` are those of every slot in turn. Each outside entity among them gets a place.
    pub(super) fn set_links(&mut self, links: &[Resolved]) {
        let mut outside = Vec::new();
        let input = |link: &Resolved| match *link {
            Resolved::Unset => Input::Unset,
            Resolved::Missing => Input::Missing,
            Resolved::Joint(joint) => Input::Joint(joint as u32),
            Resolved::Outside(entity) => Input::Outside(index_in(&mut outside, entity)),
        };
        self.inputs = links.iter().map(input).collect();
        self.outside_places = vec![NOWHERE; outside.len()].into();
        self.outside = outside.into();
    }
}

/// Links that are left out are unset.
pub(super) fn padded(constraint: &Constraint, links: &[Resolved]) -> Vec<Resolved> {
    let links = links.iter().copied().chain(std::iter::repeat(Resolved::Unset));
    links.take(constraint.links().count()).collect()
}

pub(super) fn any_outside(links: &[Resolved]) -> bool {
    links.iter().any(|link| matches!(link, Resolved::Outside(_)))
}

fn index_in(outside: &mut Vec<EntityId>, entity: EntityId) -> u32 {
    let known = outside.iter().position(|&known| known == entity);
    known.unwrap_or_else(|| {
        outside.push(entity);
        outside.len() - 1
    }) as u32
}

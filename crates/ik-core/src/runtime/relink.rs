//! Points a constraint at something else without building its character again.

use glam::{Affine3A, Vec3};

use super::{Character, Constraint, ConstraintId};
use crate::constraint::{Link, LinkTarget, Resolved};
use crate::math::Placement;
use crate::query::EntityId;

/// An outside entity's transform until the host sets it. The NaN makes its readers report bad
/// input.
const UNSET_PLACEMENT: Placement = Placement { origin: Vec3::NAN, relative: Affine3A::IDENTITY };

impl Character {
    /// See [`CharacterExt::relink`](super::CharacterExt::relink).
    pub(super) fn replace_links(
        &mut self,
        id: ConstraintId,
        constraint: Constraint,
        links: &[Resolved],
    ) -> bool {
        let mut all = Vec::from_iter(self.data.links.iter().map(|&target| self.resolved(target)));
        let slot = &mut self.slots[id.0];
        let links = padded(&constraint, links);
        let joint =
            |link: &Resolved| if let Resolved::Joint(joint) = *link { Some(joint) } else { None };
        let old_links =
            &mut all[slot.data.first_link as usize..][..slot.constraint.links().count()];
        // A layout may depend on whether a bone is named by its role.
        let is_renamed = |((_, old), (_, new)): ((_, Link), (_, Link))| {
            matches!(old, Link::BoneBelow(_)) && old != new
        };
        if !slot.constraint.has_same_layout(&constraint)
            || slot.constraint.links().zip(constraint.links()).any(is_renamed)
            || !old_links.iter().map(joint).eq(links.iter().map(joint))
        {
            return false;
        }
        slot.constraint = constraint;
        old_links.copy_from_slice(&links);
        slot.has_missing_link = links.contains(&Resolved::Missing);
        slot.reads_outside = any_outside(&links);
        self.set_links(&all);
        true
    }

    fn resolved(&self, target: LinkTarget) -> Resolved {
        match target {
            LinkTarget::Unset => Resolved::Unset,
            LinkTarget::Missing => Resolved::Missing,
            LinkTarget::Joint(joint) => Resolved::Joint(joint as usize),
            LinkTarget::Outside(index) => Resolved::Outside(self.outside[index as usize]),
        }
    }

    /// Stores the links of all slots, in slot order, and gives each outside entity an unset
    /// transform.
    pub(super) fn set_links(&mut self, links: &[Resolved]) {
        let mut outside = Vec::new();
        let to_target = |link: &Resolved| match *link {
            Resolved::Unset => LinkTarget::Unset,
            Resolved::Missing => LinkTarget::Missing,
            Resolved::Joint(joint) => LinkTarget::Joint(joint as u32),
            Resolved::Outside(entity) => LinkTarget::Outside(index_in(&mut outside, entity)),
        };
        self.data.links = links.iter().map(to_target).collect();
        self.data.outside_placements = vec![UNSET_PLACEMENT; outside.len()].into();
        self.outside = outside.into();
    }
}

/// Pads `links` with `Unset` to the constraint's number of links.
pub(super) fn padded(constraint: &Constraint, links: &[Resolved]) -> Vec<Resolved> {
    let links = links.iter().copied().chain(std::iter::repeat(Resolved::Unset));
    links.take(constraint.links().count()).collect()
}

pub(super) fn any_outside(links: &[Resolved]) -> bool {
    links.iter().any(|link| matches!(link, Resolved::Outside(_)))
}

/// The entity's index in `outside`, to which it is added if it is new.
fn index_in(outside: &mut Vec<EntityId>, entity: EntityId) -> u32 {
    let index = outside.iter().position(|&other| other == entity);
    index.unwrap_or_else(|| {
        outside.push(entity);
        outside.len() - 1
    }) as u32
}

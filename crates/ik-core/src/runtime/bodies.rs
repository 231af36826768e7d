//! Tells a constraint what the body of its model knows about a joint.

use std::fmt;

use crate::constraint::BodyLeg;
use crate::model::Model;
use crate::skeleton::Skeleton;

/// For a joint of a character, the model and the node that it comes from.
pub type NodeOfJoint<'a> = dyn Fn(usize) -> Option<(&'a Model, usize)> + Sync + 'a;

/// The models that a character's joints come from.
#[derive(Clone, Copy)]
pub(super) enum Bodies<'a> {
    Unknown,
    /// The joints are this model's nodes.
    One(&'a Model),
    Mapped(&'a NodeOfJoint<'a>),
}

impl<'a> Bodies<'a> {
    /// See [`BindContext::body_leg`](crate::constraint::BindContext::body_leg).
    pub fn leg(self, skeleton: &Skeleton, foot: usize) -> Option<BodyLeg> {
        let (model, node) = self.node_of(foot)?;
        let (hips, leg) = model.unusual_leg(node)?;
        let joint_of = |node: usize| {
            let is_node =
                |(other, index): (&Model, usize)| std::ptr::eq(other, model) && index == node;
            skeleton.ancestors(foot).find(|&joint| self.node_of(joint).is_some_and(is_node))
        };
        Some(BodyLeg {
            hips: hips.and_then(joint_of),
            upper: joint_of(leg.upper)?,
            mid: joint_of(leg.mid)?,
            knee_direction: leg.pole_direction,
        })
    }

    pub fn node_of(self, joint: usize) -> Option<(&'a Model, usize)> {
        match self {
            Self::Unknown => None,
            Self::One(model) => Some((model, joint)),
            Self::Mapped(node_of) => node_of(joint),
        }
    }
}

impl fmt::Debug for Bodies<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Bodies").finish_non_exhaustive()
    }
}

//! The parts of a character that a constraint may read.

use super::{CharacterSettings, FootEvent, Wind};
use crate::animation::Animation;
use crate::math::{Placement, Vec3};
use crate::pose::{AuthoredPose, SolvedPose};
use crate::query::Caster;

/// A character's inputs for the next frame, and its last pose.
#[derive(Clone, Debug)]
pub(crate) struct CharacterData {
    /// The world transform of the space that its root joints are in.
    pub placement: Placement,
    pub authored: AuthoredPose,
    pub animations: Box<[Animation]>,
    pub settings: CharacterSettings,
    pub wind: Option<Wind>,
    /// How many of the host's frames this solve covers: more than 1 if its `Lod` skipped some.
    pub frames_per_solve: f32,
    /// Whether it stands on something, if its controller knows.
    pub grounded: Option<bool>,
    /// The same as its `Locomotion` says, which overrules the controller.
    pub stated_grounded: Option<bool>,
    /// Whether its `Lod` asks for simple feet.
    pub has_simple_feet: bool,
    pub fall: Fall,
    /// The resolved links of all its constraints, in slot order.
    pub links: Box<[LinkTarget]>,
    /// The world transform of each outside entity that its constraints read.
    pub outside_placements: Box<[Placement]>,
    pub solved: SolvedPose,
}

impl CharacterData {
    #[inline(always)]
    pub fn is_grounded(&self) -> Option<bool> {
        self.stated_grounded.or(self.grounded)
    }

    /// The world transform of a link's target, if that is outside the character.
    #[inline(always)]
    pub fn outside_placement(&self, slot: &SlotData, link: usize) -> Option<&Placement> {
        let LinkTarget::Outside(outside) = self.links[slot.first_link as usize + link] else {
            return None;
        };
        Some(&self.outside_placements[outside as usize])
    }
}

/// How far a ragdoll has taken the body over.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Fall {
    #[default]
    None,
    /// Physics alone poses it, and it has left its root behind.
    Limp,
    /// It is getting up, and has come this far from 0 to 1.
    Rising(f32),
}

/// A compact form of [`Resolved`](super::Resolved), half its size.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum LinkTarget {
    Unset,
    Missing,
    Joint(u32),
    /// An index into [`CharacterData::outside_placements`].
    Outside(u32),
}

/// What a character holds for one of its constraints, whatever the kind.
#[derive(Clone, Debug)]
pub(crate) struct SlotData {
    /// The index of its first link in [`CharacterData::links`].
    pub first_link: u32,
    /// The position of its `JointAccess::end` in the final pose, relative to the character's
    /// origin.
    pub end: Vec3,
    pub footing: Option<Box<Footing>>,
}

/// What only a constraint that uses the ground needs.
#[derive(Clone, Debug, Default)]
pub(crate) struct Footing {
    pub caster: Caster,
    /// The foot events of a lane solver's last frame.
    pub events: Vec<FootEvent>,
}

impl SlotData {
    #[inline(always)]
    pub fn caster(&self) -> &Caster {
        static ANONYMOUS: Caster = Caster::ANONYMOUS;
        self.footing.as_deref().map_or(&ANONYMOUS, |footing| &footing.caster)
    }
}

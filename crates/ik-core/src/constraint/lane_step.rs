//! What a constraint's solver sees of the characters in its batch.

use std::any::Any;

use super::{CharacterData, InitContext, SlotData, Source};
use crate::math::{Affine, Lane, Lanewise, MAX_LANES, Mat3, Placement, Vec3};
use crate::pose::Pose;
use crate::query::{Caster, Ground};

/// One character's inputs to a lane solver.
pub(crate) struct LaneInputs<'a, C> {
    pub character: &'a CharacterData,
    pub slot: &'a SlotData,
    pub settings: &'a C,
}

impl<C> LaneInputs<'_, C> {
    #[inline(always)]
    fn input(&self, link: usize) -> Option<&Placement> {
        self.character.outside_placement(self.slot, link)
    }
}

/// The inputs of a lane solver: one constraint of every character in a batch. Unused lanes repeat
/// the last character.
pub(crate) struct LaneStep<'a, F: Lane, C> {
    pub lanes: F,
    pub members: [LaneInputs<'a, C>; MAX_LANES],
    /// Given a lane and a slot, the settings of another of that character's constraints.
    pub other_settings: &'a dyn Fn(usize, usize) -> &'a dyn Any,
    pub parents: &'a [Option<usize>],
    /// The number of characters, which is the number of lanes in use.
    pub count: usize,
    /// Whether all characters share one copy of the settings, as clones do.
    pub is_uniform: bool,
    /// Whether any character has a link to something outside itself.
    pub reads_outside: bool,
    /// The lanes with a weight above 0 and no missing link. Feet that a `Lod` has faded out are among
    /// them, since they still report their steps.
    pub active: F::Mask,
    /// The constraint's effective weight, at most 1.
    pub weight: F,
    /// The time step in seconds: finite, and not negative.
    pub dt: f32,
    pub ground: &'a dyn Ground,
}

impl<F: Lane, C> LaneStep<'_, F, C> {
    /// Reads a value from each character's settings into lanes.
    #[inline(always)]
    pub fn gather<T: Lanewise<F>>(&self, read: impl Fn(&C) -> T::One + Copy) -> T {
        if F::WIDTH > 1 && self.is_uniform {
            return T::broadcast(self.lanes, &read(self.members[0].settings));
        }
        T::gather(self.lanes, |lane| read(self.members[lane].settings))
    }

    /// Each lane's settings in another slot, which must hold a `D`.
    #[inline(always)]
    pub fn settings_in<D: Any>(&self, slot: usize) -> [&D; MAX_LANES] {
        let settings_of = |lane: usize| {
            let settings = (self.other_settings)(lane, slot).downcast_ref::<D>();
            settings.expect("characters that share a rig have the same kind in each slot")
        };
        let mut settings = [settings_of(0); MAX_LANES];
        (1..F::WIDTH).for_each(|lane| settings[lane] = settings_of(lane));
        settings
    }

    /// What every length in the settings is multiplied by.
    #[inline(always)]
    pub fn length_scale(&self) -> F {
        self.lanes.per_lane(|lane| self.members[lane].character.settings.length_scale)
    }

    #[inline(always)]
    pub fn number(&self, read: impl Fn(&C) -> f32 + Copy) -> F {
        self.gather(read)
    }

    #[inline(always)]
    pub fn vector(&self, read: impl Fn(&C) -> glam::Vec3 + Copy) -> Vec3<F> {
        self.gather(|settings| Vec3::from(read(settings)))
    }

    #[inline(always)]
    pub fn flag(&self, read: impl Fn(&C) -> bool) -> F::Mask {
        self.lanes.mask(|lane| read(self.members[lane].settings))
    }

    /// The lanes where a link is set.
    #[inline(always)]
    pub fn is_set(&self, source: Source) -> F::Mask {
        match source {
            Source::Joint(_) => self.lanes.mask(|_| true),
            Source::Input(_) if !self.reads_outside => self.lanes.mask(|_| false),
            Source::Input(link) => self.lanes.mask(|lane| self.members[lane].input(link).is_some()),
        }
    }

    /// The position of a link's target, relative to the character's origin. Unspecified in the
    /// lanes where the link is not set.
    #[inline(always)]
    pub fn position(&self, source: Source, pose: &Pose<F>) -> Vec3<F> {
        self.position_or(source, |_| glam::Vec3::ZERO, pose)
    }

    /// [`position`](Self::position), with a world-space fallback for the lanes where the link is
    /// not set.
    #[inline(always)]
    pub fn position_or(
        &self,
        source: Source,
        in_world: impl Fn(&C) -> glam::Vec3 + Copy,
        pose: &Pose<F>,
    ) -> Vec3<F> {
        let link = match source {
            Source::Joint(joint) => return pose.transform(joint).position,
            Source::Input(_) if !self.reads_outside => return self.vector(in_world) - pose.origin,
            Source::Input(link) => link,
        };
        let mut positions = [Vec3::default(); MAX_LANES];
        for (position, member) in positions.iter_mut().zip(&self.members).take(F::WIDTH) {
            let origin = member.character.solved.origin;
            // Subtract the origins first: they are large, and cancel without losing precision.
            *position = Vec3::from(match member.input(link) {
                Some(placement) => {
                    (placement.origin - origin) + glam::Vec3::from(placement.relative.translation)
                }
                None => in_world(member.settings) - origin,
            });
        }
        Vec3::from_lanes(self.lanes, |lane| &positions[lane])
    }

    /// The world axes of a link's target. Unspecified in the lanes where the link is not set.
    #[inline(always)]
    pub fn axes(&self, source: Source, pose: &Pose<F>) -> Mat3<F> {
        match source {
            Source::Joint(joint) => pose.transform(joint).axes,
            Source::Input(link) => Mat3::gather(self.lanes, |lane| {
                self.members[lane]
                    .input(link)
                    .map(|placement| Affine::from(&placement.relative).axes)
                    .unwrap_or_default()
            }),
        }
    }

    /// The lanes that have a character of their own.
    #[inline(always)]
    pub fn is_used(&self) -> F::Mask {
        self.lanes.per_lane(|lane| lane as f32).under(self.count as f32)
    }

    pub fn init_context(&self, lane: usize) -> InitContext<'_> {
        InitContext { parents: self.parents, authored: &self.members[lane].character.authored }
    }

    #[inline(always)]
    pub fn settings(&self, lane: usize) -> &C {
        self.members[lane].settings
    }

    #[inline(always)]
    pub fn caster(&self, lane: usize) -> &Caster {
        self.members[lane].slot.caster()
    }
}

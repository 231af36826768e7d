//! Samples the pose that constraints start from.
//!
//! A character that plays one clip has it sampled in lanes, with the others that play that clip.
//! Fades and layers are blended for one character at a time. Both paths give the same bits.

use std::sync::Arc;

use super::Character;
use super::batch::{Batch, Depth, Scratch};
use crate::animation::Solo;
use crate::math::{Lane, Lanewise, MAX_LANES, Transform};
use crate::pose::Pose;

impl Character {
    #[inline]
    pub(super) fn blends(&self) -> bool {
        self.data.animations.iter().any(|animation| animation.blends(self.lod_state.fingers()))
    }

    fn blend(&self, pose: &mut [Transform], spare: &mut [Transform]) {
        for (animation, joints) in self.data.animations.iter().zip(&self.rig.animated) {
            animation.sample(joints, &self.data.authored, self.lod_state.fingers(), pose, spare);
        }
    }
}

impl Batch<'_, '_> {
    /// Loads the batch's local pose into lanes. No forward kinematics has run on the result.
    #[inline(always)]
    pub(super) fn load<'s, F: Lane>(&mut self, lanes: F, scratch: &'s mut Scratch) -> Pose<'s, F> {
        let Scratch { sampled, spare, lanes: cells } = scratch;
        let (own, blends) = self.own_poses(sampled, spare);
        let mut pose = Pose::new(lanes, self.rig.parents.len(), cells, spare);
        let mut members = [self.in_lane(0); MAX_LANES];
        (1..F::WIDTH).for_each(|lane| members[lane] = self.in_lane(lane));
        lanes.outline(
            #[inline(always)]
            || pose.load(own, &members[0].data.authored.rest),
        );
        for (model, joints) in self.rig.animated.iter().enumerate() {
            let mut solos = [None; MAX_LANES];
            for lane in (0..F::WIDTH).filter(|&lane| self.depth != Depth::Authored && !blends[lane])
            {
                solos[lane] =
                    members[lane].data.animations[model].solo(members[lane].lod_state.fingers());
            }
            Solo::write_all(solos, joints, &mut pose);
        }
        lanes.outline(
            #[inline(always)]
            || {
                pose.sanitize();
                pose.place(members.map(|it| &it.data.placement), self.rig.first_root);
            },
        );
        for (lane, character) in self.characters.iter_mut().enumerate() {
            character.data.solved.origin = pose.origin.lane(lane).into();
        }
        pose
    }

    /// Returns each lane's first joints, up to the last that differs from the shared rest pose in
    /// any lane, and which lanes need blending. The poses of those lanes already include their
    /// clips.
    fn own_poses<'s>(
        &'s self,
        sampled: &'s mut [Vec<Transform>; MAX_LANES],
        spare: &mut [Transform],
    ) -> ([&'s [Transform]; MAX_LANES], [bool; MAX_LANES]) {
        let (joints, rest) = (self.rig.parents.len(), &self.characters[0].data.authored.rest);
        let (mut blends, mut len) = ([false; MAX_LANES], 0);
        for (character, blends) in self.characters.iter().zip(&mut blends) {
            *blends = self.depth != Depth::Authored && character.blends();
            let is_apart = *blends || !Arc::ptr_eq(rest, &character.data.authored.rest);
            len = len.max(if is_apart { joints } else { character.data.authored.own().len() });
        }
        let mut own: [&[Transform]; MAX_LANES] = Default::default();
        for (lane, (character, sampled)) in self.characters.iter().zip(sampled).enumerate() {
            own[lane] = character.data.authored.own();
            if blends[lane] || own[lane].len() < len {
                character.data.authored.copy_to(&mut sampled[..len]);
                if blends[lane] {
                    character.blend(&mut sampled[..len], &mut spare[..len]);
                }
                own[lane] = &sampled[..len];
            }
        }
        let last = self.characters.len() - 1;
        for spare in last + 1..MAX_LANES {
            (own[spare], blends[spare]) = (own[last], blends[last]);
        }
        (own, blends)
    }
}

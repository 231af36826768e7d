//! Samples the pose that constraints start from.
//!
//! A character that plays one clip has it sampled in lanes, with the others that play that clip.
//! Fades and layers are blended for one character at a time. Both paths give the same bits.

use std::sync::Arc;

use super::Character;
use super::batch::{Batch, PoseMode, Scratch};
use crate::animation::SingleClip;
use crate::math::{Lane, Lanewise, MAX_LANES, Transform};
use crate::pose::Pose;

impl Character {
    #[inline]
    pub(super) fn needs_blending(&self) -> bool {
        self.data
            .animations
            .iter()
            .any(|animation| animation.needs_blending(self.lod_state.finger_weight()))
    }

    fn blend(&self, pose: &mut [Transform], spare: &mut [Transform]) {
        for (animation, joints) in self.data.animations.iter().zip(&self.rig.animated) {
            animation.sample(
                joints,
                &self.data.authored,
                self.lod_state.finger_weight(),
                pose,
                spare,
            );
        }
    }
}

impl Batch<'_, '_> {
    /// Loads the batch's local pose into lanes. No forward kinematics has run on the result.
    #[inline(always)]
    pub(super) fn load<'s, F: Lane>(&mut self, lanes: F, scratch: &'s mut Scratch) -> Pose<'s, F> {
        let Scratch { sampled, spare, lanes: cells } = scratch;
        let (overrides, needs_blending) = self.override_poses(sampled, spare);
        let mut pose = Pose::new(lanes, self.rig.parents.len(), cells, spare);
        let mut members = [self.in_lane(0); MAX_LANES];
        (1..F::WIDTH).for_each(|lane| members[lane] = self.in_lane(lane));
        lanes.outline(
            #[inline(always)]
            || pose.load(overrides, &members[0].data.authored.rest),
        );
        for (model, joints) in self.rig.animated.iter().enumerate() {
            let mut single_clips = [None; MAX_LANES];
            for lane in (0..F::WIDTH)
                .filter(|&lane| self.mode != PoseMode::Authored && !needs_blending[lane])
            {
                single_clips[lane] = members[lane].data.animations[model]
                    .single_clip(members[lane].lod_state.finger_weight());
            }
            SingleClip::write_all(single_clips, joints, &mut pose);
        }
        lanes.outline(
            #[inline(always)]
            || {
                pose.sanitize();
                pose.set_placements(
                    members.map(|character| &character.data.placement),
                    self.rig.first_root,
                );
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
    fn override_poses<'s>(
        &'s self,
        sampled: &'s mut [Vec<Transform>; MAX_LANES],
        spare: &mut [Transform],
    ) -> ([&'s [Transform]; MAX_LANES], [bool; MAX_LANES]) {
        let joints = self.rig.parents.len();
        let rest = &self.characters[0].data.authored.rest;
        let mut needs_blending = [false; MAX_LANES];
        let mut len = 0;
        for (character, needs_blending) in self.characters.iter().zip(&mut needs_blending) {
            *needs_blending = self.mode != PoseMode::Authored && character.needs_blending();
            let needs_whole_pose =
                *needs_blending || !Arc::ptr_eq(rest, &character.data.authored.rest);
            len = len.max(if needs_whole_pose {
                joints
            } else {
                character.data.authored.overrides().len()
            });
        }
        let mut overrides: [&[Transform]; MAX_LANES] = Default::default();
        for (lane, (character, sampled)) in self.characters.iter().zip(sampled).enumerate() {
            overrides[lane] = character.data.authored.overrides();
            if needs_blending[lane] || overrides[lane].len() < len {
                character.data.authored.copy_to(&mut sampled[..len]);
                if needs_blending[lane] {
                    character.blend(&mut sampled[..len], &mut spare[..len]);
                }
                overrides[lane] = &sampled[..len];
            }
        }
        let last = self.characters.len() - 1;
        for unused in last + 1..MAX_LANES {
            overrides[unused] = overrides[last];
            needs_blending[unused] = needs_blending[last];
        }
        (overrides, needs_blending)
    }
}

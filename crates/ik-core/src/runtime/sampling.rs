//! Samples the pose that constraints start from: the authored one, then locomotion, then the
//! players' clips.
//!
//! A character that plays one clip has it sampled in lanes, with the others that play that clip.
//! Fades and layers are blended for one character at a time. Both paths give the same bits.

use std::sync::Arc;

use super::Character;
use super::batch::{Batch, PoseMode, PoseScratch};
use crate::animation::{BasePose, SingleClip};
use crate::math::{Lane, Lanewise, Local, MAX_LANES, Transform};
use crate::pose::Pose;

impl Character {
    #[inline]
    pub(super) fn needs_blending(&self) -> bool {
        let finger_weight = self.lod_state.finger_weight();
        self.data.animations.iter().any(|animation| animation.needs_blending(finger_weight))
    }

    /// Blends the clips of one of its models over the first pose of `scratch`, and returns the result.
    #[inline(never)]
    fn blend<'s>(
        &mut self,
        model: usize,
        scratch: &'s mut [Vec<Transform>; MAX_LANES],
    ) -> &'s [Transform] {
        let [now, scratch @ ..] =
            scratch.each_mut().map(|pose| &mut pose[..self.rig.parents.len()]);
        // They leave the character during the blend, so that it can be borrowed.
        let mut animations = std::mem::take(&mut self.data.animations);
        let sample_ahead =
            &|seconds, pose: &mut [Transform]| self.sample_locomotions(seconds, pose);
        let keep_facing = &|weight,
                            covers: &dyn Fn(usize) -> bool,
                            under: &[Transform],
                            layer: &mut [Transform]| {
            for (slot, layout) in self.rig.locomotion_layouts() {
                if let Some(state) = self
                    .locomotion_state(slot)
                    .filter(|_| layout.joints == self.rig.animated[model])
                {
                    state.keep_facing(layout, weight, covers, under, layer);
                }
            }
        };
        let base = BasePose { now, authored: &self.data.authored, sample_ahead, keep_facing };
        let finger_weight = self.lod_state.finger_weight();
        let blended =
            animations[model].sample(&self.rig.animated[model], &base, finger_weight, scratch);
        self.data.animations = animations;
        blended
    }
}

impl Batch<'_, '_> {
    /// Loads the batch's local pose into lanes. No forward kinematics has run on the result.
    #[inline(always)]
    pub(super) fn load<'s, F: Lane>(
        &mut self,
        lanes: F,
        scratch: &'s mut PoseScratch,
    ) -> Pose<'s, F> {
        let PoseScratch { sampled, spare, lanes: cells, rows } = scratch;
        let rig = self.rig;
        let overrides = self.override_poses(sampled);
        let mut pose = Pose::new(
            lanes,
            self.instructions,
            rig.parents.len(),
            cells,
            &mut spare[..2 * rig.parents.len()],
        );
        lanes.outline(
            #[inline(always)]
            || pose.load(overrides, &self.characters[0].data.authored.rest),
        );
        let plays = matches!(self.mode, PoseMode::Animated | PoseMode::Solved);
        if plays {
            for (slot, layout) in rig.locomotion_layouts() {
                self.run_locomotion(slot, layout, rows, &mut pose);
            }
            for model in 0..rig.animated.len() {
                self.play(model, sampled, &mut pose);
            }
        }
        let is_normalised = plays && !rig.locomotions.is_empty() && rig.animated.is_empty();
        let mut members = [self.in_lane(0); MAX_LANES];
        (1..F::WIDTH).for_each(|lane| members[lane] = self.in_lane(lane));
        lanes.outline(
            #[inline(always)]
            || {
                // A locomotion leaves rotations normalised.
                if !is_normalised {
                    pose.sanitize();
                }
                if self.mode == PoseMode::Interpolated {
                    self.show_keys(&mut pose);
                }
                pose.set_placements(
                    members.map(|character| &character.data.placement),
                    rig.first_root,
                );
            },
        );
        for (lane, character) in self.characters.iter_mut().enumerate() {
            character.data.solved.origin = pose.origin.lane(lane).into();
        }
        pose
    }

    /// Writes the clips of one model's player over the pose.
    #[inline(always)]
    fn play<F: Lane>(
        &mut self,
        model: usize,
        scratch: &mut [Vec<Transform>; MAX_LANES],
        pose: &mut Pose<F>,
    ) {
        let joints = &self.rig.animated[model];
        let mut single_clips = [None; MAX_LANES];
        let mut needs_blending = [false; MAX_LANES];
        for lane in 0..F::WIDTH {
            let character = self.in_lane(lane);
            let (animation, fingers) =
                (&character.data.animations[model], character.lod_state.finger_weight());
            needs_blending[lane] = animation.needs_blending(fingers);
            single_clips[lane] = animation.single_clip(fingers).filter(|_| !needs_blending[lane]);
        }
        SingleClip::write_all(single_clips, joints, pose);

        let joint_count = pose.joints();
        for (lane, character) in self.characters.iter_mut().enumerate() {
            if !needs_blending[lane] {
                continue;
            }
            let base = &mut scratch[0][..joint_count];
            if self.rig.locomotions.is_empty() {
                character.data.authored.copy_to(base);
            } else {
                (0..joint_count)
                    .for_each(|joint| base[joint] = pose.lane_local(joint, lane).into());
            }
            let blended = character.blend(model, scratch);
            for joint in
                joints.iter().map(|&joint| joint as usize).filter(|&joint| joint < joint_count)
            {
                pose.set_lane_local(joint, lane, Local::unchecked(&blended[joint]));
            }
        }
    }

    /// The number of joints up to the last whose authored transform, in any lane, is not that of the
    /// first character's rest pose.
    pub(super) fn own_joints(&self) -> usize {
        let rest = &self.characters[0].data.authored.rest;
        let lens = self.characters.iter().map(|character| {
            let authored = &character.data.authored;
            if Arc::ptr_eq(rest, &authored.rest) { authored.overrides().len() } else { rest.len() }
        });
        lens.max().unwrap_or(0)
    }

    /// Returns each lane's [own joints](Self::own_joints).
    fn override_poses<'s>(
        &'s self,
        padded: &'s mut [Vec<Transform>; MAX_LANES],
    ) -> [&'s [Transform]; MAX_LANES] {
        let len = self.own_joints();
        let mut overrides: [&[Transform]; MAX_LANES] = Default::default();
        for (lane, (character, padded)) in self.characters.iter().zip(padded).enumerate() {
            overrides[lane] = character.data.authored.overrides();
            if overrides[lane].len() < len {
                character.data.authored.copy_to(&mut padded[..len]);
                overrides[lane] = &padded[..len];
            }
        }
        let last = self.characters.len() - 1;
        for unused in last + 1..MAX_LANES {
            overrides[unused] = overrides[last];
        }
        overrides
    }
}

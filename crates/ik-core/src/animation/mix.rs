//! Samples clips into local poses and blends them, for one character at a time.

use super::playback::ClipSample;
use super::{ClipLibrary, Stripping};
use crate::math::{Quat, Transform};
use crate::pose::BlendHistory;

/// The `point` in the key of a blend between groups. No blend space has that many.
const BETWEEN_GROUPS: u8 = u8::MAX;

/// What the blends of one model have in common. Every pose has an entry for each joint of the rig.
pub(super) struct Mixer<'a> {
    pub library: &'a ClipLibrary,
    /// The joint of each of the model's nodes.
    pub joints: &'a [u32],
    pub stripping: Stripping,
    pub includes_fingers: bool,
    pub history: &'a mut BlendHistory,
    /// Scratch for the clips of a blend space.
    pub spare: &'a mut [Transform],
}

/// The runs of samples that belong to one fade or layer.
pub(super) fn groups(samples: &[ClipSample]) -> impl DoubleEndedIterator<Item = &[ClipSample]> {
    samples.chunk_by(|a, b| a.group == b.group)
}

/// The weight that a stack of cross-fades leaves to the pose under it.
pub(super) fn base_weight(samples: &[ClipSample]) -> f32 {
    let own = |group: &[ClipSample]| f32::from(group.iter().all(|sample| sample.clip.is_none()));
    let mut fades = groups(samples);
    let oldest = fades.next().map_or(1.0, own);
    fades.fold(oldest, |base, group| base + (own(group) - base) * group[0].weight)
}

impl Mixer<'_> {
    /// Sets `pose` to a stack of cross-fades over `base`, as they will be `ahead` seconds on.
    pub fn write_fades(
        &mut self,
        samples: &[ClipSample],
        ahead: f32,
        base: &[Transform],
        pose: &mut [Transform],
        scratch: &mut [Transform],
    ) {
        let mut groups = groups(samples);
        self.write_group(groups.next().unwrap_or_default(), ahead, base, pose);
        for group in groups {
            self.write_group(group, ahead, base, scratch);
            self.blend_group(&group[0], |_| true, pose, scratch);
        }
    }

    /// Sets `pose` to one clip or blend space over `base`, as it will be `ahead` seconds on.
    pub fn write_group(
        &mut self,
        group: &[ClipSample],
        ahead: f32,
        base: &[Transform],
        pose: &mut [Transform],
    ) {
        pose.copy_from_slice(base);
        let spare = std::mem::take(&mut self.spare);
        let mut total = 0.0;
        for sample in group.iter().filter(|sample| sample.share > 0.0) {
            if total == 0.0 {
                self.write(sample, ahead, pose);
            } else {
                spare.copy_from_slice(base);
                self.write(sample, ahead, spare);
                let weight = sample.share / (total + sample.share);
                self.blend(key(sample.group, sample.point), weight, |_| true, pose, spare);
            }
            total += sample.share;
        }
        self.spare = spare;
    }

    /// Samples one clip into `pose`. Channels that it does not drive are unchanged.
    pub fn write(&self, sample: &ClipSample, ahead: f32, pose: &mut [Transform]) {
        let Some(clip) = sample.clip.map(|clip| &self.library.clips[clip]) else { return };
        let mut time = sample.span.to;
        if ahead != 0.0 {
            let step = f64::from(sample.rate) * f64::from(ahead);
            time = clip.time_after(time.into(), step, sample.looping).0 as f32;
        }
        clip.sample_mapped(time, self.includes_fingers, self.stripping, self.joints, pose);
    }

    /// Blends `pose` toward `to` by the weight of a sample's group, in the nodes that it `covers`.
    pub fn blend_group(
        &mut self,
        sample: &ClipSample,
        covers: impl Fn(usize) -> bool,
        pose: &mut [Transform],
        to: &[Transform],
    ) {
        self.blend(key(sample.group, BETWEEN_GROUPS), sample.weight, covers, pose, to);
    }

    fn blend(
        &mut self,
        key: u64,
        weight: f32,
        covers: impl Fn(usize) -> bool,
        pose: &mut [Transform],
        to: &[Transform],
    ) {
        for (node, joint) in nodes(self.joints, pose.len()).filter(|&(node, _)| covers(node)) {
            let (from, to) = (&mut pose[joint], &to[joint]);
            from.translation += (to.translation - from.translation) * weight;
            from.scale += (to.scale - from.scale) * weight;
            if from.rotation != to.rotation {
                let key = key | node as u64;
                from.rotation = self.history.blend(key, unit(from), unit(to), weight).into();
            }
        }
    }

    /// Adds the difference from `reference` to `to`, times the weight of a sample's group. The
    /// rotation is applied in the bone's own axes.
    pub fn add_group(
        &mut self,
        sample: &ClipSample,
        covers: impl Fn(usize) -> bool,
        pose: &mut [Transform],
        [reference, to]: [&[Transform]; 2],
    ) {
        let weight = sample.weight;
        for (node, joint) in nodes(self.joints, pose.len()).filter(|&(node, _)| covers(node)) {
            let (base, reference, to) = (&mut pose[joint], &reference[joint], &to[joint]);
            base.translation += (to.translation - reference.translation) * weight;
            base.scale += (to.scale - reference.scale) * weight;
            if to.rotation != reference.rotation {
                let key = key(sample.group, BETWEEN_GROUPS) | node as u64;
                let delta = unit(reference).inverse() * unit(to);
                let step = self.history.blend(key, Quat::IDENTITY, delta, weight);
                base.rotation = (unit(base) * step).into();
            }
        }
    }
}

/// Each node that is one of `count` joints, with that joint.
pub(super) fn nodes(joints: &[u32], count: usize) -> impl Iterator<Item = (usize, usize)> {
    joints.iter().map(|&joint| joint as usize).enumerate().filter(move |&(_, joint)| joint < count)
}

pub(super) fn unit(local: &Transform) -> Quat {
    Quat::from(local.rotation).sanitize()
}

/// Identifies a blend in the history. The low 32 bits are left for the node.
fn key(group: u32, point: u8) -> u64 {
    u64::from(group) << 40 | u64::from(point) << 32
}

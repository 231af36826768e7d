//! The pose that a player's clips go over: the authored one, or a locomotion's.

use super::inertia::VELOCITY_STEP;
use super::mix::{Mixer, nodes, unit};
use crate::math::Transform;
use crate::pose::AuthoredPose;

pub(crate) struct BasePose<'a> {
    pub now: &'a [Transform],
    pub authored: &'a AuthoredPose,
    /// Writes the clips that made `now`, as they will be some seconds on.
    pub sample_ahead: &'a dyn Fn(f32, &mut [Transform]),
    pub keep_facing: &'a KeepFacing<'a>,
}

/// Where the base has turned the hips aside, turns the spine of a layer back as it did its own. It
/// takes the base's weight, which nodes the layer covers, the pose under the layer, and the layer's.
pub(crate) type KeepFacing<'a> =
    dyn Fn(f32, &dyn Fn(usize) -> bool, &[Transform], &mut [Transform]) + 'a;

impl BasePose<'_> {
    /// Sets `later` to the pose a [`VELOCITY_STEP`] on.
    pub(super) fn extrapolate(
        &self,
        mixer: &Mixer,
        later: &mut [Transform],
        [from, to]: [&mut [Transform]; 2],
    ) {
        for (seconds, pose) in [(0.0, &mut *from), (VELOCITY_STEP, &mut *to)] {
            pose.copy_from_slice(self.now);
            (self.sample_ahead)(seconds, pose);
        }
        later.copy_from_slice(self.now);
        for (_, joint) in
            nodes(mixer.joints, later.len()).filter(|&(_, joint)| from[joint] != to[joint])
        {
            let (local, from, to) = (&mut later[joint], &from[joint], &to[joint]);
            local.translation += to.translation - from.translation;
            local.rotation = (unit(local) * (unit(from).inverse() * unit(to))).into();
        }
    }
}

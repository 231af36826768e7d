//! The fast path: samples a clip directly into the lanes of characters that play nothing else.

use super::clip::ChannelTracks;
use super::track::Channel;
use super::{Clip, Stripping};
use crate::math::{Lane, Local, MAX_LANES, Quat, Transform, Vec3};
use crate::pose::Pose;

/// A clip with no fade and no layer.
#[derive(Clone, Copy)]
pub(crate) struct SingleClip<'a> {
    pub(super) clip: &'a Clip,
    pub(super) time: f32,
    pub(super) includes_fingers: bool,
    pub(super) stripping: Stripping,
}

/// The lanes that play one clip, and the two rows that each lane interpolates.
struct LaneGroup<'a, F: Lane> {
    leader: SingleClip<'a>,
    mask: F::Mask,
    from: [&'a [glam::Vec4]; MAX_LANES],
    to: [&'a [glam::Vec4]; MAX_LANES],
    /// Each lane's interpolation fraction, in the order of `Lane::join_quads`.
    fractions: [F; 4],
}

impl SingleClip<'_> {
    /// A key that is equal for clips that can be sampled in one pass.
    #[inline]
    pub fn key(self) -> usize {
        std::ptr::from_ref(self.clip).addr() + usize::from(self.includes_fingers)
    }

    /// Samples each lane's clip, in one pass for each distinct clip. `joints` maps the model's
    /// nodes to joints of the pose.
    #[inline(always)]
    pub fn write_all<F: Lane>(
        single_clips: [Option<Self>; MAX_LANES],
        joints: &[u32],
        pose: &mut Pose<F>,
    ) {
        let mut is_done = [false; MAX_LANES];
        for first in 0..F::WIDTH {
            let Some(leader) = single_clips[first].filter(|_| !is_done[first]) else { continue };
            let mut rows = [leader.clip.rows_at(leader.time); MAX_LANES];
            let mut is_member = [false; MAX_LANES];
            is_member[first] = true;
            for lane in first + 1..F::WIDTH {
                if let Some(single_clip) =
                    single_clips[lane].filter(|single_clip| single_clip.key() == leader.key())
                {
                    rows[lane] = single_clip.clip.rows_at(single_clip.time);
                    is_member[lane] = true;
                    is_done[lane] = true;
                }
            }
            pose.lanes.outline(
                #[inline(always)]
                || {
                    let lanes = pose.lanes;
                    let width = rows[0].from.len();
                    let group = LaneGroup {
                        leader,
                        mask: lanes.mask(|lane| is_member[lane]),
                        from: F::truncate_all(rows.map(|pair| pair.from), width),
                        to: F::truncate_all(rows.map(|pair| pair.to), width),
                        fractions: lanes.join_quads(|lane| [rows[lane].fraction; 4]),
                    };
                    group.write(Channel::Rotation, joints, pose);
                    group.write(Channel::Translation, joints, pose);
                    group.write(Channel::Scale, joints, pose);
                },
            );
        }
        for (lane, single_clip) in single_clips.iter().enumerate().take(F::WIDTH) {
            let &Some(Self { clip, time, stripping, .. }) = single_clip else { continue };
            for node in clip.stripped_nodes(stripping) {
                let root = joints[node] as usize;
                if root < pose.joints() {
                    let mut local = Transform::from(pose.lane_local(root, lane));
                    clip.strip(stripping, time, node, &mut local);
                    pose.set_lane_local(root, lane, Local::unchecked(&local));
                }
            }
        }
    }
}

impl<F: Lane> LaneGroup<'_, F> {
    #[inline(always)]
    fn write(&self, channel: Channel, joints: &[u32], pose: &mut Pose<F>) {
        let lanes = pose.lanes;
        let ChannelTracks { first_column, moving, constants } =
            self.leader.clip.tracks(channel, self.leader.includes_fingers);
        for (column, &node) in (first_column..).zip(moving) {
            let mut quads = lanes.join_quads(|lane| self.from[lane][column].to_array());
            let to = lanes.join_quads(|lane| self.to[lane][column].to_array());
            for quad in 0..4 {
                quads[quad] = quads[quad] + (to[quad] - quads[quad]) * self.fractions[quad];
            }
            channel.write(joints[node as usize], F::transpose(quads), self.mask, pose);
        }
        for &(node, value) in constants {
            let [x, y, z, w] = value.to_array();
            let value = [lanes.splat(x), lanes.splat(y), lanes.splat(z), lanes.splat(w)];
            channel.write(joints[node as usize], value, self.mask, pose);
        }
    }
}

impl Channel {
    /// Sets this channel of a joint in the lanes of `mask`, if the pose has that joint.
    #[inline(always)]
    pub fn write<F: Lane>(
        self,
        joint: u32,
        [x, y, z, w]: [F; 4],
        mask: F::Mask,
        pose: &mut Pose<F>,
    ) {
        let joint = joint as usize;
        let v = Vec3::new(x, y, z);
        match self {
            _ if joint >= pose.joints() => {}
            Self::Rotation => pose.rotations.set_where(mask, joint, Quat { v, w }),
            Self::Translation => pose.translations.set_where(mask, joint, v),
            Self::Scale => pose.scales.set_where(mask, joint, v),
        }
    }
}

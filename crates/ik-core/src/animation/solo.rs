//! The fast path: samples a clip directly into the lanes of characters that play nothing else.

use super::Clip;
use super::clip::Tracks;
use super::track::Channel;
use crate::math::{Lane, Local, MAX_LANES, Quat, Transform, Vec3};
use crate::pose::Pose;

/// A clip with no fade and no layer.
#[derive(Clone, Copy)]
pub(crate) struct Solo<'a> {
    pub(super) clip: &'a Clip,
    pub(super) time: f32,
    pub(super) has_fingers: bool,
    pub(super) strips_root_motion: bool,
}

/// The lanes that play one clip, and the two rows that each lane interpolates.
struct Group<'a, F: Lane> {
    lead: Solo<'a>,
    mask: F::Mask,
    from: [&'a [glam::Vec4]; MAX_LANES],
    to: [&'a [glam::Vec4]; MAX_LANES],
    /// Each lane's interpolation fraction, in the order of `Lane::join_quads`.
    shares: [F; 4],
}

impl Solo<'_> {
    /// A key that is equal for clips that can be sampled in one pass.
    #[inline]
    pub fn key(self) -> usize {
        std::ptr::from_ref(self.clip).addr() + usize::from(self.has_fingers)
    }

    /// Samples each lane's clip, in one pass for each distinct clip. `joints` maps the model's
    /// nodes to joints of the pose.
    #[inline(always)]
    pub fn write_all<F: Lane>(
        solos: [Option<Self>; MAX_LANES],
        joints: &[u32],
        pose: &mut Pose<F>,
    ) {
        let mut is_done = [false; MAX_LANES];
        for first in 0..F::WIDTH {
            let Some(lead) = solos[first].filter(|_| !is_done[first]) else { continue };
            let (mut rows, mut is_in) =
                ([lead.clip.between(lead.time); MAX_LANES], [false; MAX_LANES]);
            is_in[first] = true;
            for lane in first + 1..F::WIDTH {
                if let Some(solo) = solos[lane].filter(|solo| solo.key() == lead.key()) {
                    (rows[lane], is_in[lane], is_done[lane]) =
                        (solo.clip.between(solo.time), true, true);
                }
            }
            pose.lanes.outline(
                #[inline(always)]
                || {
                    let (lanes, width) = (pose.lanes, rows[0].from.len());
                    let group = Group {
                        lead,
                        mask: lanes.mask(|lane| is_in[lane]),
                        from: F::truncate_all(rows.map(|it| it.from), width),
                        to: F::truncate_all(rows.map(|it| it.to), width),
                        shares: lanes.join_quads(|lane| [rows[lane].share; 4]),
                    };
                    group.write(Channel::Rotation, joints, pose);
                    group.write(Channel::Translation, joints, pose);
                    group.write(Channel::Scale, joints, pose);
                },
            );
        }
        for (lane, solo) in solos.iter().enumerate().take(F::WIDTH) {
            if let &Some(Self { clip, time, strips_root_motion: true, .. }) = solo
                && let Some(path) = &clip.root_path
                && let root = joints[path.node] as usize
                && root < pose.joints()
            {
                let mut local = Transform::from(pose.lane_local(root, lane));
                path.strip(clip, time, &mut local);
                pose.set_lane_local(root, lane, Local::unchecked(&local));
            }
        }
    }
}

impl<F: Lane> Group<'_, F> {
    #[inline(always)]
    fn write(&self, channel: Channel, joints: &[u32], pose: &mut Pose<F>) {
        let lanes = pose.lanes;
        let Tracks { first_column, moving, constants } =
            self.lead.clip.tracks(channel, self.lead.has_fingers);
        for (column, &node) in (first_column..).zip(moving) {
            let mut quads = lanes.join_quads(|lane| self.from[lane][column].to_array());
            let to = lanes.join_quads(|lane| self.to[lane][column].to_array());
            for quad in 0..4 {
                quads[quad] = quads[quad] + (to[quad] - quads[quad]) * self.shares[quad];
            }
            self.set(channel, joints[node as usize], F::transpose(quads), pose);
        }
        for &(node, value) in constants {
            let [x, y, z, w] = value.to_array();
            let value = [lanes.splat(x), lanes.splat(y), lanes.splat(z), lanes.splat(w)];
            self.set(channel, joints[node as usize], value, pose);
        }
    }

    #[inline(always)]
    fn set(&self, channel: Channel, joint: u32, [x, y, z, w]: [F; 4], pose: &mut Pose<F>) {
        let (joint, v) = (joint as usize, Vec3::new(x, y, z));
        match channel {
            _ if joint >= pose.joints() => {}
            Channel::Rotation => pose.rotations.set_where(self.mask, joint, Quat { v, w }),
            Channel::Translation => pose.translations.set_where(self.mask, joint, v),
            Channel::Scale => pose.scales.set_where(self.mask, joint, v),
        }
    }
}

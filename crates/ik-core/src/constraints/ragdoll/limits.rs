//! The frames and ranges of the joints between a ragdoll's parts.

use std::collections::BTreeMap;

use crate::body::{Recognition, Segment, SegmentKind};
use crate::constraints::RotationLimit;
use crate::constraints::common::human;
use crate::math::{Affine, DEGREE, Quat, Vec3, atan2};
use crate::skeleton::Skeleton;
use crate::solvers::JointRange;

/// A physics joint limits each axis by itself, so its corners lie outside a person's ellipse. A ball
/// joint keeps this share of a person's range.
const BALL_SHARE: f32 = 0.85;
/// A slack wrist or ankle keeps this share, since tendons hold it well short of its limits.
const END_SHARE: f32 = 0.55;
/// How far a creature's joints swing and twist from rest, in degrees.
const CREATURE_LEG: [f32; 3] = [75.0, 75.0, 15.0];
const CREATURE_TRUNK: [f32; 3] = [30.0, 30.0, 20.0];

/// A joint between two parts, each of which has the position and the rotation of its bone.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Limit {
    /// The middle of its range, in the parent's space and in the part's own.
    pub frames: [Quat; 2],
    /// How far it turns to either side about each axis of those, in radians. A hinge has only Z.
    pub half_ranges: Vec3,
    /// For a hinge: 1 if a positive turn about Z bends it, and -1 if not.
    pub bend_sign: f32,
}

impl Limit {
    /// The same joint in a mirrored character.
    pub fn mirrored(self) -> Self {
        Self { frames: self.frames.map(Quat::mirrored), bend_sign: -self.bend_sign, ..self }
    }
}

/// What the joints of one model are found from.
pub(super) struct Ranges<'a> {
    skeleton: &'a Skeleton,
    rest: &'a [Affine],
    human: BTreeMap<usize, JointRange>,
}

impl<'a> Ranges<'a> {
    pub fn new(skeleton: &'a Skeleton, body: &Recognition, rest: &'a [Affine]) -> Self {
        let joints = body.humanoid.iter().flat_map(|it| human::joints(skeleton, body, it));
        let human = joints.filter_map(|(node, params)| Some((node, params.range?))).collect();
        Self { skeleton, rest, human }
    }

    /// The joint by which `segment` hangs on the node `parent`, with `given` for its range if set.
    pub fn limit(&self, segment: &Segment, parent: usize, given: Option<&RotationLimit>) -> Limit {
        let node = segment.limb_end.unwrap_or(segment.capsule.node);
        let rest = Quat::from(self.skeleton.nodes()[node].rest.rotation).sanitize();
        let given = given.and_then(|it| it.clone().rest(it.rest.unwrap_or(rest.into())).range());
        let (range, share) = match (given, self.human.get(&node)) {
            (Some(given), _) => (JointRange::from_swing_twist(&given, false), 1.0),
            (None, Some(&range)) => (range, self.share(segment, parent, &range)),
            (None, None) => (creature_range(segment, rest), 1.0),
        };
        // A range is in the space of the bone above, which may be mirrored.
        let above = self.rest[self.skeleton.nodes()[node].parent.unwrap_or(parent)].axes;
        let limit = Limit {
            frames: [range.before, rest * range.after.inverse()],
            half_ranges: Vec3::from(glam::Vec3::from(range.radii).map(angle_of)) * share,
            bend_sign: range.bend_sign,
        };
        let limit = if above.is_mirrored() { limit.mirrored() } else { limit };
        let in_part = |part: usize, frame: Quat| {
            (self.rest[part].axes.rotation().inverse() * above.rotation() * frame).normalize()
        };
        let [outer, inner] = limit.frames;
        Limit { frames: [in_part(parent, outer), in_part(segment.capsule.node, inner)], ..limit }
    }

    /// The factor on the range that a person has at the segment's own bone.
    fn share(&self, segment: &Segment, parent: usize, range: &JointRange) -> f32 {
        match segment.kind {
            // It bends for the bones between it and its parent too.
            SegmentKind::Trunk | SegmentKind::Head => {
                BALL_SHARE * self.skeleton.path(parent, segment.capsule.node).len() as f32
            }
            SegmentKind::Hand | SegmentKind::Foot => END_SHARE,
            SegmentKind::Neck | SegmentKind::Limb if range.swings() => BALL_SHARE,
            SegmentKind::Neck | SegmentKind::Limb => 1.0,
        }
    }
}

/// A range around the rest pose, which twists about the segment's capsule.
fn creature_range(segment: &Segment, rest: Quat) -> JointRange {
    let [start, end] = segment.capsule.ends;
    let frame = Quat::swing(Vec3::FORWARD, (end - start).into());
    let is_leg = matches!(segment.kind, SegmentKind::Limb | SegmentKind::Foot);
    let degrees = if is_leg { CREATURE_LEG } else { CREATURE_TRUNK };
    JointRange::new(rest * frame, frame.inverse(), degrees)
}

/// The angle in radians of one of a [`JointRange`]'s coordinates, up to half a turn.
fn angle_of(coordinate: f32) -> f32 {
    (4.0 * atan2(coordinate, 4.0)).min(180.0 * DEGREE)
}

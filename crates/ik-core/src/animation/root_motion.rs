//! Root motion: finding it in a clip, removing it from the pose, and reporting it to the host.

use glam::Affine3A;

use super::Clip;
use crate::math::{Affine, DEGREE, Mat3, Quat, Transform, Vec3};
use crate::reflect::{named_variants, record_variants};
use crate::skeleton::Skeleton;

/// What to do with a clip's horizontal travel and yaw.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Deserialize, serde::Serialize))]
#[non_exhaustive]
pub enum RootMotion {
    /// Leave it in the pose: the body walks away from its entity, and jumps back at each loop.
    #[default]
    Keep,
    /// Take it out of the pose, for a character that a controller moves.
    Strip,
    /// Take it out of the pose, and move the entity by it.
    Apply,
}

named_variants!(RootMotion: Keep, Strip, Apply);
record_variants!(RootMotion: Keep, Strip, Apply);

/// A clip is in place if it ends within this fraction of the skeleton's size from where it began.
const IN_PLACE_TOLERANCE: f32 = 0.005;
/// A clip does not turn if it ends within this angle of its first heading. Real loops are off by
/// about 2°.
const HEADING_TOLERANCE: f32 = 5.0 * DEGREE;
/// If the cosine of the body's final tilt is below this, it has fallen and has no heading.
const MIN_UPRIGHT_COS: f32 = 0.7;

/// The node that carries a clip's root motion.
///
/// All of its horizontal movement is root motion. Its yaw is spread evenly over the clip, so that
/// the swing of the hips in each stride stays in the pose.
#[derive(Clone, Debug)]
pub(super) struct RootMotionTrack {
    pub node: usize,
    /// The transform of the node's parent in model space, at the clip's start.
    parent: Affine,
    /// The node's position in model space, at the clip's start.
    start: Vec3,
    /// Radians about +Y over the whole clip.
    yaw: f32,
}

/// An amount of root motion in model space: a yaw about +Y in radians, and then a horizontal
/// translation.
#[derive(Clone, Copy, Default)]
pub(super) struct RootDelta {
    translation: Vec3,
    yaw: f32,
}

impl RootMotionTrack {
    /// Finds the highest node of the trunk that ends at another position or heading than it began.
    pub fn find(clip: &Clip, skeleton: &Skeleton) -> Option<Self> {
        // Enough samples to unwrap a spin of several revolutions.
        const SAMPLES: usize = 16;
        let pose_at = |sample: usize| {
            let mut pose = skeleton.rest_pose();
            clip.sample(clip.duration() * (sample as f32 / SAMPLES as f32), &mut pose);
            skeleton.model_pose(&pose)
        };
        let trunk = trunk(clip, skeleton);
        let lowest = *trunk.last()?;
        let (first, last) = (pose_at(0), pose_at(SAMPLES));
        let transform = |pose: &[Affine3A], node: usize| Affine::from(&pose[node]);
        let centre = transform(&first, lowest).position;
        let size = (0..first.len())
            .map(|node| (transform(&first, node).position - centre).length())
            .fold(0.0, f32::max);
        let rotation_since_start = |pose: &[Affine3A], node: usize| {
            transform(pose, node).axes.rotation()
                * transform(&first, node).axes.rotation().inverse()
        };
        let heading = |pose: &[Affine3A], node: usize| {
            let delta = rotation_since_start(pose, node);
            2.0 * libm::atan2f(delta.v.y, delta.w)
        };
        let has_yaw = |node: usize| {
            (rotation_since_start(&last, node) * Vec3::from(glam::Vec3::Y)).y > MIN_UPRIGHT_COS
                && wrap_angle(heading(&last, node)).abs() > HEADING_TOLERANCE
        };
        let node = trunk.into_iter().find(|&node| {
            horizontal(transform(&last, node).position - transform(&first, node).position).length()
                > size * IN_PLACE_TOLERANCE
                || has_yaw(node)
        })?;
        let unwrap =
            |so_far: f32, sample| so_far + wrap_angle(heading(&pose_at(sample), node) - so_far);
        let parent =
            skeleton.nodes()[node].parent.map_or(Affine3A::IDENTITY, |parent| first[parent]);
        Some(Self {
            node,
            parent: Affine::from(&parent),
            start: transform(&first, node).position,
            yaw: if has_yaw(node) { (1..=SAMPLES).fold(0.0, unwrap) } else { 0.0 },
        })
    }

    fn yaw_at(&self, clip: &Clip, time: f32) -> f32 {
        self.yaw * (time / clip.duration()).clamp(0.0, 1.0)
    }

    /// The root motion from the clip's start to `time`.
    pub fn travel(&self, clip: &Clip, time: f32) -> RootDelta {
        let yaw = self.yaw_at(clip, time);
        let position = clip
            .translation_of(self.node, time)
            .map_or(self.start, |local| self.parent.transform_point(local.into()));
        RootDelta { translation: horizontal(position - about_y(yaw) * self.start), yaw }
    }

    /// Removes the root motion from the node's sampled local transform.
    pub fn strip(&self, clip: &Clip, time: f32, local: &mut Transform) {
        let axes: Mat3 = self.parent.axes;
        let moved = horizontal(self.parent.transform_point(local.translation.into()) - self.start);
        local.translation -= glam::Vec3::from(axes.inverse_transform_vector(moved));
        let undo_yaw = axes.inverse_transform_rotation(about_y(-self.yaw_at(clip, time)));
        local.rotation = (undo_yaw * Quat::from(local.rotation)).into();
    }
}

impl Clip {
    /// The node that carries its root motion, if it has any.
    pub(crate) fn root_node(&self) -> Option<usize> {
        self.root_track.as_ref().map(|track| track.node)
    }

    /// The turn of its root motion from the start to `time`.
    pub(crate) fn yaw_at(&self, time: f32) -> Quat {
        about_y(self.root_track.as_ref().map_or(0.0, |track| track.yaw_at(self, time)))
    }
}

/// The nodes whose subtrees hold more than half of the clip's driven nodes, from the top down.
fn trunk(clip: &Clip, skeleton: &Skeleton) -> Vec<usize> {
    let mut driven = vec![0_usize; skeleton.nodes().len()];
    clip.nodes().for_each(|node| driven[node] = 1);
    let total: usize = driven.iter().sum();
    let has_majority = |node: usize, driven: &[usize]| driven[node] * 2 > total;
    for &node in skeleton.parent_first().iter().rev() {
        if let Some(parent) = skeleton.nodes()[node].parent {
            driven[parent] += driven[node];
        }
    }
    let mut trunk: Vec<_> = skeleton
        .parent_first()
        .iter()
        .copied()
        .filter(|&node| has_majority(node, &driven))
        .collect();
    // Below the first joint that the clip translates, movement is a lean or a bow, not travel.
    let first_translated = trunk.iter().position(|&node| clip.translation_of(node, 0.0).is_some());
    let lowest_whole = trunk.iter().rposition(|&node| driven[node] == total);
    trunk.truncate(first_translated.or(lowest_whole).map_or(0, |last| last + 1));
    trunk
}

impl RootDelta {
    /// This motion, followed by `next` from where it ends.
    pub fn then(self, next: Self) -> Self {
        Self {
            translation: self.translation + about_y(self.yaw) * next.translation,
            yaw: self.yaw + next.yaw,
        }
    }

    pub fn inverse(self) -> Self {
        Self { translation: about_y(-self.yaw) * -self.translation, yaw: -self.yaw }
    }

    /// This motion repeated `count` times, or its inverse for a negative count.
    pub fn repeated(self, count: i32) -> Self {
        let mut doubled = if count < 0 { self.inverse() } else { self };
        let mut remaining = count.unsigned_abs();
        let mut sum = Self::default();
        while remaining > 0 {
            if remaining % 2 == 1 {
                sum = sum.then(doubled);
            }
            doubled = doubled.then(doubled);
            remaining /= 2;
        }
        sum
    }

    pub fn blend(self, other: Self, weight: f32) -> Self {
        Self {
            translation: self.translation + (other.translation - self.translation) * weight,
            yaw: self.yaw + (other.yaw - self.yaw) * weight,
        }
    }

    pub fn to_transform(self) -> Transform {
        Transform::at(self.translation.into()).with_rotation(about_y(self.yaw).into())
    }
}

fn horizontal(vector: Vec3) -> Vec3 {
    Vec3 { y: 0.0, ..vector }
}

fn about_y(angle: f32) -> Quat {
    let (sin, cos) = libm::sincosf(angle * 0.5);
    Quat { v: Vec3::new(0.0, sin, 0.0), w: cos }
}

/// Wraps an angle to the range from −π to π.
fn wrap_angle(angle: f32) -> f32 {
    libm::remainderf(angle, std::f32::consts::TAU)
}

//! Decides whether two files hold one skeleton, so that a clip's keys fit both as they are.
//!
//! A bone's translation from its parent does not depend on the pose, but it does on axes, units and
//! proportions. So it tells skeletons apart even where a file was saved in mid-motion.

use super::RestRig;
use super::names::Matches;
use crate::animation::Clip;
use crate::math::{Affine, Mat3, Transform, Vec3};
use crate::query::Name;
use crate::skeleton::HumanBone;

/// Lengths that differ by less than this fraction are the same.
const TOLERANCE: f32 = 0.01;
/// Added to that for short bones, as a fraction of the body's size.
const SLACK: f32 = 3e-4;
/// Matrices whose axes differ by less than this fraction are the same. It is about 1°.
const AXIS_TOLERANCE: f32 = 0.02;
/// A clip is sampled at this many steps to see what it does to translations.
const STEPS: usize = 8;

/// The clip for `to` with its keys as they are, if the skeletons are the same.
///
/// Fingers and faces may differ, as they do among the characters of one pack. Such bones keep their
/// own lengths.
pub(super) fn copy_if_same(
    name: &Name,
    clip: &Clip,
    matches: &Matches,
    from: &RestRig,
    to: &RestRig,
) -> Option<Clip> {
    let shares_limbs = from.body.humanoid.iter().zip(&to.body.humanoid).all(|(a, b)| {
        let limbs = a.legs().zip(b.legs()).chain(a.arms().zip(b.arms()));
        limbs.into_iter().all(|(a, b)| matches.targets[a.mid] == Some(b.mid))
    });
    let mut matters = matches.is_driven.clone();
    for &node in from.skeleton.parent_first().iter().rev() {
        if let Some(parent) = from.parent(node) {
            matters[parent] |= matters[node] && matches.targets[node].is_some();
        }
    }
    let sample = |step: usize| {
        let mut pose = from.skeleton.rest_pose();
        clip.sample(clip.duration() * step as f32 / STEPS as f32, &mut pose);
        pose
    };
    let comparison = Comparison {
        matches,
        from,
        to,
        frames: (0..=STEPS).map(sample).collect(),
        is_placing: to.placing_nodes(),
    };
    let pairs = Vec::from_iter(
        matches.pairs().filter(|&(source, target)| matters[source] && to.body.is_bone[target]),
    );
    let ends =
        [HumanBone::LeftHand, HumanBone::RightHand, HumanBone::Head].map(|role| to.body.bone(role));
    let end_above = to.nearest(|node| to.body.humanoid.is_some() && ends.contains(&Some(node)));
    let is_detail = |node: usize| end_above[node].is_some_and(|end| end != node);
    let mut differs = vec![false; to.len()];
    pairs.iter().for_each(|&(source, target)| differs[target] = !comparison.fits(source, target));
    // A role that the two name differently would be left out.
    let loses_role = from.body.roles().any(|(role, node)| {
        matches.is_driven[node]
            && matches.targets[node].is_none()
            && to.body.humanoid.is_some()
            && to.body.bone(role).is_some()
    });
    let is_same = shares_limbs
        && !loses_role
        && (0..to.len()).all(|node| !differs[node] || is_detail(node))
        && !comparison.has_other_axes(&pairs);
    is_same.then(|| clip.remapped(name.clone(), &matches.targets, |node| !differs[node]))
}

struct Comparison<'a> {
    matches: &'a Matches,
    from: &'a RestRig<'a>,
    to: &'a RestRig<'a>,
    /// Local poses from the clip.
    frames: Vec<Vec<Transform>>,
    /// For each node of `to`, whether it places the body.
    is_placing: Vec<bool>,
}

impl Comparison<'_> {
    /// Whether the keys of `source` mean the same on `target`.
    fn fits(&self, source: usize, target: usize) -> bool {
        let Self { from, to, .. } = self;
        let (parent, other_parent) = (from.parent(source), to.parent(target));
        let parent_axes = to.parent_frames[target].axes;
        let has_same_parent = parent.is_some_and(|parent| {
            other_parent.is_some() && self.matches.targets[parent] == other_parent
        });
        // What is above the body is not posed, so it must agree at rest.
        let is_under_clip = has_same_parent
            && parent
                .is_some_and(|parent| self.matches.is_driven[parent] || !self.is_placing[target]);
        let same_axes = are_same_axes(from.parent_frames[source].axes, parent_axes);
        if !is_under_clip && !same_axes {
            return false;
        }
        let in_model = |local: glam::Vec3| parent_axes * Vec3::from(local);
        let [own, other] =
            [(from, source), (to, target)].map(|(rig, node)| rig.skeleton.nodes()[node].rest);
        let keys = || self.frames.iter().map(|frame| in_model(frame[source].translation));
        let bone = in_model(other.translation);
        let is_bone_long = |key: Vec3| self.is_near(key, bone, bone.length());
        // A bone that the clip stretches was saved at some stretch too.
        let is_stretched =
            keys().any(|key| !self.is_near(key, in_model(own.translation), bone.length()));
        let same_scale = |scale: glam::Vec3| {
            scale.abs_diff_eq(other.scale, TOLERANCE * other.scale.abs().max_element())
        };
        (same_scale(own.scale) || self.frames.iter().any(|frame| frame[source].scale != own.scale))
            && (self.is_placing[target]
                || is_bone_long(in_model(own.translation))
                || is_stretched && !self.is_in_limb(target)
                || keys().any(is_bone_long))
    }

    /// Whether the node is a knee, an ankle, an elbow or a wrist, whose offsets are a body's size.
    fn is_in_limb(&self, node: usize) -> bool {
        let mut limbs =
            self.to.body.humanoid.iter().flat_map(|body| body.legs().chain(body.arms()));
        limbs.any(|limb| limb.mid == node || limb.end == node)
    }

    /// Whether the two rest in one pose, yet some bone is rolled about its length.
    fn has_other_axes(&self, pairs: &[(usize, usize)]) -> bool {
        let rests = |&(source, target): &(usize, usize)| -> [Affine; 2] {
            [self.from.rest[source], self.to.rest[target]]
        };
        let is_rolled = |&(source, target): &(usize, usize)| {
            let axes = self.to.parent_frames[target].axes;
            !are_same_axes(self.from.parent_frames[source].axes, axes)
        };
        pairs.iter().map(rests).all(|[a, b]| self.is_near(a.position, b.position, 0.0))
            && pairs.iter().any(is_rolled)
    }

    fn is_near(&self, a: Vec3, b: Vec3, length: f32) -> bool {
        (a - b).length() <= TOLERANCE * length + SLACK * self.to.body.size
    }
}

fn are_same_axes(a: Mat3, b: Mat3) -> bool {
    [(a.x, b.x), (a.y, b.y), (a.z, b.z)]
        .into_iter()
        .all(|(a, b)| (a - b).length() <= AXIS_TOLERANCE * b.length())
}

//! Decides whether two files hold one skeleton, so that a clip's keys fit both as they are.
//!
//! A bone's translation from its parent does not depend on the pose, but it does on axes, units and
//! proportions. So it tells skeletons apart even where a file was saved in mid-motion.

use super::RestRig;
use super::names::Matches;
use crate::animation::Clip;
use crate::body::Part;
use crate::math::{Transform, Vec3};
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
    let sample = |step: usize| {
        let mut pose = from.skeleton.rest_pose();
        clip.sample(clip.duration() * step as f32 / STEPS as f32, &mut pose);
        pose
    };
    let frames = (0..=STEPS).map(sample).collect();
    let comparison = Comparison { matches, from, to, frames, is_placing: to.placing_nodes() };
    let pairs = comparison.pairs();
    let mut differs = vec![false; to.len()];
    for &(source, target) in &pairs {
        differs[target] =
            !comparison.has_same_space(source, target) || !comparison.has_same_size(source, target);
    }
    let ends =
        [HumanBone::LeftHand, HumanBone::RightHand, HumanBone::Head].map(|role| to.body.bone(role));
    let end_above = to.nearest(|node| to.body.humanoid.is_some() && ends.contains(&Some(node)));
    let is_detail = |node: usize| end_above[node].is_some_and(|end| end != node);
    let is_same = comparison.names_carry_roles()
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
    /// The bones of one name that the clip drives, and those above them.
    fn pairs(&self) -> Vec<(usize, usize)> {
        let mut matters = self.matches.is_driven.clone();
        for &node in self.from.skeleton.parent_first().iter().rev() {
            if let Some(parent) = self.from.parent(node) {
                matters[parent] |= matters[node] && self.matches.targets[node].is_some();
            }
        }
        self.matches
            .pairs()
            .filter(|&(source, target)| matters[source] && self.to.body.is_bone[target])
            .collect()
    }

    /// Whether the names of two humanoids pair their limbs, and lose no role that both have.
    fn names_carry_roles(&self) -> bool {
        let Some((from, to)) = self.from.body.humanoid.as_ref().zip(self.to.body.humanoid.as_ref())
        else {
            return true;
        };
        let Matches { targets, is_driven } = self.matches;
        let mut limbs = Part::ALL.into_iter().filter_map(|part| from.limb(part).zip(to.limb(part)));
        let is_lost = |(role, node): (HumanBone, usize)| {
            is_driven[node] && targets[node].is_none() && self.to.body.bone(role).is_some()
        };
        limbs.all(|(from, to)| targets[from.mid] == Some(to.mid))
            && !self.from.body.roles().any(is_lost)
    }

    /// Whether the two nodes' keys are in the same space.
    fn has_same_space(&self, source: usize, target: usize) -> bool {
        let parents = self.from.parent(source).zip(self.to.parent(target));
        // A parent inside the body may be saved in any pose. One above it must agree at rest,
        // unless the clip drives it.
        let may_be_posed = parents.is_some_and(|(parent, other)| {
            self.matches.targets[parent] == Some(other)
                && (self.matches.is_driven[parent] || !self.is_placing[target])
        });
        may_be_posed || self.has_same_parent_axes(source, target)
    }

    fn has_same_parent_axes(&self, source: usize, target: usize) -> bool {
        let (a, b) = (self.from.parent_frames[source].axes, self.to.parent_frames[target].axes);
        [(a.x, b.x), (a.y, b.y), (a.z, b.z)]
            .into_iter()
            .all(|(a, b)| (a - b).length() <= AXIS_TOLERANCE * b.length())
    }

    /// Whether the two nodes have the same scale and the same offset from their parents. What the
    /// clip changes was saved at some value of its own, and may differ.
    fn has_same_size(&self, source: usize, target: usize) -> bool {
        let own = self.from.skeleton.nodes()[source].rest;
        let other = self.to.skeleton.nodes()[target].rest;
        let keys = || self.frames.iter().map(|frame| frame[source]);
        let has_same_scale =
            own.scale.abs_diff_eq(other.scale, TOLERANCE * other.scale.abs().max_element())
                || keys().any(|key| key.scale != own.scale);

        let offset =
            |local: Transform| self.to.parent_frames[target].axes * Vec3::from(local.translation);
        let agree =
            |a: Transform, b: Transform| self.is_near(offset(a), offset(b), offset(other).length());
        let is_stretched = !self.is_in_limb(target) && keys().any(|key| !agree(key, own));
        let has_same_offset = keys().chain([own]).any(|local| agree(local, other));
        has_same_scale && (has_same_offset || is_stretched || self.is_placing[target])
    }

    /// Whether the node is a knee, an ankle, an elbow or a wrist, whose offsets are a body's size.
    fn is_in_limb(&self, node: usize) -> bool {
        let mut limbs =
            self.to.body.humanoid.iter().flat_map(|body| body.legs().chain(body.arms()));
        limbs.any(|limb| limb.mid == node || limb.end == node)
    }

    /// Whether the two rest in one pose, yet some bone is rolled about its length.
    fn has_other_axes(&self, pairs: &[(usize, usize)]) -> bool {
        let is_in_place = |&(source, target): &(usize, usize)| {
            self.is_near(self.from.rest[source].position, self.to.rest[target].position, 0.0)
        };
        pairs.iter().all(is_in_place)
            && !pairs.iter().all(|&(source, target)| self.has_same_parent_axes(source, target))
    }

    fn is_near(&self, a: Vec3, b: Vec3, length: f32) -> bool {
        (a - b).length() <= TOLERANCE * length + SLACK * self.to.body.size
    }
}

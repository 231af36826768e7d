//! The three joints of a limb, for two-bone IK.

use glam::Vec3;

use super::Evidence;
use super::anatomy::Anatomy;
use crate::math::Affine;
use crate::skeleton::Skeleton;

/// The minimum ratio of a limb's shorter bone to its longer one.
const MIN_BONE_RATIO: f32 = 0.3;
/// The maximum number of pieces into which twist joints split one bone.
const MAX_PIECES: usize = 4;
/// A limb's main bones are looked for among this many of its first joints.
const MAX_JOINTS: usize = 32;
/// The weight of the upper bone's length when scoring a choice of joints.
const UPPER_BONE_BONUS: f32 = 0.15;
/// The factor on that score if fingers or toes start at the end: a broad body's collar may be as
/// long as its forearm.
const DIGITS_BONUS: f32 = 1.6;
/// How far a piece of a split bone may be from an even split, as a fraction of an even piece.
const MAX_PIECE_ERROR: f32 = 0.15;
/// The limit on the part of that error that is across the bone.
const MAX_LATERAL_ERROR: f32 = 0.03;
/// How far a loose hand or foot may be from the limb's end, as a fraction of the limb's length.
const MAX_LOOSE_END_GAP: f32 = 0.1;

/// An arm or a leg, as [`TwoBoneIk`](crate::TwoBoneIk) takes it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct TwoBoneLimb {
    /// The shoulder or thigh.
    pub upper: usize,
    /// The elbow or knee. Twist bones may lie between it and the other two.
    pub mid: usize,
    /// The wrist or ankle.
    pub end: usize,
    /// A hand or foot that is located at `end` but parented elsewhere, so it does not follow the
    /// limb.
    pub loose_end: Option<usize>,
    /// The sum of the two bones' lengths.
    pub length: f32,
    /// Where the elbow or knee should point, in the space of the upper bone's parent.
    pub pole_direction: Vec3,
    /// The unit axis of the knee or elbow, in model space. Turning the lower bone about it by a
    /// positive angle bends the limb.
    pub hinge_axis: Vec3,
    /// How the limb was recognised.
    pub evidence: Evidence,
}

impl TwoBoneLimb {
    /// `None` unless each joint is under the one before, and the bones are in proportion.
    pub(super) fn new(anatomy: &Anatomy, joints: [usize; 3], evidence: Evidence) -> Option<Self> {
        let [upper, mid, end] = joints;
        let upper_length = anatomy.distance(upper, mid);
        let lower_length = anatomy.distance(mid, end);
        let length = upper_length + lower_length;
        let is_given = matches!(evidence, Evidence::VrmMap | Evidence::Corrected);
        let min = if is_given { 0.0 } else { MIN_BONE_RATIO };
        let is_chain = anatomy.subtree_contains(upper, mid) && anatomy.subtree_contains(mid, end);
        (is_chain && upper_length.min(lower_length) > min * upper_length.max(lower_length)).then(
            || {
                let loose_end = loose_end(anatomy, joints, length);
                Self {
                    upper,
                    mid,
                    end,
                    loose_end,
                    length,
                    pole_direction: Vec3::ZERO,
                    hinge_axis: Vec3::ZERO,
                    evidence,
                }
            },
        )
    }

    /// Picks the two longest consecutive bones, which leaves out a collarbone, and fingers or toes.
    pub(super) fn in_chain(anatomy: &Anatomy, chain: &[usize]) -> Option<Self> {
        let chain = &chain[..chain.len().min(MAX_JOINTS)];
        let bones_from = |start: usize| {
            let ends = start + 1..chain.len().min(start + 1 + MAX_PIECES);
            ends.filter(move |&end| is_one_bone(anatomy, &chain[start..=end]))
        };
        let triples = (0..chain.len()).flat_map(|upper| {
            bones_from(upper).flat_map(move |mid| bones_from(mid).map(move |end| [upper, mid, end]))
        });
        let score = |&joints: &[usize; 3]| score(anatomy, joints);
        let triples = triples.map(|triple| triple.map(|index| chain[index]));
        Self::new(anatomy, triples.max_by(|a, b| score(a).total_cmp(&score(b)))?, Evidence::Shape)
    }

    /// The upper, middle and end joints.
    pub fn joints(&self) -> [usize; 3] {
        [self.upper, self.mid, self.end]
    }

    /// Whether each of its joints is the parent of the next, with no twist or wrist bone between.
    pub fn is_direct(&self, skeleton: &Skeleton) -> bool {
        skeleton.ancestors(self.end).take(2).eq([self.mid, self.upper])
    }

    /// The cross product of the two bones' directions in a pose: the axis about which the limb is
    /// bent, times the sine of the angle.
    pub(super) fn bend(&self, pose: &[Affine]) -> Vec3 {
        let [upper, mid, end] = self.joints().map(|joint| Vec3::from(pose[joint].position));
        (mid - upper).normalize_or_zero().cross((end - mid).normalize_or_zero())
    }
}

/// How much three joints look like a limb's: both bones should be long.
pub(super) fn score(anatomy: &Anatomy, [upper, mid, end]: [usize; 3]) -> f32 {
    // The upper bone breaks ties: a stubby shin may be no longer than the foot.
    let upper_length = anatomy.distance(upper, mid);
    let score = upper_length.min(anatomy.distance(mid, end)) + UPPER_BONE_BONUS * upper_length;
    if anatomy.has_digits(end) { score * DIGITS_BONUS } else { score }
}

/// Whether the joints form one bone: twist joints split a bone into equal, collinear pieces.
pub(super) fn is_one_bone(anatomy: &Anatomy, joints: &[usize]) -> bool {
    let pieces = joints.len() - 1;
    let even = (anatomy.position(joints[pieces]) - anatomy.position(joints[0])) / pieces as f32;
    joints.windows(2).all(|pair| {
        let error = anatomy.position(pair[1]) - anatomy.position(pair[0]) - even;
        let lateral = error.reject_from_normalized(even.normalize_or_zero());
        error.length() <= MAX_PIECE_ERROR * even.length()
            && lateral.length() <= MAX_LATERAL_ERROR * even.length()
    })
}

/// If a limb's end moves no vertices, finds the bone outside the limb that moves the vertices
/// there.
fn loose_end(anatomy: &Anatomy, [upper, _, end]: [usize; 3], length: f32) -> Option<usize> {
    let moves = |bone: usize| anatomy.skin.total_weight(bone) > 0.0;
    if anatomy.longest_chain(end).any(moves) {
        return None;
    }
    let gap = |bone: &usize| anatomy.distance(*bone, end);
    let near = anatomy
        .bones
        .iter()
        .copied()
        .filter(|bone| moves(*bone) && gap(bone) < MAX_LOOSE_END_GAP * length);
    let outside = near.filter(|&bone| {
        !anatomy.subtree_contains(upper, bone) && !anatomy.subtree_contains(bone, end)
    });
    outside.min_by(|a, b| gap(a).total_cmp(&gap(b)))
}

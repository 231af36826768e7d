//! The three joints of a limb that two-bone IK turns.

use glam::Vec3;

use super::Evidence;
use super::anatomy::Anatomy;

/// The shorter bone of a limb is at least this share of the longer.
const LOPSIDED: f32 = 0.3;
/// The most pieces that twist joints cut one bone into.
const MOST_PIECES: usize = 4;
/// A limb's main bones are looked for among this many of its first joints.
const MOST_JOINTS: usize = 32;

/// An arm or a leg, as [`TwoBoneIk`](ik_core::TwoBoneIk) takes it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct TwoBoneLimb {
    /// The shoulder or thigh.
    pub upper: usize,
    /// The elbow or knee. Twist bones may lie between it and the other two.
    pub mid: usize,
    /// The wrist or ankle.
    pub end: usize,
    /// A hand or foot that sits at `end` but hangs elsewhere, and so does not follow the limb.
    pub loose_end: Option<usize>,
    /// The two bones together.
    pub length: f32,
    /// Where the elbow or knee should point, in the space of the upper bone's parent.
    pub pole_direction: Vec3,
    /// What showed it.
    pub evidence: Evidence,
}

impl TwoBoneLimb {
    /// `None` unless each joint is under the one before, and the bones are in proportion.
    pub(super) fn new(anatomy: &Anatomy, joints: [usize; 3], evidence: Evidence) -> Option<Self> {
        let [upper, mid, end] = joints;
        let (above, below) = (anatomy.distance(upper, mid), anatomy.distance(mid, end));
        let length = above + below;
        let least = if evidence == Evidence::VrmMap { 0.0 } else { LOPSIDED };
        let is_chain = anatomy.carries(upper, mid) && anatomy.carries(mid, end);
        (is_chain && above.min(below) > least * above.max(below)).then(|| {
            let loose_end = loose_end(anatomy, joints, length);
            Self { upper, mid, end, loose_end, length, pole_direction: Vec3::ZERO, evidence }
        })
    }

    /// The two longest bones in a row, which leaves out a collarbone, and fingers or toes.
    pub(super) fn in_chain(anatomy: &Anatomy, chain: &[usize]) -> Option<Self> {
        let chain = &chain[..chain.len().min(MOST_JOINTS)];
        let bones_from = |start: usize| {
            let ends = start + 1..chain.len().min(start + 1 + MOST_PIECES);
            ends.filter(move |&end| is_one_bone(anatomy, &chain[start..=end]))
        };
        let triples = (0..chain.len()).flat_map(|upper| {
            bones_from(upper).flat_map(move |mid| bones_from(mid).map(move |end| [upper, mid, end]))
        });
        // The upper bone breaks ties: a stubby shin may be no longer than the foot.
        let merit = |&[upper, mid, end]: &[usize; 3]| {
            let above = anatomy.distance(upper, mid);
            above.min(anatomy.distance(mid, end)) + 0.15 * above
        };
        let triples = triples.map(|triple| triple.map(|index| chain[index]));
        Self::new(anatomy, triples.max_by(|a, b| merit(a).total_cmp(&merit(b)))?, Evidence::Shape)
    }

    /// From the limb's line out to its middle joint.
    pub(super) fn bend(&self, anatomy: &Anatomy) -> Vec3 {
        let [upper, mid, end] = [self.upper, self.mid, self.end].map(|joint| anatomy.at(joint));
        (mid - upper).reject_from_normalized((end - upper).normalize_or_zero())
    }
}

/// Twist joints cut a bone into even pieces along a straight line.
fn is_one_bone(anatomy: &Anatomy, joints: &[usize]) -> bool {
    let pieces = joints.len() - 1;
    let even = (anatomy.at(joints[pieces]) - anatomy.at(joints[0])) / pieces as f32;
    joints.windows(2).all(|pair| {
        let off = anatomy.at(pair[1]) - anatomy.at(pair[0]) - even;
        let aside = off.reject_from_normalized(even.normalize_or_zero());
        off.length() <= 0.15 * even.length() && aside.length() <= 0.03 * even.length()
    })
}

/// Where a limb ends in a bare marker, the bone outside it that moves the vertices there.
fn loose_end(anatomy: &Anatomy, [upper, _, end]: [usize; 3], length: f32) -> Option<usize> {
    let moves = |bone: usize| anatomy.flesh.bulk(bone) > 0.0;
    if anatomy.way_down(end).any(moves) {
        return None;
    }
    let gap = |bone: &usize| anatomy.distance(*bone, end);
    let near =
        anatomy.bones.iter().copied().filter(|bone| moves(*bone) && gap(bone) < 0.1 * length);
    let outside = near.filter(|&bone| !anatomy.carries(upper, bone) && !anatomy.carries(bone, end));
    outside.min_by(|a, b| gap(a).total_cmp(&gap(b)))
}

//! Completes an arm or a leg from those of its joints that are corrected.

use crate::body::anatomy::Anatomy;
use crate::body::shape::{Candidate, Pair, members};
use crate::body::two_bones::{is_one_bone, score};
use crate::body::{Evidence, Part, TwoBoneLimb};

/// The other joints of a limb are looked for this many joints above and below the given ones.
const SEARCH_DEPTH: usize = 10;

/// Corrects the legs and the arms. Each pair of `found` has its left limb first.
pub(in crate::body) fn correct_limbs(anatomy: &Anatomy, found: [Pair; 2]) -> [Pair; 2] {
    let corrected = anatomy.model.corrected;
    let known = Vec::from_iter(found.iter().flat_map(members).filter_map(|found| found.limb));
    let given = Part::ALL.map(|part| part.roles().map(|role| corrected.roles.get(&role).copied()));
    let mut taken = Vec::new();
    // Takes a limb's joints, unless another limb has one of them.
    let mut claim = |candidate: &Candidate| {
        let joints = joints_of(candidate);
        let is_free = !joints.iter().any(|joint| taken.contains(joint));
        taken.extend(joints.into_iter().filter(|_| is_free));
        is_free
    };
    let mut limbs = given.map(|given| {
        let joints =
            Some(given).filter(|given| *given != [None; 3] && !given.contains(&Some(None)));
        let limb = complete(anatomy, joints?.map(Option::flatten), &known)?;
        Some(Candidate::labelled(anatomy, limb)).filter(&mut claim)
    });
    let has_no_role = |candidate: &Candidate| {
        !joints_of(candidate).iter().any(|&joint| corrected.has_role(joint))
    };
    // Each other limb keeps its place if it can, and else changes places with its twin.
    for twin in [0, 1] {
        for (index, limb) in limbs.iter_mut().enumerate() {
            let pair = found[index / 2];
            if given[index] == [None; 3] && limb.is_none() && pair[index % 2].is_some() {
                *limb = pair[(index + twin) % 2].filter(has_no_role).filter(&mut claim);
            }
        }
    }
    [[limbs[0], limbs[1]], [limbs[2], limbs[3]]]
}

/// A limb that is too short for IK is known by its first joint.
fn joints_of(candidate: &Candidate) -> [usize; 3] {
    candidate.limb.map_or([candidate.first; 3], |limb| limb.joints())
}

/// The limb through the given joints. The others are those of a `known` limb that fits, or else
/// they come from the skeleton's shape.
fn complete(
    anatomy: &Anatomy,
    given: [Option<usize>; 3],
    known: &[TwoBoneLimb],
) -> Option<TwoBoneLimb> {
    let limb = |joints: [usize; 3]| {
        let joints = [0, 1, 2].map(|index| given[index].unwrap_or(joints[index]));
        let is_taken = |index: usize| {
            given[index].is_none() && anatomy.model.corrected.has_role(joints[index])
        };
        TwoBoneLimb::new(anatomy, joints, Evidence::Corrected).filter(|_| !(0..3).any(is_taken))
    };
    if let Some(limb) = known.iter().find_map(|known| limb(known.joints())) {
        return Some(limb);
    }
    let lowest = given.into_iter().flatten().next_back()?;
    let mut chain = Vec::from_iter(anatomy.self_and_ancestors(lowest).take(2 * SEARCH_DEPTH));
    chain.reverse();
    chain.extend(anatomy.longest_chain(lowest).skip(1).take(SEARCH_DEPTH));
    let chain = &chain[..];
    let places = |index: usize, from: usize| {
        (from..chain.len()).filter(move |&at| given[index].is_none_or(|joint| joint == chain[at]))
    };
    let triples = places(0, 0).flat_map(|upper| {
        places(1, upper + 1)
            .flat_map(move |mid| places(2, mid + 1).map(move |end| [upper, mid, end]))
    });
    let ranked = triples.filter_map(|places @ [upper, mid, end]| {
        let limb = limb(places.map(|at| chain[at]))?;
        let whole_bones = [upper..=mid, mid..=end].map(|bone| is_one_bone(anatomy, &chain[bone]));
        let whole_bones = whole_bones.into_iter().filter(|&is_whole| is_whole).count();
        Some((whole_bones, score(anatomy, limb.joints()), limb))
    });
    ranked.max_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1))).map(|(.., limb)| limb)
}

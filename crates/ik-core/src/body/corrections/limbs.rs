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
    let is_free = |candidate: &Candidate| match candidate.limb {
        Some(limb) => !limb.joints().iter().any(|&joint| corrected.has_role(joint)),
        None => !corrected.has_role(candidate.first),
    };
    let limb = |index: usize| {
        let given = Part::ALL[index].roles().map(|role| corrected.roles.get(&role).copied());
        let (pair, side) = (found[index / 2], index % 2);
        if given.contains(&Some(None)) {
            None
        } else if given == [None; 3] {
            // If the other side has taken this limb, the two change places.
            let own = pair[side]?;
            if is_free(&own) { Some(own) } else { pair[1 - side].filter(is_free) }
        } else {
            let limb = complete(anatomy, given.map(Option::flatten), &known)?;
            Some(Candidate::labelled(anatomy, limb))
        }
    };
    let mut pairs = [[limb(0), limb(1)], [limb(2), limb(3)]];
    // A limb that has lost a joint to another role must not take its twin's place too.
    for (pair, found) in pairs.iter_mut().zip(found) {
        if let [Some(left), Some(right)] = *pair
            && left.first == right.first
        {
            let left_stays = found[0].is_some_and(|found| found.first == left.first);
            pair[usize::from(left_stays)] = None;
        }
    }
    pairs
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

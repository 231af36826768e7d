//! Finds the fingers of a hand, by their names or else by their places.

use super::labels::Labels;
use crate::skeleton::HumanBone;

/// What the names of each finger's joints contain, the thumb first.
const STEMS: [&[&str]; 5] =
    [&["thumb"], &["index", "pointer"], &["mid"], &["ring"], &["pinky", "little"]];
/// What the name of a bone in the palm contains.
const PALM_STEMS: [&str; 3] = ["palm", "carpal", "inhand"];
/// A finger has three joints and a tip. A longer chain starts in the palm.
const MAX_FINGER_JOINTS: usize = 4;
/// Only this many joints under a hand are looked at.
const MAX_HAND_JOINTS: usize = 128;

/// Each finger joint under `hand`, with the role that it would have on the left.
pub(super) fn find(labels: &Labels, hand: usize) -> impl Iterator<Item = (HumanBone, usize)> {
    let anatomy = labels.anatomy;
    let contains =
        |joint: usize, stems: &[&str]| stems.iter().any(|stem| labels.stem(joint).contains(stem));
    let mut fingers: [Vec<usize>; 5] = Default::default();
    let mut unnamed = Vec::new();
    for chain in unbranched_chains(labels, hand) {
        match STEMS.iter().position(|stems| chain.iter().any(|&joint| contains(joint, stems))) {
            Some(finger) if chain.len() > fingers[finger].len() => fingers[finger] = chain,
            None if chain.len() > 1 => unnamed.push(chain),
            _ => {}
        }
    }
    // One chain with no name is more likely a prop's bone than a finger.
    if fingers[1..].iter().all(Vec::is_empty)
        && unnamed.len() + usize::from(!fingers[0].is_empty()) > 1
    {
        let sort_from = |chains: &mut [Vec<usize>], from: usize| {
            chains.sort_by(|a, b| {
                anatomy.distance(from, a[1]).total_cmp(&anatomy.distance(from, b[1]))
            });
        };
        // The thumb starts nearest to the wrist, and the others follow in their order from it.
        if fingers[0].is_empty() {
            sort_from(&mut unnamed, hand);
            fingers[0] = unnamed.remove(0);
        }
        sort_from(&mut unnamed, fingers[0][fingers[0].len() - 1]);
        fingers[1..].iter_mut().zip(unnamed).for_each(|(finger, chain)| *finger = chain);
    }
    for finger in &mut fingers[1..] {
        if finger.len() > MAX_FINGER_JOINTS
            || finger.first().is_some_and(|&joint| contains(joint, &PALM_STEMS))
        {
            finger.remove(0);
        }
    }
    HumanBone::LEFT_FINGERS
        .into_iter()
        .zip(fingers)
        .flat_map(|(roles, joints)| roles.into_iter().zip(joints))
}

/// The chains under `hand` that run from a fork to a leaf.
fn unbranched_chains(labels: &Labels, hand: usize) -> Vec<Vec<usize>> {
    let children = &labels.anatomy.children;
    let mut chains = Vec::new();
    let mut open = Vec::from_iter(children[hand].iter().map(|&child| vec![child]));
    for _ in 0..MAX_HAND_JOINTS {
        let Some(mut chain) = open.pop() else { break };
        match &children[chain[chain.len() - 1]][..] {
            [] => chains.push(chain),
            &[only] => {
                chain.push(only);
                open.push(chain);
            }
            several => open.extend(several.iter().map(|&child| vec![child])),
        }
    }
    chains
}

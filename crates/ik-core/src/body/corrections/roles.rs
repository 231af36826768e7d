//! Fits the guessed roles around the corrected ones, and checks that those form a body.

use std::iter;

use super::{BodyError, Corrected};
use crate::body::anatomy::Anatomy;
use crate::body::roles::Roles;
use crate::body::{Humanoid, Part, Recognition};
use crate::skeleton::HumanBone::{self, *};
use crate::skeleton::Skeleton;

/// Adds the corrected roles to `guessed`, and drops the guesses that contradict them.
pub(in crate::body) fn correct_roles(
    anatomy: &Anatomy,
    humanoid: Option<&Humanoid>,
    mut guessed: Roles,
) -> Roles {
    let corrected = &anatomy.model.corrected.roles;
    if corrected.is_empty() {
        return guessed;
    }
    // The limbs were found from the corrections, so they outrank the file's own map.
    let limbs = Part::ALL.into_iter().filter_map(|part| Some((part, humanoid?.limb(part)?)));
    let mut firm =
        Roles::from_iter(limbs.flat_map(|(part, limb)| iter::zip(part.roles(), limb.joints())));
    firm.extend(corrected.iter().filter_map(|(&role, &node)| Some((role, node?))));
    // A finger goes on from a corrected joint.
    for &role in HumanBone::ALL.iter().filter(|role| !corrected.contains_key(role)) {
        if let Some(above) = role_above(role).filter(|&above| above >= LeftThumbMetacarpal)
            && let Some(&[next]) = firm.get(&above).map(|&above| &anatomy.children[above][..])
            && firm.values().all(|&node| node != next)
        {
            firm.insert(role, next);
        }
    }
    guessed.retain(|&role, &mut node| {
        let fits = |(&other, &other_node): (&HumanBone, &usize)| {
            // Hips or a head that do not fit are kept, for `check` to report.
            matches!(role, Hips | Head)
                || hang_together(anatomy.model.skeleton, (role, node), (other, other_node))
        };
        !corrected.contains_key(&role) && firm.iter().all(fits)
    });
    for (role, node) in guessed {
        if firm.values().all(|&other| other != node) {
            firm.entry(role).or_insert(node);
        }
    }
    firm
}

/// Fails if a corrected role is not where its role belongs in `body`.
pub(super) fn check(
    corrected: &Corrected,
    body: &Recognition,
    skeleton: &Skeleton,
) -> Result<(), BodyError> {
    let name = |node: usize| &skeleton.nodes()[node].name;
    let given = || corrected.roles.iter().filter_map(|(&role, &node)| Some((role, node?)));
    for (role, node) in given() {
        let misplaced = |&other: &(HumanBone, usize)| !hang_together(skeleton, (role, node), other);
        if let Some((other, other_node)) = given().chain(body.roles()).find(misplaced) {
            let verb = if is_above(role, other) { "carry" } else { "hang on" };
            let message = format!(
                "{:?} does not {verb} {:?}, which is {other}; correct one of the two",
                name(node),
                name(other_node)
            );
            return Err(corrected.role_error(role, message));
        }
        let is_lacking = |part: &Part| {
            part.roles().contains(&role)
                && !part.roles().iter().any(|role| corrected.roles.get(role) == Some(&None))
                && body.humanoid.as_ref().and_then(|humanoid| humanoid.limb(*part)).is_none()
        };
        if let Some(part) = Part::ALL.into_iter().find(is_lacking) {
            let message = format!(
                "{:?} is not on a {part} of two bones, with a joint at their end",
                name(node)
            );
            return Err(corrected.role_error(role, message));
        }
        let mut legs = body.many_legged.iter().flat_map(|creature| &creature.legs);
        if let Some(leg) = legs.find(|leg| role == Hips && !carries(skeleton, node, leg.root)) {
            let message =
                format!("{:?} does not carry the leg at {:?}", name(node), name(leg.root));
            return Err(corrected.role_error(role, message));
        }
    }
    Ok(())
}

/// False if one role belongs above the other, and its node does not carry the other's.
fn hang_together(skeleton: &Skeleton, a: (HumanBone, usize), b: (HumanBone, usize)) -> bool {
    [(a, b), (b, a)].into_iter().all(|((upper, top), (lower, bottom))| {
        !is_above(upper, lower) || carries(skeleton, top, bottom)
    })
}

fn carries(skeleton: &Skeleton, top: usize, bottom: usize) -> bool {
    skeleton.ancestors(bottom).any(|above| above == top)
}

fn is_above(upper: HumanBone, lower: HumanBone) -> bool {
    iter::successors(role_above(lower), |&role| role_above(role)).any(|role| role == upper)
}

/// The nearest role that must carry this one. Rigs hang their arms on any joint of the spine.
fn role_above(role: HumanBone) -> Option<HumanBone> {
    let left = role.min(role.mirrored());
    let above = match left {
        Hips => return None,
        LeftUpperLeg | LeftShoulder => Hips,
        LeftEye | Jaw => Head,
        _ if HumanBone::LEFT_FINGERS.iter().any(|finger| finger[0] == left) => LeftHand,
        // Every other role follows the one above it in the list.
        _ => HumanBone::ALL[left as usize - 1],
    };
    Some(if left == role { above } else { above.mirrored() })
}

//! Divides a body into the rigid segments of a ragdoll, each with a capsule.

use std::collections::BTreeMap;

use glam::Vec3;

use super::anatomy::Anatomy;
use super::capsules::{FittedCapsule, Shape, fit_each};
use super::{BodySource, Humanoid, ManyLegged, Part, Recognition};
use crate::skeleton::HumanBone;

// Lengths are fractions of the body's size.

/// No capsule is thinner than this.
const MIN_RADIUS: f32 = 0.014;
/// A creature's trunk, neck and tail are divided into segments at least this long.
const MIN_SEGMENT: f32 = 0.13;
/// A shorter paw is part of the bone above it.
const MIN_PAW: f32 = 0.04;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum SegmentKind {
    Trunk,
    Neck,
    Head,
    /// A bone of an arm or a leg.
    Limb,
    Hand,
    /// The last segment of a leg.
    Foot,
}

/// A rigid piece of a body.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Segment {
    pub kind: SegmentKind,
    /// The segment that it hangs on, which is earlier in the list.
    pub parent: Option<usize>,
    /// For a hand or a foot that is not parented to its limb: the joint that ends the limb.
    pub limb_end: Option<usize>,
    pub capsule: FittedCapsule,
}

/// A segment that has no capsule yet.
struct Piece {
    node: usize,
    kind: SegmentKind,
    /// The node that it hangs on, at or under the node of its parent.
    above: Option<usize>,
    shape: Shape,
    /// From the node to the far end of a capsule that has no vertices to fit.
    reach: Vec3,
}

/// The segments of a body, parents first. Empty if it has no hips.
pub(crate) fn find_segments(model: BodySource, body: &Recognition) -> Vec<Segment> {
    let anatomy = &Anatomy::new(model);
    let pieces = match (&body.humanoid, body.creature()) {
        (Some(humanoid), _) => of_humanoid(anatomy, body, humanoid).unwrap_or_default(),
        (None, Some(creature)) => of_creature(anatomy, body, creature),
        (None, None) => Vec::new(),
    };
    let indices = BTreeMap::from_iter(pieces.iter().map(|piece| piece.node).zip(0..));
    let carrier = |node: usize| anatomy.self_and_ancestors(node).find_map(|it| indices.get(&it));
    let shapes = BTreeMap::from_iter(pieces.iter().map(|piece| (piece.node, piece.shape)));
    let fitted = fit_each(anatomy, body, &shapes, &flesh_of(anatomy, body, &pieces, &indices));
    let segment = |piece: &Piece| {
        let fitted = fitted.iter().find(|capsule| capsule.node == piece.node).copied();
        let mut capsule = fitted.unwrap_or_else(|| piece.usual_capsule(anatomy, body));
        capsule.radius = capsule.radius.max(MIN_RADIUS * body.size);
        if let Shape::Limb(_) = piece.shape {
            // Its round end stops at the next joint, so that a thick shin stays out of the floor.
            let [start, end] = capsule.ends;
            capsule.ends[1] = end.move_towards(start, 0.75 * capsule.radius);
        }
        Segment {
            kind: piece.kind,
            parent: piece.above.and_then(carrier).copied(),
            limb_end: piece.above.filter(|&above| Some(above) != anatomy.parent(piece.node)),
            capsule,
        }
    };
    pieces.iter().map(segment).collect()
}

impl Piece {
    fn new(anatomy: &Anatomy, node: usize, kind: SegmentKind, shape: Shape, reach: Vec3) -> Self {
        Self { node, kind, above: anatomy.parent(node), shape, reach }
    }

    fn limb(anatomy: &Anatomy, node: usize, end: usize) -> Self {
        let reach = anatomy.position(end) - anatomy.position(node);
        Self::new(anatomy, node, SegmentKind::Limb, Shape::Limb(end), reach)
    }

    /// A capsule of a person's proportions.
    fn usual_capsule(&self, anatomy: &Anatomy, body: &Recognition) -> FittedCapsule {
        let radius = match self.kind {
            SegmentKind::Trunk => 0.06 * body.size,
            SegmentKind::Head => 0.05 * body.size,
            SegmentKind::Limb => 0.14 * self.reach.length(),
            SegmentKind::Neck | SegmentKind::Hand | SegmentKind::Foot => 0.022 * body.size,
        };
        let ends = match self.shape {
            Shape::Torso => [1.0, -1.0]
                .map(|side| self.reach * 0.5 + body.facing.left() * (side * 0.4 * radius)),
            Shape::Other => [self.reach * 0.5; 2],
            Shape::Limb(_) | Shape::Along(_) => [Vec3::ZERO, self.reach],
        };
        FittedCapsule::new(anatomy, self.node, ends, radius)
    }
}

/// The pelvis, the waist, the chest, the neck and the head, and three segments for each limb.
fn of_humanoid(anatomy: &Anatomy, body: &Recognition, humanoid: &Humanoid) -> Option<Vec<Piece>> {
    let (hips, head) = (humanoid.hips?, body.bone(HumanBone::Head));
    let trunk = [Some(&hips), humanoid.spine.first(), humanoid.spine.last()].into_iter().flatten();
    let mut column = Vec::from_iter(trunk.map(|&node| (node, SegmentKind::Trunk)));
    column.extend(humanoid.neck.first().map(|&neck| (neck, SegmentKind::Neck)));
    column.extend(head.map(|head| (head, SegmentKind::Head)));
    column.dedup_by_key(|&mut (node, _)| node);
    column.retain(|&(node, _)| anatomy.subtree_contains(hips, node));

    let mut pieces = Vec::new();
    for (index, &(node, kind)) in column.iter().enumerate() {
        let next = column.get(index + 1).map(|&(next, _)| next);
        let reach = next.map_or(body.facing.up * (0.11 * body.size), |next| {
            anatomy.position(next) - anatomy.position(node)
        });
        let shape = match (kind, next) {
            (SegmentKind::Trunk, _) => Shape::Torso,
            (SegmentKind::Neck, Some(head)) => Shape::Limb(head),
            _ => Shape::Other,
        };
        pieces.push(Piece::new(anatomy, node, kind, shape, reach));
    }
    pieces[0].above = None;
    for part in Part::ALL {
        let limb = humanoid.limb(part).filter(|limb| anatomy.subtree_contains(hips, limb.upper));
        let Some(limb) = limb else { continue };
        let lower = Piece::limb(anatomy, limb.mid, limb.end);
        let (kind, along) = match part.is_leg() {
            true => (SegmentKind::Foot, body.facing.forward),
            false => (SegmentKind::Hand, lower.reach.normalize_or(body.facing.up)),
        };
        let node = limb.loose_end.unwrap_or(limb.end);
        let mut end =
            Piece::new(anatomy, node, kind, Shape::Along(along), along * (0.07 * body.size));
        end.above = limb.loose_end.map_or(end.above, |_| Some(limb.end));
        pieces.extend([Piece::limb(anatomy, limb.upper, limb.mid), lower, end]);
    }
    Some(pieces)
}

/// Each bone of each leg, the head, and the rest in pieces of about `MIN_SEGMENT`.
fn of_creature(anatomy: &Anatomy, body: &Recognition, creature: &ManyLegged) -> Vec<Piece> {
    let mut leg_bones = BTreeMap::new();
    for leg in &creature.legs {
        let joints = [vec![leg.root], anatomy.path(leg.root, leg.foot)].concat();
        leg_bones.extend(joints.windows(2).map(|bone| (bone[0], bone[1])));
    }
    let (step, head) = (MIN_SEGMENT * body.size, body.bone(HumanBone::Head));
    let feet = Vec::from_iter(creature.legs.iter().map(|leg| leg.foot));
    let has_paw = |foot: usize| anatomy.chain_length(foot) >= MIN_PAW * body.size;
    let mut pieces = Vec::<Piece>::new();
    for &node in anatomy.bones.iter().filter(|&&it| anatomy.subtree_contains(creature.body, it)) {
        let carrier = pieces.iter().rfind(|piece| anatomy.subtree_contains(piece.node, node));
        let is_apart = carrier.is_none_or(|carrier| {
            carrier.kind == SegmentKind::Trunk
                && anatomy.distance(carrier.node, node) >= step
                && anatomy.chain_length(node) >= 0.5 * step
        });
        let is_paw = feet.contains(&node) && has_paw(node);
        if let Some(&end) = leg_bones.get(&node) {
            let is_last = feet.contains(&end) && !has_paw(end);
            let limb = Piece::limb(anatomy, node, end);
            pieces.push(if is_last { Piece { kind: SegmentKind::Foot, ..limb } } else { limb });
        } else if is_apart || is_paw || Some(node) == head {
            let mut chain = anatomy.longest_chain(node);
            let tip = chain.find(|&tip| anatomy.distance(node, tip) >= step);
            let tip = tip.or(anatomy.longest_chain(node).last()).unwrap_or(node);
            let reach = anatomy.position(tip) - anatomy.position(node);
            let along = reach.normalize_or(body.facing.forward);
            let kind = match is_paw {
                true => SegmentKind::Foot,
                false if Some(node) == head => SegmentKind::Head,
                false => SegmentKind::Trunk,
            };
            pieces.push(Piece::new(anatomy, node, kind, Shape::Along(along), reach));
        }
    }
    pieces.iter_mut().take(1).for_each(|root| root.above = None);
    pieces
}

/// For each node whose vertices shape a segment, that segment's node. A person's hair, tail and
/// skirt shape none.
fn flesh_of(
    anatomy: &Anatomy,
    body: &Recognition,
    pieces: &[Piece],
    indices: &BTreeMap<usize, usize>,
) -> BTreeMap<usize, usize> {
    let flesh = |&node: &usize| {
        let piece = &pieces[*anatomy.self_and_ancestors(node).find_map(|it| indices.get(&it))?];
        let leads_on = pieces.iter().any(|other| anatomy.subtree_contains(node, other.node));
        let is_tip = anatomy.parent(node) == Some(piece.node) && anatomy.children[node].is_empty();
        let counts = match piece.kind {
            _ if body.humanoid.is_none() => true,
            SegmentKind::Hand | SegmentKind::Foot => true,
            SegmentKind::Head | SegmentKind::Limb => leads_on || is_tip,
            SegmentKind::Trunk | SegmentKind::Neck => leads_on,
        };
        (counts || node == piece.node).then_some((node, piece.node))
    };
    anatomy.bones.iter().filter_map(flesh).collect()
}

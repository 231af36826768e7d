//! Carries a pose between skeletons that name their bones alike, as two animals of one pack do.
//!
//! The reference pose is the rest pose of the clip's skeleton.

use super::RestRig;
use super::bake::{Channels, Mapping};
use super::legs::{self, Contact, Leg};
use super::names::Matches;
use super::pose::Pose;
use super::source::Source;
use crate::body::StandingLeg;
use crate::math::{Mat3, Quat, Vec3};

/// Another quarter turn must fit the rest poses this much better than the last best one. A fit is
/// 1 if all bones agree.
const MIN_BETTER_FIT: f32 = 0.05;

/// A node of the model, with its namesake in the clip's skeleton.
#[derive(Clone, Copy)]
struct Link {
    source: usize,
    translation: Translation,
    /// For each of its axes, the nearest of its namesake's.
    scale_axes: [usize; 3],
}

#[derive(Clone, Copy)]
enum Translation {
    /// It keeps its distance from its parent.
    Fixed,
    /// It moves from its parent as its namesake does.
    Relative,
    /// It goes to its namesake's position, scaled, plus this offset.
    Absolute(Vec3),
}

/// A foot of the clip's skeleton.
struct Foot {
    node: usize,
    rest_height: f32,
    leg_length: f32,
    /// From its position, scaled, to the model's foot.
    offset: Vec3,
}

pub(super) struct ByName<'a> {
    source: Source<'a>,
    pose: Pose<'a>,
    links: Vec<Option<Link>>,
    /// The model's size over that of the clip's skeleton.
    scale: f32,
    legs: Vec<Leg>,
    feet: Vec<Foot>,
    contacts: Vec<Contact>,
    /// The node that carries the legs.
    hips: Option<usize>,
}

impl<'a> ByName<'a> {
    pub fn new(mut source: Source<'a>, mut rig: RestRig<'a>, matches: &Matches) -> Self {
        let upright = Quat::from(source.rig.body.facing.correction());
        source.rig.to_standard = upright;
        source.rig.to_reference.fill(upright);
        source.rig.origin = Vec3::UP * source.rig.body.bottom;
        source.rest();
        let mut sources = vec![None; rig.len()];
        matches.pairs().for_each(|(from, to)| sources[to] = Some(from));
        let is_placing = rig.placing_nodes();
        let bones = shared_bones(&source, &rig, &sources, &is_placing);
        align(&mut rig, &bones, upright);

        let leg_pairs = leg_pairs(&source.rig, &rig, matches);
        let lengths = match leg_pairs[..] {
            [] => Vec::from_iter(
                bones.iter().map(|bone| (bone.in_clip.length(), bone.in_model.length())),
            ),
            _ => Vec::from_iter(leg_pairs.iter().map(|(from, to)| (from.length, to.length))),
        };
        let (from_size, to_size) =
            lengths.iter().fold((0.0, 0.0), |(a, b), (from, to)| (a + from, b + to));
        let scale =
            Some(to_size / from_size).filter(|scale: &f32| scale.is_normal()).unwrap_or(1.0);

        let mut pose = Pose::new(rig);
        pose.start(|node| sources[node].map(|_| Quat::IDENTITY));
        let rig = &pose.rig;
        let offset =
            |from: usize, to: usize| pose.positions[to] - source.nodes[from].position * scale;
        let mut is_in_limb = vec![false; rig.len()];
        rig.body
            .limbs
            .iter()
            .flat_map(|limb| &limb.joints[1..])
            .for_each(|&joint| is_in_limb[joint] = true);
        let link = |node: usize| {
            let from = sources[node]?;
            let is_top = rig.parent(node).is_none_or(|parent| sources[parent].is_none());
            let translation = match (is_placing[node], is_in_limb[node]) {
                (true, _) if is_top || source.rig.body.many_legged.is_some() => {
                    Translation::Absolute(offset(from, node))
                }
                (_, true) => Translation::Fixed,
                _ => Translation::Relative,
            };
            let played = source.played_by(from);
            let [from_axes, to_axes] = [(&source.rig, played), (rig, node)].map(|(rig, node)| {
                Mat3::from_rotation(rig.to_reference[node]) * rig.rest[node].axes.unscaled()
            });
            let nearest =
                |axis: Vec3| glam::Vec3::from(from_axes.transposed() * axis).abs().max_position();
            Some(Link {
                source: from,
                translation,
                scale_axes: [to_axes.x, to_axes.y, to_axes.z].map(nearest),
            })
        };
        let foot = |(from, to): &(StandingLeg, StandingLeg)| {
            let rest_height = source.nodes[from.foot].position.y;
            let height = (rig.to_standard * rig.rest[to.foot].position - rig.origin).y;
            let offset = offset(from.foot, to.foot).with_y(height - rest_height * scale);
            Foot { node: from.foot, rest_height, leg_length: from.length, offset }
        };
        Self {
            links: (0..rig.len()).map(link).collect(),
            legs: leg_pairs
                .iter()
                .map(|(_, leg)| Leg::new(rig, [leg.root, knee(rig, leg), leg.foot], Vec3::ZERO))
                .collect(),
            contacts: Vec::new(),
            feet: leg_pairs.iter().map(foot).collect(),
            hips: rig
                .body
                .many_legged
                .as_ref()
                .map(|creature| creature.body)
                .filter(|_| !leg_pairs.is_empty()),
            source,
            pose,
            scale,
        }
    }
}

impl Mapping for ByName<'_> {
    fn channels(&self) -> Channels {
        let linked =
            || self.links.iter().enumerate().filter_map(|(node, link)| Some((node, (*link)?)));
        let is_moved = |(_, link): &(usize, Link)| !matches!(link.translation, Translation::Fixed);
        Channels {
            rotated: linked()
                .map(|(node, _)| node)
                .chain(self.legs.iter().flat_map(Leg::joints))
                .collect(),
            translated: linked().filter(is_moved).map(|(node, _)| node).chain(self.hips).collect(),
            scaled: linked().map(|(node, _)| node).collect(),
            node_count: self.source.rig.len() + self.pose.rig.len(),
        }
    }

    fn start_pose(&mut self, time: f32) -> f32 {
        self.source.sample(time);
        let (nodes, heading) = (&self.source.nodes, self.source.heading(time));
        let scaled =
            |node: usize, offset: Vec3| nodes[node].position * self.scale + heading * offset;
        self.pose.start(|node| self.links[node].map(|link| nodes[link.source].turn));
        self.pose.update_positions_with(|node, position| {
            let link = self.links[node]?;
            match link.translation {
                Translation::Fixed => None,
                Translation::Relative => Some(position + nodes[link.source].shift * self.scale),
                Translation::Absolute(offset) => Some(scaled(link.source, offset)),
            }
        });
        for (stretch, link) in self.pose.stretches.iter_mut().zip(&self.links) {
            if let Some(link) = link {
                let factors = glam::Vec3::from(nodes[link.source].stretch);
                *stretch = glam::Vec3::from(link.scale_axes.map(|axis| factors[axis])).into();
            }
        }
        let contact = |foot: &Foot| {
            let lift = (nodes[foot.node].position.y - foot.rest_height) / foot.leg_length;
            Contact::new(scaled(foot.node, foot.offset), lift)
        };
        self.contacts = self.feet.iter().map(contact).collect();
        legs::hips_rise(&self.pose, &self.legs, &self.contacts)
    }

    fn finish_pose(&mut self, rise: f32) -> &Pose<'_> {
        if let Some(hips) = self.hips {
            self.pose.shift(hips, Vec3::UP * rise);
            legs::reach(&mut self.pose, &self.legs, &self.contacts);
        }
        &self.pose
    }
}

/// A bone that both skeletons have, as the vector from a joint to its child at rest.
struct SharedBone {
    /// The joint, in the model.
    joint: usize,
    /// In standard space.
    in_clip: Vec3,
    /// In the model's space.
    in_model: Vec3,
}

/// The bones in which the two can be compared, parents first. Those that place the body say where
/// it is and not how it is built, so they count only if there are no others.
fn shared_bones(
    source: &Source,
    rig: &RestRig,
    sources: &[Option<usize>],
    is_placing: &[bool],
) -> Vec<SharedBone> {
    let linked_above = rig.nearest(|node| sources[node].is_some());
    let bone = |&child: &usize| {
        let joint = linked_above[rig.parent(child)?]?;
        let in_clip =
            source.nodes[sources[child]?].position - source.nodes[sources[joint]?].position;
        Some((child, SharedBone { joint, in_clip, in_model: rig.offset(joint, child) }))
    };
    let bones =
        rig.skeleton.parent_first().iter().filter(|&&node| rig.body.is_bone[node]).filter_map(bone);
    let (placing, others): (Vec<_>, Vec<_>) = bones.partition(|&(child, _)| is_placing[child]);
    (if others.is_empty() { placing } else { others }).into_iter().map(|(_, bone)| bone).collect()
}

/// Turns the model to lie as the clip's skeleton does, and then swings each joint that has one
/// child along its namesake.
fn align(rig: &mut RestRig, bones: &[SharedBone], same_axes: Quat) {
    let total: f32 = bones.iter().map(|bone| bone.in_model.length()).sum();
    let fit = |turn: Quat| {
        bones
            .iter()
            .map(|bone| (turn * bone.in_model).dot(bone.in_clip.normalize_or(Vec3::ZERO)))
            .sum::<f32>()
    };
    let better = |best: Quat, turn: Quat| {
        if fit(turn) > fit(best) + MIN_BETTER_FIT * total { turn } else { best }
    };
    rig.to_standard = quarter_turns().fold(same_axes, better);
    let is_upright = (rig.to_standard * Vec3::from(rig.body.facing.up)).y > 0.5;
    rig.origin = Vec3::UP * if is_upright { rig.body.bottom } else { 0.0 };

    let mut below = vec![Vec::new(); rig.len()];
    bones.iter().for_each(|bone| below[bone.joint].push(bone));
    for &node in rig.skeleton.parent_first() {
        let inherited = rig.parent(node).map_or(rig.to_standard, |parent| rig.to_reference[parent]);
        rig.to_reference[node] = match below[node][..] {
            [bone] => Quat::swing(inherited * bone.in_model, bone.in_clip) * inherited,
            _ => inherited,
        };
    }
}

/// The 24 rotations that take axes to axes.
fn quarter_turns() -> impl Iterator<Item = Quat> {
    let axes = || [Vec3::LEFT, Vec3::UP, Vec3::FORWARD].into_iter().flat_map(|axis| [axis, -axis]);
    let pairs =
        axes().flat_map(move |y| axes().map(move |x| (x, y))).filter(|&(x, y)| x.dot(y) == 0.0);
    pairs.map(|(x, y)| Mat3 { x, y, z: x.cross(y) }.orthonormal_rotation())
}

/// The legs on which both creatures stand: the clip's, and the model's.
fn leg_pairs(from: &RestRig, to: &RestRig, matches: &Matches) -> Vec<(StandingLeg, StandingLeg)> {
    let [from, to] = [from, to]
        .map(|rig| rig.body.many_legged.as_ref().map_or(&[][..], |creature| &creature.legs));
    let pair = |leg: &StandingLeg| {
        // The two may count another toe joint as the foot, so the model's leg decides.
        let foot = matches.targets.iter().position(|&target| target == Some(leg.foot))?;
        let own = from.iter().find(|own| matches.targets[own.root] == Some(leg.root))?;
        Some((StandingLeg { foot, ..*own }, *leg))
    };
    to.iter().filter_map(pair).collect()
}

/// The joint of a leg that is furthest from the line between its ends.
fn knee(rig: &RestRig, leg: &StandingLeg) -> usize {
    let line = rig.offset(leg.root, leg.foot);
    let aside = |joint: usize| rig.offset(leg.root, joint).cross(line).length();
    let joints =
        rig.skeleton.path(leg.root, leg.foot).into_iter().filter(|&joint| joint != leg.foot);
    joints.max_by(|&a, &b| aside(a).total_cmp(&aside(b))).unwrap_or(leg.root)
}

//! The joints, particles and colliders of a chain or a cloth.

use super::SpringCollider;
use super::settings::Shared;
use crate::body::Humanoid;
use crate::constraint::{BindContext, GizmoContext, JointAccess, SetupError, Source};
use crate::math::{Quat, cells_of};
use crate::query::Gizmo;
use crate::skeleton::HumanBone;
use crate::solvers::{Simulation, Topology};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Layout {
    pub(super) strands: Vec<Strand>,
    pub(super) topology: Topology,
    /// The character's root, or `None` if that is the base that a model's nodes are in.
    pub(super) body: Option<usize>,
    pub(super) center: Source,
    /// The slot and the joint of each collider.
    pub(super) colliders: Vec<(usize, usize)>,
    pub(super) has_floors: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Strand {
    pub parent: Option<usize>,
    pub bones: Vec<SwingingBone>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct SwingingBone {
    pub joint: usize,
    /// The joint at its end, or `None` for a virtual end.
    pub end: Option<usize>,
    /// The particle at its end, and the entry of the `joints` field for that.
    pub particle: usize,
    pub entry: Option<usize>,
}

impl Layout {
    pub(super) fn renumbered(&self, number: &mut dyn FnMut(usize) -> usize) -> Self {
        let mut new = self.clone();
        for strand in &mut new.strands {
            strand.parent = strand.parent.map(&mut *number);
            for bone in &mut strand.bones {
                (bone.joint, bone.end) = (number(bone.joint), bone.end.map(&mut *number));
            }
        }
        new.colliders.iter_mut().for_each(|(_, joint)| *joint = number(*joint));
        Self { body: self.body.map(&mut *number), center: self.center.renumbered(number), ..new }
    }

    /// Each of `chains` lists joints from the first down, and has a bone that can swing.
    pub(super) fn new(
        settings: Shared,
        chains: &[Vec<usize>],
        is_closed: bool,
        context: &BindContext,
    ) -> Result<(Self, JointAccess), SetupError> {
        let count = |joints: &Vec<usize>| joints.len() - usize::from(!settings.has_virtual_end());
        let mut topology = Topology::new(&Vec::from_iter(chains.iter().map(count)), is_closed);
        let named = named_joints(settings, chains, context)?;
        let colliders = find_colliders(settings, context)?;
        if is_closed && hangs_from_trunk(context) {
            topology.enclosed = (0..colliders.len())
                .filter(|&index| is_on_a_leg(colliders[index].1, context))
                .collect();
        }
        let entry_of = |end| named.iter().rposition(|&entry| entry == end);
        let strand = |(root, joints): (usize, &Vec<usize>)| {
            let particles = std::iter::successors(topology.child(root), |&at| topology.child(at));
            let bone = |(index, particle): (usize, usize)| {
                let (joint, end) = (joints[index], joints.get(index + 1).copied());
                let entry = entry_of(end).or_else(|| entry_of(end.or(Some(joint))));
                SwingingBone { joint, end, particle, entry }
            };
            let parent = context.skeleton.nodes()[joints[0]].parent;
            Strand { parent, bones: particles.enumerate().map(bone).collect() }
        };
        let strands = Vec::from_iter(chains.iter().enumerate().map(strand));

        let top = context.skeleton.ancestors(context.joint).last().unwrap_or(context.joint);
        let layout = Self {
            strands,
            topology,
            body: (context.node_of)(top).is_none().then_some(top),
            center: context.source(settings.center),
            colliders,
            has_floors: settings.ground,
        };
        let colliders = layout.colliders.iter().map(|&(_, joint)| Source::Joint(joint));
        let sources = Vec::from_iter(colliders.chain([layout.center]));
        let moves = layout.bones().map(|bone| bone.joint).collect();
        let mut access = JointAccess::new(moves, None, &sources);
        access.reads.extend(chains.iter().filter_map(|joints| joints.last()));
        let particles = layout.topology.particles();
        access.work = Simulation::total_len(particles, layout.colliders.len())
            + particles * cells_of::<Quat>();
        Ok((layout, access))
    }

    pub(super) fn buffer_len(&self) -> usize {
        Simulation::state_len(self.topology.particles(), self.colliders.len())
    }

    pub(super) fn bones(&self) -> impl Iterator<Item = &SwingingBone> {
        self.strands.iter().flat_map(|strand| &strand.bones)
    }

    pub(super) fn draw(&self, settings: Shared, gizmos: &mut GizmoContext) {
        let mut joint_of = vec![None; self.topology.particles()];
        for bone in self.bones() {
            let Some(end) = bone.end else { continue };
            joint_of[bone.particle] = Some(end);
            gizmos.chain(&[bone.joint, end]);
            let own_radius = bone.entry.and_then(|entry| settings.joints.get(entry)?.radius);
            let radius = own_radius.unwrap_or(settings.radius) * gizmos.length_scale();
            gizmos.draw.sphere(Gizmo::Chain, gizmos.position(end), radius.max(0.0));
        }
        for [a, b] in self.topology.links() {
            if let (Some(a), Some(b)) = (joint_of[a], joint_of[b]) {
                gizmos.chain(&[a, b]);
            }
        }
    }
}

/// The joint that each entry of the `joints` field names. An empty name is the virtual end.
fn named_joints(
    settings: Shared,
    chains: &[Vec<usize>],
    context: &BindContext,
) -> Result<Vec<Option<usize>>, SetupError> {
    let is_on = |joints: &Vec<usize>, joint| joints[1..].contains(&joint) || joints[..] == [joint];
    let is_particle = |named: Option<usize>| match named {
        Some(joint) => chains.iter().any(|joints| is_on(joints, joint)),
        None => settings.has_virtual_end(),
    };
    let find = |entry: &super::SpringJoint| {
        let named = Some(context.bone(&entry.bone)).filter(|&named| is_particle(named));
        named.ok_or_else(|| SetupError::NotOnChain { field: "joints", bone: entry.bone.clone() })
    };
    settings.joints.iter().map(find).collect()
}

fn find_colliders(
    settings: Shared,
    context: &BindContext,
) -> Result<Vec<(usize, usize)>, SetupError> {
    let mut colliders = Vec::from_iter(context.data_only::<SpringCollider>());
    // Contacts are resolved one after another, in an order that must not depend on the host's.
    colliders.sort_by_key(|&(_, joint)| joint);
    let Some(names) = settings.colliders else { return Ok(colliders) };
    let named_joints = Vec::from_iter(names.iter().map(|name| context.bone(name)));
    let is_collider = |bone| colliders.iter().any(|&(_, joint)| bone == Some(joint));
    if let Some(index) = named_joints.iter().position(|&bone| !is_collider(bone)) {
        let message = format!("{:?} has no SpringCollider; add one to it first", names[index]);
        return Err(SetupError::invalid(Some("colliders"), message));
    }
    colliders.retain(|&(_, joint)| named_joints.contains(&Some(joint)));
    Ok(colliders)
}

/// Whether a joint is part of a leg of its model's body.
fn is_on_a_leg(joint: usize, context: &BindContext) -> bool {
    let is_thigh = |joint| {
        (context.node_of)(joint).is_some_and(|(model, node)| {
            model.body().humanoid.iter().flat_map(Humanoid::legs).any(|leg| leg.upper == node)
        })
    };
    is_thigh(joint) || context.skeleton.ancestors(joint).any(is_thigh)
}

/// Whether the cloth is a skirt or a robe, and not a sleeve or a hat's veil.
fn hangs_from_trunk(context: &BindContext) -> bool {
    let role = |joint| {
        let (model, node) = (context.node_of)(joint)?;
        model.body().role_of(node)
    };
    let mut upward = [context.joint].into_iter().chain(context.skeleton.ancestors(context.joint));
    matches!(
        upward.find_map(role),
        Some(HumanBone::Hips | HumanBone::Spine | HumanBone::Chest | HumanBone::UpperChest)
    )
}

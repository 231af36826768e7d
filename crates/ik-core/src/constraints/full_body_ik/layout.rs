//! Finds the joints that a `FullBodyIk` moves, and how each moves, from its fields and the body.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::{Hash, Hasher};

use super::FullBodyIk;
use super::body::{Body, Trunk};
use crate::constraint::{BindContext, JointAccess, SetupError, Source};
use crate::constraints::common::human;
use crate::solvers::{Hold, JointParams, ROOT_SLIDE, classify_joints};

/// The most effectors, and the most named feet.
const MAX_ENDS: usize = 64;

/// Joints are given as indices into `joints`, which holds the character's own indices.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Layout {
    /// The character's joints that it moves, parents first.
    pub(super) joints: Vec<usize>,
    pub(super) params: Vec<JointParams>,
    /// For each joint, its entry in `FullBodyIk::bones`.
    pub(super) entries: Vec<Option<usize>>,
    pub(super) effectors: Vec<EffectorLayout>,
    /// The feet, the head and the arms, where they have no effector.
    pub(super) holds: Vec<(usize, Hold)>,
    pub(super) has_feet: bool,
    /// How stiffly the root resists moving.
    pub(super) slide: f32,
    pub(super) trunk: Option<Trunk>,
}

// Its numbers come from a model's rest pose. A NaN among them only keeps a rig from being shared.
impl Eq for Layout {}

impl Hash for Layout {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (&self.joints, &self.effectors).hash(state);
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct EffectorLayout {
    pub joint: usize,
    pub target: Source,
    pub pole: Source,
    /// The upper and the middle joint of the limb that its pole turns.
    pub limb: Option<[usize; 2]>,
    pub hold: Hold,
    /// Whether it is on the trunk, or is a humanoid's head.
    pub has_priority: bool,
    /// The joint that carries its target, if that is part of this body.
    pub carrier: Option<usize>,
}

impl Layout {
    pub(super) fn new(
        settings: &FullBodyIk,
        context: &BindContext,
    ) -> Result<(Self, JointAccess), SetupError> {
        let ends = context.distinct_bones(
            "effectors",
            settings.effectors.iter().map(|it| &it.bone),
            MAX_ENDS,
        )?;
        let feet = context.distinct_bones("feet", settings.feet.iter(), MAX_ENDS)?;
        let entries = context.distinct_bones(
            "bones",
            settings.bones.iter().map(|it| &it.bone),
            usize::MAX,
        )?;
        let Some(&first) = ends.first() else { return Ok(Default::default()) };
        let body = Body::around(first, context);
        let named = [&ends[..], &feet].concat();
        let root = context.bone(&settings.root).or(body.root);
        let root = root.unwrap_or_else(|| highest_bone(&named, !feet.is_empty(), context));
        if let Some(&stray) = named.iter().find(|&&joint| !is_at_or_under(joint, root, context)) {
            let (bone, lower) = (context.name(root), context.name(stray));
            return Err(SetupError::NotAbove { field: "root", bone, lower });
        }
        let holds =
            holds(&body, if feet.is_empty() { &body.feet } else { &feet }, &ends, root, context);

        // All of a humanoid's joints are there, so that a new effector changes none of the others.
        let leaves =
            named.iter().chain(holds.iter().map(|(joint, _)| joint)).chain(body.params.keys());
        let paths = leaves.filter_map(|&leaf| context.path(root, leaf));
        let members = BTreeSet::from_iter(paths.flatten());
        let joints =
            context.skeleton.parent_first().iter().copied().filter(|it| members.contains(it));
        let joints = Vec::from_iter(joints);
        let indices = BTreeMap::from_iter(joints.iter().copied().zip(0..));
        let index = |joint: usize| indices.get(&joint).copied();

        let entries = BTreeMap::from_iter(entries.into_iter().zip(0..));
        let trunk = body.trunk.filter(|_| Some(root) == body.root).and_then(|trunk| {
            Some(Trunk { top: index(trunk.top)?, middle: index(trunk.middle)?, ..trunk })
        });
        let mut layout = Self {
            params: joint_params(&joints, &index, &body, context),
            entries: joints.iter().map(|joint| entries.get(joint).copied()).collect(),
            effectors: Vec::new(),
            has_feet: holds.iter().any(|&(_, hold)| hold == Hold::Pin),
            holds: holds.into_iter().map(|(joint, hold)| (indices[&joint], hold)).collect(),
            slide: if body.params.is_empty() { ROOT_SLIDE } else { human::HIPS_SLIDE },
            trunk,
            joints,
        };
        for (effector, end) in settings.effectors.iter().zip(&ends) {
            let links = [&effector.target, &effector.pole_target].map(|it| context.source(it));
            layout.add_effector(indices[end], links, &index, &body, context);
        }
        let sources = Vec::from_iter(layout.effectors.iter().flat_map(|it| [it.target, it.pole]));
        let access = JointAccess {
            implied: layout.joints[1..].to_vec(),
            reads_final_pose: true,
            ..JointAccess::scalar(layout.joints.clone(), &sources)
        };
        Ok((layout, access))
    }

    /// Adds an effector, which takes over the hold of a foot or a head that it is on.
    fn add_effector(
        &mut self,
        joint: usize,
        [target, pole]: [Source; 2],
        index: &dyn Fn(usize) -> Option<usize>,
        body: &Body,
        context: &BindContext,
    ) {
        let is_under = |top| is_at_or_under(self.joints[joint], top, context);
        let held = self.holds.iter().position(|&(held, _)| is_under(self.joints[held]));
        let hold = held.map_or(Hold::Nothing, |held| self.holds.remove(held).1);
        let limb = match body.limbs.iter().find(|&&[_, _, end]| is_under(end)) {
            Some(&[upper, mid, _]) => index(upper).zip(index(mid)),
            None => self.params[joint].parent.and_then(|mid| Some((self.params[mid].parent?, mid))),
        };
        self.effectors.push(EffectorLayout {
            joint,
            target,
            pole,
            limb: limb.map(<[usize; 2]>::from),
            hold,
            has_priority: (hold == Hold::Level && self.trunk.is_some())
                || !self.params[joint].is_limb,
            carrier: target
                .joint()
                .and_then(|target| context.skeleton.self_and_ancestors(target).find_map(index)),
        });
    }
}

fn is_at_or_under(joint: usize, top: usize, context: &BindContext) -> bool {
    joint == top || context.is_above(top, joint)
}

/// The root of a skeleton that is not recognised. With feet it is where the limbs meet. Without, it
/// is the highest bone above these joints that is under the constraint's own.
fn highest_bone(joints: &[usize], has_feet: bool, context: &BindContext) -> usize {
    let fork = joints.iter().fold(joints[0], |fork, &joint| {
        let above = BTreeSet::from_iter(context.skeleton.self_and_ancestors(joint));
        context.skeleton.self_and_ancestors(fork).find(|it| above.contains(it)).unwrap_or(fork)
    });
    let is_bone = |&joint: &usize| {
        (context.node_of)(joint).is_none_or(|(model, node)| model.body().is_bone[node])
    };
    let path = context.path(context.joint, fork).unwrap_or_default();
    path.into_iter().skip(1).find(is_bone).filter(|_| !has_feet).unwrap_or(fork)
}

/// What holds the feet, the head, and the arms that have none of `ends`, among those under `root`.
fn holds(
    body: &Body,
    feet: &[usize],
    ends: &[usize],
    root: usize,
    context: &BindContext,
) -> Vec<(usize, Hold)> {
    let is_free = |&upper: &usize| {
        !ends.iter().chain(feet).chain(&body.feet).any(|&end| is_at_or_under(end, upper, context))
    };
    let arms = body.limbs.iter().map(|&[upper, ..]| upper).filter(is_free);
    let feet = feet.iter().map(|&foot| (foot, Hold::Pin));
    let holds = feet
        .chain(body.head.map(|head| (head, Hold::Level)))
        .chain(arms.map(|arm| (arm, Hold::Hang)));
    holds.filter(|&(joint, _)| is_at_or_under(joint, root, context)).collect()
}

fn joint_params(
    joints: &[usize],
    index: &dyn Fn(usize) -> Option<usize>,
    body: &Body,
    context: &BindContext,
) -> Vec<JointParams> {
    let parent = |joint: usize| context.skeleton.nodes()[joint].parent.and_then(index);
    let mut params =
        Vec::from_iter(joints.iter().map(|&joint| JointParams::new(parent(joint), 1.0)));
    classify_joints(&mut params, &mut Vec::new());
    // Whether each is one of a humanoid's joints, or above one.
    let mut is_human = Vec::from_iter(joints.iter().map(|joint| body.params.contains_key(joint)));
    for at in (0..joints.len()).rev() {
        params[at].parent.inspect(|&parent| is_human[parent] |= is_human[at]);
    }
    for (at, joint) in joints.iter().enumerate() {
        let parent = params[at].parent;
        let is_limb = parent.is_some_and(|parent| is_human[parent] && params[parent].is_limb);
        is_human[at] |= is_limb;
        if let Some(human) = body.params.get(joint) {
            params[at] = JointParams { parent, ..*human };
        } else if is_human[at] {
            // Twist bones, fingers and props go with the bone above them.
            params[at] = JointParams { is_limb, ..JointParams::new(parent, f32::INFINITY) };
        }
    }
    params
}

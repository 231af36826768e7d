//! Finds the joints that a `FullBodyIk` moves, and how each moves, from its fields and the body.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::{Hash, Hasher};

use super::{FullBodyIk, human};
use crate::body::{Humanoid, Part};
use crate::constraint::{BindContext, Field, JointAccess, ModelContext, SetupError, Source};
use crate::math::Vec3;
use crate::query::Name;
use crate::skeleton::HumanBone;
use crate::solvers::{Hold, JointParams, mark_limbs};

const MAX_EFFECTORS: usize = 64;

/// But for `joints`, it refers to a joint by its index in that list.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Layout {
    /// The character's joints that it moves, parents first.
    pub(super) joints: Vec<usize>,
    pub(super) params: Vec<JointParams>,
    /// For each joint, its entry in `FullBodyIk::bones`.
    pub(super) entries: Vec<Option<usize>>,
    pub(super) effectors: Vec<EffectorLayout>,
    /// The feet and the head, where they are no effectors.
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
    /// Whether it is on the trunk or the head.
    pub leads: bool,
    /// The joint that carries its target, if that is part of this body.
    pub carrier: Option<usize>,
}

/// What a humanoid balances.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Trunk {
    pub top: usize,
    pub middle: usize,
    /// The character's joint in whose space the model is, and the model's up direction.
    pub model_space: Option<usize>,
    pub up: Vec3,
    /// In the root's space.
    pub forward: Vec3,
}

/// What the model's body says, as joints of the character.
#[derive(Default)]
struct Body {
    root: Option<usize>,
    feet: Vec<usize>,
    head: Option<usize>,
    /// A humanoid's joints, and its limbs from the upper joint to the end.
    params: BTreeMap<usize, JointParams>,
    limbs: Vec<[usize; 3]>,
    trunk: Option<Trunk>,
}

impl Body {
    /// The body of the model that `joint` is of, or is attached to.
    fn around(joint: usize, context: &BindContext) -> Self {
        let upward = [joint].into_iter().chain(context.skeleton.ancestors(joint));
        let upward =
            upward.take_while(|&it| context.is_above(context.joint, it) || it == context.joint);
        let Some((model, _)) = upward.filter_map(context.node_of).last() else {
            return Self::default();
        };
        let joints = joints_by_node(model, context);
        let joint = |node: usize| joints.get(&node).copied();
        let body = model.body();
        let head = body.head.and_then(|head| joint(head.bone));
        match (&body.humanoid, body.creature()) {
            (Some(humanoid), _) => {
                Self { head, ..Self::of_humanoid(model, humanoid, &joint, context) }
            }
            (None, Some(creature)) => Self {
                root: joint(creature.body),
                feet: creature.legs.iter().filter_map(|leg| joint(leg.foot)).collect(),
                head,
                ..Self::default()
            },
            (None, None) => Self::default(),
        }
    }

    fn of_humanoid(
        model: &dyn ModelContext,
        humanoid: &Humanoid,
        joint: &dyn Fn(usize) -> Option<usize>,
        context: &BindContext,
    ) -> Self {
        let (body, skeleton) = (model.body(), &model.library().skeleton);
        let params = human::joints(skeleton, body, humanoid).into_iter();
        let limbs = Part::ALL.into_iter().filter_map(|part| humanoid.limb(part));
        let trunk = || {
            let (hips, spine) = (humanoid.hips?, &humanoid.spine);
            let top = humanoid.neck.first().copied().or(body.bone(HumanBone::Head));
            let top_node = skeleton.ancestors(hips).last().unwrap_or(hips);
            Some(Trunk {
                top: joint(top.or(spine.last().copied())?)?,
                middle: joint(*spine.get(spine.len() / 2).unwrap_or(&hips))?,
                model_space: context.skeleton.ancestors(joint(top_node)?).next(),
                up: body.facing_in_clips.up.into(),
                forward: human::hips_forward(skeleton, body, hips),
            })
        };
        Self {
            root: humanoid.hips.and_then(joint),
            feet: humanoid.legs().filter_map(|leg| joint(leg.end)).collect(),
            head: None,
            params: params.filter_map(|(node, params)| Some((joint(node)?, params))).collect(),
            limbs: limbs
                .filter_map(|it| Some([joint(it.upper)?, joint(it.mid)?, joint(it.end)?]))
                .collect(),
            trunk: trunk(),
        }
    }
}

/// The character's joint for each node of a model, at or under the constraint's own.
fn joints_by_node(model: &dyn ModelContext, context: &BindContext) -> BTreeMap<usize, usize> {
    let mut is_under = vec![false; context.skeleton.nodes().len()];
    let mut joints = BTreeMap::new();
    for &joint in context.skeleton.parent_first() {
        let parent = context.skeleton.nodes()[joint].parent;
        is_under[joint] = joint == context.joint || parent.is_some_and(|parent| is_under[parent]);
        if let Some((other, node)) = (context.node_of)(joint).filter(|_| is_under[joint])
            && std::ptr::addr_eq(other, model)
        {
            joints.entry(node).or_insert(joint);
        }
    }
    joints
}

impl Layout {
    pub(super) fn new(
        settings: &FullBodyIk,
        context: &BindContext,
    ) -> Result<(Self, JointAccess), SetupError> {
        if settings.effectors.len() > MAX_EFFECTORS {
            let message = format!(
                "has {} entries, and the limit is {MAX_EFFECTORS}",
                settings.effectors.len()
            );
            return Err(SetupError::invalid(Some("effectors"), message));
        }
        let ends =
            distinct_bones("effectors", settings.effectors.iter().map(|it| &it.bone), context)?;
        let named_feet = distinct_bones("feet", settings.feet.iter(), context)?;
        let entries = distinct_bones("bones", settings.bones.iter().map(|it| &it.bone), context)?;
        let Some(&first) = ends.first() else { return Ok((Self::empty(), JointAccess::default())) };
        let body = Body::around(first, context);
        let is_under = |joint: usize, top: usize| joint == top || context.is_above(top, joint);

        let named = || ends.iter().chain(&named_feet).copied();
        let root = context.bone(&settings.root).or(body.root);
        let root = root.unwrap_or_else(|| highest_bone(named(), !named_feet.is_empty(), context));
        if let Some(stray) = named().find(|&joint| !is_under(joint, root)) {
            let (bone, lower) = (context.name(root), context.name(stray));
            return Err(SetupError::NotAbove { field: "root", bone, lower });
        }
        let feet = if named_feet.is_empty() { &body.feet } else { &named_feet };
        let holds = feet.iter().map(|&foot| (foot, Hold::Pin));
        let holds = holds.chain(body.head.map(|head| (head, Hold::Level)));
        let mut holds = Vec::from_iter(holds.filter(|&(joint, _)| is_under(joint, root)));
        let has_feet = holds.iter().any(|&(_, hold)| hold == Hold::Pin);

        // All of a humanoid's joints are there, so that a new effector changes none of the others.
        let leaves = named().chain(holds.iter().map(|&(joint, _)| joint));
        let joints = joints_above(leaves.chain(body.params.keys().copied()), root, context);
        let indices = BTreeMap::from_iter(joints.iter().copied().zip(0..));
        let index = |joint: usize| indices.get(&joint).copied();
        let params = joint_params(&joints, &index, &body, context);

        let mut sources = Vec::new();
        let effectors = settings.effectors.iter().zip(&ends).map(|(effector, &end)| {
            let [target, pole] =
                [&effector.target, &effector.pole_target].map(|it| context.source(it));
            sources.extend([target, pole]);
            let held = holds.iter().position(|&(joint, _)| is_under(end, joint));
            let joint = indices[&end];
            let limb = match body.limbs.iter().find(|limb| is_under(end, limb[2])) {
                Some(limb) => index(limb[0]).zip(index(limb[1])),
                None => params[joint].parent.and_then(|mid| Some((params[mid].parent?, mid))),
            };
            let carriers = target
                .joint()
                .into_iter()
                .flat_map(|it| [it].into_iter().chain(context.skeleton.ancestors(it)));
            let hold = held.map_or(Hold::Nothing, |held| holds.remove(held).1);
            EffectorLayout {
                joint,
                target,
                pole,
                limb: limb.map(<[usize; 2]>::from),
                hold,
                leads: hold == Hold::Level || !params[joint].is_limb,
                carrier: carriers.into_iter().find_map(index),
            }
        });
        let effectors = effectors.collect();
        let is_free = |limb: &&[usize; 3]| {
            !named().chain(body.feet.iter().copied()).any(|end| is_under(end, limb[0]))
        };
        holds.extend(
            body.limbs
                .iter()
                .filter(is_free)
                .filter(|it| is_under(it[0], root))
                .map(|arm| (arm[0], Hold::Hang)),
        );

        let entries = BTreeMap::from_iter(entries.into_iter().zip(0..));
        let trunk = body.trunk.filter(|_| Some(root) == body.root).and_then(|trunk| {
            Some(Trunk { top: index(trunk.top)?, middle: index(trunk.middle)?, ..trunk })
        });
        let layout = Self {
            entries: joints.iter().map(|joint| entries.get(joint).copied()).collect(),
            effectors,
            holds: holds.into_iter().map(|(joint, hold)| (indices[&joint], hold)).collect(),
            has_feet,
            slide: if body.params.is_empty() { 20.0 } else { human::HIPS_SLIDE },
            trunk,
            params,
            joints: joints.clone(),
        };
        let implied = joints.iter().copied().filter(|&joint| joint != root).collect();
        let access = JointAccess {
            implied,
            reads_final_pose: true,
            ..JointAccess::scalar(joints, &sources)
        };
        Ok((layout, access))
    }

    fn empty() -> Self {
        Self {
            joints: Vec::new(),
            params: Vec::new(),
            entries: Vec::new(),
            effectors: Vec::new(),
            holds: Vec::new(),
            has_feet: false,
            slide: 0.0,
            trunk: None,
        }
    }
}

/// The joints that a list names. None may be empty, or there twice.
fn distinct_bones<'a>(
    field: Field,
    names: impl Iterator<Item = &'a Name>,
    context: &BindContext,
) -> Result<Vec<usize>, SetupError> {
    let mut seen = BTreeSet::new();
    let joint = |(index, name): (usize, &Name)| match context.bone(name) {
        Some(joint) if seen.insert(joint) => Ok(joint),
        Some(joint) => {
            let message =
                format!("lists {:?} twice; take one of them off the list", context.name(joint));
            Err(SetupError::invalid(Some(field), message))
        }
        None => {
            Err(SetupError::invalid(Some(field), format!("has no bone in entry {index}; name one")))
        }
    };
    names.enumerate().map(joint).collect()
}

/// The root of a skeleton that is not recognised. With feet it is where the limbs meet. Without, it
/// is the highest bone above these joints that is under the constraint's own.
fn highest_bone(
    mut joints: impl Iterator<Item = usize>,
    has_feet: bool,
    context: &BindContext,
) -> usize {
    let upward = |joint| [joint].into_iter().chain(context.skeleton.ancestors(joint));
    let first = joints.next().unwrap_or(context.joint);
    let fork = joints.fold(first, |fork, joint| {
        upward(fork).find(|&above| upward(joint).any(|it| it == above)).unwrap_or(fork)
    });
    let is_bone = |&joint: &usize| {
        context.is_above(context.joint, joint)
            && (context.node_of)(joint).is_none_or(|(model, node)| model.body().is_bone[node])
    };
    let highest = upward(fork).filter(is_bone).last();
    highest.filter(|_| !has_feet).unwrap_or(fork)
}

/// `root`, and the joints from each of `leaves` that is under it up to it, parents first.
fn joints_above(
    leaves: impl Iterator<Item = usize>,
    root: usize,
    context: &BindContext,
) -> Vec<usize> {
    let paths = leaves.filter_map(|leaf| context.path(root, leaf));
    let members = BTreeSet::from_iter(paths.flatten());
    context.skeleton.parent_first().iter().copied().filter(|it| members.contains(it)).collect()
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
    mark_limbs(&mut params, &mut Vec::new());
    // Whether each is a humanoid's joint or above one, as a twist bone is.
    let mut is_inner = Vec::from_iter(joints.iter().map(|joint| body.params.contains_key(joint)));
    for at in (0..joints.len()).rev() {
        params[at].parent.inspect(|&parent| is_inner[parent] |= is_inner[at]);
    }
    for (at, joint) in joints.iter().enumerate() {
        let JointParams { parent, is_limb, .. } = params[at];
        let is_in_human_limb = parent.is_some_and(|it| {
            params[it].is_limb && (is_inner[it] || params[it].stiffness[0].is_infinite())
        });
        params[at] = match body.params.get(joint) {
            Some(human) => JointParams { parent, ..*human },
            // Twist bones, fingers and props go with the bone above them.
            None if is_inner[at] || is_in_human_limb => {
                JointParams { is_limb: is_in_human_limb, ..JointParams::new(parent, f32::INFINITY) }
            }
            None => {
                JointParams { is_limb, ..JointParams::new(parent, if is_limb { 0.1 } else { 5.0 }) }
            }
        };
    }
    params
}

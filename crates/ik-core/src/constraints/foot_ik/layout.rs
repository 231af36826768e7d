//! Finds the legs that a `FootIk` moves, from its fields and from the model's body.

use super::planted::{self, Sole, SoleBits};
use super::{FootIk, FootMode, NamedLeg};
use crate::body::StandingLeg;
use crate::constraint::{BindContext, Field, JointAccess, ModelContext, SetupError};
use crate::constraints::common::AnyLimb;
use crate::math::Vec3;
use crate::skeleton::HumanBone;
use crate::solvers::LimbJoints;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Layout {
    /// The joint whose height is the clip's floor; `None` for the character's placement.
    pub(super) root: Option<usize>,
    /// The hips joint and its parent.
    pub(super) hips: Option<(usize, Option<usize>)>,
    pub(super) legs: Vec<LegLayout>,
    /// The one or two legs as two-bone chains, for simple feet. Empty for planted ones.
    pub(super) chains: Vec<LimbJoints>,
    /// The hips, and then each leg's joints and toe.
    pub(super) moves: Vec<usize>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct LegLayout {
    pub limb: AnyLimb,
    /// The parent of its top joint.
    pub parent: Option<usize>,
    /// The toe joint and its parent.
    pub toe: Option<(usize, usize)>,
    /// Whether it is one of an animal's front legs.
    pub is_front: bool,
    /// The sole, if the model's body knows this foot.
    pub sole: Option<SoleBits>,
    /// The bits of [`Self::knee_direction`], which unlike floats can be hashed.
    knee_bits: Option<[u32; 3]>,
}

impl LegLayout {
    fn new(limb: AnyLimb, toe: Option<usize>, context: &BindContext) -> Self {
        let parent = context.skeleton.nodes()[limb.top()].parent;
        let mut leg =
            Self { limb, parent, toe: None, is_front: false, sole: None, knee_bits: None };
        leg.set_toe(toe, context);
        leg
    }

    fn set_toe(&mut self, toe: Option<usize>, context: &BindContext) {
        self.toe = toe.map(|toe| (toe, context.skeleton.nodes()[toe].parent.unwrap_or(toe)));
    }

    fn toe_joint(&self) -> Option<usize> {
        self.toe.map(|(toe, _)| toe)
    }

    /// Where the model's body says that the knee points, in the space of the thigh's parent.
    pub fn knee_direction(&self) -> Option<Vec3> {
        self.knee_bits.map(|bits| glam::Vec3::from(bits.map(f32::from_bits)).into())
    }

    /// Takes the sole from the model's body, and the toe too if none is named.
    fn add_sole(&mut self, context: &BindContext) {
        let Some((model, ankle)) = (context.node_of)(self.limb.end()) else { return };
        let Some(sole) = model.body().soles.iter().find(|sole| sole.ankle == ankle) else { return };
        let of_body = sole.toe.and_then(|toe| context.joint_of(model, toe, self.limb.end()));
        self.set_toe(self.toe_joint().or(of_body), context);
        let node = |joint| (context.node_of)(joint).map(|(_, node)| node);
        self.sole = Some(Sole::of_body(model, sole, self.toe_joint().and_then(node)).into());
    }
}

impl Layout {
    pub(super) fn new(
        settings: &FootIk,
        context: &BindContext,
    ) -> Result<(Self, JointAccess), SetupError> {
        let is_planted = settings.mode == FootMode::Planted;
        if !is_planted && !settings.legs.is_empty() {
            let message = "needs `mode: Planted`; simple feet are `left_foot` and `right_foot`";
            return Err(SetupError::invalid(Some("legs"), message));
        }
        let mut hips = context.bone(&settings.hips);
        let mut legs = match is_planted.then(|| creature_legs(settings, context)).flatten() {
            Some(legs) => legs,
            None => named_legs(settings, context, &mut hips)?,
        };
        if let Some(shoulders) = context.bone(&settings.shoulders) {
            mark_front_legs(&mut legs, shoulders, context)?;
        }

        let mut implied = Vec::new();
        for leg in legs.iter_mut().filter(|_| is_planted) {
            let named_toe = leg.toe;
            leg.add_sole(context);
            implied.extend(leg.toe_joint().filter(|_| named_toe.is_none()));
        }
        let parent = |joint: usize| context.skeleton.nodes()[joint].parent;
        let root =
            if hips == Some(context.joint) { parent(context.joint) } else { Some(context.joint) };
        let of_legs =
            legs.iter().flat_map(|leg| leg.limb.joints.iter().copied().chain(leg.toe_joint()));
        let moves = Vec::from_iter(hips.into_iter().chain(of_legs));
        let chains = legs.iter().filter(|_| !is_planted);
        let chains = Vec::from_iter(chains.filter_map(|leg| leg.limb.two_bone.clone()));
        let reads = moves.iter().copied().chain(root).collect();
        let hips = hips.map(|hips| (hips, parent(hips)));
        let layout = Self { root, hips, legs, chains, moves: moves.clone() };
        let work = if is_planted { planted::work_len(&layout) } else { 0 };
        Ok((layout, JointAccess { implied, reads, moves, work, ..JointAccess::default() }))
    }

    #[inline(always)]
    pub(super) fn is_planted(&self) -> bool {
        self.chains.is_empty()
    }
}

/// The legs that the fields name. `hips` moves to the body's if it does not carry them.
fn named_legs(
    settings: &FootIk,
    context: &BindContext,
    hips: &mut Option<usize>,
) -> Result<Vec<LegLayout>, SetupError> {
    let mut legs: Vec<LegLayout> = Vec::new();
    for NamedLeg { foot: (field, name), toe: (_, toe), upper, mid } in settings.named_legs() {
        let [foot, toe, upper, mid] =
            [Some(name), Some(toe), upper, mid].map(|name| context.bone(name?));
        let Some(foot) = foot else {
            if field == "legs" {
                return Err(SetupError::Unnamed(field));
            }
            continue;
        };
        // A foot that is named by its role takes the rest of its leg from the body.
        let is_role = upper.or(mid).is_none() && HumanBone::from_name(name).is_some();
        let body = is_role.then(|| (context.body_leg)(foot)).flatten();
        let joints = body.map_or([upper, mid], |leg| [Some(leg.upper), Some(leg.mid)]);
        let limb = AnyLimb::new(context, field, joints, foot)?;
        // Some rigs have a node called `Hips` that carries only the spine.
        if HumanBone::from_name(&settings.hips) == Some(HumanBone::Hips)
            && hips.is_some_and(|hips| !context.is_above(hips, limb.top()))
        {
            *hips = (context.body_leg)(foot).and_then(|leg| leg.hips).or(*hips);
        }
        let leg = LegLayout {
            knee_bits: body.map(|leg| leg.knee_direction.to_array().map(f32::to_bits)),
            ..LegLayout::new(limb, toe, context)
        };
        check_leg(&leg, field, &legs, *hips, context)?;
        legs.push(leg);
    }
    if legs.is_empty() {
        let message = "left_foot and right_foot are both empty; name at least one";
        return Err(SetupError::invalid(None, message));
    }
    Ok(legs)
}

fn check_leg(
    leg: &LegLayout,
    field: Field,
    others: &[LegLayout],
    hips: Option<usize>,
    context: &BindContext,
) -> Result<(), SetupError> {
    let (top, foot) = (leg.limb.top(), leg.limb.end());
    let overlaps = others.iter().any(|other| {
        context.is_above(other.limb.top(), foot) || context.is_above(top, other.limb.end())
    });
    if overlaps || hips.is_some_and(|hips| !context.is_above(hips, top)) {
        return Err(SetupError::NotOnALeg { field, foot: context.name(foot) });
    }
    match leg.toe_joint().filter(|&toe| !context.is_above(foot, toe)) {
        Some(toe) => {
            Err(SetupError::NotAbove { field, bone: context.name(foot), lower: context.name(toe) })
        }
        None => Ok(()),
    }
}

fn mark_front_legs(
    legs: &mut [LegLayout],
    shoulders: usize,
    context: &BindContext,
) -> Result<(), SetupError> {
    legs.iter_mut().for_each(|leg| leg.is_front = context.is_above(shoulders, leg.limb.top()));
    if legs.iter().all(|leg| leg.is_front == legs[0].is_front) {
        let message = format!(
            "{:?} must carry some of the legs and not the others; name the joint above the front legs",
            context.name(shoulders)
        );
        return Err(SetupError::invalid(Some("shoulders"), message));
    }
    Ok(())
}

/// All legs of an animal, if the feet are left at their default names.
fn creature_legs(settings: &FootIk, context: &BindContext) -> Option<Vec<LegLayout>> {
    let roles = [&settings.left_foot, &settings.right_foot].map(|name| HumanBone::from_name(name));
    if !settings.legs.is_empty() || roles != [HumanBone::LeftFoot, HumanBone::RightFoot].map(Some) {
        return None;
    }
    let (model, _) = (context.node_of)(context.bone(&settings.left_foot)?)?;
    let (body, skeleton) = (model.body(), &model.library().skeleton);
    let creature = body.creature()?;
    let rest = skeleton.affine_pose(&skeleton.rest_pose());
    let ahead = |leg: &StandingLeg| rest[leg.foot].position.dot(body.facing.forward.into());
    let middle = creature.legs.iter().map(ahead).sum::<f32>() / creature.legs.len() as f32;
    let carrier = context.bone(&settings.hips).unwrap_or(context.joint);
    let leg = |leg: &StandingLeg| {
        let top = top_of(leg, model, |node| rest[node].position);
        let [top, foot] = [top, leg.foot].map(|node| context.joint_of(model, node, carrier));
        let limb = AnyLimb::new(context, "legs", [Some(top?), None], foot?).ok()?;
        let is_front = creature.legs.len() > 2 && ahead(leg) > middle;
        Some(LegLayout { is_front, ..LegLayout::new(limb, None, context) })
    };
    creature.legs.iter().map(leg).collect()
}

/// The first joint of a leg that swings. A shoulder blade or a half of the pelvis lies more along
/// the body than down it, and would fold the trunk.
fn top_of(leg: &StandingLeg, model: &dyn ModelContext, position: impl Fn(usize) -> Vec3) -> usize {
    let upward = model.library().skeleton.ancestors(leg.foot);
    let between = Vec::from_iter(upward.take_while(|&node| node != leg.root));
    let [_, .., second] = between[..] else { return leg.root };
    let (bone, facing) = (position(second) - position(leg.root), model.body().facing);
    let is_girdle = bone.dot(facing.forward.into()).abs() > bone.dot(facing.up.into()).abs();
    if is_girdle { second } else { leg.root }
}

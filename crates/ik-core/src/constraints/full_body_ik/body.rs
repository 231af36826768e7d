//! What the body of a model says about its root, its feet and its joints.

use std::collections::BTreeMap;

use crate::body::{Humanoid, Part};
use crate::constraint::{BindContext, ModelContext};
use crate::constraints::common::human;
use crate::math::Vec3;
use crate::skeleton::HumanBone;
use crate::solvers::JointParams;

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
pub(super) struct Body {
    pub root: Option<usize>,
    pub feet: Vec<usize>,
    pub head: Option<usize>,
    /// A humanoid's joints, and its limbs from the upper joint to the end.
    pub params: BTreeMap<usize, JointParams>,
    pub limbs: Vec<[usize; 3]>,
    pub trunk: Option<Trunk>,
}

impl Body {
    /// The body of the model that `joint` is of, or is attached to.
    pub fn around(joint: usize, context: &BindContext) -> Self {
        let own = context.path(context.joint, joint).unwrap_or_default();
        let Some((model, _)) = own.into_iter().find_map(context.node_of) else {
            return Self::default();
        };
        let joints = context.joints_by_node(model, Some(context.joint));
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

//! A model's body in a scene or a profile: its corrections, and bones that are named by role.

use std::sync::Arc;

use ik_core::{BodyCorrections, BodyError, HumanBone, Model};

use super::{Models, SceneModel};
use crate::diagnostics::{Cause, Located, Problem, Problems};
use crate::format::{Component, ComponentSet};

impl Models<'_> {
    /// The model with these corrections, of which the first to give a value wins. Entities that ask
    /// for the same share the result. `None` if they do not fit.
    pub fn corrected(
        &mut self,
        base: SceneModel,
        bodies: &[&Located<BodyCorrections>],
        problems: &mut Problems,
    ) -> Option<SceneModel> {
        let wanted =
            bodies.iter().fold(BodyCorrections::default(), |all, body| all.or(&body.value));
        if wanted == *base.model.body_corrections() {
            return Some(base);
        }
        let variants =
            self.cache.models.corrected.entry(Arc::as_ptr(&base.model).addr()).or_default();
        let known = variants.iter().find(|model| *model.body_corrections() == wanted);
        let model = match known {
            Some(model) => model.clone(),
            None => {
                let model = problems.or_push(corrected_copy(&base.model, &wanted, bodies))?;
                variants.push(model.clone());
                model
            }
        };
        Some(SceneModel { model, ..base })
    }
}

/// A copy of `model` with corrections that come from `bodies`. An error points into the first of
/// those that has the value at fault.
pub(crate) fn corrected_copy(
    model: &Model,
    corrections: &BodyCorrections,
    bodies: &[&Located<BodyCorrections>],
) -> Result<Arc<Model>, Problem> {
    let locate = |error: BodyError| {
        let mut entries = bodies.iter().map(|body| body.location.entry(error.field, &error.key));
        let whole = || bodies.first().map(|body| body.location.clone());
        match entries.find_map(|entry| entry).or_else(whole) {
            Some(location) => Problem::at(&location, Cause::Body(error)),
            None => Cause::Body(error).into(),
        }
    };
    let mut model = model.clone();
    model.correct_body(corrections).map_err(locate)?;
    Ok(model.into())
}

/// The role that `name` stands for, if no node of the model has that name.
pub(crate) fn role_named(model: &Model, name: &str) -> Option<HumanBone> {
    HumanBone::from_name(name).filter(|_| model.skeleton().find(name).is_none())
}

/// Gives each `TwoBoneIk` on a hand or foot that is named by its role the rest of that limb, where
/// twist or wrist bones lie in between.
pub(crate) fn with_whole_limbs(mut set: ComponentSet, model: Option<&Model>) -> ComponentSet {
    let Some(model) = model else { return set };
    for (bone, components) in &mut set.bones {
        for component in components {
            if let Component::TwoBoneIk(ik) = &mut component.value
                && ik.upper.is_empty()
                && ik.mid.is_empty()
                && let Some([upper, mid]) = split_limb(model, &bone.value)
            {
                (ik.upper, ik.mid) = (upper.name().into(), mid.name().into());
            }
        }
    }
    set
}

/// The upper and middle roles of the limb that ends at a role name, unless they are simply its
/// grandparent and parent.
fn split_limb(model: &Model, end: &str) -> Option<[HumanBone; 2]> {
    let role = role_named(model, end)?;
    let body = model.body();
    let (end, humanoid) = (body.bone(role)?, body.humanoid.as_ref()?);
    let limb = humanoid.legs().chain(humanoid.arms()).find(|limb| limb.end == end)?;
    let is_split = !limb.is_direct(model.skeleton());
    is_split.then_some([body.role_of(limb.upper)?, body.role_of(limb.mid)?])
}

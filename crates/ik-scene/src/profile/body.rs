//! Gives a character in a game a model that has its profile's body corrections.

use std::sync::{Arc, Mutex, PoisonError, Weak};

use hecs::{Entity, World};
use ik_core::{BodyCorrections, Model};
use ik_world::{ModelInstance, PackedModel};

use crate::diagnostics::{Cause, Located, Problem};
use crate::load::corrected_copy;

/// A character's model before and after a profile corrected it.
#[derive(Clone)]
pub(super) struct CorrectedModel {
    base: Arc<Model>,
    corrected: Arc<Model>,
}

/// The corrected copies that one profile has made, each beside its original. A crowd shares one.
#[derive(Debug, Default)]
pub(super) struct CorrectedModels(Mutex<Vec<[Weak<Model>; 2]>>);

impl CorrectedModels {
    /// The model that a character should have under `body`. `applied` is what its last profile
    /// made, and `current` what it has now.
    pub fn choose(
        &self,
        body: Option<&Located<BodyCorrections>>,
        applied: Option<&CorrectedModel>,
        current: Option<&Arc<Model>>,
    ) -> Result<Option<CorrectedModel>, Problem> {
        let Some(current) = current else {
            let needs = Cause::Needs { what: "`body`", needs: "a character that has a model" };
            return body.map_or(Ok(None), |body| Err(Problem::at(&body.location, needs)));
        };
        // The game may have given the character another model since.
        let applied = applied.filter(|applied| Arc::ptr_eq(&applied.corrected, current));
        let base = applied.map_or(current, |applied| &applied.base);
        let corrected = match body {
            Some(body) => self.corrected(base, current, body)?,
            None => base.clone(),
        };
        Ok(Some(CorrectedModel { base: base.clone(), corrected }))
    }

    fn corrected(
        &self,
        base: &Arc<Model>,
        current: &Arc<Model>,
        body: &Located<BodyCorrections>,
    ) -> Result<Arc<Model>, Problem> {
        let wanted = body.value.or(base.body_corrections());
        if let Some(model) = [current, base].into_iter().find(|m| *m.body_corrections() == wanted) {
            return Ok(model.clone());
        }
        let mut copies = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        copies.retain(|pair| pair.iter().all(|model| model.strong_count() > 0));
        let known = copies.iter().find(|[original, _]| original.as_ptr() == Arc::as_ptr(base));
        if let Some(copy) = known.and_then(|[_, copy]| copy.upgrade()) {
            return Ok(copy);
        }
        let copy = corrected_copy(base, &wanted, &[body])?;
        copies.push([base, &copy].map(Arc::downgrade));
        Ok(copy)
    }
}

impl CorrectedModel {
    pub fn model(&self) -> &Arc<Model> {
        &self.corrected
    }

    /// Puts the corrected model on the character, unless it is there already.
    pub fn install(&self, world: &mut World, character: Entity) {
        let is_other = |model: &Arc<Model>| !Arc::ptr_eq(model, &self.corrected);
        if let Ok(packed) = world.query_one_mut::<&mut PackedModel>(character) {
            if is_other(packed.model()) {
                packed.set_model(&self.corrected);
            }
        } else if let Ok(instance) = world.query_one_mut::<&mut ModelInstance>(character)
            && is_other(instance.model())
        {
            *instance = ModelInstance::new(&self.corrected, instance.nodes().iter().copied());
        }
    }
}

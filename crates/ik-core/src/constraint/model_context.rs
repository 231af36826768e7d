//! What a constraint may ask of the model that its joints come from.

use std::any::Any;
use std::sync::{Arc, Mutex, PoisonError, Weak};

use crate::animation::ModelLookup;
use crate::body::{BodySource, Recognition};

/// A model, which is a later layer, as binding sees it.
pub(crate) trait ModelContext: ModelLookup {
    fn body(&self) -> &Recognition;
    fn body_source(&self) -> BodySource<'_>;
    fn derived(&self) -> &DerivedData;
}

/// Data that constraints have derived from a model. Characters share it for as long as any uses it.
#[derive(Debug, Default)]
pub(crate) struct DerivedData(Mutex<Vec<Weak<dyn Any + Send + Sync>>>);

impl DerivedData {
    /// The value that `is_wanted`, or else a new one from `make`.
    pub fn find_or_make<T: Any + Send + Sync, E>(
        &self,
        is_wanted: impl Fn(&T) -> bool,
        make: impl FnOnce() -> Result<T, E>,
    ) -> Result<Arc<T>, E> {
        let mut values = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        values.retain(|value| value.strong_count() > 0);
        let mut of_type = values.iter().filter_map(|value| value.upgrade()?.downcast::<T>().ok());
        if let Some(found) = of_type.find(|value| is_wanted(value)) {
            return Ok(found);
        }
        let made = Arc::new(make()?);
        values.push(Arc::downgrade(&made) as Weak<dyn Any + Send + Sync>);
        Ok(made)
    }
}

/// A clone starts empty, since its model may be about to change.
impl Clone for DerivedData {
    fn clone(&self) -> Self {
        Self::default()
    }
}

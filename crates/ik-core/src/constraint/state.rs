//! What a constraint carries from frame to frame.

use std::any::Any;
use std::fmt;

use crate::math::lanewise;
use crate::reflect::Record;

/// A scalar solver's state, with its type erased.
pub(crate) trait ConstraintState: Record + Any + Send + Sync {
    fn clone_box(&self) -> Box<dyn ConstraintState>;
}

impl<T: Record + Clone + Any + Send + Sync> ConstraintState for T {
    fn clone_box(&self) -> Box<dyn ConstraintState> {
        Box::new(self.clone())
    }
}

impl Clone for Box<dyn ConstraintState> {
    fn clone(&self) -> Self {
        (**self).clone_box()
    }
}

impl fmt::Debug for dyn ConstraintState {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("ConstraintState")
    }
}

/// A constraint's saved state in its three parts, as a migration receives and returns it.
pub(crate) struct SavedState {
    /// A lane solver's `Memory`, as its numbers in order.
    pub memory: Vec<f32>,
    /// A lane solver's buffer.
    pub buffer: Vec<f32>,
    /// A scalar solver's `State`, as [`Record::save`] wrote it.
    pub scalar: Vec<u8>,
}

lanewise! {
    /// The memory of a lane solver that needs none.
    pub(crate) struct Stateless<F> {
        unused: F,
    }
}

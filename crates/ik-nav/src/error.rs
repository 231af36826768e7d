use ik_core::RangeError;

/// Why there is no navmesh. Sizes are in metres.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say what the fields are")]
pub enum BakeError {
    #[error(transparent)]
    Setting(#[from] RangeError),
    #[error("triangle {0} has a corner that is not finite")]
    NotFinite(usize),
    #[error(
        "a level of {width:.0} by {depth:.0} m is too large for cells of {cell_size} m: it needs \
         a `cell_size` of {needed:.3} or more"
    )]
    #[non_exhaustive]
    TooLarge { width: f32, depth: f32, cell_size: f32, needed: f32 },
    #[error(
        "a level {height:.0} m high is too tall for this body and cell size: the limit is {limit:.0} m"
    )]
    #[non_exhaustive]
    TooTall { height: f32, limit: f32 },
    #[error(
        "cells of {cell_size} m are too fine for this radius: it needs a `cell_size` of {needed:.3} or more"
    )]
    #[non_exhaustive]
    TooFine { cell_size: f32, needed: f32 },
    #[error("too many surfaces lie over one another for cells of {cell_size} m: raise `cell_size`")]
    #[non_exhaustive]
    TooDense { cell_size: f32 },
    #[error("no ground is level, wide and open enough for this body to stand on")]
    NothingWalkable,
    #[error("the level is too intricate ({0}): try another `cell_size`")]
    TooIntricate(String),
}

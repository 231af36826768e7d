use ik_core::RangeError;

/// Why a bake failed. Sizes are in metres.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say what the fields are")]
pub enum BakeError {
    #[error(transparent)]
    Setting(#[from] RangeError),
    #[error("triangle {0} has a corner that is not finite")]
    NotFinite(usize),
    #[error(
        "a level of {width:.0} by {depth:.0} m is too large: cells of {cell_size:.3} m cover \
         {limit:.0} m a side, and `cell_size` can go up to the body's radius"
    )]
    #[non_exhaustive]
    TooLarge { width: f32, depth: f32, cell_size: f32, limit: f32 },
    #[error(
        "the level has too many walls, ledges and surfaces over one another for cells of \
         {cell_size:.3} m: bake less of it, or raise `cell_size` towards the body's radius"
    )]
    #[non_exhaustive]
    TooDense { cell_size: f32 },
    #[error("no ground is level and open enough for this body to stand on")]
    NothingWalkable,
}

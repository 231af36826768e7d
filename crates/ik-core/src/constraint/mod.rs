//! What a constraint is: the traits that a kind implements, and the contexts that they are given.
//!
//! Nothing here names a kind. The built-in kinds are in `constraints`, and `runtime` runs them.

mod bind_context;
mod character;
mod character_settings;
mod custom;
mod error;
mod foot_event;
mod gizmo_context;
mod lane_step;
mod link;
mod model_context;
mod pose_view;
mod result;
mod scalar_view;
mod stage;
mod state;
mod traits;
mod wind;

pub(crate) use bind_context::{BindContext, BodyLeg, DataOnly, InitContext, JointAccess};
pub(crate) use character::{CharacterData, Fall, LinkTarget, SlotData};
pub use character_settings::CharacterSettings;
pub use custom::{CustomConstraint, CustomMeasure, Unit};
pub use error::SetupError;
pub use foot_event::{FootEvent, FootEventKind};
pub(crate) use gizmo_context::GizmoContext;
pub(crate) use lane_step::{LaneInputs, LaneStep};
pub(crate) use link::Source;
pub use link::{Field, Link, Resolved};
pub(crate) use model_context::{DerivedData, ModelContext};
pub(crate) use pose_view::{CustomLayout, CustomLinks};
pub use pose_view::{GizmoView, Joint, PoseView};
pub use result::Reach;
pub(crate) use result::ResultContext;
pub(crate) use scalar_view::{OtherConstraints, ScalarView};
pub use stage::{Order, Run, Stage};
pub(crate) use state::{ConstraintState, SavedState, Stateless};
pub(crate) use traits::{
    BadInput, Bind, Listed, Renumber, RestField, SolveLanes, SolveScalar, WeightGroup,
};
pub use wind::Wind;

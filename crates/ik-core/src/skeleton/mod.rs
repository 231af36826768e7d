//! A model's nodes, their names, and their parts in a body.

mod error;
mod fingers;
mod humanoid;
mod names;
mod nodes;
mod role_names;

pub use error::ModelError;
pub(crate) use error::NameList;
pub(crate) use fingers::find_fingers;
pub use humanoid::HumanBone;
pub(crate) use names::NodeFinder;
pub use nodes::{Node, Skeleton};

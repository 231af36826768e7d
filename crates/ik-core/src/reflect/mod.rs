//! Reflection: from one declaration of a struct's fields come its defaults, setters, access by
//! path, schema, scene-file form and saved bytes.

mod bone_map;
mod containers;
mod error;
mod fields;
mod list_of;
mod lists;
mod macros;
mod primitives;
mod record;
mod schema;
mod settings;
#[cfg(feature = "serde")]
mod text;
mod tree;
mod value;

pub use bone_map::BoneMap;
pub use error::{FieldError, FieldProblem};
pub use fields::{AnyFields, FieldType, Fields, Path, parts_of};
pub(crate) use list_of::list_of;
pub use macros::{named_fields, named_variants};
pub use record::{BadState, Record, record, record_variants, take};
pub(crate) use record::{
    read_numbers, read_versioned, record_lanewise, write_numbers, write_versioned,
};
pub use schema::{FieldInfo, Schema};
pub(crate) use settings::serde_settings;
pub use settings::settings;
#[cfg(feature = "serde")]
pub(crate) use text::{euler, optional_euler};
pub use tree::FieldTree;
pub use value::Value;

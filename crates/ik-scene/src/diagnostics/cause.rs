use std::path::PathBuf;
use std::{fmt, io};

use glam::Vec3;
use ik_core::{BodyError, ClipMismatch, ModelError, Name, RangeError};

use super::{MAX_DEPTH, MAX_SCENE_BYTES, MAX_TEXT_BYTES, VERSION};

/// Maximum number of names that a suggestion lists.
const MAX_NAMES_LISTED: usize = 16;

/// What is wrong with a scene or a profile.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say what the fields are")]
pub enum Cause {
    #[error("cannot read {}: {error}", path.display())]
    Unreadable { path: PathBuf, error: io::Error },
    #[error("{} looks like a model or JSON, not a RON scene or profile", path.display())]
    NotAScene { path: PathBuf },
    #[error("{} is a Git LFS pointer, not the file itself: run `git lfs pull`", path.display())]
    GitLfsPointer { path: PathBuf },
    #[error("{} passes the limit of {} MiB for a scene, a profile or a script", path.display(), MAX_TEXT_BYTES >> 20)]
    FileTooLarge { path: PathBuf },
    #[error("this is not UTF-8 text")]
    NotUtf8,
    #[error("this path contains {}", control_name(*.0))]
    ControlCharacterInPath(char),
    #[error("{message}")]
    Syntax { message: String, help: Option<String> },
    #[error("this file is of version {0}, and this program reads version {VERSION}")]
    NewerVersion(u64),
    #[error("nested too deeply: the limit is {MAX_DEPTH} levels of `children`")]
    TooDeep,
    #[error(
        "the scene would take about {:.1} GB of memory, and the limit is {} GB; use fewer entities, or `packed: true` on models",
        *.0 as f64 / 1e9, MAX_SCENE_BYTES / 1_000_000_000
    )]
    TooMuchMemory(u128),
    #[error("unknown {noun} `{name}`")]
    Unknown { noun: Noun, name: String, known: Vec<Name> },
    #[error("{count} nodes of the model are called `{name}`, and the first is taken")]
    AmbiguousBone { name: String, count: usize, choices: Vec<Name> },
    #[error("the {noun} `{name}` is given twice")]
    Duplicate { noun: Noun, name: String },
    #[error("`{field}` must be a finite number, within ±3.4e38")]
    NotFinite { field: String },
    #[error("`{field}` must be {allowed}")]
    OutOfRange { field: &'static str, allowed: String },
    #[error("{what} needs {needs}")]
    Needs { what: &'static str, needs: &'static str },
    #[error("cannot set `{set}`: {why}")]
    Override { set: String, why: String },
    #[error("`{0}` works only in a scene, and is left out")]
    OnlyInScenes(&'static str),
    #[error(
        "`CustomStep` sets the fields of a step that a game has put here, and there is none; it is left out"
    )]
    NoCustomStep,
    #[cfg(feature = "gltf")]
    #[error(transparent)]
    Model(ik_gltf::Error),
    #[cfg(feature = "gltf")]
    #[error("{0}")]
    ModelLoss(ik_gltf::Warning),
    #[cfg(feature = "fbx")]
    #[error("{}: {error}", path.display())]
    Fbx { path: PathBuf, error: ik_fbx::Error },
    #[cfg(feature = "fbx")]
    #[error("{}: {warning}", path.display())]
    FbxLoss { path: PathBuf, warning: ik_fbx::Warning },
    #[cfg(feature = "bvh")]
    #[error("{}: {error}", path.display())]
    Bvh { path: PathBuf, error: ik_bvh::Error },
    #[cfg(feature = "bvh")]
    #[error("{}: {warning}", path.display())]
    BvhLoss { path: PathBuf, warning: ik_bvh::Warning },
    #[error("{}: this is not a glTF, GLB, VRM, VRMA, FBX or BVH file", path.display())]
    NotAModel { path: PathBuf },
    #[error("{}: this passes the limit of {limit} bytes in a file", path.display())]
    ModelTooLarge { path: PathBuf, limit: usize },
    #[error("the body cannot be corrected: {0}")]
    Body(BodyError),
    #[error("the clip `{clip}` cannot be taken: {error}")]
    ClipUnusable { clip: String, error: ModelError },
    #[error("the clip `{clip}` does not fit: {mismatch}")]
    ClipMismatch { clip: String, mismatch: ClipMismatch },
    #[cfg(feature = "nav")]
    #[error("cannot bake a navmesh: {0}")]
    NavMesh(ik_nav::BakeError),
    #[error("no route from {from:.2} to {to:.2}")]
    NoRoute { from: Vec3, to: Vec3 },
    #[error("{0}, so this stands still")]
    Halted(RangeError),
    #[error("these events reach no script")]
    NoScript,
    #[error("the script does not handle the event `{0}`")]
    UnhandledEvent(Name),
    #[error("this track cannot be played: {0}")]
    Track(ik_world::ControlError),
    #[error("this track keys nothing: {0}")]
    TrackIdle(ik_world::ControlError),
    #[error("the script failed: {0}")]
    Script(String),
    #[error("{0}")]
    LimitFailed(String),
    #[error("{0}")]
    Edit(String),
    #[error("{0}")]
    Runtime(Box<ik_world::Diagnostic>),
}

/// The kind of thing that a name in a scene refers to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Noun {
    Field,
    Component,
    Shape,
    Variant,
    Builtin,
    Bone,
    Socket,
    Clip,
    Entity,
    Measure,
}

impl Cause {
    /// The error for a `name` that is not among `known`.
    pub fn unknown<'a>(noun: Noun, name: &str, known: impl IntoIterator<Item = &'a str>) -> Self {
        Self::Unknown {
            noun,
            name: name.into(),
            known: known.into_iter().map(Name::from).collect(),
        }
    }

    pub(crate) fn out_of_range(field: &'static str, allowed: impl Into<String>) -> Self {
        Self::OutOfRange { field, allowed: allowed.into() }
    }

    /// The likely fix.
    pub fn help(&self) -> Option<String> {
        let help = match self {
            Self::Unknown { noun, name, known } => return suggestion(*noun, name, known),
            Self::Syntax { help, .. } => return help.clone(),
            Self::AmbiguousBone { choices, .. } => {
                return Some(format!("write {}", quoted(choices, " or ")));
            }
            Self::ControlCharacterInPath(character) => {
                let escape = if *character == '\0' {
                    "\\0".into()
                } else {
                    character.escape_default().to_string()
                };
                let name = control_name(*character);
                return Some(format!(
                    "`{escape}` in a RON string is {name}: write `/` or `\\\\` between folders"
                ));
            }
            Self::NotAScene { .. } => {
                "a scene names its models: `Scene(entities: [(model: \"hero.glb\")])`"
            }
            Self::UnhandledEvent(name) => return Some(format!("define `function on_{name}()`")),
            Self::NoScript => "put a `Script` on the same entity",
            Self::NoRoute { .. } => {
                "a route needs static colliders that suit the `Mover`'s size, step and slope"
            }
            Self::NotUtf8 => "save the file as UTF-8",
            Self::NewerVersion(_) => "a newer release may read it",
            Self::Duplicate { noun: Noun::Component, .. } => {
                "an entity holds one of each; put the other on a child"
            }
            _ => return None,
        };
        Some(help.into())
    }

    pub(super) fn is_error(&self) -> bool {
        use Noun::{Bone, Clip, Entity, Socket};
        match self {
            #[cfg(feature = "gltf")]
            Self::ModelLoss(_) => false,
            #[cfg(feature = "fbx")]
            Self::FbxLoss { .. } => false,
            #[cfg(feature = "bvh")]
            Self::BvhLoss { .. } => false,
            Self::Runtime(_) | Self::OnlyInScenes(_) | Self::ClipMismatch { .. } => false,
            Self::NoCustomStep | Self::NoScript | Self::UnhandledEvent(_) | Self::TrackIdle(_) => {
                false
            }
            Self::NoRoute { .. } | Self::Halted(_) | Self::AmbiguousBone { .. } => false,
            Self::Unknown { noun: Bone | Socket | Clip | Entity, .. } => false,
            _ => true,
        }
    }
}

impl From<RangeError> for Cause {
    fn from(RangeError { field, allowed, .. }: RangeError) -> Self {
        Self::out_of_range(field, format!("from {} to {}", allowed.start(), allowed.end()))
    }
}

fn control_name(character: char) -> &'static str {
    match character {
        '\t' => "a tab",
        '\n' => "a newline",
        '\r' => "a carriage return",
        _ => "a control character",
    }
}

fn quoted(names: &[Name], separator: &str) -> String {
    names.iter().map(|name| format!("`{name}`")).collect::<Vec<_>>().join(separator)
}

fn suggestion(noun: Noun, name: &str, known: &[Name]) -> Option<String> {
    let near = Name::suggest(name, known);
    if !near.is_empty() {
        return Some(format!("did you mean {}?", quoted(&near, " or ")));
    }
    match (noun, known.len()) {
        (Noun::Bone | Noun::Socket | Noun::Clip, count) if count > MAX_NAMES_LISTED => {
            Some(format!("`ik inspect` lists the model's {count} names"))
        }
        (Noun::Clip, 0) => Some("the model has no clips".into()),
        (Noun::Entity, _) | (_, 0) => None,
        _ => Some(format!("the choices are {}", quoted(known, ", "))),
    }
}

impl fmt::Display for Noun {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::Field => "field",
            Self::Component => "component",
            Self::Shape => "shape",
            Self::Variant => "variant",
            Self::Builtin => "built-in model",
            Self::Bone => "bone",
            Self::Socket => "socket",
            Self::Clip => "clip",
            Self::Entity => "entity",
            Self::Measure => "measure",
        })
    }
}

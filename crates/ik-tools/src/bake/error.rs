//! Errors and warnings of a bake.

use std::fmt;
use std::path::PathBuf;

use ik_core::{ModelError, Name};

/// The maximum number of characters to list in a message.
const MAX_LISTED: usize = 16;

/// The reason that a bake failed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say what the fields are")]
pub enum BakeError {
    #[error("the scene has nothing to bake: no entity has a model or children")]
    NoCharacter,
    #[error("the scene has several characters: {}", listed(choices))]
    SeveralCharacters { choices: Vec<(usize, Name)> },
    #[error("several entities are called {name:?}; the characters are {}", listed(choices))]
    AmbiguousCharacter { name: String, choices: Vec<(usize, Name)> },
    #[error("the scene has no character {name:?}; it has {}", listed(choices))]
    UnknownCharacter { name: String, choices: Vec<(usize, Name)> },
    #[error("there is no copy {copy}: the last in any crowd is {last}")]
    NoSuchCopy { copy: usize, last: usize },
    #[error("the clip is too long: this character's limit is {max_frames} frames")]
    TooLong { max_frames: u64 },
    #[error("the transform of {node:?} is not finite at {time:.3} s")]
    NotFinite { node: Name, time: f64 },
    #[error("{0:?} has no solved transform: load the scene with `Options::solved_transforms`")]
    NotSolved(Name),
    #[error("{} has changed since the scene was loaded", .0.display())]
    SourceChanged(PathBuf),
    #[error(transparent)]
    Model(#[from] ModelError),
    #[error(transparent)]
    Gltf(#[from] ik_gltf::Error),
}

/// A difference between the GLB and the scene.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say what the fields are")]
pub enum BakeWarning {
    #[error("{0}")]
    Source(ik_gltf::Warning),
    #[error("{} hangs on the character, so it is written in plain colours, without its textures, morph targets or clips", .0.display())]
    PlainModel(PathBuf),
    #[error(
        "the clip holds the springs' motion, so they are taken out of the VRM; \
         to have a viewer swing them instead, bake with `springs: false`"
    )]
    SpringsBaked,
    #[error("the character's parents shear it at {time:.3} s, and the clip cannot hold shear")]
    Shear { time: f64 },
}

/// Formats a list of characters, each with the number that selects it.
fn listed(choices: &[(usize, Name)]) -> impl fmt::Display {
    fmt::from_fn(move |f| {
        for (index, (number, name)) in choices.iter().take(MAX_LISTED).enumerate() {
            write!(f, "{}#{number} {name:?}", if index == 0 { "" } else { ", " })?;
        }
        match choices.len() {
            0 => f.write_str("none"),
            1..=MAX_LISTED => Ok(()),
            count => write!(f, " and {} more", count - MAX_LISTED),
        }
    })
}

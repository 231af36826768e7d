//! Faults that cost a part of a model, and not all of it.

use std::fmt;

use crate::Error;

/// A fault that the import went on past. It displays as one line.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Warning {
    /// What the model lacks because of it.
    pub loss: Loss,
    /// The file, the place and the cause.
    pub reason: Error,
}

/// What a model lacks that its file has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Loss {
    /// A mesh, or one primitive of it.
    Mesh,
    /// A mesh's colour: it is white.
    Color,
    /// The part of a node's matrix that is no translation, rotation or scale.
    Shear,
    /// Whatever a required extension would have changed.
    Extension,
    /// An entry of VRM's humanoid map, or all of them.
    HumanBone,
    /// A spring chain, or all of them.
    Spring,
    /// A spring collider or a group of them, for one chain or for all.
    SpringCollider,
    /// In an export, a buffer or an image: the GLB only names it, as the source did.
    Attachment,
    /// In an export, the morph weights that a clip drives.
    MorphWeights,
}

impl Loss {
    pub(crate) fn because(self, reason: Error) -> Warning {
        Warning { loss: self, reason }
    }
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let outcome = match self.loss {
            Loss::Mesh => "the mesh is left out",
            Loss::Color => "the mesh is white",
            Loss::Shear => "the shear is dropped",
            Loss::Extension => "the file is read without it",
            Loss::HumanBone => "the humanoid map is read without it",
            Loss::Spring => "those bones do not swing",
            Loss::SpringCollider => "springs do not collide with it",
            Loss::Attachment => "it is not embedded",
            Loss::MorphWeights => "the clip's morph weights are not read",
        };
        write!(f, "{}; {outcome}", self.reason)
    }
}

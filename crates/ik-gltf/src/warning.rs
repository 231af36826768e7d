//! Problems that drop part of a model, but not all of it.

use std::fmt;
use std::path::Path;

use crate::Error;

/// A problem that did not stop the import. It displays as one line.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Warning {
    /// What the model lacks because of it.
    pub loss: Loss,
    /// The file, the JSON path and the cause.
    pub reason: Error,
}

/// The part of a file that a model lacks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Loss {
    /// A mesh, or one primitive of it.
    Mesh,
    /// A mesh's colour: it is white.
    Color,
    /// The shear in a node's matrix.
    Shear,
    /// Whatever a required extension would have changed.
    Extension,
    /// An entry of VRM's humanoid map, or all of them.
    HumanBone,
    /// A spring chain, or all of them.
    Spring,
    /// A spring collider or a group of them, for one chain or for all.
    SpringCollider,
    /// In an export, a buffer or an image: the GLB only refers to it, as the source did.
    Attachment,
    /// The choice of a default scene: the meshes of all nodes are read.
    Scene,
    /// A channel of a clip, which is not played.
    Channel,
    /// In an export, what one channel of a clip does to morph weights, a material or the like.
    Property,
    /// A VRM node constraint, or all those past the limit.
    NodeConstraint,
    /// A mesh's texture.
    Texture,
}

impl Loss {
    pub(crate) fn because(self, reason: Error) -> Warning {
        Warning { loss: self, reason }
    }
}

impl Warning {
    pub(crate) fn set_file(&mut self, file: &Path) {
        self.reason.file = Some(file.into());
    }
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let outcome = match self.loss {
            Loss::Mesh => "the mesh is left out",
            Loss::Color => "the mesh is white",
            Loss::Texture => "the mesh has no texture",
            Loss::Shear => "the shear is dropped",
            Loss::Extension => "the file is read without it",
            Loss::HumanBone => "the humanoid map is read without it",
            Loss::Spring => "those bones do not swing",
            Loss::SpringCollider => "springs do not collide with it",
            Loss::NodeConstraint => "the node is not constrained",
            Loss::Attachment => "it is not embedded",
            Loss::Scene => "the meshes of all nodes are used",
            Loss::Channel => "the clip plays without that channel",
            Loss::Property => "the new clip does not animate it",
        };
        write!(f, "{}; {outcome}", self.reason)
    }
}

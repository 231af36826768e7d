//! Tells clothes and hair from people. A garment has a humanoid's skeleton, but its meshes cover
//! only some of that body.

use ik_core::{HumanBone, Mesh, Model};

/// Enough to meet any limb, whose vertices are mostly consecutive.
const MAX_SAMPLED_VERTICES: usize = 1024;

/// The regions of a humanoid that have vertices.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Coverage {
    pub head: bool,
    arms: bool,
    legs: bool,
}

impl Coverage {
    /// `None` unless the model has most of the bones of `wearer` by name, and a skinned mesh.
    pub fn of(model: &Model, wearer: &Model) -> Option<Self> {
        use HumanBone::{Head, LeftLowerLeg, LeftUpperArm, RightLowerLeg, RightUpperArm};
        let (body, skeleton) = (wearer.body(), model.skeleton());
        let shared = || body.roles().filter_map(|(_, bone)| same_bone(model, wearer, bone));
        let is_skinned = model.meshes().iter().any(|mesh| mesh.skin.is_some());
        if !is_skinned || body.humanoid.is_none() || 2 * shared().count() <= body.roles().count() {
            return None;
        }
        let mut has_vertices = vec![false; skeleton.nodes().len()];
        for node in model.meshes().iter().flat_map(|mesh| sampled_nodes(model, mesh)) {
            if !std::mem::replace(&mut has_vertices[node], true) {
                skeleton.ancestors(node).for_each(|above| has_vertices[above] = true);
            }
        }
        // No garment can be missing what its wearer lacks.
        let covers = |roles: &[HumanBone]| {
            let bones = || roles.iter().filter_map(|&role| body.bone(role));
            let mut own = bones().filter_map(|bone| same_bone(model, wearer, bone));
            bones().next().is_none() || own.any(|node| has_vertices[node])
        };
        Some(Self {
            head: covers(&[Head]),
            arms: covers(&[LeftUpperArm, RightUpperArm]),
            legs: covers(&[LeftLowerLeg, RightLowerLeg]),
        })
    }

    pub fn union(self, other: Self) -> Self {
        Self {
            head: self.head || other.head,
            arms: self.arms || other.arms,
            legs: self.legs || other.legs,
        }
    }

    pub fn has_limbs(self) -> bool {
        self.arms && self.legs
    }
}

/// Whether a model has a humanoid's skeleton, with both legs.
pub(super) fn is_humanoid(model: &Model) -> bool {
    model.body().humanoid.is_some() && model.body().soles.len() >= 2
}

/// Whether a model has a copy of any of the wearer's main bones, as hair has of the head.
pub(super) fn shares_a_bone(model: &Model, wearer: &Model) -> bool {
    wearer.body().roles().any(|(_, bone)| same_bone(model, wearer, bone).is_some())
}

/// The node of `model` that has the name of a bone of `wearer`.
fn same_bone(model: &Model, wearer: &Model, bone: usize) -> Option<usize> {
    let name = &wearer.skeleton().nodes()[bone].name;
    // `find_node` also finds roles, which any two humanoids share.
    model
        .find_node(name)
        .filter(|&node| model.skeleton().nodes()[node].name.answers_to(name).is_some())
}

/// The node that has the most weight on each of a sample of the mesh's vertices.
fn sampled_nodes<'m>(model: &'m Model, mesh: &'m Mesh) -> impl Iterator<Item = usize> + 'm {
    let joints = mesh.skin.map_or(&[][..], |skin| model.skins()[skin].joints());
    let sample = mesh.influences.iter().step_by(mesh.influences.len() / MAX_SAMPLED_VERTICES + 1);
    let skinned = sample.filter_map(|influence| {
        let weighted = influence.joints.into_iter().zip(influence.weights);
        let (joint, _) = weighted.max_by(|a, b| a.1.total_cmp(&b.1))?;
        joints.get(usize::from(joint)).copied()
    });
    skinned.chain(mesh.skin.is_none().then_some(mesh.node))
}

//! The mannequin's body in other builds, with other bone names and no clips, to retarget onto.

use glam::{Affine3A, Vec3, vec3};
use ik_core::{HumanBone, Model, ModelError, Node, Skeleton, Skin, Transform};

use crate::mannequin;

/// How a body differs from the mannequin's.
struct Build {
    /// The scale of each bone and of those under it, in the mannequin's T-pose. A role on the left
    /// stands for both sides.
    scales: &'static [(HumanBone, Vec3)],
    /// The cosine and the sine of the angle by which the arms hang.
    arm_drop: (f32, f32),
    /// The name of a joint, from its role and its index.
    name: fn(Option<HumanBone>, usize) -> String,
}

/// A short, wide body with a large head and long arms. It rests in an A-pose, and its bones are
/// only numbered.
pub fn stocky() -> Model {
    use HumanBone::*;
    const SCALES: &[(HumanBone, Vec3)] = &[
        (Hips, vec3(1.5, 0.85, 1.6)),
        (Neck, vec3(1.5, 0.5, 1.5)),
        (Head, vec3(1.9, 1.7, 1.8)),
        (LeftUpperLeg, vec3(1.5, 0.5, 1.5)),
        (LeftLowerLeg, vec3(1.5, 0.42, 1.5)),
        (LeftFoot, vec3(1.5, 1.1, 1.15)),
        (LeftUpperArm, vec3(0.85, 1.6, 1.6)),
        (LeftHand, vec3(1.2, 1.5, 1.5)),
    ];
    let name = |_, index| format!("joint{index}");
    Build { scales: SCALES, arm_drop: (0.8, 0.6), name }
        .model()
        .expect("its joints are the mannequin's")
}

/// A tall, thin body with long shins and a small head. Its bones are named after their roles.
pub fn lanky() -> Model {
    use HumanBone::*;
    const SCALES: &[(HumanBone, Vec3)] = &[
        (Hips, vec3(0.8, 1.0, 0.75)),
        (Neck, vec3(0.7, 2.0, 0.7)),
        (Head, vec3(0.85, 0.9, 0.85)),
        (LeftUpperLeg, vec3(0.7, 1.25, 0.7)),
        (LeftLowerLeg, vec3(0.7, 1.6, 0.7)),
        (LeftFoot, vec3(0.85, 1.0, 1.25)),
        (LeftUpperArm, vec3(1.45, 0.7, 0.7)),
        (LeftHand, vec3(1.3, 0.8, 0.9)),
    ];
    let name = |role: Option<HumanBone>, index| {
        role.map_or(format!("End{index}"), |role| role.name().into())
    };
    Build { scales: SCALES, arm_drop: (1.0, 0.0), name }
        .model()
        .expect("its joints are the mannequin's")
}

/// How one joint reshapes what it carries.
#[derive(Clone, Copy)]
struct Warp {
    from: Vec3,
    to: Vec3,
    scale: Vec3,
    /// The cosine and the sine of a rotation about +Z.
    turn: (f32, f32),
}

impl Warp {
    fn rotate(&self, v: Vec3) -> Vec3 {
        let (cos, sin) = self.turn;
        vec3(v.x * cos - v.y * sin, v.x * sin + v.y * cos, v.z)
    }

    fn point(&self, point: Vec3) -> Vec3 {
        self.to + self.rotate((point - self.from) * self.scale)
    }

    fn normal(&self, normal: Vec3) -> Vec3 {
        self.rotate(normal / self.scale)
    }
}

impl Build {
    fn model(&self) -> Result<Model, ModelError> {
        let original = mannequin();
        let nodes = original.skeleton().nodes();
        let roles = Vec::from_iter((0..nodes.len()).map(|node| original.body().role_of(node)));
        let mut warps = self.warps(&original, &roles);
        let floor = original.body().soles.first().map_or(0.0, |sole| {
            let ankle = warps[sole.ankle];
            ankle.point(ankle.from.with_y(0.0)).y
        });
        warps.iter_mut().for_each(|warp| warp.to.y -= floor);

        let node = |index: usize| {
            let parent = nodes[index].parent;
            let offset = warps[index].to - parent.map_or(Vec3::ZERO, |parent| warps[parent].to);
            Node::new((self.name)(roles[index], index), parent, Transform::at(offset))
        };
        let mut model = Model::new(Skeleton::new((0..nodes.len()).map(node).collect())?);
        model.add_skin(Skin::new(
            warps.iter().map(|warp| Affine3A::from_translation(-warp.to)).enumerate(),
        ))?;
        for mut mesh in original.meshes().iter().cloned() {
            for (vertex, influence) in mesh.influences.iter().enumerate() {
                let blend = |warped: &dyn Fn(&Warp) -> Vec3| -> Vec3 {
                    let weights = influence.joints.into_iter().zip(influence.weights);
                    weights.map(|(joint, weight)| warped(&warps[usize::from(joint)]) * weight).sum()
                };
                let (position, normal) = (mesh.positions[vertex], mesh.normals[vertex]);
                mesh.positions[vertex] = blend(&|warp| warp.point(position));
                mesh.normals[vertex] = blend(&|warp| warp.normal(normal)).normalize_or(normal);
            }
            model.add_mesh(mesh)?;
        }
        Ok(model)
    }

    /// The mannequin's joints come parents first, and none is rotated at rest.
    fn warps(&self, original: &Model, roles: &[Option<HumanBone>]) -> Vec<Warp> {
        let root = Warp { from: Vec3::ZERO, to: Vec3::ZERO, scale: Vec3::ONE, turn: (1.0, 0.0) };
        let mut warps = Vec::new();
        for (node, &role) in original.skeleton().nodes().iter().zip(roles) {
            let parent = node.parent.map_or(root, |parent| warps[parent]);
            let from = parent.from + node.rest.translation;
            let own = self
                .scales
                .iter()
                .find(|(left, _)| [Some(*left), Some(left.mirrored())].contains(&role));
            let (cos, sin) = self.arm_drop;
            let turn = match role {
                Some(HumanBone::LeftUpperArm) => (cos, -sin),
                Some(HumanBone::RightUpperArm) => (cos, sin),
                _ => parent.turn,
            };
            warps.push(Warp {
                from,
                to: parent.point(from),
                scale: own.map_or(parent.scale, |own| own.1),
                turn,
            });
        }
        warps
    }
}

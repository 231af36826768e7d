//! Rigs to recognise, made by changing the mannequin's.

use glam::{Affine3A, Quat, Vec3, vec3};
use ik_core::{Influence, Mesh, Model, Node, Skeleton, Skin, Transform};
use ik_tools::recognise::{Recognition, recognise};

/// Joints with their model-space positions, parents first. Each keeps its name in the mannequin as
/// a tag, even if it is renamed.
#[derive(Clone)]
pub struct Rig(pub Vec<Joint>);

#[derive(Clone)]
pub struct Joint {
    pub tag: String,
    pub name: String,
    pub parent: Option<String>,
    pub at: Vec3,
    pub axes: Quat,
    pub deforms: bool,
}

impl Rig {
    pub fn mannequin() -> Self {
        Self::of(&ik_samples::mannequin())
    }

    pub fn of(model: &Model) -> Self {
        let (nodes, rest) = (model.skeleton().nodes(), model.skeleton().model_pose(&[]));
        let mut rig = Self(Vec::new());
        for (node, rest) in nodes.iter().zip(rest) {
            let parent = node.parent.map(|parent| nodes[parent].name.as_str());
            rig.add(&node.name, parent, rest.translation.into()).deforms =
                !node.name.ends_with("End");
        }
        rig
    }

    pub fn add(&mut self, tag: &str, parent: Option<&str>, at: Vec3) -> &mut Joint {
        let (tag, name, parent) = (tag.into(), tag.into(), parent.map(Into::into));
        self.0.push(Joint { tag, name, parent, at, axes: Quat::IDENTITY, deforms: true });
        self.0.last_mut().unwrap()
    }

    /// A chain of `count` joints, `step` apart.
    pub fn chain(&mut self, tag: &str, parent: &str, start: Vec3, step: Vec3, count: usize) {
        let mut parent = parent.to_owned();
        for link in 0..count {
            parent = self
                .add(&format!("{tag}{link}"), Some(&parent), start + step * link as f32)
                .tag
                .clone();
        }
    }

    pub fn index(&self, tag: &str) -> usize {
        self.0.iter().position(|joint| joint.tag == tag).expect(tag)
    }

    pub fn joint(&mut self, tag: &str) -> &mut Joint {
        let index = self.index(tag);
        &mut self.0[index]
    }

    fn is_under(&self, joint: &Joint, tag: &str) -> bool {
        let parent = joint.parent.as_ref().map(|parent| &self.0[self.index(parent)]);
        joint.tag == tag || parent.is_some_and(|parent| self.is_under(parent, tag))
    }

    pub fn cut(&mut self, tag: &str) {
        let whole = self.clone();
        self.0.retain(|joint| !whole.is_under(joint, tag));
    }

    /// Removes what is under a joint.
    pub fn cut_below(&mut self, tag: &str) {
        let whole = self.clone();
        self.0.retain(|joint| joint.tag == tag || !whole.is_under(joint, tag));
    }

    /// Removes a joint, and hangs its children on its parent.
    pub fn bridge(&mut self, tag: &str) {
        let removed = self.0.remove(self.index(tag));
        let children = self.0.iter_mut().filter(|joint| joint.parent.as_deref() == Some(tag));
        children.for_each(|joint| joint.parent.clone_from(&removed.parent));
    }

    /// Moves a joint and its descendants.
    pub fn shift(&mut self, tag: &str, by: Vec3) {
        let whole = self.clone();
        self.0
            .iter_mut()
            .filter(|joint| whole.is_under(joint, tag))
            .for_each(|joint| joint.at += by);
    }

    /// Rotates a joint and its descendants.
    pub fn rotate(&mut self, tag: &str, rotation: Quat) {
        let (whole, pivot) = (self.clone(), self.joint(tag).at);
        for joint in self.0.iter_mut().filter(|joint| whole.is_under(joint, tag)) {
            (joint.at, joint.axes) = (pivot + rotation * (joint.at - pivot), rotation * joint.axes);
        }
    }

    /// Puts a twist joint half-way between a joint and its parent, on both sides.
    pub fn twist_above(&mut self, tag: &str) {
        for tag in sides(tag) {
            let parent = self.joint(&tag).parent.clone().unwrap();
            let (twist, at) =
                (format!("{parent}Twist"), self.joint(&parent).at.midpoint(self.joint(&tag).at));
            self.add(&twist, Some(&parent), at);
            self.joint(&tag).parent = Some(twist);
        }
    }

    /// Gives the bones meaningless names and random axes.
    pub fn scramble(&mut self, random: &mut fastrand::Rng) {
        random.shuffle(&mut self.0);
        for (index, joint) in self.0.iter_mut().enumerate() {
            let parts = [(); 4].map(|()| random.f32() - 0.5);
            (joint.name, joint.axes) = (format!("n{index}"), Quat::from_array(parts).normalize());
        }
    }

    pub fn nodes(&self) -> Vec<Node> {
        let node = |joint: &Joint| {
            let parent = joint.parent.as_ref().map(|parent| self.index(parent));
            let (origin, axes) = parent.map_or((Vec3::ZERO, Quat::IDENTITY), |parent| {
                (self.0[parent].at, self.0[parent].axes)
            });
            let rest = Transform::at(axes.inverse() * (joint.at - origin));
            Node::new(joint.name.as_str(), parent, rest.with_rotation(axes.inverse() * joint.axes))
        };
        self.0.iter().map(node).collect()
    }

    /// With a vertex on each joint that deforms, and a few more on the head.
    pub fn model(&self) -> Model {
        let mut model = Model::new(Skeleton::new(self.nodes()).unwrap());
        let binds =
            model.skeleton().model_pose(&[]).into_iter().map(|rest: Affine3A| rest.inverse());
        let mut mesh = Mesh::new(model.skeleton().parent_first()[0], Vec::new(), Vec::new());
        mesh.skin = Some(model.add_skin(Skin::new(binds.enumerate())).unwrap());
        for (index, joint) in self.0.iter().enumerate().filter(|(_, joint)| joint.deforms) {
            for _ in 0..if joint.tag == "Head" { 3 } else { 1 } {
                mesh.positions.push(joint.at);
                mesh.influences.push(Influence { joints: [index as u16; 4], weights: [0.25; 4] });
            }
        }
        model.add_mesh(mesh).unwrap();
        model
    }

    pub fn recognise(&self) -> Recognition {
        recognise(&self.model())
    }

    /// Fails unless all that was found is what the tags say.
    #[track_caller]
    pub fn assert_matches_tags(&self, found: &Recognition) {
        let body = found.humanoid.as_ref().unwrap_or_else(|| panic!("{:?}", found.gaps));
        let tag = |node: usize| self.0[node].tag.as_str();
        let limbs = [body.left_leg, body.right_leg, body.left_arm, body.right_arm];
        let limbs = limbs.map(|limb| limb.map(|limb| [limb.upper, limb.mid, limb.end].map(tag)));
        let expected = [
            ["LeftUpLeg", "LeftLeg", "LeftFoot"],
            ["RightUpLeg", "RightLeg", "RightFoot"],
            ["LeftArm", "LeftForeArm", "LeftHand"],
            ["RightArm", "RightForeArm", "RightHand"],
        ];
        assert_eq!(limbs, expected.map(Some));
        assert_eq!(body.hips.map(tag), Some("Hips"));
        assert_eq!(found.head.map(|head| tag(head.bone)), Some("Head"));
        assert_eq!(found.gaps, []);
    }
}

pub fn sides(tag: &str) -> [String; 2] {
    ["Left", "Right"].map(|side| format!("{side}{tag}"))
}

pub fn mirrored(left: Vec3) -> [Vec3; 2] {
    [left, left * vec3(-1.0, 1.0, 1.0)]
}

/// A name with `Left` and `Right` swapped.
pub fn other_side(name: &str) -> String {
    if name.contains("Left") {
        name.replace("Left", "Right")
    } else {
        name.replace("Right", "Left")
    }
}

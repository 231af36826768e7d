//! A body with a rifle, whose bones have arbitrary axes.

use fastrand::Rng;
use ik_core::weapon::{Layers, WeaponInput};
use ik_core::{NoPhysics, Node, Skeleton, Transform, WeaponRig};

use super::*;

/// A soldier's skeleton, with the weapon's bone under `holder`.
pub fn soldier_skeleton(holder: &str) -> Skeleton {
    let rows = [
        ("Root", "", [0.0, 0.0, 0.0]),
        ("Hips", "Root", [0.0, 1.0, 0.0]),
        ("Spine", "Hips", [0.0, 1.1, 0.0]),
        ("Spine1", "Spine", [0.0, 1.2, 0.0]),
        ("Spine2", "Spine1", [0.0, 1.3, 0.0]),
        ("Head", "Spine2", [0.0, 1.6, 0.0]),
        ("Camera", "Head", [0.0, 1.68, 0.1]),
        ("RightArm", "Spine2", [-0.18, 1.45, -0.05]),
        ("RightElbow", "RightArm", [-0.3, 1.2, 0.1]),
        ("RightHand", "RightElbow", [-0.14, 1.4, 0.26]),
        ("LeftArm", "Spine2", [0.16, 1.45, 0.1]),
        ("LeftArmTwist", "LeftArm", [0.16, 1.33, 0.2]),
        ("LeftElbow", "LeftArmTwist", [0.16, 1.2, 0.3]),
        ("LeftTwist", "LeftElbow", [0.05, 1.3, 0.37]),
        ("LeftHand", "LeftTwist", [-0.06, 1.4, 0.44]),
        ("RightThigh", "Hips", [-0.1, 0.95, 0.0]),
        ("RightKnee", "RightThigh", [-0.1, 0.5, 0.03]),
        ("RightFoot", "RightKnee", [-0.1, 0.08, 0.0]),
        ("LeftThigh", "Hips", [0.1, 0.95, 0.0]),
        ("LeftKnee", "LeftThigh", [0.1, 0.5, 0.03]),
        ("LeftFoot", "LeftKnee", [0.1, 0.08, 0.0]),
        ("Weapon", holder, [-0.12, 1.42, 0.3]),
        ("Sight", "Weapon", [-0.12, 1.55, 0.32]),
        ("Scope", "Weapon", [-0.15, 1.56, 0.3]),
        ("Grip", "Weapon", [-0.08, 1.43, 0.47]),
        ("Muzzle", "Weapon", [-0.12, 1.5, 0.9]),
    ];
    let (mut rng, mut worlds, mut nodes) = (Rng::with_seed(7), Vec::<Affine3A>::new(), Vec::new());
    for (name, parent, position) in rows {
        let rotation = match name {
            "Root" | "Camera" | "Weapon" | "Sight" | "Muzzle" => Quat::IDENTITY,
            "Scope" => turn(Vec3::Z, 30.0),
            _ => rng.rotation(),
        };
        let parent = rows.iter().position(|row| row.0 == parent);
        let world = Affine3A::from_rotation_translation(rotation, position.into());
        let local = parent.map_or(world, |parent| worlds[parent].inverse() * world);
        let (_, rotation, translation) = local.to_scale_rotation_translation();
        worlds.push(world);
        nodes.push(Node::new(name, parent, Transform::at(translation).with_rotation(rotation)));
    }
    Skeleton::new(nodes).unwrap()
}

pub fn weapon_rig(layers: Layers) -> WeaponRig {
    let mut rig = WeaponRig::new().layers(layers);
    (rig.bones.left_arm.mid, rig.bones.left_arm.upper) = ("LeftElbow".into(), "LeftArm".into());
    rig.weapons[0].sights.push("Scope".into());
    rig.weapons[0].pivot = vec3(0.0, 0.03, 0.06);
    rig
}

pub fn soldier(rig: WeaponRig) -> Puppet {
    Puppet::new(&soldier_skeleton("RightHand"), "Root", rig)
}

impl Puppet {
    pub fn rig(&mut self) -> &mut WeaponRig {
        self.settings()
    }

    pub fn input(&mut self) -> &mut WeaponInput {
        &mut self.rig().input
    }

    /// One bone's transform in another's space.
    pub fn seen_from(&self, space: &str, bone: &str) -> Affine3A {
        self.world(space).inverse() * self.world(bone)
    }

    pub fn wait(&mut self, seconds: f32) {
        (0..(seconds * 60.0).round() as u32).for_each(|_| self.step_on(&NoPhysics, DT));
    }
}

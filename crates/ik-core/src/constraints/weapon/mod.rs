//! A first-person weapon rig: procedural layers move the weapon, and the hands follow by IK.
//!
//! A [`WeaponRig`] copies the animation into IK targets, lets a stack of [`Layers`] move them, and
//! solves the limbs to reach them. To add a layer of your own, implement [`WeaponLayer`].

mod bind;
mod equip;
mod layers;
mod retarget;
mod solve;
mod space;
mod stack;
mod view;

use glam::{Affine3A, Vec3};
pub use layers::{
    Aim, Collision, Hands, KeyedMotion, Locomotion, Look, Motion, MotionKey, Offset, Recoil, Sway,
    WeaponLayer,
};
pub use stack::{CustomLayer, LayerKind, Layers};
pub use view::{LimbEnd, WeaponView};

use crate::animation::ClipRef;
use crate::query::Name;
use crate::reflect::serde_settings;

serde_settings! {
    /// Moves a weapon on top of any clip, and keeps the hands on it. Add it to the character's
    /// root, whose +Z must be forward and +Y up.
    ///
    /// Each frame has three steps:
    ///
    /// - The spine is steadied by `graph_weight` and turned by `spine_offset`. The *master* target
    ///   copies the weapon's bone, turned by `rotation_offset` and moved to `pivot`. The hands'
    ///   targets ride on the master, and the master rides on the head.
    /// - The layers move those targets, and IK puts the hands and feet on them.
    /// - The weapon's bone is set from the master.
    ///
    /// A game may yaw the root and leave the input's `look.y` at 0, since sway counts both. Sway
    /// and recoil are the same at any frame rate.
    pub struct WeaponRig {
        /// What the player is doing.
        input: WeaponInput = WeaponInput::new(),
        /// The weapons that [`WeaponInput::equip`] chooses from. There must be at least one.
        weapons: Vec<Weapon> as impl Into<Vec<Weapon>> = vec![Weapon::new()],
        /// The character's bones.
        bones: Box<Bones> as impl Into<Box<Bones>> = Box::default(),
        /// The layers that move the weapon.
        layers: Box<Layers> as impl Into<Box<Layers>> = Box::default(),
        /// How much of the pelvis's rotation is cancelled in the spine, from 0 to 1. Layers may
        /// override it.
        graph_weight: f32 = 0.0,
        /// Rotation added to the first spine bone, as Euler angles in degrees in the root's axes.
        spine_offset: Vec3 = Vec3::ZERO,
        /// Blends what the weapon follows before the layers run: its own bone at 1, the right hand
        /// at 0, and the left hand at −1.
        weapon_bone_weight: f32 = 1.0,
        /// Blend weight, from 0 (the animation alone) to 1 (the full effect).
        weight: f32 = 1.0,
    }
}

serde_settings! {
    /// What the player is doing. Each value holds until it is changed.
    pub struct WeaponInput {
        /// The look angles from the root's forward direction, in degrees: X pitches down, Y yaws
        /// left, and Z leans right.
        look: Vec3 = Vec3::ZERO,
        /// The character's velocity in the root's axes, in metres per second.
        movement: Vec3 = Vec3::ZERO,
        /// Whether the player aims down the sights.
        aim: bool = false,
        /// Index of the weapon's sight to use. It wraps around after the last one.
        sight: u32 = 0,
        /// Whether the trigger is held.
        fire: bool = false,
        /// A shot counter, for a game that times its own shots: add 1 for each.
        shots: u32 = 0,
        /// Whether the weapon takes the sprint pose.
        sprint: bool = false,
        /// Whether the character takes the crouch pose.
        crouch: bool = false,
        /// Whether the left hand releases the grip and follows the animation.
        reload: bool = false,
        /// Index of the equipped weapon in the rig's `weapons`. An index out of range is bad input.
        equip: u32 = 0,
    }
}

serde_settings! {
    /// One weapon of a [`WeaponRig`]. Its sights, grip and muzzle are bones or entities under its
    /// bone.
    pub struct Weapon {
        /// The bone of the model, or the entity on the right hand, that carries the weapon. If
        /// empty, the right hand itself is used.
        bone: Name as impl Into<Name> = "Weapon".into(),
        /// A clip of the character's model whose first frame is the static pose: the weapon held at
        /// rest. Without one, the pose in the frame when the weapon is equipped is used. The clip
        /// is sampled once, at the equip, and needs an `AnimationPlayer`.
        pose: ClipRef as impl Into<ClipRef> = ClipRef::None,
        /// Rotation of the weapon in the hands, as Euler angles in degrees in its bone's axes.
        rotation_offset: Vec3 = Vec3::ZERO,
        /// The point that layers rotate the weapon about, in metres along the weapon's axes.
        pivot: Vec3 = Vec3::ZERO,
        /// The weapon's sights. Each looks along its own +Z, with +Y up.
        sights: Vec<Name> as impl Into<Vec<Name>> = vec!["Sight".into()],
        /// The bone or entity that the left hand is placed on. If empty, the hand stays as
        /// animated.
        grip: Name as impl Into<Name> = "Grip".into(),
        /// The end of the barrel, which lies along its +Z. If empty, the weapon does not avoid
        /// walls.
        muzzle: Name as impl Into<Name> = "Muzzle".into(),
    }
}

serde_settings! {
    /// The bones that a [`WeaponRig`] works on.
    pub struct Bones {
        /// The pelvis. Leave it empty for an arms-only rig; the legs are then ignored.
        pelvis: Name as impl Into<Name> = "Hips".into(),
        /// The spine bones, from the base upward.
        spine: Vec<Name> as impl Into<Vec<Name>> = ["Spine", "Spine1", "Spine2"].map(Name::from).into(),
        /// The bone that the weapon follows while the layers run. If empty, the root is used.
        head: Name as impl Into<Name> = "Head".into(),
        /// The camera, which looks along its +Z, with +Y up.
        camera: Name as impl Into<Name> = "Camera".into(),
        /// The right arm. Its `end` is required.
        right_arm: Limb as impl Into<Limb> = "RightHand".into(),
        /// The left arm. With no `end`, the weapon is held in one hand.
        left_arm: Limb as impl Into<Limb> = "LeftHand".into(),
        /// The right leg. With no `end`, it moves with the pelvis.
        right_leg: Limb as impl Into<Limb> = "RightFoot".into(),
        /// The left leg. With no `end`, it moves with the pelvis.
        left_leg: Limb as impl Into<Limb> = "LeftFoot".into(),
        /// The socket at which the right hand holds the weapon's bone. If empty, the offset in the
        /// weapon's static pose is used.
        right_socket: Name as impl Into<Name> = Name::default(),
        /// The socket at which the left hand holds the weapon's bone. If empty, the offset in the
        /// weapon's static pose is used.
        left_socket: Name as impl Into<Name> = Name::default(),
    }
}

serde_settings! {
    /// An arm or a leg of a [`WeaponRig`].
    pub struct Limb {
        /// The hand or foot.
        end: Name as impl Into<Name> = Name::default(),
        /// The elbow or knee, for rigs with twist bones. Defaults to the parent of `end`.
        mid: Name as impl Into<Name> = Name::default(),
        /// The shoulder or thigh, for rigs with twist bones. Defaults to the parent of `mid`.
        upper: Name as impl Into<Name> = Name::default(),
    }
}

impl From<&str> for Limb {
    fn from(end: &str) -> Self {
        Self::new().end(end)
    }
}

impl WeaponRig {
    /// Adds a layer of your own to [`Layers::custom`](Layers#structfield.custom).
    #[must_use]
    pub fn layer(mut self, layer: CustomLayer) -> Self {
        self.layers.custom.push(layer);
        self
    }
}

/// The world transforms of a [`WeaponRig`] in the frame's final pose.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct WeaponPose {
    /// The camera, which looks along its +Z.
    pub camera: Affine3A,
    /// The equipped weapon's bone.
    pub weapon: Affine3A,
    /// The weapon's muzzle, if it has one.
    pub muzzle: Option<Affine3A>,
    /// How far the weapon is aimed, from 0 (at the hip) to 1 (down the sights). Use it to zoom a
    /// camera.
    pub aim: f32,
}

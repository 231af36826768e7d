//! A first-person weapon rig: the weapon leads, and the hands follow.
//!
//! A [`WeaponRig`] copies the animation into targets, lets a stack of [`Layers`] move them, and
//! bends the limbs to where they end up. A layer of your own implements [`WeaponLayer`].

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
};
pub use stack::{CustomLayer, LayerKind, Layers, WeaponLayer};
pub use view::{LimbEnd, WeaponView};

use crate::animation::ClipRef;
use crate::query::Name;
use crate::reflect::serde_settings;

serde_settings! {
    /// Moves a weapon on top of any clip, and keeps the hands on it. It goes on the character's
    /// root, whose +Z is forward and +Y up.
    pub struct WeaponRig {
        /// What the player is doing.
        input: WeaponInput = WeaponInput::new(),
        /// Those that [`WeaponInput::equip`] chooses from. At least one.
        weapons: Vec<Weapon> as impl Into<Vec<Weapon>> = vec![Weapon::new()],
        /// The character's bones.
        bones: Box<Bones> as impl Into<Box<Bones>> = Box::default(),
        /// What moves the weapon.
        layers: Box<Layers> as impl Into<Box<Layers>> = Box::default(),
        /// From 0 to 1: how far the spine is kept from turning with the pelvis. Layers may change it.
        graph_weight: f32 = 0.0,
        /// Euler degrees that the spine's root is turned by, in the root's axes.
        spine_offset: Vec3 = Vec3::ZERO,
        /// What the weapon starts from: its bone at 1, the right hand at 0, the left hand at −1.
        weapon_bone_weight: f32 = 1.0,
        /// From 0, the animation, to 1.
        weight: f32 = 1.0,
    }
}

serde_settings! {
    /// What the player is doing. Each value holds until it is changed.
    pub struct WeaponInput {
        /// Degrees from the root's forward: pitch down, yaw to the left, and lean to the right.
        look: Vec3 = Vec3::ZERO,
        /// Metres a second, in the root's axes.
        movement: Vec3 = Vec3::ZERO,
        /// Aims down the sights.
        aim: bool = false,
        /// Which of the weapon's sights. Past the last it starts over.
        sight: u32 = 0,
        /// The trigger is held.
        fire: bool = false,
        /// Add 1 for each shot, in a game that times its own.
        shots: u32 = 0,
        /// Takes the sprint pose.
        sprint: bool = false,
        /// Takes the crouch pose.
        crouch: bool = false,
        /// Leaves the left hand to the animation.
        reload: bool = false,
        /// Which of the rig's weapons is in hand, from 0. One that it lacks is bad input.
        equip: u32 = 0,
    }
}

serde_settings! {
    /// One weapon of a [`WeaponRig`]. Its sights, grip and muzzle are bones or entities under its bone.
    pub struct Weapon {
        /// What carries the weapon: a bone of the model, or an entity on the right hand. Empty
        /// is the right hand itself.
        bone: Name as impl Into<Name> = "Weapon".into(),
        /// A clip of the character's model, whose first frame shows the weapon held at rest.
        /// Without one, it is the pose in the frame of the equip.
        pose: ClipRef as impl Into<ClipRef> = ClipRef::None,
        /// Euler degrees that the weapon is turned by in the hands, in its bone's axes.
        rotation_offset: Vec3 = Vec3::ZERO,
        /// What layers turn the weapon about, in metres along its axes.
        pivot: Vec3 = Vec3::ZERO,
        /// Each looks along its own +Z, with +Y up.
        sights: Vec<Name> as impl Into<Vec<Name>> = vec!["Sight".into()],
        /// Where the left hand's bone goes. Empty leaves that as animated.
        grip: Name as impl Into<Name> = "Grip".into(),
        /// The end of the barrel, which lies along its +Z. Empty meets no wall.
        muzzle: Name as impl Into<Name> = "Muzzle".into(),
    }
}

serde_settings! {
    /// The bones that a [`WeaponRig`] works on.
    pub struct Bones {
        /// Empty for arms alone, and then the legs are not looked for.
        pelvis: Name as impl Into<Name> = "Hips".into(),
        /// From the spine's root upward.
        spine: Vec<Name> as impl Into<Vec<Name>> = ["Spine", "Spine1", "Spine2"].map(Name::from).into(),
        /// What the weapon rides on while layers run. Empty is the root.
        head: Name as impl Into<Name> = "Head".into(),
        /// The eye, which looks along its +Z, with +Y up.
        camera: Name as impl Into<Name> = "Camera".into(),
        /// It must have an `end`.
        right_arm: Limb as impl Into<Limb> = "RightHand".into(),
        /// With no `end`, the weapon is held in one hand.
        left_arm: Limb as impl Into<Limb> = "LeftHand".into(),
        /// With no `end`, it goes with the pelvis.
        right_leg: Limb as impl Into<Limb> = "RightFoot".into(),
        /// With no `end`, it goes with the pelvis.
        left_leg: Limb as impl Into<Limb> = "LeftFoot".into(),
        /// Where the right hand holds the weapon's bone. Empty is as in the weapon's pose.
        right_socket: Name as impl Into<Name> = Name::default(),
        /// Where the left hand holds it. Empty is as in the weapon's pose.
        left_socket: Name as impl Into<Name> = Name::default(),
    }
}

serde_settings! {
    /// An arm or a leg of a [`WeaponRig`].
    pub struct Limb {
        /// The hand or foot.
        end: Name as impl Into<Name> = Name::default(),
        /// The elbow or knee, for rigs with twist bones. Empty is the end's parent.
        mid: Name as impl Into<Name> = Name::default(),
        /// The shoulder or thigh, for rigs with twist bones. Empty is the middle joint's parent.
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

/// Where a [`WeaponRig`] ended up in the frame's final pose, in the world.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct WeaponPose {
    /// It looks along its +Z.
    pub camera: Affine3A,
    /// The equipped weapon's bone.
    pub weapon: Affine3A,
    /// Its muzzle, if it has one.
    pub muzzle: Option<Affine3A>,
    /// From 0 at the hip to 1 down the sights, for a camera's zoom.
    pub aim: f32,
}

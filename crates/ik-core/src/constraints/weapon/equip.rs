//! The transforms that are sampled from a weapon's static pose when it is equipped.

use super::bind::{LEFT_ARM, Layout, RIGHT_ARM};
use super::space::RootSpace;
use crate::animation::ClipRef;
use crate::constraint::ScalarView;
use crate::math::Rigid;
use crate::reflect::record;

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Equipped {
    pub index: usize,
    pub pose: ClipRef,
    /// The pelvis, in the root's space.
    pub pelvis: Rigid,
    /// The weapon's bone, in the root's space.
    pub in_root: Rigid,
    /// The weapon's bone, in the space of the first spine bone.
    pub in_spine: Rigid,
    /// The weapon's bone, in the camera's space.
    pub in_camera: Rigid,
    /// The weapon's bone, in the spaces of the right and the left hand.
    pub in_hands: [Rigid; 2],
}

record!(Equipped { index, pose, pelvis, in_root, in_spine, in_camera, in_hands });

impl Equipped {
    pub fn sample(index: usize, pose: &ClipRef, layout: &Layout, view: &mut ScalarView) -> Self {
        let spare = std::mem::take(&mut view.spare);
        let view = &view.at_clip_start(pose, layout.root, spare);
        let space = RootSpace::new(layout.root, view);
        let transform_of =
            |joint: Option<usize>| space.transform_of(joint.unwrap_or(layout.root), view);
        let in_root = space.transform_of(layout.weapons[index].bone, view);
        let relative_to = |joint| transform_of(joint).offset_to(in_root);
        Self {
            index,
            pose: pose.clone(),
            pelvis: transform_of(layout.pelvis),
            in_root,
            in_spine: relative_to(layout.spine.first().copied()),
            in_camera: relative_to(Some(layout.camera)),
            in_hands: [RIGHT_ARM, LEFT_ARM]
                .map(|hand| relative_to(layout.limb(hand).map(|arm| arm.end()))),
        }
    }
}

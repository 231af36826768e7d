//! What is kept of a weapon's static pose.

use super::bind::Layout;
use super::space::RootSpace;
use crate::animation::ClipRef;
use crate::constraint::ScalarView;
use crate::math::Rigid;
use crate::reflect::record;

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Equipped {
    pub index: usize,
    pub pose: ClipRef,
    /// In the root's space.
    pub pelvis: Rigid,
    /// The weapon's bone, in the spaces of these.
    pub in_root: Rigid,
    pub in_spine: Rigid,
    pub in_camera: Rigid,
    pub in_hands: [Rigid; 2],
}

record!(Equipped { index, pose, pelvis, in_root, in_spine, in_camera, in_hands });

impl Equipped {
    pub fn sample(index: usize, pose: &ClipRef, layout: &Layout, view: &mut ScalarView) -> Self {
        let spare = std::mem::take(&mut view.spare);
        let view = &view.posed_by(pose, layout.root, spare);
        let space = RootSpace::new(layout.root, view);
        let place = |joint: Option<usize>| space.place(joint.unwrap_or(layout.root), view);
        let in_root = space.place(layout.weapons[index].bone, view);
        let within = |joint| place(joint).offset_to(in_root);
        Self {
            index,
            pose: pose.clone(),
            pelvis: place(layout.pelvis),
            in_root,
            in_spine: within(layout.spine.first().copied()),
            in_camera: within(Some(layout.camera)),
            in_hands: [0, 1].map(|hand| within(layout.limb(hand).map(|arm| arm.end()))),
        }
    }
}

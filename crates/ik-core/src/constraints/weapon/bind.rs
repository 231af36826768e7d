//! A weapon rig's joints, and its gizmos.

use super::{Weapon, WeaponRig};
use crate::constraints::any_limb::AnyLimb;
use crate::constraints::{Bind, Field, Footprint, Link, Moment, SetupError, Site, Stage};
use crate::pipeline::Sketch;
use crate::{Gizmo, Name};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Layout {
    pub(super) root: usize,
    pub(super) pelvis: Option<usize>,
    pub(super) spine: Vec<usize>,
    pub(super) head: usize,
    pub(super) camera: usize,
    /// Right, then left.
    pub(super) sockets: [Option<usize>; 2],
    /// In the order of `LimbEnd`. The legs may be left out.
    pub(super) limbs: Vec<Option<AnyLimb>>,
    pub(super) weapons: Vec<Parts>,
}

/// The joints of one weapon.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Parts {
    /// Its own, or else the right hand.
    pub bone: usize,
    pub is_hand: bool,
    pub is_on_spine: bool,
    pub grip: Option<usize>,
    pub muzzle: Option<usize>,
    pub sights: Vec<usize>,
}

impl Layout {
    pub(super) fn limb(&self, index: usize) -> Option<&AnyLimb> {
        self.limbs.get(index)?.as_ref()
    }
}

const LIMBS: [Field; 4] = [Field::RightArm, Field::LeftArm, Field::RightLeg, Field::LeftLeg];

impl WeaponRig {
    fn limb_count(&self) -> usize {
        if self.bones.pelvis.is_empty() { 2 } else { 4 }
    }
}

impl Weapon {
    fn names(&self) -> impl Iterator<Item = (Field, &Name)> {
        [(Field::Bone, &self.bone), (Field::Grip, &self.grip), (Field::Muzzle, &self.muzzle)]
            .into_iter()
            .chain(self.sights.iter().map(|sight| (Field::Sights, sight)))
    }
}

impl Bind for WeaponRig {
    type Layout = Layout;

    fn moment(&self) -> Moment {
        Moment::during(Stage::Weapons)
    }

    fn links(&self) -> impl Iterator<Item = (Field, Link<'_>)> {
        let bones = &*self.bones;
        let limbs = [&bones.right_arm, &bones.left_arm, &bones.right_leg, &bones.left_leg];
        let limbs = limbs.into_iter().zip(LIMBS).take(self.limb_count());
        [
            (Field::Pelvis, &bones.pelvis),
            (Field::Head, &bones.head),
            (Field::Camera, &bones.camera),
            (Field::RightSocket, &bones.right_socket),
            (Field::LeftSocket, &bones.left_socket),
        ]
        .into_iter()
        .chain(bones.spine.iter().map(|bone| (Field::Spine, bone)))
        .chain(limbs.flat_map(|(limb, field)| {
            [(field, &limb.end), (Field::Mid, &limb.mid), (Field::Upper, &limb.upper)]
        }))
        .chain(self.weapons.iter().flat_map(Weapon::names))
        .map(|(field, name)| (field, Link::BoneBelow(name)))
    }

    fn layout(&self, site: &Site) -> Result<(Layout, Footprint), SetupError> {
        let mut sources = site.sources.iter();
        let mut next = || sources.next().and_then(|source| source.joint());
        let [pelvis, head, camera, right_socket, left_socket] = [(); 5].map(|()| next());
        let camera = camera.ok_or(SetupError::Unnamed(Field::Camera))?;
        let spine =
            self.bones.spine.iter().map(|_| next().ok_or(SetupError::Unnamed(Field::Spine)));
        let spine = spine.collect::<Result<Vec<_>, _>>()?;
        let is_above = |field, high: usize, low: usize| match site.path(high, low) {
            Some(_) => Ok(()),
            None => {
                Err(SetupError::NotAbove { field, bone: site.name(high), lower: site.name(low) })
            }
        };
        spine.windows(2).try_for_each(|pair| is_above(Field::Spine, pair[0], pair[1]))?;

        let mut limbs = Vec::new();
        for &field in &LIMBS[..self.limb_count()] {
            let [end, mid, upper] = [(); 3].map(|()| next());
            limbs.push(end.map(|end| AnyLimb::new(site, field, [upper, mid], end)).transpose()?);
        }
        let hand = limbs[0].as_ref().ok_or(SetupError::Unnamed(Field::RightArm))?.end();

        let mut weapons = Vec::new();
        for weapon in &self.weapons {
            let [own, grip, muzzle] = [(); 3].map(|()| next());
            let sights = Vec::from_iter(weapon.sights.iter().filter_map(|_| next()));
            let bone = own.unwrap_or(hand);
            let mut carried = limbs.iter().flatten().map(AnyLimb::end).chain([camera]);
            if let Some(lower) = carried.find(|&end| end != bone && site.path(bone, end).is_some())
            {
                return Err(SetupError::WeaponCarries {
                    bone: site.name(bone),
                    lower: site.name(lower),
                });
            }
            let mut parts = sights.iter().chain(&grip).chain(&muzzle);
            parts.try_for_each(|&part| is_above(Field::Bone, bone, part))?;
            let is_on_spine = spine.first().is_some_and(|&root| site.path(root, bone).is_some());
            weapons.push(Parts { bone, is_hand: bone == hand, is_on_spine, grip, muzzle, sights });
        }
        if weapons.is_empty() {
            return Err(SetupError::NoWeapons);
        }

        let moves = (pelvis.iter().chain(&spine))
            .chain(limbs.iter().flatten().flat_map(|limb| &limb.joints))
            .chain(weapons.iter().map(|parts| &parts.bone));
        let footprint = Footprint::viewed(site.highest_first(moves.copied()), &[]);
        let (root, sockets) = (site.joint, [right_socket, left_socket]);
        let head = head.unwrap_or(root);
        Ok((Layout { root, pelvis, spine, head, camera, sockets, limbs, weapons }, footprint))
    }

    fn draw(&self, layout: &Layout, sketch: &mut Sketch) {
        let Some(state) = sketch.state::<Self>() else { return };
        for (limb, solved) in layout.limbs.iter().zip(&state.limbs).take(2) {
            if let Some(limb) = limb {
                sketch.chain(&limb.joints);
                sketch.reach(limb.end(), sketch.origin() + glam::Vec3::from(solved.target));
            }
        }
        for &sight in
            layout.weapons.get(state.equipped.index).iter().flat_map(|parts| &parts.sights)
        {
            sketch.draw.point(Gizmo::Target, sketch.position(sight));
        }
    }
}

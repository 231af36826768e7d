//! Binds a weapon rig to its joints, and draws its gizmos.

use super::{Limb, Weapon, WeaponRig};
use crate::animation::ClipRef;
use crate::constraint::{
    Bind, BindContext, Field, GizmoContext, JointAccess, Link, Order, Reach, ResultContext,
    SetupError, Stage,
};
use crate::constraints::common::AnyLimb;
use crate::query::{Gizmo, Name};

/// Indices into a rig's limbs, in the order of `LimbEnd`. The arm indices also select a hand's
/// socket.
pub(super) const RIGHT_ARM: usize = 0;
pub(super) const LEFT_ARM: usize = 1;
pub(super) const RIGHT_LEG: usize = 2;
pub(super) const LEFT_LEG: usize = 3;
pub(super) const ARM_COUNT: usize = 2;
pub(super) const LIMB_COUNT: usize = 4;

/// The keys of a rig's blends, and how many there are.
pub(super) const SPINE_BLEND: usize = 0;
pub(super) const BONE_BLEND: usize = 1;
pub(super) const LEFT_HAND_BLEND: usize = 2;
const BLEND_COUNT: usize = 3;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Layout {
    pub(super) root: usize,
    pub(super) pelvis: Option<usize>,
    pub(super) spine: Vec<usize>,
    pub(super) head: usize,
    pub(super) camera: usize,
    /// The right and left hand's sockets.
    pub(super) sockets: [Option<usize>; 2],
    /// The limbs, in the order of `LimbEnd`. The legs may be left out.
    pub(super) limbs: Vec<Option<AnyLimb>>,
    pub(super) weapons: Vec<WeaponJoints>,
}

/// The joints of one weapon.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct WeaponJoints {
    /// The weapon's own bone, or the right hand if it has none.
    pub bone: usize,
    pub is_right_hand: bool,
    /// Whether `bone` is below the base of the spine.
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

impl WeaponRig {
    /// The arms, and the legs if there is a pelvis, in the order of `LimbEnd`.
    fn limbs(&self) -> impl Iterator<Item = (Field, &Limb)> {
        let bones = &*self.bones;
        let arms = [("right_arm", &bones.right_arm), ("left_arm", &bones.left_arm)];
        let legs = [("right_leg", &bones.right_leg), ("left_leg", &bones.left_leg)];
        arms.into_iter().chain(legs.into_iter().filter(|_| !bones.pelvis.is_empty()))
    }
}

impl Weapon {
    fn names(&self) -> impl Iterator<Item = (Field, &Name)> {
        [("bone", &self.bone), ("grip", &self.grip), ("muzzle", &self.muzzle)]
            .into_iter()
            .chain(self.sights.iter().map(|sight| ("sights", sight)))
    }
}

impl Bind for WeaponRig {
    type Layout = Layout;

    fn own_blends(&self) -> usize {
        BLEND_COUNT
    }

    fn casts_at_ground(&self) -> bool {
        true
    }

    fn order(&self) -> Order {
        Order::during(Stage::Weapons)
    }

    fn links(&self) -> impl Iterator<Item = (Field, Link<'_>)> {
        let bones = &*self.bones;
        [
            ("pelvis", &bones.pelvis),
            ("head", &bones.head),
            ("camera", &bones.camera),
            ("right_socket", &bones.right_socket),
            ("left_socket", &bones.left_socket),
        ]
        .into_iter()
        .chain(bones.spine.iter().map(|bone| ("spine", bone)))
        .chain(self.limbs().flat_map(|(field, limb)| {
            [(field, &limb.end), ("mid", &limb.mid), ("upper", &limb.upper)]
        }))
        .chain(self.weapons.iter().flat_map(Weapon::names))
        .map(|(field, name)| (field, Link::BoneBelow(name)))
    }

    fn clips(&self) -> impl Iterator<Item = &ClipRef> {
        self.weapons.iter().map(|weapon| &weapon.pose)
    }

    fn layout(&self, context: &BindContext) -> Result<(Layout, JointAccess), SetupError> {
        let bones = &*self.bones;
        let find = |name| context.bone(name);
        let [pelvis, head, camera] = [&bones.pelvis, &bones.head, &bones.camera].map(find);
        let camera = camera.ok_or(SetupError::Unnamed("camera"))?;
        let spine = bones.spine.iter().map(|bone| find(bone).ok_or(SetupError::Unnamed("spine")));
        let spine = spine.collect::<Result<Vec<_>, _>>()?;
        let check_above =
            |field, ancestor: usize, descendant: usize| match context.path(ancestor, descendant) {
                Some(_) => Ok(()),
                None => Err(SetupError::NotAbove {
                    field,
                    bone: context.name(ancestor),
                    lower: context.name(descendant),
                }),
            };
        spine.windows(2).try_for_each(|pair| check_above("spine", pair[0], pair[1]))?;

        let mut limbs = Vec::new();
        for (field, limb) in self.limbs() {
            let [end, mid, upper] = [&limb.end, &limb.mid, &limb.upper].map(find);
            limbs.push(end.map(|end| AnyLimb::new(context, field, [upper, mid], end)).transpose()?);
        }
        let hand = limbs[RIGHT_ARM].as_ref().ok_or(SetupError::Unnamed("right_arm"))?.end();

        let mut weapons = Vec::new();
        for weapon in &self.weapons {
            let [own_bone, grip, muzzle] = [&weapon.bone, &weapon.grip, &weapon.muzzle].map(find);
            let sights = Vec::from_iter(weapon.sights.iter().filter_map(find));
            let bone = own_bone.unwrap_or(hand);
            let mut ends = limbs.iter().flatten().map(AnyLimb::end).chain([camera]);
            if let Some(lower) = ends.find(|&end| end != bone && context.path(bone, end).is_some())
            {
                let message = format!(
                    "{:?} is above {:?}, so it cannot be the weapon's; name a bone or an entity that carries only the weapon",
                    context.name(bone),
                    context.name(lower)
                );
                return Err(SetupError::invalid(Some("bone"), message));
            }
            let mut attachments = sights.iter().chain(&grip).chain(&muzzle);
            attachments.try_for_each(|&joint| check_above("bone", bone, joint))?;
            let is_on_spine = spine.first().is_some_and(|&root| context.path(root, bone).is_some());
            weapons.push(WeaponJoints {
                bone,
                is_right_hand: bone == hand,
                is_on_spine,
                grip,
                muzzle,
                sights,
            });
        }
        if weapons.is_empty() {
            return Err(SetupError::invalid(
                None,
                r#"weapons is empty; list at least one, as in [(bone: "Weapon")]"#,
            ));
        }

        let moved_joints = (pelvis.iter().chain(&spine))
            .chain(limbs.iter().flatten().flat_map(|limb| &limb.joints))
            .chain(weapons.iter().map(|joints| &joints.bone));
        let access = JointAccess::scalar(context.highest_first(moved_joints.copied()), &[]);
        let access = JointAccess { reads_final_pose: true, ..access };
        let root = context.joint;
        let sockets = [&bones.right_socket, &bones.left_socket].map(find);
        let head = head.unwrap_or(root);
        Ok((Layout { root, pelvis, spine, head, camera, sockets, limbs, weapons }, access))
    }

    fn reach(&self, result: ResultContext) -> Option<Reach> {
        result.state::<Self>()?.reach(result.pose())
    }

    fn draw(&self, layout: &Layout, gizmos: &mut GizmoContext) {
        let Some(state) = gizmos.state::<Self>() else { return };
        for (limb, solved) in layout.limbs.iter().zip(&state.limbs).take(ARM_COUNT) {
            if let Some(limb) = limb {
                gizmos.chain(&limb.joints);
                gizmos.reach(limb.end(), gizmos.origin() + glam::Vec3::from(solved.target));
            }
        }
        for &sight in layout
            .weapons
            .get(state.equipped.index)
            .iter()
            .flat_map(|weapon_joints| &weapon_joints.sights)
        {
            gizmos.draw.point(Gizmo::Target, gizmos.position(sight));
        }
    }
}

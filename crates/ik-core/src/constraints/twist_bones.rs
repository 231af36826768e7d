//! Shares a wrist's or a shoulder's roll among twist bones.

use std::f32::consts::{PI, TAU};

use crate::constraint::{
    BadInput, Bind, BindContext, Field, JointAccess, Link, Order, RestField, ScalarView,
    SetupError, SolveScalar, Stage,
};
use crate::math::{Local, Quat, Vec3, unwrap_angle};
use crate::reflect::{BoneMap, record, serde_settings};

serde_settings! {
    /// Shares the roll of the hand or upper arm that it is on among twist bones.
    ///
    /// They may lie in the limb or beside it, above this bone or below. Nothing else moves.
    pub struct TwistBones {
        /// How much of the roll each twist bone ends up with, from 0 to 1.
        bones: BoneMap<f32> as impl Into<BoneMap<f32>> = BoneMap::default(),
        /// What this bone rolls about, in its own space at rest. Zero is the limb: the bone that
        /// ends here, or where all twist bones lie below, the one that starts here.
        axis: glam::Vec3 = glam::Vec3::ZERO,
        /// The local rotation that has no roll. Left empty, it is set to the bone's when the
        /// component is first bound.
        #[cfg_attr(feature = "serde", serde(with = "crate::reflect::optional_euler"))]
        rest: Option<glam::Quat> as impl Into<Option<glam::Quat>> = None,
        /// From 0, the animation, to 1.
        weight: f32 = 1.0,
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Layout {
    driver: usize,
    /// For a shoulder, the driver's children. For a wrist, none.
    onward: Vec<usize>,
    /// In the order of the settings.
    bones: Vec<TwistBone>,
    /// The places in `bones` of those above the driver, whose roll it inherits.
    above_driver: Vec<usize>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct TwistBone {
    joint: usize,
    /// The places of the twist bones above it.
    above: Vec<usize>,
    is_under_driver: bool,
    /// Its children that go on to more bones, and so must stay where they are.
    held: Vec<usize>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct State {
    /// The driver's own roll in radians, followed past a half turn.
    roll: f32,
    /// Of each twist bone: the limb's direction in its own space, and the roll that its clip gives it.
    bones: Vec<(Vec3, f32)>,
}

record!(State { roll; skip bones });

impl Bind for TwistBones {
    type Layout = Layout;

    const USES_GROUND: bool = false;
    const REST: Option<RestField<Self>> =
        Some(RestField { get: |settings| settings.rest, get_mut: |settings| &mut settings.rest });

    fn order(&self) -> Order {
        Order::during(Stage::Twists)
    }

    fn links(&self) -> impl Iterator<Item = (Field, Link<'_>)> {
        self.bones.links("bones")
    }

    fn layout(&self, context: &BindContext) -> Result<(Layout, JointAccess), SetupError> {
        let (skeleton, driver) = (context.skeleton, context.joint);
        let joints =
            Vec::from_iter(self.bones.iter().map(|(bone, _)| context.bone(bone).unwrap_or(driver)));
        let is_repeated =
            |&(place, joint): &(usize, &usize)| *joint == driver || joints[..place].contains(joint);
        if let Some((_, &joint)) = joints.iter().enumerate().find(is_repeated) {
            return Err(SetupError::Repeated { field: "bones", bone: context.name(joint) });
        }
        let children = |of: usize| {
            (0..skeleton.nodes().len())
                .filter(move |&joint| skeleton.nodes()[joint].parent == Some(of))
        };
        let is_under =
            |joint: usize, high: usize| skeleton.ancestors(joint).any(|above| above == high);
        let above = |joint: usize| {
            Vec::from_iter((0..joints.len()).filter(|&place| is_under(joint, joints[place])))
        };
        let is_shoulder = joints.iter().all(|&joint| is_under(joint, driver));
        let is_held = |child: &usize| {
            *child == driver || joints.contains(child) || children(*child).next().is_some()
        };
        let bone = |&joint: &usize| TwistBone {
            joint,
            above: above(joint),
            is_under_driver: is_under(joint, driver),
            held: children(joint).filter(is_held).collect(),
        };
        let bones: Vec<_> = joints.iter().map(bone).collect();
        let moves = bones.iter().flat_map(|bone| bone.held.iter().copied().chain([bone.joint]));
        let access = JointAccess::scalar(context.highest_first(moves), &[]);
        let onward = children(driver).filter(|_| is_shoulder).collect();
        Ok((Layout { driver, onward, above_driver: above(driver), bones }, access))
    }
}

impl SolveScalar for TwistBones {
    type State = State;
    /// Blending each joint by itself would move what is held.
    const APPLIES_WEIGHT: bool = true;

    fn weight(&self) -> f32 {
        self.weight
    }

    fn solve(
        &self,
        layout: &Layout,
        state: &mut State,
        view: &mut ScalarView,
    ) -> Result<(), BadInput> {
        let (driver, rest) =
            (view.local(layout.driver), Quat::from(self.rest.unwrap_or_default()).sanitize());
        let axis = self.axis_of(layout, rest, view);
        let roll = (rest.inverse() * driver.rotation).angle_about(axis);
        // Past three quarters of a turn, it has more likely gone the other way round.
        let followed = unwrap_angle(roll, if view.is_first_frame { 0.0 } else { state.roll });
        state.roll = if followed.abs() < 1.5 * PI { followed } else { roll };

        // A wrist rolls about the forearm, and a shoulder about the arm that it swings.
        let swung = if layout.onward.is_empty() { rest } else { driver.rotation };
        let limb = view.parent_transform(layout.driver).axes * (swung * axis);
        state.bones.clear();
        state.bones.extend(layout.bones.iter().map(|bone| {
            let rotation = view.local(bone.joint).rotation;
            let axis = (rotation.inverse()
                * view.parent_transform(bone.joint).axes.inverse_transform_vector(limb))
            .normalize();
            (axis, (view.authored(bone.joint).rotation.inverse() * rotation).angle_about(axis))
        }));

        let inherited =
            |places: &[usize]| places.iter().map(|&place| state.bones[place].1).sum::<f32>();
        let whole = state.roll + inherited(&layout.above_driver);
        for ((bone, &(axis, own)), (_, share)) in
            layout.bones.iter().zip(&state.bones).zip(self.bones.iter())
        {
            let had =
                own + inherited(&bone.above) + if bone.is_under_driver { state.roll } else { 0.0 };
            let turn = Quat::from_axis_angle(axis, (share * whole - had) * view.weight % TAU);
            view.set_rotation(bone.joint, (view.local(bone.joint).rotation * turn).normalize());
            for &child in &bone.held {
                let (local, back) = (view.local(child), turn.inverse());
                let rotation = (back * local.rotation).normalize();
                view.set_local(
                    child,
                    Local { translation: back * local.translation, rotation, ..local },
                );
            }
        }
        Ok(())
    }
}

impl TwistBones {
    /// Of unit length, in the driver's own space.
    fn axis_of(&self, layout: &Layout, rest: Quat, view: &ScalarView) -> Vec3 {
        let offsets = layout.onward.iter().map(|&child| view.local(child).translation);
        let longest = offsets.max_by(|a, b| a.length_squared().total_cmp(&b.length_squared()));
        let limb =
            longest.unwrap_or_else(|| rest.inverse() * view.local(layout.driver).translation);
        Vec3::from(self.axis).normalize_or(limb.normalize_or(glam::Vec3::Y.into()))
    }
}

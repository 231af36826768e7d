//! Secondary motion: hair, tails, capes and antennae.

mod solve;

use glam::Vec3;

use super::SpringCollider;
use crate::constraint::{
    Bind, BindContext, Field, GizmoContext, JointAccess, Link, Order, SetupError, Source, Stage,
    WeightGroup,
};
use crate::query::{Gizmo, Name, Target};
use crate::reflect::serde_settings;

serde_settings! {
    /// Lets the chain that starts at this bone swing behind its animation.
    ///
    /// The chain is this bone, its first child, and so on to a leaf. Every joint after the first
    /// is a particle at its bone's length from the one before, with
    ///
    /// ```text
    /// acceleration = stiffness·(goal − position) − damping·(velocity − its animated velocity)
    ///                − drag·velocity + gravity
    /// ```
    ///
    /// where the goal is the simulated joint before it plus the animated bone's vector. It steps
    /// 120 times a second at any frame rate, and never stretches.
    pub struct SpringBones {
        /// The spring's strength toward the animated pose, per second squared. Stable at any value.
        stiffness: f32 = 150.0,
        /// The loss of speed relative to the animation, per second.
        damping: f32 = 8.0,
        /// The loss of speed relative to the air, per second.
        drag: f32 = 0.5,
        /// Metres per second squared, in world space. It also serves as wind.
        gravity: Vec3 = Vec3::new(0.0, -3.0, 0.0),
        /// The collision radius of each joint, in metres.
        radius: f32 = 0.02,
        /// A jump of the chain's root by more metres than this in one frame snaps it to the pose.
        teleport_distance: f32 = 1.0,
        /// The chain's last bone. Empty follows first children to a leaf.
        tip: Name as impl Into<Name> = Name::default(),
        /// Above 0, the last bone swings too, toward a virtual end this many metres further on.
        tip_length: f32 = 0.0,
        /// An entity whose motion does not swing the chain, such as a vehicle or a lift.
        center: Target as impl Into<Target> = Target::None,
        /// The maximum angle between a bone and its animated direction, in degrees. Colliders take
        /// priority.
        max_angle: f32 = 180.0,
        /// Rotates each goal with the swing of the bone before, and damps the speed relative to
        /// that goal. Bends then add up along the chain, as they do in VRM.
        follow_parent: bool = false,
        /// The names of the colliders that it collides with. `None` means all of its character's.
        colliders: Option<Vec<Name>> as impl Into<Option<Vec<Name>>> = None,
        /// Overrides for single joints.
        joints: Vec<SpringJoint> = Vec::new(),
        /// From 0, the animation, to 1.
        weight: f32 = 1.0,
    }
}

serde_settings! {
    /// Overrides of [`SpringBones`] for the particle at one joint. Empty fields use the chain's
    /// values.
    pub struct SpringJoint {
        /// A joint of the chain after its first. Empty is the virtual end, which otherwise has the
        /// last joint's values.
        bone: Name as impl Into<Name> = Name::default(),
        /// Per second squared.
        stiffness: Option<f32> as impl Into<Option<f32>> = None,
        /// Per second.
        damping: Option<f32> as impl Into<Option<f32>> = None,
        /// Per second.
        drag: Option<f32> as impl Into<Option<f32>> = None,
        /// Metres per second squared, in world space.
        gravity: Option<Vec3> as impl Into<Option<Vec3>> = None,
        /// In metres.
        radius: Option<f32> as impl Into<Option<f32>> = None,
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Layout {
    parent: Option<usize>,
    /// From the first bone to the last.
    joints: Vec<usize>,
    /// For each bone that swings, the entry of `SpringBones::joints` for the particle at its end.
    entries: Vec<Option<usize>>,
    center: Source,
    /// The slot and the joint of each collider.
    colliders: Vec<(usize, usize)>,
}

impl Bind for SpringBones {
    type Layout = Layout;

    const USES_GROUND: bool = false;
    const WEIGHT_GROUP: WeightGroup = WeightGroup::Springs;

    fn order(&self) -> Order {
        Order::during(Stage::Springs)
    }

    fn links(&self) -> impl Iterator<Item = (Field, Link<'_>)> {
        [("center", Link::Target(&self.center)), ("tip", Link::ChainEnd(&self.tip))]
            .into_iter()
            .chain(self.joints.iter().map(|joint| ("joints", Link::BoneBelow(&joint.bone))))
            .chain(self.colliders.iter().flatten().map(|name| ("colliders", Link::BoneBelow(name))))
    }

    fn layout_key(&self) -> impl PartialEq {
        [self.has_virtual_end(), self.colliders.is_some()]
    }

    fn layout(&self, context: &BindContext) -> Result<(Layout, JointAccess), SetupError> {
        let center = context.source(&self.center);
        let tip = context.bone(&self.tip).unwrap_or(context.joint);
        let joints = context.chain_to(tip)?;
        let entries = self.entry_of_each_particle(&joints, context)?;
        let colliders = self.find_colliders(context)?;

        let parent = context.skeleton.nodes()[context.joint].parent;
        let sources: Vec<_> =
            colliders.iter().map(|&(_, joint)| Source::Joint(joint)).chain([center]).collect();
        let access = JointAccess::new(joints[..entries.len()].to_vec(), Some(tip), &sources);
        let layout = Layout { parent, joints, entries, center, colliders };
        let work = solve::work_len(&layout);
        Ok((layout, JointAccess { work, ..access }))
    }

    fn draw(&self, layout: &Layout, gizmos: &mut GizmoContext) {
        gizmos.chain(&layout.joints);
        for (&joint, entry) in layout.joints[1..].iter().zip(&layout.entries) {
            let joint_radius = entry.and_then(|entry| self.joints.get(entry)?.radius);
            let radius = joint_radius.unwrap_or(self.radius) * gizmos.length_scale();
            gizmos.draw.sphere(Gizmo::Chain, gizmos.position(joint), radius.max(0.0));
        }
    }
}

impl SpringBones {
    fn has_virtual_end(&self) -> bool {
        self.tip_length > 0.0 || self.tip_length.is_nan()
    }

    fn entry_of_each_particle(
        &self,
        joints: &[usize],
        context: &BindContext,
    ) -> Result<Vec<Option<usize>>, SetupError> {
        let named_joints =
            Vec::from_iter(self.joints.iter().map(|entry| context.bone(&entry.bone)));
        // The virtual end has no joint, so its entry has an empty name.
        let mut ends: Vec<_> = joints[1..].iter().copied().map(Some).collect();
        let tip = joints.last().copied();
        ends.extend(self.has_virtual_end().then_some(None));
        if ends.is_empty() {
            return Err(SetupError::invalid(
                None,
                "the chain is one bone, so nothing can swing; give it a child, or set tip_length",
            ));
        }
        let is_on_chain = |entry: &Option<usize>| ends.contains(entry) || *entry == tip;
        if let Some(index) = named_joints.iter().position(|entry| !is_on_chain(entry)) {
            let bone = self.joints[index].bone.clone();
            return Err(SetupError::NotOnChain { field: "joints", bone });
        }
        let entry_of = |end| named_joints.iter().rposition(|&entry| entry == end);
        Ok(ends.into_iter().map(|end| entry_of(end).or_else(|| entry_of(end.or(tip)))).collect())
    }

    fn find_colliders(&self, context: &BindContext) -> Result<Vec<(usize, usize)>, SetupError> {
        let mut colliders = Vec::from_iter(context.data_only::<SpringCollider>());
        // Contacts are resolved one after another, in an order that must not depend on the host's.
        colliders.sort_by_key(|&(_, joint)| joint);
        let Some(names) = &self.colliders else { return Ok(colliders) };
        let named_joints = Vec::from_iter(names.iter().map(|name| context.bone(name)));
        let is_collider = |bone| colliders.iter().any(|&(_, joint)| bone == Some(joint));
        if let Some(index) = named_joints.iter().position(|&bone| !is_collider(bone)) {
            let message = format!("{:?} has no SpringCollider; add one to it first", names[index]);
            return Err(SetupError::invalid(Some("colliders"), message));
        }
        colliders.retain(|&(_, joint)| named_joints.contains(&Some(joint)));
        Ok(colliders)
    }
}

//! Secondary motion: hair, tails, capes and antennae.

mod collider;
mod confine;
mod contact;
mod goal;
mod simulate;
mod solve;

use glam::Vec3;

pub use collider::SpringCollider;

use super::{Bind, Field, Footprint, Link, Moment, SetupError, Site, Stage, Target};
use crate::pipeline::{Sketch, Source};
use crate::settings::settings;
use crate::{Gizmo, Name};

settings! {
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
        /// The pull toward the animation, per second squared. Stable at any value.
        stiffness: f32 = 150.0,
        /// The loss of speed relative to the animation, per second.
        damping: f32 = 8.0,
        /// The loss of speed relative to the air, per second.
        drag: f32 = 0.5,
        /// Metres per second squared, in world space. It also serves as wind.
        gravity: Vec3 = Vec3::new(0.0, -3.0, 0.0),
        /// Of each joint, against colliders, in metres.
        radius: f32 = 0.02,
        /// A jump of the chain's root by more metres than this in one frame snaps it to the pose.
        teleport_distance: f32 = 1.0,
        /// The chain's last bone. Empty follows first children to a leaf.
        tip: Name as impl Into<Name> = Name::default(),
        /// Above 0, the last bone swings too, toward a virtual end this many metres further on.
        tip_length: f32 = 0.0,
        /// An entity whose motion the chain does not feel: a vehicle, a lift.
        center: Target as impl Into<Target> = Target::None,
        /// The most degrees that a bone leaves its animated direction. Colliders beat it.
        max_angle: f32 = 180.0,
        /// Turns each goal with the swing of the bone before, and damps the speed relative to that
        /// goal. Bends then add up along the chain, as they do in VRM.
        follow_parent: bool = false,
        /// The names of the colliders that it meets. `None` is all those of its character.
        colliders: Option<Vec<Name>> as impl Into<Option<Vec<Name>>> = None,
        /// Other values for single joints.
        joints: Vec<SpringJoint> = Vec::new(),
        /// From 0, the animation, to 1.
        weight: f32 = 1.0,
    }
}

settings! {
    /// Values of [`SpringBones`] for the particle at one joint. Those left empty are the chain's.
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
    /// The slot and the joint of each.
    colliders: Vec<(usize, usize)>,
}

impl Bind for SpringBones {
    type Layout = Layout;

    fn moment(&self) -> Moment {
        Moment::during(Stage::Springs)
    }

    fn links(&self) -> impl Iterator<Item = (Field, Link<'_>)> {
        [(Field::Center, Link::Target(&self.center)), (Field::Tip, Link::ChainEnd(&self.tip))]
            .into_iter()
            .chain(self.joints.iter().map(|joint| (Field::Joints, Link::BoneBelow(&joint.bone))))
            .chain(
                self.colliders
                    .iter()
                    .flatten()
                    .map(|name| (Field::Colliders, Link::BoneBelow(name))),
            )
    }

    fn shape(&self) -> [bool; 2] {
        [self.has_virtual_end(), self.colliders.is_some()]
    }

    fn layout(&self, site: &Site) -> Result<(Layout, Footprint), SetupError> {
        let (center, tip) = (site.sources[0], site.sources[1].joint().unwrap_or(site.joint));
        let (entries, named_colliders) = site.sources[2..].split_at(self.joints.len());
        let joints = site.chain_to(tip)?;
        let entries = self.entry_of_each_particle(&joints, entries)?;
        let colliders = self.met_colliders(site, named_colliders)?;

        let parent = site.skeleton.nodes()[site.joint].parent;
        let followed: Vec<_> =
            colliders.iter().map(|&(_, joint)| Source::Joint(joint)).chain([center]).collect();
        let footprint = Footprint::new(joints[..entries.len()].to_vec(), Some(tip), &followed);
        let layout = Layout { parent, joints, entries, center, colliders };
        let work = solve::work_len(&layout);
        Ok((layout, Footprint { work, ..footprint }))
    }

    fn draw(&self, layout: &Layout, sketch: &mut Sketch) {
        sketch.chain(&layout.joints);
        for (&joint, entry) in layout.joints[1..].iter().zip(&layout.entries) {
            let own = entry.and_then(|entry| self.joints.get(entry)?.radius);
            let radius = own.unwrap_or(self.radius) * sketch.length_scale();
            sketch.draw.sphere(Gizmo::Chain, sketch.position(joint), radius.max(0.0));
        }
    }
}

impl SpringBones {
    fn has_virtual_end(&self) -> bool {
        self.tip_length > 0.0 || self.tip_length.is_nan()
    }

    /// `named` is what each of `self.joints` leads to.
    fn entry_of_each_particle(
        &self,
        joints: &[usize],
        named: &[Source],
    ) -> Result<Vec<Option<usize>>, SetupError> {
        // The virtual end is at no joint, and its entry names none.
        let mut ends: Vec<_> = joints[1..].iter().copied().map(Some).collect();
        let tip = joints.last().copied();
        ends.extend(self.has_virtual_end().then_some(None));
        if ends.is_empty() {
            return Err(SetupError::ChainTooShort);
        }
        let is_on_chain = |entry: &Source| ends.contains(&entry.joint()) || entry.joint() == tip;
        if let Some(stray) = named.iter().position(|entry| !is_on_chain(entry)) {
            let bone = self.joints[stray].bone.clone();
            return Err(SetupError::NotOnChain { field: Field::Joints, bone });
        }
        let entry_of = |end| named.iter().rposition(|entry| entry.joint() == end);
        Ok(ends.into_iter().map(|end| entry_of(end).or_else(|| entry_of(end.or(tip)))).collect())
    }

    fn met_colliders(
        &self,
        site: &Site,
        named: &[Source],
    ) -> Result<Vec<(usize, usize)>, SetupError> {
        let mut colliders = site.colliders.to_vec();
        // Contacts are resolved one after another, in an order that must not depend on the host's.
        colliders.sort_by_key(|&(_, joint)| joint);
        let Some(names) = &self.colliders else { return Ok(colliders) };
        let is_collider =
            |source: &Source| colliders.iter().any(|&(_, joint)| source.joint() == Some(joint));
        if let Some(stray) = named.iter().position(|source| !is_collider(source)) {
            return Err(SetupError::NotACollider { name: names[stray].clone() });
        }
        colliders.retain(|&(_, joint)| named.contains(&Source::Joint(joint)));
        Ok(colliders)
    }
}

//! Lets a ragdoll's parts pass through one another where they must, and through its own colliders.
//!
//! Collision groups and hooks belong to the host. What is left is a joint with its contacts switched
//! off, so each such pair of bodies gets one that is disabled.

use ik_core::{Caster, PhysicsHandles};
use rapier3d::parry::query::details::closest_points_segment_segment_with_locations_nD;
use rapier3d::prelude::{
    Collider, ColliderHandle, GenericJoint, ImpulseJointHandle, JointAxesMask, Pose,
    RigidBodyBuilder, RigidBodyHandle,
};

use super::RapierSets;
use super::part::Part;
use crate::ground::is_own;
use crate::handles::{body_handle, collider_handle};

/// Parts of at least this strength go where the animation has them, even through one another.
const HELD_STRENGTH: f32 = 0.5;

#[derive(Clone, Debug, Default)]
pub(super) struct Contacts {
    /// The pairs of parts that are not joined.
    pairs: Vec<Pair>,
    /// The lists of own colliders that `own_joints` were made for.
    listed: Option<[PhysicsHandles; 2]>,
    own_joints: Vec<ImpulseJointHandle>,
    own_bodies: Vec<RigidBodyHandle>,
    /// Fixed bodies that have been lent to own colliders with none, since a joint needs one.
    lent: Vec<RigidBodyHandle>,
}

#[derive(Clone, Debug)]
struct Pair {
    parts: [usize; 2],
    /// Whether they may overlap. They may until they have been apart.
    may_overlap: bool,
    joint: Option<ImpulseJointHandle>,
}

impl Contacts {
    pub fn new(parts: &[Part]) -> Self {
        let all = (0..parts.len()).flat_map(|second| (0..second).map(move |first| [first, second]));
        let apart = all.filter(|&[first, second]| parts[second].parent() != Some(first));
        let pairs = apart.map(|parts| Pair { parts, may_overlap: true, joint: None }).collect();
        Self { pairs, ..Self::default() }
    }

    /// Updates which parts pass through one another in the next step. Those that are within `near`
    /// metres could touch in it.
    pub fn update(&mut self, parts: &[Part], near: f32, physics: &mut RapierSets) {
        for pair in &mut self.pairs {
            let [first, second] = pair.parts.map(|index| &parts[index]);
            let is_held = first.strength.min(second.strength) >= HELD_STRENGTH;
            if is_held && pair.joint.is_some() || !(is_held || pair.may_overlap) {
                continue;
            }
            let gap = gap(first, second, near);
            pair.may_overlap = is_held || gap < 0.0;
            match pair.joint {
                None if pair.may_overlap && gap < near => {
                    pair.joint = Some(let_pass([first.body, second.body], physics));
                }
                Some(joint) if !pair.may_overlap => {
                    physics.remove_joint(joint);
                    pair.joint = None;
                }
                _ => {}
            }
        }
    }

    /// Lets the parts pass through the character's own colliders, and its controller.
    pub fn ignore_own(&mut self, parts: &[Part], caster: &Caster, physics: &mut RapierSets) {
        if self
            .listed
            .as_ref()
            .is_some_and(|[own, above]| (own, above) == (&caster.own, &caster.above))
        {
            return;
        }
        self.forget_own(physics);
        self.listed = Some([caster.own.clone(), caster.above.clone()]);
        for handle in own_colliders(caster, physics) {
            let body = physics.colliders[handle].parent();
            let body = body.unwrap_or_else(|| self.lend_body(handle, physics));
            self.own_bodies.push(body);
        }
        self.own_bodies.dedup();
        self.own_bodies.retain(|&body| parts.iter().all(|part| part.body != body));
        for &body in &self.own_bodies {
            self.own_joints.extend(parts.iter().map(|part| let_pass([part.body, body], physics)));
        }
    }

    /// Whether the parts pass through this collider of the character's.
    pub fn is_own(&self, collider: &Collider) -> bool {
        collider.parent().is_some_and(|body| self.own_bodies.contains(&body))
    }

    /// Removes all that it has added to the world.
    pub fn clear(&mut self, physics: &mut RapierSets) {
        self.forget_own(physics);
        for pair in &mut self.pairs {
            pair.may_overlap = true;
            pair.joint.take().into_iter().for_each(|joint| physics.remove_joint(joint));
        }
    }

    fn forget_own(&mut self, physics: &mut RapierSets) {
        self.listed = None;
        self.own_bodies.clear();
        self.own_joints.drain(..).for_each(|joint| physics.remove_joint(joint));
        self.lent.drain(..).for_each(|body| physics.remove_body(body, false));
    }

    /// The body never moves, so the host can go on placing its collider.
    fn lend_body(&mut self, collider: ColliderHandle, physics: &mut RapierSets) -> RigidBodyHandle {
        let pose = *physics.colliders[collider].position();
        let body = physics.bodies.insert(RigidBodyBuilder::fixed().pose(pose));
        physics.colliders.set_parent(collider, Some(body), physics.bodies);
        physics.colliders[collider].set_position_wrt_parent(Pose::IDENTITY);
        self.lent.push(body);
        body
    }
}

fn own_colliders(caster: &Caster, physics: &RapierSets) -> Vec<ColliderHandle> {
    let lists = [&caster.own, &caster.above];
    let bodies = lists.iter().flat_map(|list| &list.bodies);
    let attached = bodies.filter_map(|&body| physics.bodies.get(body_handle(body)));
    let single = lists.iter().flat_map(|list| &list.colliders).map(|&it| collider_handle(it));
    let listed = attached.flat_map(|body| body.colliders().iter().copied()).chain(single);
    let is_own = |&handle: &ColliderHandle| {
        physics.colliders.get(handle).is_some_and(|it| is_own(caster, handle, it, physics.bodies))
    };
    listed.filter(is_own).collect()
}

fn let_pass(bodies: [RigidBodyHandle; 2], physics: &mut RapierSets) -> ImpulseJointHandle {
    let mut joint = GenericJoint::new(JointAxesMask::empty());
    joint.set_contacts_enabled(false).set_enabled(false);
    physics.insert_joint(bodies, joint)
}

/// The distance between two capsules, which is negative in an overlap. Over `near` it is a bound.
fn gap(first: &Part, second: &Part, near: f32) -> f32 {
    let [[a, b], [c, d]] = [first, second].map(|it| it.shape.ends.map(|end| it.actual.now * end));
    let radii = first.shape.radius + second.shape.radius;
    let rough =
        (a.midpoint(b)).distance(c.midpoint(d)) - 0.5 * (a.distance(b) + c.distance(d)) - radii;
    if rough > near {
        return rough;
    }
    let (on_first, on_second) =
        closest_points_segment_segment_with_locations_nD((&a, &b), (&c, &d));
    let ([s, t], [u, v]) =
        (on_first.barycentric_coordinates(), on_second.barycentric_coordinates());
    (a * s + b * t).distance(c * u + d * v) - radii
}

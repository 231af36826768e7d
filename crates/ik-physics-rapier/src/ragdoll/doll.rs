//! One character's bodies, and the changes between its states.

use std::any::Any;
use std::sync::Arc;

use ik_core::glam::Vec3;
use ik_core::integration::{RagdollLink, SimulatedPart};
use ik_core::{Ragdoll, RagdollMode, RagdollState, RagdollStatus};
use rapier3d::prelude::InteractionGroups;

use super::clock::Clock;
use super::contacts::Contacts;
use super::joint::Joint;
use super::motion::{History, Velocity, pose_of, transform_of};
use super::part::Part;
use super::{RapierSets, tune};

/// The height in metres of the person whom the constants suit. Times go with the square root of a
/// body's size, as a pendulum's period does.
const PERSON: f32 = 1.8;
/// The natural frequency of pins and motors, in radians a second: 2 Hz, as in Jolt.
const FREQUENCY: f32 = 12.6;
/// A foot's pin is this many times as quick, so that it keeps its place in a flinch.
const FOOT_FREQUENCY: f32 = 4.0;
/// The seconds in which a pin recovers from a hit, and in which a strength changes by 1.
const RECOVERY_TIME: f32 = 0.7;
const STRENGTH_TIME: f32 = 0.25;
/// A target that strays this many metres or radians from its course in a 60 Hz frame has jumped.
const JUMP_DISTANCE: f32 = 0.25;
const JUMP_ANGLE: f32 = 1.0;
/// Parts within this many metres may touch in the next step.
const NEAR: f32 = 0.12;
/// The bodies are built again once the character's size has changed by this fraction.
const SIZE_TOLERANCE: f32 = 0.02;

#[derive(Clone, Debug)]
pub(super) struct Doll {
    pub parts: Vec<Part>,
    pub status: RagdollStatus,
    /// The sum of its parts' masses, its size, and that size over a person's.
    pub mass: f32,
    pub signed_size: f32,
    pub scale: f32,
    pub up_and_forward: [Vec3; 2],
    /// The velocity that recent hits would have given the whole body.
    pub shove: Vec3,
    blueprint: Arc<dyn Any + Send + Sync>,
    contacts: Contacts,
    /// The seconds of the frames since its last solve, and between its last two solves. A level of
    /// detail may skip frames.
    age: f32,
    period: f32,
    /// Whether a step has been prepared whose result has not been noted.
    is_stepping: bool,
}

impl Doll {
    /// Kinematic bodies on the character's final pose.
    pub fn new(link: &RagdollLink, groups: InteractionGroups, physics: &mut RapierSets) -> Self {
        let signed_size = link.signed_size();
        let scale = signed_size.abs() / PERSON;
        let part = |(index, shape)| {
            let part = Part::new(shape, pose_of(link.shown(index)), scale, groups, physics);
            Part { target: History::still(pose_of(link.target(index))), ..part }
        };
        let parts = Vec::from_iter(link.shapes().into_iter().enumerate().map(part));
        Self {
            status: RagdollStatus::new(),
            mass: parts.iter().map(|part| part.shape.mass).sum(),
            signed_size,
            scale,
            up_and_forward: link.up_and_forward(),
            shove: Vec3::ZERO,
            blueprint: link.blueprint(),
            contacts: Contacts::new(&parts),
            age: 0.0,
            period: 0.0,
            is_stepping: false,
            parts,
        }
    }

    /// Whether its bodies are all there, and still suit the character.
    pub fn fits(&self, link: &RagdollLink, physics: &RapierSets) -> bool {
        link.is_built_from(&*self.blueprint)
            && (link.signed_size() / self.signed_size - 1.0).abs() <= SIZE_TOLERANCE
            && self.has_bodies(physics)
    }

    /// False if the host has removed any.
    pub fn has_bodies(&self, physics: &RapierSets) -> bool {
        self.parts.iter().all(|part| physics.bodies.contains(part.body))
    }

    /// Goes on with the motion of the bodies that these replace.
    pub fn take_over(&mut self, old: &Self) {
        self.status = old.status.clone().state(RagdollState::Animated);
        for (part, old) in self.parts.iter_mut().zip(&old.parts) {
            (part.target, part.shown) = (old.target, old.shown);
            (part.shown_velocity, part.frame_velocity) = (old.shown_velocity, old.frame_velocity);
        }
    }

    pub fn remove(&mut self, physics: &mut RapierSets) {
        self.contacts.clear(physics);
        self.parts.iter().for_each(|part| physics.remove_body(part.body, true));
    }

    fn is_simulated(&self) -> bool {
        matches!(self.status.state, RagdollState::Powered | RagdollState::Limp)
    }

    /// Takes the latest frame: its targets, its mode and its hits.
    pub fn sync(
        &mut self,
        link: &mut RagdollLink,
        settings: &mut Ragdoll,
        clock: &Clock,
        physics: &mut RapierSets,
    ) {
        let status = &mut self.status;
        (status.fell, status.settled, status.rose, status.stood) = (false, false, false, false);
        self.age += clock.frame();
        if let Some(elapsed) = link.take_elapsed() {
            self.period = std::mem::take(&mut self.age);
            self.take_targets(link, elapsed, physics);
        }
        // They differ in new bodies, after a reset, and after a restore of the character alone.
        if link.take_restart() || link.stage() != self.status.state {
            self.place_as_shown(physics);
            self.enter(RagdollState::Animated, clock, physics);
            self.enter(link.stage(), clock, physics);
        }
        self.follow_mode(link, settings.mode, clock, physics);
        for index in 0..self.parts.len() {
            let impulse = link.take_hit(index);
            if impulse != Vec3::ZERO && self.is_simulated() {
                self.hit(index, impulse, physics);
            }
        }
        if settings.mode == RagdollMode::Powered
            && self.status.state == RagdollState::Powered
            && self.is_off_balance(settings.fall_distance)
        {
            (settings.mode, self.status.fell) = (RagdollMode::Limp, true);
            self.follow_mode(link, settings.mode, clock, physics);
        }
        if self.is_simulated() {
            self.contacts.ignore_own(&self.parts, link.caster, physics);
        }
    }

    fn take_targets(&mut self, link: &RagdollLink, elapsed: f32, physics: &mut RapierSets) {
        let mut has_jumped = false;
        for (index, part) in self.parts.iter_mut().enumerate() {
            part.wanted_strength = link.strength(index);
            part.target.push(pose_of(link.target(index)));
            part.shown.push(pose_of(link.shown(index)));
            let motion =
                if self.status.state == RagdollState::Powered { part.target } else { part.shown };
            let step = motion.velocity(part.center, 1.0);
            let strays = |step: Vec3, velocity: Vec3, limit: f32| {
                step.length().min(step.distance(velocity * elapsed))
                    > limit * (60.0 * elapsed).max(1.0)
            };
            has_jumped |=
                strays(step.linear, part.frame_velocity.linear, JUMP_DISTANCE * self.scale)
                    || strays(step.angular, part.frame_velocity.angular, JUMP_ANGLE);
            if elapsed > 0.0 {
                part.frame_velocity = motion.velocity(part.center, elapsed);
            }
        }
        if has_jumped && self.status.state != RagdollState::Limp {
            self.place_as_shown(physics);
        } else if elapsed > 0.0 {
            self.parts
                .iter_mut()
                .for_each(|it| it.shown_velocity = it.shown.velocity(it.center, elapsed));
        }
    }

    /// Teleports the bodies to the final pose.
    fn place_as_shown(&mut self, physics: &mut RapierSets) {
        for part in &mut self.parts {
            (part.target, part.shown) =
                (History::still(part.target.now), History::still(part.shown.now));
            part.goal = part.target;
            part.place(part.shown.now, physics);
        }
    }

    fn follow_mode(
        &mut self,
        link: &mut RagdollLink,
        mode: RagdollMode,
        clock: &Clock,
        physics: &mut RapierSets,
    ) {
        use RagdollState::{Animated, GettingUp, Limp, Powered};
        let standing = if mode == RagdollMode::Powered { Powered } else { Animated };
        let next = match self.status.state {
            _ if mode == RagdollMode::Limp => Limp,
            Limp => GettingUp,
            blending @ (GettingUp | Powered) if !link.is_blended() => blending,
            _ => standing,
        };
        if next != self.status.state {
            self.status.rose = next == GettingUp;
            self.status.stood = self.status.state == GettingUp && next != Limp;
            link.begin(next);
            self.enter(next, clock, physics);
        }
    }

    fn enter(&mut self, state: RagdollState, clock: &Clock, physics: &mut RapierSets) {
        let was_simulated = self.is_simulated();
        (self.status.state, self.status.resting, self.shove) = (state, false, Vec3::ZERO);
        let is_simulated = self.is_simulated();
        for part in &mut self.parts {
            part.set_simulated(is_simulated, &mut physics.bodies[part.body]);
            part.joint.take().into_iter().for_each(|joint| physics.remove_joint(joint.handle));
            part.looseness = 0.0;
        }
        match state {
            RagdollState::Powered => self.power_up(physics),
            RagdollState::Limp => self.let_go(was_simulated, clock, physics),
            _ => {
                self.contacts.clear(physics);
                self.parts.iter_mut().for_each(|part| part.shrink_foot(0.0, physics));
            }
        }
    }

    /// Starts where the bodies are, which is up to a frame behind the pose.
    fn power_up(&mut self, physics: &mut RapierSets) {
        for part in &mut self.parts {
            let start = part.target.before * part.target.now.inverse() * part.shown.now;
            part.place(start, physics);
            part.goal = History::still(part.target.before);
            (part.goal_velocity, part.strength) = (part.shown_velocity, 1.0);
            physics.bodies[part.body].set_linvel(part.shown_velocity.linear, true);
            physics.bodies[part.body].set_angvel(part.shown_velocity.angular, true);
        }
        self.join(physics);
    }

    /// Starts from the final pose, with the velocity that it had, and any that hits have just added.
    fn let_go(&mut self, was_powered: bool, clock: &Clock, physics: &mut RapierSets) {
        let hips = self.parts[0].shown_velocity.linear;
        for part in &mut self.parts {
            let body = &mut physics.bodies[part.body];
            let velocity = match was_powered {
                true => Velocity { linear: body.linvel(), angular: body.angvel() },
                false => part.shown_velocity,
            };
            body.set_linvel(velocity.linear, true);
            body.set_angvel(velocity.angular, true);
            body.set_gravity_scale(1.0, true);
            part.strength = 0.0;
            let moved_on = |seconds: f32| part.shown.now.append_translation(hips * seconds);
            let [before, now] = [-physics.dt(), 0.0].map(|it| moved_on(clock.head_start() + it));
            part.place(now, physics);
            part.actual.before = before;
        }
        self.join(physics);
    }

    fn join(&mut self, physics: &mut RapierSets) {
        let mut loads = vec![0.0; self.parts.len()];
        for (index, part) in self.parts.iter().enumerate() {
            for above in std::iter::successors(Some(index), |&it| self.parts[it].parent()) {
                let arm = part.shown.now * part.center - self.parts[above].shown.now.translation;
                loads[above] += part.inertia + part.shape.mass * arm.length_squared();
            }
        }
        for (index, load) in loads.into_iter().enumerate() {
            let Some(shape) = self.parts[index].shape.joint else { continue };
            let parts = [&self.parts[shape.parent], &self.parts[index]];
            self.parts[index].joint = Some(Joint::new(shape, parts, load, physics));
        }
    }

    /// Prepares a step that ends `lead` seconds before the frame does.
    pub fn drive(&mut self, lead: f32, clock: &Clock, physics: &mut RapierSets) {
        let dt = physics.dt();
        let fraction = |lead: f32| match self.period > 0.0 {
            true => ((self.age + clock.frame() - lead) / self.period).max(0.0),
            false => 1.0,
        };
        if !self.is_simulated() {
            // The frame's last step takes a hitbox all the way.
            let fraction = if lead < dt { 1.0 } else { fraction(lead) };
            for part in &self.parts {
                physics.bodies[part.body].set_next_kinematic_position(part.shown.at(fraction));
            }
            return;
        }
        let fraction = fraction(lead);
        self.note_step(physics);
        self.is_stepping = true;
        if physics.bodies[self.parts[0].body].is_sleeping()
            && self.status.state == RagdollState::Limp
        {
            return;
        }
        let pace = self.scale.sqrt();
        let (frequency, time) = (tune("FREQ", FREQUENCY) / pace, dt / pace);
        self.shove *= 1.0 - (time / RECOVERY_TIME).min(1.0);
        for part in &mut self.parts {
            let held = if self.status.state == RagdollState::Powered {
                let change = time / STRENGTH_TIME;
                part.strength += (part.wanted_strength - part.strength).clamp(-change, change);
                part.looseness = (part.looseness - time / tune("REC", RECOVERY_TIME)).max(0.0);
                part.goal.push(part.target.at(fraction));
                let factor = if part.shape.is_foot { tune("FOOTF", FOOT_FREQUENCY) } else { 1.0 };
                part.pin(&mut physics.bodies[part.body], frequency * factor, dt);
                part.strength
            } else {
                (part.shrunk - time / STRENGTH_TIME).max(0.0)
            };
            part.shrink_foot(held, physics);
        }
        for index in 1..self.parts.len() {
            let Some(mut joint) = self.parts[index].joint.take() else { continue };
            let parent = self.parts[index].parent().unwrap_or(0);
            joint.drive([&self.parts[parent], &self.parts[index]], frequency, physics);
            self.parts[index].joint = Some(joint);
        }
        self.contacts.update(&self.parts, NEAR * self.scale, physics);
    }

    /// Notes where the last step has left the bodies, once.
    fn note_step(&mut self, physics: &RapierSets) {
        if std::mem::take(&mut self.is_stepping) {
            self.parts
                .iter_mut()
                .for_each(|it| it.actual.push(*physics.bodies[it.body].position()));
        }
    }

    /// Hands the character the pose at `fraction` of the last step.
    pub fn read(&mut self, link: &mut RagdollLink, fraction: f32, physics: &RapierSets) {
        if !self.is_simulated() || link.stage() != self.status.state {
            return;
        }
        self.note_step(physics);
        for (simulated, part) in link.simulated_mut().iter_mut().zip(&self.parts) {
            let [actual, goal] = [part.actual, part.goal].map(|it| transform_of(it.at(fraction)));
            *simulated = SimulatedPart { actual, goal, follow: part.support() };
        }
        let is_resting = self.status.state == RagdollState::Limp
            && physics.bodies[self.parts[0].body].is_sleeping();
        self.status.settled = is_resting && !self.status.resting;
        self.status.resting = is_resting;
    }
}

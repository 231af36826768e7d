//! The joint between a part and its parent: its anchor, its limits and its motor.

use std::f32::consts::PI;

use ik_core::glam::{Quat, Vec3};
use ik_core::integration::PartJoint;
use rapier3d::prelude::{
    GenericJoint, ImpulseJointHandle, JointAxesMask, JointAxis, MotorModel, Pose,
    SpringCoefficients,
};

use super::RapierSets;
use super::motion::turn_between;
use super::part::Part;

const AXES: [JointAxis; 3] = [JointAxis::AngX, JointAxis::AngY, JointAxis::AngZ];
/// A limit that the animation has pushed out stays this many radians beyond it.
const LIMIT_MARGIN: f32 = 0.1;
/// It closes again at this many radians a second.
const LIMIT_RETURN: f32 = 1.5;
/// The cosine of half of 145°. Further from the middle of its range, a joint's angles mean little.
const MIN_HALF_COSINE: f32 = 0.3;
/// A slack joint loses its speed at this rate, per second.
const SLACK_DAMPING: f32 = 4.0;
/// It gains this much once the body has lain calm, or a limb would go on creeping for seconds.
const CALM_DAMPING: f32 = 150.0;
/// The share of its strength that a motor loses to a hard hit.
const LOOSE_MOTOR: f32 = 0.9;
/// Rapier stops a fast part where it strikes, which opens its joints. This closes them in about
/// 10 ms: a rigid joint would do it in one substep, and throw the body into the air.
const SLACK_SOFTNESS: SpringCoefficients<f32> =
    SpringCoefficients { natural_frequency: 1000.0, damping_ratio: 30.0 };

#[derive(Clone, Debug)]
pub(super) struct Joint {
    pub handle: ImpulseJointHandle,
    pub shape: PartJoint,
    /// The moment of inertia about it, of everything that hangs on it.
    load: f32,
    /// Its present limits about each axis, in radians.
    low: Vec3,
    high: Vec3,
}

impl Joint {
    /// Joins two parts as they are shown. The limits start wide enough to hold that pose.
    pub fn new(shape: PartJoint, parts: [&Part; 2], load: f32, physics: &mut RapierSets) -> Self {
        let mut data = GenericJoint::new(JointAxesMask::LIN_AXES);
        data.set_contacts_enabled(false);
        AXES.into_iter().for_each(|axis| _ = data.set_motor_model(axis, MotorModel::ForceBased));
        data.local_frame1 =
            Pose::from_parts(anchor(parts.map(|part| part.shown.now)), shape.frames[0]);
        data.local_frame2 = Pose::from_rotation(shape.frames[1]);
        let handle = physics.insert_joint(parts.map(|part| part.body), data);
        Self { handle, shape, load, low: Vec3::splat(-PI), high: Vec3::splat(PI) }
    }

    /// Updates it for a step. `frequency` is that of its motor at full strength, in radians a second,
    /// and `calm` is from 0 to 1.
    pub fn drive(
        &mut self,
        [parent, part]: [&Part; 2],
        frequency: f32,
        calm: f32,
        physics: &mut RapierSets,
    ) {
        let (dt, strength) = (physics.dt(), part.strength);
        let Some(live) = physics.impulse_joints.get_mut(self.handle, false) else { return };
        let data = &mut live.data;
        let goals = [parent.goal.now, part.goal.now];
        if parent.strength.max(strength) > 0.0 {
            // The bones between the two parts are animated.
            data.local_frame1.translation = anchor(goals);
        }
        data.softness = match strength > 0.0 {
            true => SpringCoefficients::joint_defaults(),
            false => SLACK_SOFTNESS,
        };
        let actual = [parent.actual.now, part.actual.now];
        self.lock_hinge(data, strength == 0.0, actual);
        let [low, high] = span(angles(data, actual), 0.0);
        self.low = (self.low + LIMIT_RETURN * dt).max(low).min(-self.shape.half_ranges);
        self.high = (self.high - LIMIT_RETURN * dt).min(high).max(self.shape.half_ranges);
        if strength > 0.0 {
            let [low, high] = span(angles(data, goals), LIMIT_MARGIN);
            (self.low, self.high) = (self.low.min(low), self.high.max(high));
        }

        // A damper that pulls toward a velocity is a spring too, if the velocity closes the error.
        let wanted = parent.goal.before.rotation.inverse() * part.goal.before.rotation;
        let error = turn_between(part.actual.now.rotation, parent.actual.now.rotation * wanted);
        let velocity = part.goal_velocity.angular - parent.goal_velocity.angular
            + error * (0.5 * frequency).min(0.5 / dt);
        let muscle = 2.0 * frequency * strength * strength * (1.0 - part.looseness * LOOSE_MOTOR);
        let slack = (SLACK_DAMPING + CALM_DAMPING * calm * calm) * (1.0 - strength);
        let frame = parent.actual.now.rotation * data.local_frame1.rotation;
        let velocity = frame.inverse() * velocity * (muscle / (muscle + slack));
        for (index, axis) in AXES.into_iter().enumerate() {
            data.set_limits(axis, [self.low[index], self.high[index]]);
            data.set_motor_velocity(axis, velocity[index], self.load * (muscle + slack));
        }
    }

    /// A slack knee or elbow is a true hinge. A powered one is not, since clips roll a forearm.
    fn lock_hinge(&mut self, data: &mut GenericJoint, is_slack: bool, [parent, part]: [Pose; 2]) {
        let swing = JointAxesMask::ANG_X | JointAxesMask::ANG_Y;
        if self.shape.half_ranges.x > 0.0 || data.locked_axes.contains(swing) == is_slack {
            return;
        }
        data.locked_axes.set(swing, is_slack);
        (self.low, self.high) = (Vec3::splat(-PI), Vec3::splat(PI));
        let [outer, mut inner] = self.shape.frames;
        if is_slack {
            // Whatever it has turned about other axes becomes part of its frame.
            let relative = (parent.rotation * outer).inverse() * part.rotation;
            let turn = relative * inner;
            let bend = (turn.z * Vec3::Z).extend(turn.w).try_normalize();
            inner = (relative.inverse() * bend.map_or(Quat::IDENTITY, Quat::from_vec4)).normalize();
        }
        data.local_frame2.rotation = inner;
    }
}

/// A part's origin, in its parent's space.
fn anchor([parent, part]: [Pose; 2]) -> Vec3 {
    parent.inverse_transform_point(part.translation)
}

/// The angles that rapier's limits measure, if they are usable.
fn angles(data: &GenericJoint, [parent, part]: [Pose; 2]) -> Option<Vec3> {
    let outer = parent.rotation * data.local_frame1.rotation;
    let turn = outer.inverse() * part.rotation * data.local_frame2.rotation;
    let angle = |sine: f32| 2.0 * libm::atanf(sine / turn.w);
    (turn.w.abs() >= MIN_HALF_COSINE).then(|| turn.xyz().map(angle))
}

/// The narrowest limits that hold these angles with a margin.
fn span(angles: Option<Vec3>, margin: f32) -> [Vec3; 2] {
    angles.map_or([Vec3::splat(-PI), Vec3::splat(PI)], |angles| [angles - margin, angles + margin])
}

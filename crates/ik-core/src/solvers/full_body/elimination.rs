//! One link's part of a step: its degrees of freedom, and which of them are held at a limit.
//!
//! Limits are an active set. A coordinate that would cross one is held at it, and is let go when
//! it pulls inward.

use super::link::RigidLink;
use super::quadratic::{Quadratic, Spatial};
use crate::math::{Mat3, Vec3};

/// A degree of freedom, after it has been eliminated.
#[derive(Clone, Copy, Debug, Default)]
struct Freedom {
    /// The motion that a unit of it gives.
    motion: Spatial,
    /// If the link has already moved by m, the force on it is `force` − `resistance`·m.
    resistance: Spatial,
    force: f64,
    compliance: f64,
    /// Its direction among the link's coordinates.
    direction: Vec3,
    /// The step that takes it to the limit that it is held at.
    held_step: Option<f32>,
}

#[derive(Clone, Debug, Default)]
pub(super) struct LinkStep {
    freedoms: [Freedom; 3],
    count: usize,
    /// Its coordinates, and the point on its limits at which any of them are held.
    at: Vec3,
    stop: Vec3,
    /// The angular velocity of each coordinate, about `position`.
    pub axes: Mat3,
    pub position: Vec3,
    /// The stiffness of its own spring in each coordinate, and that spring's pull.
    pub spring: (Vec3, Vec3),
    /// The sum of the forces of the goals at and under it.
    pub force: Vec3,
    /// What the bones under it resist its rotation with, by the forces that they carry.
    pub tension: Mat3,
    /// The result: its motion, and the change of its coordinates in this step and the last.
    pub motion: Spatial,
    pub change: Vec3,
    pub last_change: Vec3,
}

impl LinkStep {
    /// Starts a step from these coordinates, with the limits that they push on.
    pub fn start(&mut self, link: &RigidLink, at: Vec3, [swing, twist]: &mut [f32; 2]) {
        let mut share = if link.swings && *swing != 0.0 { link.range.swing_share(at) } else { 0.0 };
        // The animation may have carried it far from the limit that it was held at.
        if share < 0.5 {
            (*swing, share) = (0.0, 1.0);
        }
        self.stop = Vec3 { z: link.twist_limits[usize::from(*twist > 0.0)], ..at * share.recip() };
        (self.at, self.force, self.tension) = (at, Vec3::ZERO, Mat3::default());
    }

    /// Takes a joint's degrees of freedom out of its link's energy.
    #[inline(always)]
    pub fn eliminate_joint(
        &mut self,
        link: &RigidLink,
        energy: &mut Quadratic,
        [swing, twist]: [f32; 2],
    ) {
        let ((stiffness, _), to_stop) = (self.spring, self.stop - self.at);
        let mut swings = [(Vec3::LEFT, stiffness.x, false), (Vec3::UP, stiffness.y, false)];
        if link.swings && swing != 0.0 {
            // Sliding along a curved limit also moves it inward, against its push.
            let (normal, curvature) = link.range.swing_normal(self.stop);
            let tangent = Vec3::new(-normal.y, normal.x, 0.0);
            swings =
                [(tangent, stiffness.x + swing * curvature, false), (normal, stiffness.x, true)];
        }
        let all = [(Vec3::FORWARD, stiffness.z, twist != 0.0), swings[0], swings[1]];
        self.count = 0;
        for &(direction, stiffness, is_held) in
            &all[usize::from(!link.twists)..if link.swings { 3 } else { 1 }]
        {
            let motion = Spatial::rotation(self.axes * direction, self.position);
            self.eliminate(
                energy,
                direction,
                motion,
                stiffness,
                is_held.then(|| direction.dot(to_stop)),
            );
        }
    }

    /// The same for the root's translation.
    pub fn eliminate_slider(&mut self, link: &RigidLink, energy: &mut Quadratic) {
        self.count = 0;
        for axis in [Vec3::LEFT, Vec3::UP, Vec3::FORWARD].into_iter().filter(|_| link.swings) {
            self.eliminate(
                energy,
                axis,
                Spatial::new(Vec3::ZERO, axis),
                self.spring.0.dot(axis),
                None,
            );
        }
    }

    #[inline(always)]
    fn eliminate(
        &mut self,
        energy: &mut Quadratic,
        direction: Vec3,
        motion: Spatial,
        stiffness: f32,
        held_step: Option<f32>,
    ) {
        let resistance = energy.resistance(&motion);
        let compliance = 1.0 / (motion.dot(&resistance) + f64::from(stiffness));
        let force = motion.dot(&energy.load) + f64::from(self.spring.1.dot(direction));
        match held_step {
            Some(step) => energy.load.add_scaled(&resistance, -f64::from(step)),
            None => energy.add_spring(&resistance, -compliance, force),
        }
        self.freedoms[self.count] =
            Freedom { motion, resistance, force, compliance, direction, held_step };
        self.count += 1;
    }

    /// Computes its change, given its parent's motion. Returns the force that each coordinate puts
    /// on the limit that holds it.
    #[inline(always)]
    pub fn substitute(&mut self, mut motion: Spatial) -> Vec3 {
        let (mut change, mut on_limits) = (Vec3::ZERO, Vec3::ZERO);
        for freedom in self.freedoms[..self.count].iter().rev() {
            let force = freedom.force - freedom.resistance.dot(&motion);
            let mut step = force * freedom.compliance;
            if let Some(held) = freedom.held_step {
                step = held.into();
                on_limits =
                    on_limits + freedom.direction * (force - step / freedom.compliance) as f32;
            }
            motion.add_scaled(&freedom.motion, step);
            change = change + freedom.direction * step as f32;
        }
        (self.motion, self.change) = (motion, change);
        on_limits
    }

    /// Holds the coordinates that cross a limit, and lets go of those that pull away from one.
    /// Returns whether there were none of either.
    #[inline(always)]
    pub fn update_limits(
        &mut self,
        link: &RigidLink,
        on_limits: Vec3,
        pushes: &mut [f32; 2],
    ) -> bool {
        let were_held = pushes.map(|push| push != 0.0);
        let next = self.at + self.change;
        let [swing, twist] = pushes;
        if !link.swings {
            *swing = 0.0;
        } else if *swing != 0.0 {
            *swing = link.range.swing_normal(self.stop).0.dot(on_limits).max(0.0);
        } else if let share = link.range.swing_share(next)
            && share > 1.0
        {
            self.stop = Vec3 { z: self.stop.z, ..next * share.recip() };
            *swing = f32::MIN_POSITIVE;
        }
        let [min, max] = link.twist_limits;
        if !link.twists {
            *twist = 0.0;
        } else if *twist != 0.0 {
            *twist = if on_limits.z * twist.signum() > 0.0 { on_limits.z } else { 0.0 };
        } else if next.z < min || next.z > max {
            (self.stop.z, *twist) = if next.z > max { (max, 1.0) } else { (min, -1.0) };
        }
        pushes.map(|push| push != 0.0) == were_held
    }
}

//! Inertialization, after Bollo (GDC 2018): at a switch of clips, the gap in pose and velocity is
//! stored, and then decays on top of the new clip.
//!
//! The decay is a cubic Hermite curve, which ends at rest exactly when the transition does.

use super::mix::{Mixer, base_weight, nodes, unit};
use super::playback::ClipSample;
use crate::math::{Quat, Transform, Vec3};
use crate::reflect::record;

/// The seconds over which velocities are measured: a fraction of the usual gap between keys.
pub(super) const VELOCITY_STEP: f32 = 0.001;

#[derive(Clone, Debug, Default)]
pub(super) struct Inertia {
    /// For each node, the gap at the switch and its velocity. Empty when nothing decays.
    gaps: Vec<[Gap; 2]>,
    /// The same gap, in the weight of the pose under the clips.
    base_gap: f32,
    decay: Decay,
    /// The clips that were playing at a switch whose gap has not been measured yet.
    switched_from: Vec<ClipSample>,
    next_decay: Decay,
    /// The seconds by which `switched_from` has run past that switch.
    overrun: f32,
}

record!(Inertia { gaps, base_gap, decay, switched_from, next_decay, overrun });

#[derive(Clone, Copy, Debug, Default)]
struct Decay {
    elapsed: f32,
    duration: f32,
}

record!(Decay { elapsed, duration });

/// A rotation vector in the parent's space, a translation and a change of scale.
type Gap = [Vec3; 3];

impl Inertia {
    #[inline]
    pub fn is_active(&self) -> bool {
        !self.gaps.is_empty() || self.is_switching()
    }

    /// Whether a switch waits for [`measure`](Self::measure).
    #[inline]
    pub fn is_switching(&self) -> bool {
        !self.switched_from.is_empty()
    }

    pub fn clips(&self) -> &[ClipSample] {
        &self.switched_from
    }

    pub fn clear(&mut self) {
        self.gaps.clear();
        self.switched_from.clear();
    }

    pub fn advance(&mut self, dt: f32) {
        self.decay.elapsed += dt;
        self.next_decay.elapsed += dt;
        if !self.decay.is_running() {
            self.gaps.clear();
        }
    }

    /// Notes a switch from these clips, `dt` seconds ago. If no pose has been made since an earlier
    /// switch, that one's clips are still what shows.
    pub fn switch(&mut self, from: &[ClipSample], duration: f32, dt: f32) {
        if !self.is_switching() {
            self.switched_from.extend_from_slice(from);
            self.overrun = dt;
        }
        self.next_decay = Decay { elapsed: dt, duration };
    }

    /// Measures the gap between the clips of the last switch and `to`. `bases` are the poses under
    /// both, now and a [`VELOCITY_STEP`] on.
    pub fn measure(
        &mut self,
        mixer: &mut Mixer,
        to: &[ClipSample],
        bases: [&[Transform]; 2],
        [old, old_later, new, new_later, scratch]: [&mut [Transform]; 5],
    ) {
        let moments =
            [(0.0, &mut *old, &mut *new), (VELOCITY_STEP, &mut *old_later, &mut *new_later)];
        for ((ahead, old, new), base) in moments.into_iter().zip(bases) {
            mixer.write_fades(&self.switched_from, ahead, base, old, scratch);
            self.apply(mixer.joints, ahead, old);
            mixer.write_fades(to, ahead, base, new, scratch);
        }
        self.base_gap = base_weight(&self.switched_from) + self.base_weight() - base_weight(to);
        self.clear();
        self.decay = self.next_decay;
        if !self.decay.is_running() {
            return;
        }
        self.gaps.resize(mixer.joints.len(), Default::default());
        for (node, joint) in nodes(mixer.joints, old.len()) {
            let gap = gap_between(&new[joint], &old[joint]);
            let mut expected = new_later[joint];
            add(&mut expected, gap);
            let velocity =
                gap_between(&expected, &old_later[joint]).map(|part| part * VELOCITY_STEP.recip());
            let at_switch = [0, 1, 2].map(|part| gap[part] - velocity[part] * self.overrun);
            let size: f32 =
                at_switch.iter().chain(&velocity).map(|part| part.length_squared()).sum();
            if size.is_finite() {
                self.gaps[node] = [at_switch, velocity];
            }
        }
    }

    /// What it adds to the weight that the clips leave to the pose under them.
    pub fn base_weight(&self) -> f32 {
        if self.gaps.is_empty() { 0.0 } else { self.base_gap * self.decay.factors(0.0)[0] }
    }

    /// Adds what is left of the gap, `ahead` seconds on.
    pub fn apply(&self, joints: &[u32], ahead: f32, pose: &mut [Transform]) {
        let [of_gap, of_velocity] = self.decay.factors(ahead);
        for (node, joint) in nodes(joints, pose.len()) {
            let Some([gap, velocity]) = self.gaps.get(node) else { return };
            add(
                &mut pose[joint],
                [0, 1, 2].map(|part| gap[part] * of_gap + velocity[part] * of_velocity),
            );
        }
    }
}

impl Decay {
    /// What the gap and its velocity are multiplied by, `ahead` seconds on.
    fn factors(self, ahead: f32) -> [f32; 2] {
        let t = ((self.elapsed + ahead) / self.duration).min(1.0);
        let left = (1.0 - t) * (1.0 - t);
        [left * (1.0 + 2.0 * t), left * (self.elapsed + ahead)]
    }

    fn is_running(self) -> bool {
        self.elapsed < self.duration && self.duration.is_finite()
    }
}

fn gap_between(from: &Transform, to: &Transform) -> Gap {
    let rotation = match from.rotation == to.rotation {
        true => Vec3::ZERO,
        false => (unit(to) * unit(from).inverse()).scaled_axis(),
    };
    [rotation, (to.translation - from.translation).into(), (to.scale - from.scale).into()]
}

fn add(local: &mut Transform, [rotation, translation, scale]: Gap) {
    local.translation += glam::Vec3::from(translation);
    local.scale += glam::Vec3::from(scale);
    if !rotation.is_zero() {
        let angle = rotation.length() % std::f32::consts::TAU;
        local.rotation = (Quat::from_axis_angle(rotation.normalize(), angle) * unit(local)).into();
    }
}

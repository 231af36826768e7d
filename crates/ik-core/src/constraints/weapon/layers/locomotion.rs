//! Weapon bob, and the sprint and crouch poses.

use std::f32::consts::TAU;

use glam::Vec3;

use super::{Offset, load, ramp, store};
use crate::constraints::weapon::{WeaponLayer, WeaponView};
use crate::math::{one_minus_exp, smoothstep};

/// The largest bob, as a multiple of `bob`.
const MAX_BOB_AMPLITUDE: f32 = 2.0;
/// Time constants of the bob's smoothing in `time`, after which 5% of a change remains.
const BOB_TIME_CONSTANTS: f32 = 3.0;

layer! {
    /// Bobs the weapon as the character moves, blends in sprint and crouch poses, and steadies the
    /// spine.
    ///
    /// Offsets are in the camera's axes, and fade out when aiming down the sights.
    pub struct Locomotion {
        /// Amplitude of the bob, which cycles sideways once per stride and vertically twice.
        bob: Offset = Offset::new().position(Vec3::new(0.006, 0.004, 0.0)).rotation(Vec3::new(0.3, 0.4, 0.6)),
        /// Distance travelled in two steps, in metres.
        stride: f32 = 1.5,
        /// Speed at which the bob has the amplitude `bob`, in metres per second. At higher speeds
        /// it grows to at most twice that amplitude.
        bob_speed: f32 = 1.5,
        /// The weapon's offset while sprinting.
        sprint: Offset = Offset::new().position(Vec3::new(0.0, -0.04, -0.03)).rotation(Vec3::new(15.0, 35.0, -10.0)),
        /// The weapon's offset while crouching.
        crouch: Offset = Offset::new().position(Vec3::new(0.015, 0.0, -0.02)).rotation(Vec3::new(0.0, 0.0, -12.0)),
        /// Distance by which crouching lowers the pelvis, in metres. Use 0 with a clip that
        /// crouches.
        crouch_drop: f32 = 0.25,
        /// Time to blend into or out of the sprint or crouch pose, in seconds.
        time: f32 = 0.3,
        /// The rig's `graph_weight` while not sprinting.
        graph_weight: f32 = 1.0,
        /// The rig's `graph_weight` while sprinting.
        sprint_graph_weight: f32 = 0.7,
    }
    elbow_weight = 1.0
}

impl WeaponLayer for Locomotion {
    /// The state holds the sprint and crouch blends, and the bob's amplitude and phase.
    fn state_len(&self) -> usize {
        4
    }

    fn pre_update(&self, rig: &mut WeaponView) {
        let [sprint, crouch, amplitude, phase] = load(rig);
        let speed = rig.input().movement.with_y(0.0).length() / rig.length_scale().max(1e-6);
        let sprint = ramp(sprint, rig.input().sprint, self.time, rig);
        let crouch = ramp(crouch, rig.input().crouch, self.time, rig);
        let target = (speed / self.bob_speed.max(1e-3)).min(MAX_BOB_AMPLITUDE);
        let amplitude = amplitude
            + (target - amplitude)
                * one_minus_exp(BOB_TIME_CONSTANTS * rig.dt() / self.time.max(1e-3));
        let phase = (phase + speed * rig.dt() / self.stride.max(1e-3)).fract();
        store(rig, &[sprint, crouch, if amplitude < 1e-6 { 0.0 } else { amplitude }, phase]);
        rig.set_graph_weight(
            self.graph_weight + (self.sprint_graph_weight - self.graph_weight) * smoothstep(sprint),
        );
    }

    fn update(&self, rig: &mut WeaponView) {
        let [sprint, crouch, amplitude, phase] = load(rig);
        let at_hip = 1.0 - rig.aim();
        rig.shift_pelvis(Vec3::NEG_Y * (self.crouch_drop * smoothstep(crouch)));
        self.sprint.apply(smoothstep(sprint) * at_hip, rig);
        self.crouch.apply(smoothstep(crouch) * at_hip, rig);
        let [once, twice] =
            [1.0, 2.0].map(|times| libm::sinf(phase * times * TAU) * amplitude * at_hip);
        rig.offset_master(
            self.bob.position * Vec3::new(once, twice, twice),
            self.bob.rotation * Vec3::new(twice, once, once),
        );
    }
}

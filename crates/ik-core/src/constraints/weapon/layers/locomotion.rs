use std::f32::consts::TAU;

use glam::Vec3;

use super::{Offset, load, ramp, store};
use crate::constraints::weapon::{WeaponLayer, WeaponView};
use crate::math::{one_minus_exp, smoothstep};

layer! {
    /// Bobs the weapon with the movement, takes sprint and crouch poses, and steadies the spine.
    ///
    /// Offsets are in the camera's axes, and fade down the sights.
    pub struct Locomotion {
        /// The bob's reach: sideways once in a stride, and up and down twice.
        bob: Offset = Offset::new().position(Vec3::new(0.006, 0.004, 0.0)).rotation(Vec3::new(0.3, 0.4, 0.6)),
        /// Metres travelled in two steps.
        stride: f32 = 1.5,
        /// Metres a second at which the bob has that reach. It grows to twice that.
        bob_speed: f32 = 1.5,
        /// The weapon's pose in a sprint.
        sprint: Offset = Offset::new().position(Vec3::new(0.0, -0.04, -0.03)).rotation(Vec3::new(15.0, 35.0, -10.0)),
        /// The weapon's pose in a crouch.
        crouch: Offset = Offset::new().position(Vec3::new(0.015, 0.0, -0.02)).rotation(Vec3::new(0.0, 0.0, -12.0)),
        /// Metres that a crouch lowers the pelvis. Use 0 with a clip that crouches.
        crouch_drop: f32 = 0.25,
        /// Seconds into or out of either pose.
        time: f32 = 0.3,
        /// The rig's `graph_weight`, outside a sprint.
        graph_weight: f32 = 1.0,
        /// The rig's `graph_weight` in a sprint.
        sprint_graph_weight: f32 = 0.7,
    }
    elbow_weight = 1.0
}

impl WeaponLayer for Locomotion {
    /// The sprint, the crouch, and the bob's size and phase.
    fn state_len(&self) -> usize {
        4
    }

    fn pre_update(&self, rig: &mut WeaponView) {
        let [sprint, crouch, size, phase] = load(rig);
        let speed = rig.input().movement.with_y(0.0).length() / rig.length_scale().max(1e-6);
        let sprint = ramp(sprint, rig.input().sprint, self.time, rig);
        let crouch = ramp(crouch, rig.input().crouch, self.time, rig);
        let goal = (speed / self.bob_speed.max(1e-3)).min(2.0);
        let size = size + (goal - size) * one_minus_exp(3.0 * rig.dt() / self.time.max(1e-3));
        let phase = (phase + speed * rig.dt() / self.stride.max(1e-3)).fract();
        store(rig, &[sprint, crouch, if size < 1e-6 { 0.0 } else { size }, phase]);
        rig.set_graph_weight(
            self.graph_weight + (self.sprint_graph_weight - self.graph_weight) * smoothstep(sprint),
        );
    }

    fn update(&self, rig: &mut WeaponView) {
        let ([sprint, crouch, size, phase], at_hip) = (load(rig), 1.0 - rig.aim());
        rig.shift_pelvis(Vec3::NEG_Y * (self.crouch_drop * smoothstep(crouch)));
        self.sprint.apply(smoothstep(sprint) * at_hip, rig);
        self.crouch.apply(smoothstep(crouch) * at_hip, rig);
        let [once, twice] = [1.0, 2.0].map(|times| libm::sinf(phase * times * TAU) * size * at_hip);
        rig.offset_master(
            self.bob.position * Vec3::new(once, twice, twice),
            self.bob.rotation * Vec3::new(twice, once, once),
        );
    }
}

//! Keeps the chest's facing under a layer that plays on the upper body.

use super::warp::HIPS_SHARE;
use super::{Layout, State};
use crate::math::{Local, Mat3, Quat, Transform, Vec3};

impl State {
    /// Turns back each joint of the spine that `layer` drives, unless it `covers` the turned hips
    /// too. The locomotion has `weight` in the pose `under` it.
    pub fn keep_facing(
        &self,
        layout: &Layout,
        weight: f32,
        covers: &dyn Fn(usize) -> bool,
        under: &[Transform],
        layer: &mut [Transform],
    ) {
        let (figure, yaw) = (&layout.set.figure, self.blend.legs_yaw() * HIPS_SHARE * weight);
        let Some((body, hips)) = layout.body.as_ref().zip(figure.hips).filter(|_| yaw != 0.0)
        else {
            return;
        };
        if covers(hips) && layer[body.hips].rotation != under[body.hips].rotation {
            return;
        }
        let angle = -yaw * self.blend.ground_share(&layout.set) / body.spine.len() as f32;
        let above = body
            .above_hips
            .iter()
            .chain([&body.hips])
            .map(|&joint| Local::from(&under[joint]).axes());
        let mut axes = above.fold(Mat3::from_rotation(figure.to_body), |axes, local| axes * local);
        for &joint in &body.spine {
            let mut local = Local::from(&layer[joint]);
            if layer[joint].rotation != under[joint].rotation {
                let back = axes.inverse_transform_rotation(Quat::from_axis_angle(Vec3::UP, angle));
                local.rotation = back * local.rotation;
                layer[joint].rotation = local.rotation.into();
            }
            axes = axes * local.axes();
        }
    }
}

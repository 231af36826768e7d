//! Blends from where a body lies into its animation.
//!
//! A plain cross-fade would raise it like a plank, with its feet through the floor. Here it draws its
//! feet in first, then rights its trunk, and last straightens its legs.

use std::ops::Range;

use super::layout::Layout;
use super::solve::State;
use crate::constraint::ScalarView;
use crate::math::{Local, Quat, Rigid, Vec3, atan2, smoothstep};

// When each part of the motion starts and ends, as fractions of the whole.
const FEET: Range<f32> = 0.0..0.6;
const TRUNK: Range<f32> = 0.0..0.8;
const HIPS_RISE: Range<f32> = 0.1..1.0;

/// The cosine of the most that a knee is folded.
const MAX_FOLD_COSINE: f32 = -0.866;
/// Lifting the hips moves the knees, so both are repeated this often.
const LIFT_PASSES: usize = 3;

impl State {
    /// `pose` and `targets` hold the animation.
    pub(super) fn get_up(&mut self, layout: &Layout, view: &mut ScalarView) {
        let progress = self.progress;
        if progress >= 1.0 {
            return;
        }
        let during =
            |span: Range<f32>| smoothstep((progress - span.start) / (span.end - span.start));
        let weight = smoothstep(progress);
        for (&joint, fallen) in layout.held.iter().zip(&self.fallen) {
            view.set_local(joint, Local::from(fallen).blend(view.local(joint), weight));
        }
        for (index, part) in layout.parts().iter().enumerate() {
            let (from, to) = (self.lying(index).rotation, self.targets[index].rotation);
            self.pose[index].rotation = match part.segment.parent {
                None => view.blend(index, from, to, during(TRUNK)),
                Some(parent) => {
                    let from = self.lying(parent).rotation.inverse() * from;
                    let to = self.targets[parent].rotation.inverse() * to;
                    self.pose[parent].rotation * view.blend(index, from, to, weight)
                }
            };
        }
        let model = layout.model_space.map_or(view.base, |joint| view.transform(joint));
        let up = (model.axes * Vec3::from(layout.facing.up)).normalize();
        let (from, to) = (self.lying(0).position, self.targets[0].position);
        let lag = up * (up.dot(to - from) * (during(HIPS_RISE) - weight));
        self.pose[0].position = from.lerp(to, weight) + lag;
        self.write_parts(layout, view);
        self.read_parts(layout, view);

        let is_mirrored = model.axes.is_mirrored();
        for _ in 0..LIFT_PASSES {
            self.place_feet(layout, is_mirrored, during(FEET));
            self.lift(up);
        }
        self.place_feet(layout, is_mirrored, during(FEET));
        self.write_parts(layout, view);
    }

    fn lying(&self, part: usize) -> Rigid {
        self.simulated[part].actual.into()
    }

    /// Raises the body until no part is lower than both where it lay and where it is going.
    fn lift(&mut self, up: Vec3) {
        let depth = |part: usize| {
            let below = |end: Rigid| up.dot(end.position - self.pose[part].position);
            below(self.lying(part)).min(below(self.targets[part]))
        };
        let lift = up * (0..self.pose.len()).map(depth).fold(0.0, f32::max);
        self.pose.iter_mut().for_each(|part| part.position = part.position + lift);
    }

    /// Moves each ankle straight from where it lay toward its target, by two-bone IK.
    fn place_feet(&mut self, layout: &Layout, is_mirrored: bool, weight: f32) {
        for [thigh, shin, foot] in layout.legs() {
            let Some(limit) = layout.parts()[shin].limit else { continue };
            let limit = if is_mirrored { limit.mirrored() } else { limit };
            let hinge = self.pose[thigh].rotation * limit.frames[0] * Vec3::FORWARD;
            let hinge = hinge * limit.bend_sign;
            let [hip, knee, ankle] = [thigh, shin, foot].map(|part| self.pose[part].position);
            let goal = self.lying(foot).position.lerp(self.targets[foot].position, weight);

            let (upper, lower) = (knee - hip, ankle - knee);
            let fold_for = |reach: Vec3| {
                let sides = upper.length_squared() + lower.length_squared();
                let cos =
                    (reach.length_squared() - sides) / (2.0 * upper.length() * lower.length());
                let cos = cos.clamp(MAX_FOLD_COSINE, 1.0);
                atan2((1.0 - cos * cos).sqrt(), cos)
            };
            let fold = fold_for(goal - hip) - fold_for(ankle - hip);
            let fold = Quat::from_axis_angle(hinge, fold);
            let aim = Quat::swing(upper + fold * lower, goal - hip);

            self.pose[thigh].rotation = aim * self.pose[thigh].rotation;
            self.pose[shin].rotation = aim * fold * self.pose[shin].rotation;
            self.pose[shin].position = hip + aim * upper;
            self.pose[foot].position = hip + aim * (upper + fold * lower);
        }
    }
}

//! Blends from where a body lies into its animation.
//!
//! A plain cross-fade would raise it like a plank, with its feet through the floor. Here it rights
//! its trunk and draws its feet into a crouch, and then stands up.

use std::ops::Range;

use super::layout::Layout;
use super::solve::State;
use crate::constraint::ScalarView;
use crate::math::{Local, Quat, Rigid, Vec3, atan2, smoothstep};

// When each part of the motion starts and ends, as fractions of the whole.
const START: Range<f32> = 0.0..0.1;
const TRUNK: Range<f32> = 0.0..0.6;
const FEET: Range<f32> = 0.05..0.65;
const CROUCH: Range<f32> = 0.1..0.6;
const STAND: Range<f32> = 0.45..1.0;
const END: Range<f32> = 0.8..1.0;

/// The share of their rise that the hips have made in the crouch.
const CROUCH_HEIGHT: f32 = 0.3;
/// How far the trunk leans over the feet in the crouch, in radians for each body's height to rise.
const CROUCH_LEAN: f32 = 1.6;
/// The cosine of the most that a knee is folded.
const MAX_FOLD_COSINE: f32 = -0.866;
/// How fast the lift that keeps it off the ground falls and rises, in heights over the whole motion.
const LIFT_SPEEDS: [f32; 2] = [0.7, 1.2];
/// A foot is always at about its lowest, which must not keep the lift from falling. In heights.
const FOOT_SLACK: f32 = 0.005;
/// Against the square of a thigh's length.
const AIM_DAMPING: f32 = 0.5;

impl State {
    /// Goes on by a `step` of the whole motion. `pose` and `targets` hold the animation.
    pub(super) fn get_up(&mut self, layout: &Layout, step: f32, view: &mut ScalarView) {
        self.progress = (self.progress + step).min(1.0);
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
        let model = layout.model_space.map_or(view.base, |joint| view.transform(joint));
        let [up, forward] =
            [layout.facing.up, layout.facing.forward].map(|it| model.axes * Vec3::from(it));
        let (height, up) = (layout.build.size * up.length(), up.normalize());
        let (from, to) = (self.lying(0).position, self.targets[0].position);
        let rise = up.dot(to - from);
        let risen = CROUCH_HEIGHT * during(CROUCH) + (1.0 - CROUCH_HEIGHT) * during(STAND);
        self.pose[0].position = from.lerp(to, weight) + up * (rise * (risen - weight));
        // A clip that starts on the ground has no rise to make, and gets no lean.
        let lean =
            CROUCH_LEAN * (rise / height).clamp(0.0, 0.5) * during(TRUNK) * (1.0 - during(STAND));
        let lean = if layout.build.is_humanoid { lean } else { 0.0 };
        let lean = Quat::from_axis_angle(up.cross(forward).normalize(), lean);

        for (index, part) in layout.parts().iter().enumerate() {
            let (from, to) = (self.lying(index).rotation, self.targets[index].rotation);
            // Thighs and feet turn in the world, as the ankles move there.
            let in_legs = |level: usize| layout.legs().any(|leg| leg[level] == index);
            self.pose[index].rotation = match part.segment.parent {
                None => lean * view.blend(index, from, to, during(TRUNK)),
                _ if in_legs(0) || in_legs(2) => view.blend(index, from, to, during(FEET)),
                Some(parent) => {
                    let from = self.lying(parent).rotation.inverse() * from;
                    let to = self.targets[parent].rotation.inverse() * to;
                    let weight = if in_legs(1) { during(FEET) } else { weight };
                    self.pose[parent].rotation * view.blend(index, from, to, weight)
                }
            };
        }
        self.write_parts(layout, view);
        self.read_parts(layout, view);

        let is_mirrored = model.axes.is_mirrored();
        let lift = up * (self.lift * (1.0 - during(END)));
        for leg in layout.legs() {
            self.bend_leg(layout, leg, is_mirrored, lift, [during(FEET), during(START)]);
        }
        // The ground is taken to be where a part lay, where it is going or where the hips lay:
        // whichever is lowest.
        let depth = |part: usize| {
            let below = |end: Rigid| up.dot(end.position - self.pose[part].position - lift);
            let is_foot = layout.legs().any(|[.., foot]| foot == part);
            let slack = if is_foot { FOOT_SLACK * height } else { 0.0 };
            below(self.lying(part)).min(below(self.targets[part])).min(below(self.lying(0))) - slack
        };
        let depth = (0..self.pose.len()).map(depth).fold(f32::MIN, f32::max);
        let [down, most] = LIFT_SPEEDS.map(|speed| speed * height * step);
        self.lift = (self.lift + depth.max(-down).min(most)).max(0.0);
        self.pose[0].position = self.pose[0].position + lift;
        self.write_parts(layout, view);
    }

    fn lying(&self, part: usize) -> Rigid {
        self.simulated[part].actual.into()
    }

    /// Two-bone IK toward an ankle that has moved straight from where it lay toward its target, by
    /// `travel`. The body has yet to be raised by `lift`.
    fn bend_leg(
        &mut self,
        layout: &Layout,
        leg: [usize; 3],
        is_mirrored: bool,
        lift: Vec3,
        [travel, weight]: [f32; 2],
    ) {
        let [thigh, shin, foot] = leg.map(|part| self.pose[part]);
        let hinge = layout.parts()[leg[1]].limit.map_or(Vec3::LEFT, |limit| {
            let limit = if is_mirrored { limit.mirrored() } else { limit };
            thigh.rotation * limit.frames[0] * Vec3::FORWARD * limit.bend_sign
        });
        let goal = self.lying(leg[2]).position.lerp(self.targets[leg[2]].position, travel) - lift;
        let reach = foot.position.lerp(goal, weight) - thigh.position;
        let (upper, lower) = (shin.position - thigh.position, foot.position - shin.position);
        let fold_for = |reach: Vec3| {
            let sides = upper.length_squared() + lower.length_squared();
            let cos = (reach.length_squared() - sides) / (2.0 * upper.length() * lower.length());
            let cos = cos.clamp(MAX_FOLD_COSINE, 1.0);
            atan2((1.0 - cos * cos).sqrt(), cos)
        };
        let fold = Quat::from_axis_angle(hinge, fold_for(reach) - fold_for(upper + lower));
        let folded = upper + fold * lower;
        // The shortest arc, given up where the goal is close by the hip or behind it, or the leg would spin.
        let line = upper + lower;
        let lengths = line.length() * reach.length() + AIM_DAMPING * upper.length_squared();
        let share = 0.5 + 0.5 * line.dot(reach) / lengths;
        let arc = Quat { v: line.cross(reach) * share, w: lengths + line.dot(reach) }.normalize();
        let aim = arc * Quat::swing(folded, line);
        self.pose[leg[0]].rotation = aim * thigh.rotation;
        self.pose[leg[1]] =
            Rigid { rotation: aim * fold * shin.rotation, position: thigh.position + aim * upper };
        self.pose[leg[2]].position = thigh.position + aim * folded;
    }
}

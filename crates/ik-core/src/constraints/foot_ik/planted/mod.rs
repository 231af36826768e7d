//! Planted feet: foot locking with contact detection and predictive step placement.
//!
//! Each frame detects which feet the clip has planted (`contact`), locks those and moves the others
//! toward their predicted landings (`foot`), lowers the hips (`hips`) and runs IK (`leg`).
//!
//! Nothing is smoothed relative to the root, so a root that jumps up a stair moves no foot.
//! Positions are in world axes relative to the character's origin, except that anchors are in world
//! space.

mod contact;
mod context;
mod foot;
mod foothold;
mod hips;
mod leg;
mod pose;
mod sole;
mod step_predictor;
mod swing;
mod trajectory;

use self::context::FootContext;
use self::foot::Foot;
use self::hips::Hips;
use self::sole::{Sole, SoleLengths};
use super::probe::Probe;
use super::{FootIk, Layout};
use crate::constraint::{BadInput, FootEvent, GizmoContext, ScalarView, SolveScalar};
use crate::constraints::common::{Anchor, MIN_DT};
use crate::math::{Affine, Lane, Quat, Vec3, one_minus_exp};
use crate::query::Gizmo;
use crate::reflect::record;

/// Smoothing rate of the root's velocity, per second.
const VELOCITY_SMOOTHING: f32 = 20.0;

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct State {
    /// The normal of the clip's floor and a direction along that floor, in the root's space.
    local_up: Vec3,
    local_front: Vec3,
    /// The root's position in the last frame, anchored to what it stands on. The anchor's normal
    /// holds the root's heading.
    last_root: Anchor,
    /// The root's horizontal velocity relative to its ground; `None` until time has passed.
    velocity: Option<Vec3>,
    feet: Vec<Foot>,
    hips: Hips,
    /// The foot events of the last frame.
    pub events: Vec<FootEvent>,
}

record!(State { local_up, local_front, last_root, velocity, feet, hips; skip events });

impl SolveScalar for FootIk {
    type State = State;

    fn weight(&self) -> f32 {
        self.weight
    }

    fn solve(
        &self,
        layout: &Layout,
        state: &mut State,
        view: &mut ScalarView,
    ) -> Result<(), BadInput> {
        let root = layout.root.map_or(view.base, |root| view.transform(root));
        // Not finite if the root's axes cannot be inverted, as under a scale of zero.
        let inverse_probe = root.axes.inverse_transform_vector(Vec3::UP).length_squared();
        BadInput::check_finite(
            self.finite_check_sum()
                + inverse_probe
                + (root.position + view.origin()).length_squared()
                + view.length_scale(),
        )?;
        // State for another number of legs cannot be continued, so start again.
        view.is_first_frame |= state.feet.len() != layout.legs.len();
        if view.is_first_frame {
            state.reset(self, layout, &root, view);
        }
        state.events.clear();
        for (index, (foot, leg)) in state.feet.iter_mut().zip(&layout.legs).enumerate() {
            foot.pose = foot.sole.posed(leg, self.sole_lengths(index), &root, state.local_up, view);
            BadInput::check_finite(foot.pose.finite_check_sum())?;
        }

        let spare = std::mem::take(&mut view.spare);
        let context = state.track_root(self, root, view);
        for index in 0..state.feet.len() {
            let is_any_shuffling = state.feet.iter().any(Foot::is_shuffling);
            // Legs are paired in order: 0 with 1, 2 with 3, and so on.
            let neighbour = state.feet[(index ^ 1).min(state.feet.len() - 1)].predictor;
            state.feet[index].predictor.fill_from(&neighbour);
            let sole = state.feet[index].sole;
            let local_up = state.local_up;
            let mut sample_future = |seconds: f32| {
                let later = context.view.sampled_ahead(seconds, layout.root, spare)?;
                let pose = sole.posed(
                    &layout.legs[index],
                    self.sole_lengths(index),
                    &root,
                    local_up,
                    &later,
                );
                pose.finite_check_sum().is_finite().then_some(pose)
            };
            let event = state.feet[index].update(&context, &mut sample_future, is_any_shuffling);
            state.events.extend(event.map(|(kind, anchor)| kind.of(index, &anchor)));
        }
        let support =
            state.feet.iter().max_by_key(|foot| foot.is_planted()).and_then(|foot| foot.floor.body);
        state.last_root =
            context.anchor(root.position, (root.axes * state.local_front).normalize(), support);

        let motion = state.hips.update(layout, &mut state.feet, &context);
        let up = context.up;
        if let Some((hips, _)) = layout.hips {
            let position = view.transform(hips).position;
            view.rotate(hips, motion.rotation);
            view.translate(hips, motion.displacement(position));
        }
        let mut legs = state.feet.iter_mut().zip(&layout.legs);
        legs.try_for_each(|(foot, leg)| foot.solve_leg(leg, up, view))
    }
}

impl FootIk {
    /// A sum that is finite only if every setting is valid.
    fn finite_check_sum(&self) -> f32 {
        let lengths = (0..self.legs.len().max(1)).flat_map(|leg| {
            let SoleLengths { foot, heel } = self.sole_lengths(leg);
            [foot, heel.unwrap_or(0.0)]
        });
        // Limits may be infinite, so they are clamped and only NaN fails.
        let limits = [self.max_hip_drop, self.max_slope, self.smoothing, self.teleport_distance];
        let limits =
            limits.into_iter().chain([self.lock_distance, self.lock_angle, self.max_heel_lift]);
        let numbers = lengths.chain([
            self.ray_height,
            self.ray_depth,
            self.fallback_ground_height,
            self.up.length(),
        ]);
        numbers
            .map(|number| number * number)
            .chain(limits.map(|limit| limit.clamp_to(0.0, 1.0)))
            .sum()
    }

    /// The `foot_length` and `heel_length` that apply to a leg.
    fn sole_lengths(&self, leg: usize) -> SoleLengths {
        let overrides = self.legs.get(leg);
        SoleLengths {
            foot: overrides.and_then(|leg| leg.foot_length).unwrap_or(self.foot_length),
            heel: overrides.and_then(|leg| leg.heel_length).or(self.heel_length),
        }
    }
}

impl State {
    fn reset(&mut self, settings: &FootIk, layout: &Layout, root: &Affine, view: &ScalarView) {
        // Snap to the nearest axis, so that a character that starts on a slope is measured as on
        // flat ground.
        self.local_up = root.axes.inverse_transform_vector(settings.up.into()).nearest_axis();
        self.local_front = self.local_up.perpendicular_near(glam::Vec3::Z.into());
        self.hips = Hips::default();
        self.feet.resize_with(layout.legs.len(), Foot::default);
        self.events.reserve(layout.legs.len());
        for (foot, leg) in self.feet.iter_mut().zip(&layout.legs) {
            foot.leg.reset();
            foot.sole = Sole::measure(leg, layout.root, self.local_up, self.local_front, view);
        }
    }

    /// Measures the root's motion relative to its ground, and builds this frame's context.
    fn track_root<'a>(
        &mut self,
        settings: &'a FootIk,
        root: Affine,
        view: &'a ScalarView<'a>,
    ) -> FootContext<'a> {
        let clip_up = (root.axes * self.local_up).normalize();
        let up = Vec3::from(settings.up).normalize_or(clip_up);
        let scale = view.length_scale();
        self.last_root.follow_body(view.ground);
        let root_delta = root.position - (self.last_root.point - view.origin());
        let is_resetting =
            view.is_first_frame || root_delta.length() > settings.teleport_distance * scale;
        let [previous, current] = [self.last_root.normal, root.axes * self.local_front]
            .map(|heading| up.perpendicular_near(heading));

        let (ground, caster) = view.ground();
        let probe = Probe::new(ground, caster, settings, scale, up.into(), up.dot(view.origin()));
        let (root_delta, yaw_delta) = if is_resetting {
            Default::default()
        } else {
            (root_delta, Quat::twist(previous, current, up).angle_about(up))
        };
        if is_resetting {
            self.velocity = None;
        } else if view.dt > 0.0 {
            let latest = (root_delta - up * up.dot(root_delta)) * view.dt.max(MIN_DT).recip();
            self.velocity = Some(self.velocity.map_or(latest, |smoothed| {
                smoothed.lerp(latest, one_minus_exp(VELOCITY_SMOOTHING * view.dt))
            }));
        }
        let velocity = self.velocity.unwrap_or_default();
        FootContext {
            settings,
            view,
            probe,
            root,
            up,
            clip_up,
            root_delta,
            yaw_delta,
            velocity,
            is_resetting,
        }
    }

    /// Draws each sole, and the planned landing of each swinging foot.
    pub(super) fn draw(&self, gizmos: &mut GizmoContext) {
        for foot in &self.feet {
            let [heel, ball, tip] = foot.pins.map(|pin| glam::Vec3::from(pin.point));
            gizmos.draw.line(Gizmo::Chain, heel, ball);
            gizmos.draw.line(Gizmo::Chain, ball, tip);
            if let Some(landing) = foot.landing() {
                gizmos.draw.point(Gizmo::Target, landing.into());
            }
        }
    }
}

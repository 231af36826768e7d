//! Planted feet: each is placed step by step on the ground, and the hips follow them.
//!
//! Nothing here is eased against the root, so a root that hops up a stair moves no foot. Places are
//! in world axes from the character's origin, except those in anchors.

mod foot;
mod footing;
mod hips;
mod leg;
mod pose;
mod sole;
mod stance;
mod step_predictor;
mod swing;
mod trajectory;
mod tread;

use self::foot::Foot;
use self::footing::Surroundings;
use self::hips::Hips;
use self::sole::Sole;
use super::probe::Probe;
use super::{FootIk, Layout};
use crate::constraint::{BadInput, FootEvent, GizmoContext, ScalarView, SolveScalar};
use crate::constraints::common::Anchor;
use crate::math::{Affine, Lane, Quat, Vec3, one_minus_exp};
use crate::query::Gizmo;
use crate::reflect::record;

/// Per second, for the root's velocity.
const STEADYING: f32 = 20.0;

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct State {
    /// The root's own axes that are up from the clip's floor, and along it.
    own_up: Vec3,
    own_front: Vec3,
    /// The root in the last frame, on what it stands on. The normal is its heading.
    mark: Anchor,
    /// Over that ground; `None` until time has passed.
    velocity: Option<Vec3>,
    feet: Vec<Foot>,
    hips: Hips,
    /// Those of the last frame.
    pub events: Vec<FootEvent>,
}

record!(State { own_up, own_front, mark, velocity, feet, hips; skip events });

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
        let flatness = root.axes.inverse_transform_vector(Vec3::UP).length_squared();
        BadInput::check_finite(
            self.check()
                + flatness
                + (root.position + view.origin()).length_squared()
                + view.length_scale(),
        )?;
        view.is_first_frame |= state.feet.len() != layout.legs.len();
        if view.is_first_frame {
            state.start(self, layout, &root, view);
        }
        state.events.clear();
        for (index, (foot, leg)) in state.feet.iter_mut().zip(&layout.legs).enumerate() {
            foot.pose = foot.sole.posed(leg, self.sole_lengths(index), (&root, state.own_up), view);
            BadInput::check_finite(foot.pose.check())?;
        }

        let spare = std::mem::take(&mut view.spare);
        let around = state.watch(self, root, view);
        for index in 0..state.feet.len() {
            let is_held_back = state.feet.iter().any(Foot::is_shuffling);
            let neighbour = state.feet[(index ^ 1).min(state.feet.len() - 1)].habit;
            state.feet[index].habit.imitate(&neighbour);
            let (sole, frame) = (state.feet[index].sole, (&root, state.own_up));
            let mut future = |seconds: f32| {
                let later = around.view.posed_later(seconds, layout.root, spare)?;
                let pose = sole.posed(&layout.legs[index], self.sole_lengths(index), frame, &later);
                pose.check().is_finite().then_some(pose)
            };
            let event = state.feet[index].step(&around, &mut future, is_held_back);
            state.events.extend(event.map(|(kind, on)| kind.of(index, &on)));
        }
        let support =
            state.feet.iter().max_by_key(|foot| foot.is_planted()).and_then(|foot| foot.floor.body);
        state.mark =
            around.anchor(root.position, (root.axes * state.own_front).normalize(), support);

        let (ride, up) = (state.hips.follow(layout, &mut state.feet, &around), around.up);
        if let Some((hips, _)) = layout.hips {
            let at = view.transform(hips).position;
            view.rotate(hips, ride.turn);
            view.translate(hips, ride.moved(at));
        }
        let mut legs = state.feet.iter_mut().zip(&layout.legs);
        legs.try_for_each(|(foot, leg)| foot.bend(leg, up, view))
    }
}

impl FootIk {
    /// A sum that is finite if every number is usable.
    fn check(&self) -> f32 {
        let lengths = (0..self.legs.len().max(1)).flat_map(|leg| {
            let (foot, heel) = self.sole_lengths(leg);
            [foot, heel.unwrap_or(0.0)]
        });
        // An infinite limit is no limit.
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

    /// Of the foot and of its heel.
    fn sole_lengths(&self, leg: usize) -> (f32, Option<f32>) {
        let own = self.legs.get(leg);
        (
            own.and_then(|leg| leg.foot_length).unwrap_or(self.foot_length),
            own.and_then(|leg| leg.heel_length).or(self.heel_length),
        )
    }
}

impl State {
    fn start(&mut self, settings: &FootIk, layout: &Layout, root: &Affine, view: &ScalarView) {
        // The nearest axis, so that a character which starts on a slope is measured as on the flat.
        self.own_up = root.axes.inverse_transform_vector(settings.up.into()).nearest_axis();
        self.own_front = self.own_up.perpendicular_near(glam::Vec3::Z.into());
        self.hips = Hips::default();
        self.feet.resize_with(layout.legs.len(), Foot::default);
        self.events.reserve(layout.legs.len());
        for (foot, leg) in self.feet.iter_mut().zip(&layout.legs) {
            foot.leg.forget();
            foot.sole = Sole::measure(leg, layout.root, [self.own_up, self.own_front], view);
        }
    }

    /// How the root has moved over its ground.
    fn watch<'a>(
        &mut self,
        settings: &'a FootIk,
        root: Affine,
        view: &'a ScalarView<'a>,
    ) -> Surroundings<'a> {
        let clip_up = (root.axes * self.own_up).normalize();
        let (up, scale) = (Vec3::from(settings.up).normalize_or(clip_up), view.length_scale());
        self.mark.ride(view);
        let moved = root.position - (self.mark.point - view.origin());
        let is_placing = view.is_first_frame || moved.length() > settings.teleport_distance * scale;
        let [was, now] =
            [self.mark.normal, root.axes * self.own_front].map(|way| up.perpendicular_near(way));

        let (ground, caster) = view.ground();
        let probe = Probe::new(ground, caster, settings, scale, (up.into(), up.dot(view.origin())));
        let (moved, turned) = if is_placing {
            Default::default()
        } else {
            (moved, Quat::twist(was, now, up).angle_about(up))
        };
        if is_placing {
            self.velocity = None;
        } else if view.dt > 0.0 {
            // Rounding over a frame of next to no length is no speed.
            let latest = (moved - up * up.dot(moved)) * view.dt.max(1e-4).recip();
            self.velocity =
                Some(self.velocity.map_or(latest, |known| {
                    known.lerp(latest, one_minus_exp(STEADYING * view.dt))
                }));
        }
        let velocity = self.velocity.unwrap_or_default();
        Surroundings {
            settings,
            view,
            probe,
            root,
            up,
            clip_up,
            moved,
            turned,
            velocity,
            is_placing,
        }
    }

    /// Each sole, and where a swinging foot means to land.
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

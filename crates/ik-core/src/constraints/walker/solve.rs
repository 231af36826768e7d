//! One frame of a walker: watch the root, plan, step, and pose.

use super::Walker;
use super::bind::Layout;
use super::body::{Body, Ride};
use super::build::{Build, Stand};
use super::foothold::Scout;
use super::gait::{Gait, next_group};
use super::leg::{Leg, Phase};
use super::travel::Travel;
use crate::constraint::{BadInput, FootEvent, FootEventKind, ScalarView, SolveScalar};
use crate::math::{Affine, Mat3, Quat, Vec3};
use crate::reflect::record;

/// A foot whose joint is this share of the leg above the floor has a sole to lay on the ground.
/// One that is lower is a point, and carries on from its leg.
const HAS_SOLE: f32 = 0.02;

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct State {
    build: Build,
    travel: Travel,
    gait: Gait,
    body: Body,
    /// How far the body has given way to a leg at the end of its reach.
    sunk: f32,
    pub(super) legs: Vec<Leg>,
    /// Those of the last frame.
    pub events: Vec<FootEvent>,
}

record!(State { build, travel, gait, body, sunk, legs; skip events });

impl SolveScalar for Walker {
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
        let own = view.transform(layout.root);
        let root = Affine { position: own.position + view.origin(), ..own };
        let flatness = root.axes.inverse_transform_vector(Vec3::UP).length_squared();
        BadInput::check_finite(
            self.check() + root.position.length_squared() + flatness + view.length_scale(),
        )?;
        if self.legs.len() != layout.legs.len() {
            return Err(BadInput);
        }

        view.is_first_frame |= state.legs.len() != layout.legs.len();
        if view.is_first_frame {
            state.start(layout, &root, view);
        }
        let moved = state.travel.watch(&root, view);
        let is_placing =
            view.is_first_frame || moved.length() > self.teleport_distance * view.length_scale();
        if is_placing {
            state.sunk = 0.0;
            (state.travel, state.gait, state.body) =
                (Travel::still(&root), Gait::default(), Body::default());
        }
        let stand =
            state.build.stand(root, self.body_height.map(|height| height * view.length_scale()));
        state.keep_pace(self, &stand, view)?;

        state.events.clear();
        if is_placing {
            state.place(self, &stand, view);
        } else {
            state.body.absorb(moved.y);
            state.walk(self, &stand, view);
        }
        let support = state.legs.iter().find_map(|leg| match &leg.phase {
            Phase::Planted(anchor) => Some(anchor.body),
            Phase::Swinging(swing) => Some(swing.to.body),
            Phase::Held(_) => None,
        });
        state.travel.mark(&root, support.flatten(), view);
        state.pose(self, layout, &stand, view)
    }
}

impl State {
    fn start(&mut self, layout: &Layout, root: &Affine, view: &ScalarView) {
        self.legs.resize_with(layout.legs.len(), Leg::default);
        // Each leg can land, lift and land again within a frame.
        self.events.clear();
        self.events.reserve(3 * layout.legs.len());
        self.build = Build::measure(layout, &mut self.legs, root, view);
    }

    /// Works out each leg's shape and pace for this frame.
    fn keep_pace(
        &mut self,
        walker: &Walker,
        stand: &Stand,
        view: &ScalarView,
    ) -> Result<(), BadInput> {
        let (mut speed, mut length, mut stride) = (0.0f32, 0.0, f32::MAX);
        for (leg, own) in self.legs.iter_mut().zip(&walker.legs) {
            leg.ride(view);
            leg.shape = self.build.shape(&leg.build, stand, walker, own);
            let (shape, given) = (&leg.shape, own.step_height.or(walker.step_height));
            leg.step_height =
                given.map_or(shape.length * 0.15, |height| height * view.length_scale()).max(0.0);
            let velocity = self.travel.velocity_at(&stand.root, shape.neutral);
            let way = velocity.normalize_or(Vec3::default());
            let slope = self.body.ground_at(stand, shape.neutral + way)
                - self.body.ground_at(stand, shape.neutral);
            leg.room =
                shape.room(way, slope, stand.raise - shape.give() * 0.8).max(shape.length * 0.1);
            // A foot that waits for its turn falls up to a whole stride behind.
            stride = stride.min(leg.room).min(shape.length * 0.5);
            (speed, length) =
                (speed.max(velocity.length()), length + shape.length / walker.legs.len() as f32);
        }
        BadInput::check_finite(length * length + speed * speed)?;
        self.gait.shift(walker, &mut self.legs, speed, length);
        for (leg, own) in self.legs.iter_mut().zip(&walker.legs) {
            leg.pace = self.gait.pace(walker, own, leg, stride, view.length_scale());
        }
        Ok(())
    }

    /// Puts every foot in its place at once. The first round finds the slope, on which the second
    /// finds the ground for the outer feet.
    fn place(&mut self, walker: &Walker, stand: &Stand, view: &ScalarView) {
        for is_placing in [true, false] {
            Scout {
                walker,
                stand,
                travel: &self.travel,
                body: &self.body,
                is_placing,
                is_grounded: true,
                view,
            }
            .plan(&mut self.legs);
            self.legs.iter_mut().for_each(Leg::place);
            self.body.follow(&self.legs, stand, 0.0, 1.0);
        }
    }

    fn walk(&mut self, walker: &Walker, stand: &Stand, view: &ScalarView) {
        let Self { legs, events, travel, body, gait, .. } = self;
        let is_grounded = legs.iter().any(Leg::is_planted);
        let scout = Scout { walker, stand, travel, body, is_placing: false, is_grounded, view };
        scout.plan(legs);
        if view.dt > 0.0 {
            let advance = |index, leg: &mut Leg| {
                Some(FootEventKind::Plant.of(index, &leg.advance(body.height, view)?))
            };
            events
                .extend(legs.iter_mut().enumerate().filter_map(|(index, leg)| advance(index, leg)));

            let (due, ride) = (next_group(legs), Ride::new(walker, body, stand, legs));
            for first in 0..legs.len() {
                let (leg, group) = (&legs[first], legs[first].pace.group);
                let Phase::Planted(anchor) = &leg.phase else { continue };
                let is_left_behind = anchor.point.y
                    < body.ground_at(stand, anchor.point) - scout.span(leg)[1] - leg.step_height;
                if due != Some(group)
                    && leg.reaches(ride.carry(leg.shape.hip), leg.ankle())
                    && !is_left_behind
                {
                    continue;
                }
                for (index, leg) in
                    legs.iter_mut().enumerate().filter(|(_, leg)| leg.pace.group == group)
                {
                    // A short step needs no full arc, unless one was asked for.
                    let is_set = walker.legs[index].step_height.or(walker.step_height).is_some();
                    let gap = leg.overdue().unwrap_or(0.0) * leg.pace.stride;
                    let share = if is_set && !gait.is_resting {
                        1.0
                    } else {
                        (gap / (3.0 * leg.step_height + 1e-9)).clamp(0.3, 1.0)
                    };
                    let height = leg.step_height * share;
                    if let Some(from) = leg.lift(height, &scout) {
                        events.push(FootEventKind::Lift.of(index, &from));
                        events.extend(advance(index, leg));
                    }
                }
            }
        }
        body.follow(legs, stand, walker.sway, walker.closing(view.dt));
    }

    fn pose(
        &mut self,
        walker: &Walker,
        layout: &Layout,
        stand: &Stand,
        view: &mut ScalarView,
    ) -> Result<(), BadInput> {
        let (origin, mut ride) = (view.origin(), Ride::new(walker, &self.body, stand, &self.legs));
        if let Some(body) = layout.body {
            let hips =
                layout.legs.iter().map(|(limb, _)| view.transform(limb.top()).position + origin);
            // Down at once, or a foot would slide; up at leisure.
            let eased = self.sunk * (1.0 - walker.closing(view.dt));
            self.sunk = self
                .legs
                .iter()
                .zip(hips)
                .map(|(leg, hip)| leg.needs(ride.carry(hip)))
                .fold(eased, f32::max);
            ride.rise -= self.sunk;
            let from_pivot = view.transform(body).position - (ride.pivot - origin);
            view.rotate(body, ride.tilt);
            view.translate(body, ride.tilt * from_pivot - from_pivot + Vec3::UP * ride.rise);
        }
        for ((leg, own), (limb, pole)) in self.legs.iter_mut().zip(&walker.legs).zip(&layout.legs) {
            let space = view.parent_transform(limb.top());
            let hip = space.transform_point(view.local(limb.top()).translation);
            // Two bones keep to the animation's plane by themselves.
            let usual = if limb.two_bones.is_some() { Vec3::default() } else { leg.build.bow };
            let given = Vec3::from(own.pole_direction).normalize_or(usual);
            leg.pole = view
                .linked(*pole)
                .map_or(given, |pole| space.axes.inverse_transform_vector(pole.position - hip));

            let (sole, up) = leg.sole();
            let end_axes = (leg.shape.ankle > leg.shape.length * HAS_SOLE).then(|| {
                let floor = stand.normal();
                let turn = Quat::from_rotation_arc(floor, up, floor.any_perpendicular())
                    * ride.tilt.inverse();
                Mat3::from_rotation(turn)
                    * view.parent_transform(limb.end()).axes
                    * Mat3::from_rotation(view.local(limb.end()).rotation)
            });
            limb.reach(
                &mut leg.limb,
                &space,
                ((sole - origin) + up * leg.shape.ankle, leg.pole, end_axes),
                view,
            )?;
        }
        Ok(())
    }
}

//! Planted feet, after Unreal's Foot Placement and Holden's contact locking.
//!
//! A foot is the animated foot plus offsets: a shift that holds it while it is locked, and a height
//! and a tilt that put it on its floor. Each offset is bounded, and decays once its cause has gone.
//! The hips have a bounded offset too, and a leg that cannot reach gives up its foot.
//!
//! Each frame watches the `root`, poses each `sole` and detects its `contact`, moves each `foot` by its
//! `lock` or in a `swing` toward a `foothold`, lowers the `hips`, and bends each `leg`. The solver's own
//! lengths are in leg lengths, so that size does not matter.

mod clearance;
mod contact;
mod context;
mod foot;
mod foothold;
mod hips;
mod leg;
mod lock;
mod migration;
mod reach;
mod root;
mod sole;
mod swing;

use std::ops::Range;

use self::context::{Context, Level, Plane};
use self::foot::Foot;
use self::hips::Hips;
pub(super) use self::migration::migrate;
use self::root::{PERSON, Root};
pub(super) use self::sole::Sole;
use super::FootIk;
use super::layout::Layout;
use crate::constraint::{BadInput, FootEvent, GizmoContext, ScalarView, SolveScalar};
use crate::constraints::Locomotion;
use crate::math::{Affine, Lane, Quat, Vec3};
use crate::query::Gizmo;
use crate::reflect::record;

/// A body within these multiples of a person's height takes the default lengths as they are.
const PERSON_SIZES: Range<f32> = 0.8..1.25;

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct State {
    /// The normal of the clip's floor, in the root's space. Zero until the soles are measured.
    local_up: Vec3,
    /// The rotation to level space. It follows `up` by the shortest way, so offsets keep their meaning.
    level: Option<Quat>,
    root: Root,
    hips: Hips,
    feet: Vec<Foot>,
    /// The foot events of the last frame.
    pub events: Vec<FootEvent>,
}

record!(State { local_up, level, root, hips, feet; skip events });

impl SolveScalar for FootIk {
    type State = State;

    fn weight(&self) -> f32 {
        self.weight
    }

    fn joints_in_view(layout: &Layout) -> Option<&[usize]> {
        Some(&layout.joints)
    }

    fn heap_of(state: &State) -> Range<usize> {
        let feet = state.feet.as_ptr_range();
        feet.start.addr()..feet.end.addr()
    }

    fn solve(
        &self,
        layout: &Layout,
        state: &mut State,
        view: &mut ScalarView,
    ) -> Result<(), BadInput> {
        let root = layout.root.map_or(view.base, |root| view.transform(root));
        // Not finite if the root's axes cannot be inverted, as under a scale of zero.
        let local_up = root.axes.inverse_transform_vector(self.up.into());
        let place = (root.position + view.origin()).length_squared();
        BadInput::check_finite(
            self.finite_check_sum() + local_up.length_squared() + place + view.length_scale(),
        )?;
        // State for another number of legs cannot be continued, so start again.
        view.is_first_frame |= state.feet.len() != layout.legs.len();
        if view.is_first_frame || state.local_up.is_zero() {
            state.start(layout, local_up, view);
        }

        let mut context = state.level_context(self, root, view);
        // Legs mostly hang on the hips, whose transform is then found once.
        let hips_space =
            context.level.transform(layout.hips.map_or(root, |(it, _)| view.parent_transform(it)));
        let on_hips = layout.hips.map(|(hips, _)| (hips, hips_space.then(&view.local(hips))));
        let mut stature = 0.0;
        for (index, (foot, leg)) in state.feet.iter_mut().zip(&layout.legs).enumerate() {
            let space = on_hips.filter(|&(hips, _)| view.parent(leg.limb.top()) == Some(hips));
            let space = space.map_or_else(
                || context.level.transform(view.parent_transform(leg.limb.top())),
                |it| it.1,
            );
            foot.pose = foot.sole.posed(leg, self.sole_lengths(index), space, &context)?;
            stature = (foot.pose.leg_length * foot.sole.stature).max(stature);
        }
        let of_body = Some(stature / PERSON).filter(|size| !PERSON_SIZES.contains(size));
        context.size = of_body.filter(|_| context.size == 1.0).unwrap_or(context.size);

        let grounded = layout.root.and_then(|root| view.settings_on::<Locomotion>(root)?.grounded);
        state.root.update(&mut context, state.local_up, grounded.or(view.character.grounded));
        state.events.clear();
        for (index, leg) in layout.legs.iter().enumerate() {
            let is_any_stepping = state.feet.iter().any(Foot::is_stepping);
            let foot = &mut state.feet[index];
            let event = foot.update(state.hips.last_rise(leg, &context), is_any_stepping, &context);
            state.events.extend(event.map(|kind| kind.of(index, &foot.floor)));
        }
        state.root.stand_on(&state.feet, state.local_up, &context);
        let body = state.hips.update(layout, &state.feet, &context);
        state.feet.iter_mut().for_each(|foot| foot.lift_heel(&body, &context));
        let (level, false) = (context.level, context.has_bad_hit.get()) else {
            return Err(BadInput);
        };

        if let Some((hips, _)) = layout.hips {
            view.set_local(hips, body.moved(view.local(hips), &hips_space));
        }
        let mut legs = state.feet.iter_mut().zip(&layout.legs);
        legs.try_for_each(|(foot, leg)| foot.solve_leg(leg, &body, level, view))
    }
}

impl FootIk {
    /// A sum that is finite only if every setting is valid.
    fn finite_check_sum(&self) -> f32 {
        let soles = (0..self.legs.len().max(1)).map(|leg| self.sole_lengths(leg));
        let soles: f32 =
            soles.map(|(foot, heel)| foot * foot + heel.map_or(0.0, |it| it * it)).sum();
        let rays = Vec3::new(self.ray_height, self.ray_depth, self.fallback_ground_height);
        // Limits may be infinite, so they are clamped and only NaN fails.
        let limits = [self.max_hip_drop, self.max_slope, self.smoothing, self.teleport_distance];
        let limits =
            limits.into_iter().chain([self.lock_distance, self.lock_angle, self.max_heel_lift]);
        soles + rays.length_squared() + limits.map(|limit| limit.clamp_to(0.0, 1.0)).sum::<f32>()
    }

    /// The `foot_length` and the `heel_length` that apply to a leg.
    fn sole_lengths(&self, leg: usize) -> (f32, Option<f32>) {
        let own = self.legs.get(leg);
        let foot = own.and_then(|leg| leg.foot_length).unwrap_or(self.foot_length);
        (foot, own.and_then(|leg| leg.heel_length).or(self.heel_length))
    }
}

impl State {
    /// Measures the soles. Good ones outlive a reset, since bones with no rest pose may lie anywhere.
    #[cold]
    fn start(&mut self, layout: &Layout, local_up: Vec3, view: &ScalarView) {
        self.events.reserve(layout.legs.len());
        self.level = None;
        // The skeleton's nearest axis, so that one that starts on a slope is measured as on the flat.
        let rest = layout
            .root
            .map_or(Quat::IDENTITY, |it| view.character.authored.rest[it].rotation.into());
        let local_up = rest.inverse() * (rest * local_up).nearest_axis();
        let is_measured = std::mem::replace(&mut self.local_up, local_up) == local_up;
        self.feet.resize_with(layout.legs.len(), Foot::default);
        for (foot, leg) in self.feet.iter_mut().zip(&layout.legs) {
            if !(is_measured && foot.sole.is_from_entities && foot.sole.is_usable()) {
                foot.sole = Sole::at_rest(leg, layout.root, local_up, view);
            }
        }
    }

    fn level_context<'a>(
        &mut self,
        settings: &'a FootIk,
        root: Affine,
        view: &'a ScalarView,
    ) -> Context<'a> {
        let clip_up = (root.axes * self.local_up).normalize();
        if self.level.is_some() || settings.up != glam::Vec3::Y {
            let (up, last) = (
                Vec3::from(settings.up).normalize_or(clip_up),
                self.level.unwrap_or(Quat::IDENTITY),
            );
            self.level = Some((Quat::swing(last * up, Vec3::UP) * last).normalize());
        }
        let level = Level(self.level);
        let root = level.transform(root);
        let clip_floor =
            Plane { point: root.position, normal: level.of_world(clip_up), body: None };
        let (size, motion, has_bad_hit) = (view.length_scale(), Default::default(), false.into());
        Context { settings, view, level, root, clip_floor, size, motion, has_bad_hit }
    }

    /// Draws each sole, and where each swinging foot expects to land.
    pub(super) fn draw(&self, gizmos: &mut GizmoContext) {
        for foot in &self.feet {
            let place =
                |offset| glam::Vec3::from(foot.floor.point + Level(self.level).in_world(offset));
            let [heel, ball, tip] = foot.pins.map(place);
            gizmos.draw.line(Gizmo::Chain, heel, ball);
            gizmos.draw.line(Gizmo::Chain, ball, tip);
            foot.landing.inspect(|&(point, _)| gizmos.draw.point(Gizmo::Target, place(point)));
        }
    }
}

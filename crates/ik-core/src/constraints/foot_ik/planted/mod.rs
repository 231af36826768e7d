//! Planted feet, after Unreal's Foot Placement and Holden's contact locking.
//!
//! A foot is the animated foot plus offsets: a shift that holds it while it is locked, and a height
//! and a tilt that put it on its floor. Each offset is bounded, and decays once its cause has gone.
//! The hips have a bounded offset too, and a leg that cannot reach gives up its foot.
//!
//! Each frame watches the root (`root`), reads the animated soles (`sole`, `contact`), finds their
//! ground (`ground`, `foothold`), moves the feet (`foot`, `swing`) and the hips (`hips`), and bends
//! the legs (`leg`). Positions are in world axes, relative to the character's origin. Lengths of
//! the solver's own are in leg lengths, so that size does not matter.

mod contact;
mod context;
mod foot;
mod foothold;
mod ground;
mod hips;
mod leg;
mod migration;
mod root;
mod sole;
mod swing;

use self::context::Context;
use self::foot::Foot;
use self::hips::Hips;
pub(super) use self::migration::migrate;
use self::root::Root;
pub(super) use self::sole::Sole;
use self::sole::SoleLengths;
use super::FootIk;
use super::layout::Layout;
use crate::constraint::{BadInput, FootEvent, GizmoContext, ScalarView, SolveScalar};
use crate::constraints::Locomotion;
use crate::math::{Lane, Quat, Vec3};
use crate::query::Gizmo;
use crate::reflect::record;

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct State {
    /// The normal of the clip's floor, in the root's space. Zero until the soles are measured.
    local_up: Vec3,
    root: Root,
    hips: Hips,
    feet: Vec<Foot>,
    /// The foot events of the last frame.
    pub events: Vec<FootEvent>,
}

record!(State { local_up, root, hips, feet; skip events });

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
        let local_up = root.axes.inverse_transform_vector(self.up.into());
        BadInput::check_finite(
            self.finite_check_sum()
                + local_up.length_squared()
                + (root.position + view.origin()).length_squared()
                + view.length_scale(),
        )?;
        // State for another number of legs cannot be continued, so start again.
        view.is_first_frame |= state.feet.len() != layout.legs.len();
        if view.is_first_frame || state.local_up.is_zero() {
            state.measure_soles(layout, local_up, view);
        }
        let mut stature = 0.0;
        for (index, (foot, leg)) in state.feet.iter_mut().zip(&layout.legs).enumerate() {
            foot.pose = foot.sole.posed(leg, self.sole_lengths(index), &root, state.local_up, view);
            BadInput::check_finite(foot.pose.finite_check_sum())?;
            stature = (foot.pose.leg_length * foot.sole.stature).max(stature);
        }

        let grounded = layout.root.and_then(|root| view.settings_on::<Locomotion>(root)?.grounded);
        let mut context = Context::new(self, view, root, state.local_up, stature);
        state.root.update(&mut context, grounded.or(view.character.grounded));
        state.move_feet(layout, &context);
        if context.has_bad_hit.get() {
            return Err(BadInput);
        }
        let motion = state.hips.update(layout, &state.feet, &context);
        state.feet.iter_mut().for_each(|foot| foot.lift_heel(&motion, &context));

        let up = context.up;
        if let Some((hips, _)) = layout.hips {
            motion.apply(hips, view);
        }
        let mut legs = state.feet.iter_mut().zip(&layout.legs);
        legs.try_for_each(|(foot, leg)| foot.solve_leg(leg, &motion, up, view))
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
        let numbers = lengths.chain([self.ray_height, self.ray_depth, self.fallback_ground_height]);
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
    /// Soles outlive a reset, since bones with no rest pose may lie anywhere by then.
    #[cold]
    fn measure_soles(&mut self, layout: &Layout, local_up: Vec3, view: &ScalarView) {
        self.events.reserve(layout.legs.len());
        // The skeleton's nearest axis, so that one that starts on a slope is measured as on the flat.
        let rest = layout.root.map(|root| view.character.authored.rest[root].rotation);
        let rest = rest.map_or(Quat::IDENTITY, Quat::from);
        let local_up = rest.inverse() * (rest * local_up).nearest_axis();
        if self.feet.len() != layout.legs.len() || self.local_up != local_up {
            self.local_up = local_up;
            self.feet.resize_with(layout.legs.len(), Foot::default);
            for (foot, leg) in self.feet.iter_mut().zip(&layout.legs) {
                foot.sole = Sole::at_rest(leg, layout.root, local_up, view);
            }
        }
    }

    fn move_feet(&mut self, layout: &Layout, context: &Context) {
        self.events.clear();
        for (index, leg) in layout.legs.iter().enumerate() {
            let is_any_stepping = self.feet.iter().any(Foot::is_stepping);
            let hip_rise = self.hips.last_rise(leg, context);
            let event = self.feet[index].update(hip_rise, is_any_stepping, context);
            self.events.extend(event.map(|kind| kind.of(index, &self.feet[index].floor)));
        }
        self.root.stand_on(&self.feet, context);
    }

    /// Draws each sole, and where each swinging foot expects to land.
    pub(super) fn draw(&self, gizmos: &mut GizmoContext) {
        for foot in &self.feet {
            let [heel, ball, tip] = foot.pins.map(|pin| glam::Vec3::from(foot.floor.point + pin));
            gizmos.draw.line(Gizmo::Chain, heel, ball);
            gizmos.draw.line(Gizmo::Chain, ball, tip);
            if let Some(landing) = foot.landing {
                gizmos.draw.point(Gizmo::Target, (foot.floor.point + landing.point).into());
            }
        }
    }
}

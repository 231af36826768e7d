//! Puts the end of a chain of any length on a target.

mod polish;
mod reacher;
mod start;
mod strand;
mod sweeps;

use glam::{Quat, Vec3};

pub(super) use self::reacher::{Aim, Reacher};
use super::{
    BadInput, Bind, Field, Footprint, Link, Moment, Run, SetupError, Site, Soft, SolveAlone, Stage,
    Target,
};
use crate::Name;
use crate::fields::named_variants;
use crate::math::{Axes, Local, Point, Turn};
use crate::pipeline::{Sketch, Source, View};
use crate::record::record;
use crate::settings::settings;

/// More would only hang a frame.
const MOST_ITERATIONS: u32 = 1000;

settings! {
    /// Bends the chain from `root` down to the bone it is on, so that this reaches a target.
    ///
    /// It keeps to the [`RotationLimit`](crate::RotationLimit) of each joint while it solves. A
    /// target out of reach is approached as closely as the chain allows.
    pub struct ChainIk {
        /// The first bone that turns. It must be named.
        root: Name as impl Into<Name> = Name::default(),
        /// What to reach. Without one it is `target_position`.
        target: Target as impl Into<Target> = Target::None,
        /// In world space.
        target_position: Vec3 = Vec3::ZERO,
        /// In world space; used by `match_target_rotation` where there is no target entity.
        #[cfg_attr(feature = "serde", serde(with = "crate::text::euler"))]
        target_rotation: Quat = Quat::IDENTITY,
        /// Metres added to a target entity's place, along its axes.
        target_offset: Vec3 = Vec3::ZERO,
        /// What the middle of the chain bows toward. It beats `pole_direction`.
        pole_target: Target as impl Into<Target> = Target::None,
        /// Where the middle bows, in the space of `root`'s parent. Zero keeps the animation's side.
        pole_direction: Vec3 = Vec3::ZERO,
        /// True keeps the end bone's animated world rotation; false keeps its local one.
        keep_end_rotation: bool = true,
        /// Gives the end bone the target's world rotation. It beats `keep_end_rotation`.
        match_target_rotation: bool = false,
        /// How the chain eases toward straight.
        soft: Soft = Soft::Off,
        /// How the bend is shared among the joints.
        method: ChainMethod = ChainMethod::Fabrik,
        /// The most sweeps of that method, and the most steps of each finish after it.
        iterations: u32 = 20,
        /// A miss of this many metres is close enough to stop at.
        tolerance: f32 = 0.0001,
        /// From 0, the animation, to 1.
        weight: f32 = 1.0,
        /// When in the frame it runs.
        run: Run = Run::InOrder,
    }
}

/// How a [`ChainIk`] shares its bend among the joints.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Deserialize, serde::Serialize))]
#[non_exhaustive]
pub enum ChainMethod {
    /// Drags the chain after its end, like a rope.
    #[default]
    Fabrik,
    /// Turns each joint in turn, from the end back. The end curls most.
    Ccd,
}

named_variants!(ChainMethod: Fabrik, Ccd);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Layout {
    /// From the root to the end.
    joints: Vec<usize>,
    target: Source,
    pole: Source,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct State {
    reacher: Reacher,
    /// From the character's origin.
    pub target: Point,
}

record!(State { reacher, target });

impl Bind for ChainIk {
    type Layout = Layout;

    fn moment(&self) -> Moment {
        self.run.or(Stage::Chains)
    }

    fn links(&self) -> impl Iterator<Item = (Field, Link<'_>)> {
        [
            (Field::Target, Link::Target(&self.target)),
            (Field::PoleTarget, Link::Target(&self.pole_target)),
            (Field::Root, Link::BoneAbove(&self.root)),
        ]
        .into_iter()
    }

    fn layout(&self, site: &Site) -> Result<(Layout, Footprint), SetupError> {
        let [target, pole, root] = [0, 1, 2].map(|link| site.sources[link]);
        let joints = site.chain_from(root, site.joint)?;
        let footprint = Footprint::viewed(joints.clone(), &[target, pole]);
        Ok((Layout { joints, target, pole }, footprint))
    }

    fn draw(&self, Layout { joints, pole, .. }: &Layout, sketch: &mut Sketch) {
        sketch.chain(joints);
        sketch.pole(joints[0], joints[joints.len() / 2], *pole, self.pole_direction);
        if let Some(state) = sketch.state::<Self>() {
            sketch.reach(joints[joints.len() - 1], sketch.origin() + Vec3::from(state.target));
        }
    }
}

impl SolveAlone for ChainIk {
    type State = State;

    fn weight(&self) -> f32 {
        self.weight
    }

    fn solve(&self, layout: &Layout, state: &mut State, view: &mut View) -> Result<(), BadInput> {
        let (first, end) = (layout.joints[0], layout.joints[layout.joints.len() - 1]);
        let (target, target_axes) = match view.linked(layout.target) {
            Some(target) => {
                let (axes, offset) =
                    (target.axes.unscaled(), self.target_offset * view.length_scale());
                (target.position + axes * Point::from(offset), axes)
            }
            None => (
                Point::from(self.target_position) - view.origin(),
                Axes::from_rotation(Turn::from(self.target_rotation).sanitize()),
            ),
        };
        state.target = target;

        let space = view.space_of(first);
        let root = space.point(view.local(first).translation);
        let inner = |point: Point| space.axes.to_inner(point - root);
        let aim = Aim {
            target: inner(target),
            pole: view
                .linked(layout.pole)
                .map_or(self.pole_direction.into(), |pole| inner(pole.position)),
            soft: self.soft,
            method: self.method,
            sweeps: self.iterations.min(MOST_ITERATIONS),
            steps: self.iterations.min(MOST_ITERATIONS),
            tolerance: self.tolerance * view.length_scale() / space.axes.greatest_scale(),
        };
        let [animated, solved] = state.reacher.reach(&layout.joints, &aim, view)?;

        let Local { rotation, scale, .. } = view.local(end);
        // A target that is hidden by a scale of zero has a place, but no rotation.
        if self.match_target_rotation && !target_axes.y.cross(target_axes.z).is_zero() {
            let wanted = space.axes.axes_to_inner(target_axes.mirrored_by(scale));
            view.set_rotation(end, solved.axes_to_inner(wanted).rotation());
        } else if self.keep_end_rotation {
            view.set_rotation(
                end,
                solved.axes_to_inner(animated * Axes::from_rotation(rotation)).rotation(),
            );
        }
        Ok(())
    }
}

//! Puts a hand or foot on a target.

use glam::{Quat, Vec3};

use super::limb::{Chain, Goal, LimbMemory};
use super::soft::Curve;
use super::{
    Bind, Field, Footprint, Link, Moment, Outset, Run, SetupError, Site, Soft, Solve, Stage, Target,
};
use crate::Name;
use crate::math::{Axes, Lane, Lanewise, Point, Rot, V3, lanewise, select};
use crate::pipeline::{Pose, Sketch, Source, Step};
use crate::settings::settings;

/// A miss up to this many metres counts as reaching.
const REACHED: f32 = 1e-3;

settings! {
    /// Bends an arm or a leg so that the bone it is on reaches a target.
    ///
    /// The bone's parent is the elbow or knee, and its grandparent the shoulder or thigh. A target
    /// too far or too near is approached as closely as the limb allows.
    pub struct TwoBoneIk {
        /// What to reach. Without one it is `target_position`.
        target: Target as impl Into<Target> = Target::None,
        /// In world space.
        target_position: Vec3 = Vec3::ZERO,
        /// In world space; used by `match_target_rotation` where there is no target entity.
        #[cfg_attr(feature = "serde", serde(with = "crate::text::euler"))]
        target_rotation: Quat = Quat::IDENTITY,
        /// Metres added to a target entity's place, along its axes.
        target_offset: Vec3 = Vec3::ZERO,
        /// What the middle joint points toward. It beats `pole_direction`.
        pole_target: Target as impl Into<Target> = Target::None,
        /// Where the middle joint points, in the space of the upper bone's parent. Zero keeps the
        /// animation's bend plane.
        pole_direction: Vec3 = Vec3::ZERO,
        /// True keeps the end bone's animated world rotation; false keeps its local one.
        keep_end_rotation: bool = true,
        /// Gives the end bone the target's world rotation. It beats `keep_end_rotation`.
        match_target_rotation: bool = false,
        /// The shoulder or thigh, for rigs with twist bones. Empty is the middle joint's parent.
        upper: Name as impl Into<Name> = Name::default(),
        /// The elbow or knee, for rigs with twist or wrist bones. Empty is the end bone's parent.
        mid: Name as impl Into<Name> = Name::default(),
        /// How the limb eases toward straight.
        soft: Soft = Soft::Off,
        /// From 0, the animation, to 1.
        weight: f32 = 1.0,
        /// When in the frame it runs.
        run: Run = Run::InOrder,
    }
}

/// How close the end of a limb or a chain came to its target, in the frame's final pose.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Reach {
    /// Whether it is within a millimetre.
    pub reached: bool,
    /// In world metres.
    pub miss: f32,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Layout {
    chain: Chain,
    target: Source,
    pole: Source,
}

lanewise! {
    pub(crate) struct Memory<F> {
        limb: LimbMemory<F>,
        /// Where the target was, from the character's origin.
        pub target: V3<F>,
    }
}

impl Reach {
    pub(crate) fn new(end: Point, target: Point) -> Self {
        let miss = (end - target).length();
        Self { reached: miss <= REACHED, miss }
    }
}

impl Bind for TwoBoneIk {
    type Layout = Layout;

    fn moment(&self) -> Moment {
        self.run.or(Stage::Limbs)
    }

    fn links(&self) -> impl Iterator<Item = (Field, Link<'_>)> {
        [
            (Field::Target, Link::Target(&self.target)),
            (Field::PoleTarget, Link::Target(&self.pole_target)),
            (Field::Upper, Link::BoneAbove(&self.upper)),
            (Field::Mid, Link::BoneAbove(&self.mid)),
        ]
        .into_iter()
    }

    fn layout(
        &self,
        &Site { joint, sources, skeleton, .. }: &Site,
    ) -> Result<(Layout, Footprint), SetupError> {
        let [target, pole, upper, mid] = [0, 1, 2, 3].map(|link| sources[link]);
        let chain = Chain::new(skeleton, None, [upper.joint(), mid.joint()], joint)?;
        let footprint =
            Footprint::new(vec![chain.upper, chain.mid, chain.end], chain.parent, &[target, pole]);
        Ok((Layout { chain, target, pole }, footprint))
    }

    fn draw(&self, Layout { chain, pole, .. }: &Layout, sketch: &mut Sketch) {
        sketch.chain(&[chain.upper, chain.mid, chain.end]);
        sketch.pole(chain.upper, chain.mid, *pole, self.pole_direction);
        if let Some(memory) = sketch.memory::<Self>() {
            sketch.reach(chain.end, sketch.origin() + Vec3::from(memory.target));
        }
    }
}

impl Solve for TwoBoneIk {
    type Memory<F> = Memory<F>;

    fn weight(&self) -> f32 {
        self.weight
    }

    fn start(layout: &Layout, outset: &Outset) -> Memory<f32> {
        Memory { limb: layout.chain.start(outset), target: V3::default() }
    }

    #[inline(always)]
    fn solve<F: Lane>(
        layout: &Layout,
        step: &Step<F, Self>,
        memory: &mut Memory<F>,
        pose: &mut Pose<F>,
    ) -> F::Mask {
        let chain = &layout.chain;
        let space = pose.frame_of(chain.parent);
        let root = space.point(pose.local(chain.upper).translation);
        let limb = chain.measure(pose);

        memory.target = target_place(layout.target, step, pose);
        let offset = space.axes.to_inner(memory.target - root);
        let mut pole = step.vector(|ik| ik.pole_direction);
        let has_pole = step.is_set(layout.pole);
        if F::any(has_pole) {
            pole = select::<F, _>(
                has_pole,
                space.axes.to_inner(step.position(layout.pole, pose) - root),
                pole,
            );
        }
        let mut soft = Curve::gather(pose.lanes, |_| Soft::Off.curve());
        if F::any(step.flag(|ik| !matches!(ik.soft, Soft::Off))) {
            soft = step.gather(|ik| ik.soft.curve());
        }
        let goal = Goal { offset, reach: soft.reach(offset.length() / limb.length()), pole };
        let bend = limb.bend(&goal, &mut memory.limb, step.dt);

        let mut turns = limb.bent(&bend);
        let kept = limb.end_turned_by(Rot::identity(pose.lanes), &bend, &turns);
        turns.end = select::<F, _>(step.flag(|ik| ik.keep_end_rotation), kept, turns.end);
        let matches = step.flag(|ik| ik.match_target_rotation);
        if F::any(matches) {
            let axes = target_axes(layout.target, step, pose);
            // A target that is hidden by a scale of zero has a place, but no rotation.
            let matches = matches & !axes.y.cross(axes.z).is_zero();
            let axes = space.axes.axes_to_inner(axes.mirrored_by(pose.local(chain.end).scale));
            turns.end = select::<F, _>(matches, limb.end_along(axes, &bend, &turns), turns.end);
        }

        // The squares are where a huge but finite input overflows.
        let squares = offset.square() + pole.square() + limb.length();
        let applies = step.active & (turns.total() + squares + soft.total()).finite();
        chain.apply(&turns, step.weight, applies, pose);
        applies
    }
}

#[inline(always)]
fn target_place<F: Lane>(target: Source, step: &Step<F, TwoBoneIk>, pose: &Pose<F>) -> V3<F> {
    let place = step.position_or(target, |ik| ik.target_position, pose);
    let is_set = step.is_set(target);
    if !F::any(is_set) {
        return place;
    }
    let offset = step.vector(|ik| ik.target_offset) * step.length_scale();
    let shifts = is_set & !offset.is_zero();
    if !F::any(shifts) {
        return place;
    }
    select::<F, _>(shifts, place + step.axes(target, pose).unscaled() * offset, place)
}

#[inline(always)]
fn target_axes<F: Lane>(target: Source, step: &Step<F, TwoBoneIk>, pose: &Pose<F>) -> Axes<F> {
    let given: Rot<F> = step.gather(|ik| Rot::from(ik.target_rotation));
    select::<F, _>(
        step.is_set(target),
        step.axes(target, pose).unscaled(),
        Axes::from_rotation(given.sanitize()),
    )
}

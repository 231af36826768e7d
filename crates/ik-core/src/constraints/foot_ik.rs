//! Keeps a walking character's feet on uneven ground.

use glam::Vec3;

use super::foot_probe::{Floor, probe};
use super::limb::{Chain, Goal, LimbMemory, Turns};
use super::{Bind, Field, Footprint, Link, Moment, Outset, SetupError, Site, Solve, Stage};
use crate::Name;
use crate::math::{
    Axes, DEGREE, Lane, Lanewise, MAX_LANES, Rot, V3, atan2, lanewise, one_minus_exp, select,
};
use crate::pipeline::{Pose, Step};
use crate::settings::settings;

settings! {
    /// Lifts or lowers each foot by the height of the ground under it, and the hips to suit.
    ///
    /// It goes on the model's root, whose height is the clip's floor. The ground's height above
    /// that is added to the animated ankle, so a foot in mid-stride stays lifted. Up is world +Y.
    ///
    /// On the hips themselves, as in a skeleton that has no other root, the floor is the origin of
    /// the space that they are in.
    pub struct FootIk {
        /// The left ankle. One of the feet may be empty.
        left_foot: Name as impl Into<Name> = "LeftFoot".into(),
        /// The right ankle.
        right_foot: Name as impl Into<Name> = "RightFoot".into(),
        /// The joint above both legs that moves down for the lower foot. Empty moves none.
        hips: Name as impl Into<Name> = "Hips".into(),
        /// Metres above each animated ankle where its ray starts.
        ray_height: f32 = 0.5,
        /// Metres below the ankle where the ray ends.
        ray_depth: f32 = 0.6,
        /// The world height of the flat ground that is used where there is no physics at all.
        fallback_ground_height: f32 = 0.0,
        /// The most metres that the hips move down. They never move up.
        max_hip_drop: f32 = 0.4,
        /// Tilts each foot by the slope under it.
        align_to_ground: bool = true,
        /// The most degrees of that tilt.
        max_slope: f32 = 40.0,
        /// Offsets and tilt close their gap by 1 − exp(−smoothing·dt). 0 is instant.
        smoothing: f32 = 15.0,
        /// A jump of the root by more metres than this in one frame starts afresh, with no easing.
        teleport_distance: f32 = 1.0,
        /// From 0, the animation, to 1.
        weight: f32 = 1.0,
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Layout {
    /// The joint whose height is the clip's floor; `None` for the character's placement.
    root: Option<usize>,
    /// The joint, and its parent.
    hips: Option<(usize, Option<usize>)>,
    /// One or two.
    legs: Vec<Chain>,
}

lanewise! {
    /// What the ground asks of one foot, in world axes.
    pub(crate) struct Footing<F> {
        /// The ground's height above the root.
        offset: F,
        /// An axis times an angle.
        tilt: V3<F>,
    }
}

lanewise! {
    pub(crate) struct Leg<F> {
        limb: LimbMemory<F>,
        footing: Footing<F>,
    }
}

lanewise! {
    pub(crate) struct Memory<F> {
        /// 0 until the first frame.
        started: F,
        /// Where the root was, in the world.
        root: V3<F>,
        first: Leg<F>,
        second: Leg<F>,
    }
}

lanewise! {
    /// The ground under one foot. Where there is none, it is level and at the root's height.
    struct Surface<F> {
        offset: F,
        normal: V3<F>,
    }
}

impl Bind for FootIk {
    type Layout = Layout;

    fn moment(&self) -> Moment {
        Moment::during(Stage::Feet)
    }

    fn links(&self) -> impl Iterator<Item = (Field, Link<'_>)> {
        [
            (Field::LeftFoot, Link::BoneBelow(&self.left_foot)),
            (Field::RightFoot, Link::BoneBelow(&self.right_foot)),
            (Field::Hips, Link::BoneBelow(&self.hips)),
        ]
        .into_iter()
    }

    fn layout(
        &self,
        &Site { joint: on, sources, skeleton, .. }: &Site,
    ) -> Result<(Layout, Footprint), SetupError> {
        let hips = sources[2].joint();
        let is_above = |high: usize, low: usize| skeleton.ancestors(low).any(|joint| joint == high);
        let mut legs: Vec<Chain> = Vec::new();
        for (field, foot) in [Field::LeftFoot, Field::RightFoot].into_iter().zip(sources) {
            let Some(foot) = foot.joint() else { continue };
            let leg = Chain::new(skeleton, Some(field), [None, None], foot)?;
            let tangled = legs
                .iter()
                .any(|other| is_above(other.upper, foot) || is_above(leg.upper, other.end));
            if tangled || hips.is_some_and(|hips| !is_above(hips, leg.upper)) {
                return Err(SetupError::NotOnALeg {
                    field,
                    foot: skeleton.nodes()[foot].name.clone(),
                });
            }
            legs.push(leg);
        }
        if legs.is_empty() {
            return Err(SetupError::NoFeet);
        }
        let root = if hips == Some(on) { skeleton.nodes()[on].parent } else { Some(on) };
        let reads = legs.iter().map(|leg| leg.end).chain(root).collect();
        let moves = hips
            .into_iter()
            .chain(legs.iter().flat_map(|leg| [leg.upper, leg.mid, leg.end]))
            .collect();
        let hips = hips.map(|hips| (hips, skeleton.nodes()[hips].parent));
        Ok((Layout { root, hips, legs }, Footprint { reads, moves, ..Footprint::default() }))
    }
}

impl Solve for FootIk {
    type Memory<F> = Memory<F>;

    fn weight(&self) -> f32 {
        self.weight
    }

    fn start(layout: &Layout, outset: &Outset) -> Memory<f32> {
        let leg = |index: usize| {
            let limb = layout.legs.get(index).map(|leg| leg.start(outset));
            Leg { limb: limb.unwrap_or_default(), footing: Footing::default() }
        };
        Memory { first: leg(0), second: leg(1), ..Memory::default() }
    }

    #[inline(always)]
    fn solve<F: Lane>(
        layout: &Layout,
        step: &Step<F, Self>,
        memory: &mut Memory<F>,
        pose: &mut Pose<F>,
    ) -> F::Mask {
        let zero = pose.lanes.splat(0.0);
        let root = pose.origin + pose.frame_of(layout.root).position;
        let jump = (root - memory.root).length();
        let (teleport, smoothing) = (
            step.number(|ik| ik.teleport_distance) * step.length_scale(),
            step.number(|ik| ik.smoothing),
        );
        let eases = memory.started.over(0.0) & !teleport.below(jump) & smoothing.over(0.0);
        let closing = one_minus_exp(smoothing.at_most(zero + 1e9) * step.dt);
        (memory.started, memory.root) = (zero + 1.0, root);

        let surfaces = surfaces(layout, step, pose);
        let max_tilt = step
            .number(|ik| if ik.align_to_ground { ik.max_slope * DEGREE } else { 0.0 })
            .non_negative();
        let mut legs = [&mut memory.first, &mut memory.second];
        let mut lowest = zero;
        for (leg, surface) in legs.iter_mut().zip(&surfaces).take(layout.legs.len()) {
            let (was, wanted) = (leg.footing, surface.footing(max_tilt));
            let eased = Footing {
                offset: was.offset + (wanted.offset - was.offset) * closing,
                tilt: was.tilt + (wanted.tilt - was.tilt) * closing,
            };
            leg.footing = select::<F, _>(eases, eased, wanted);
            lowest = lowest.at_most(leg.footing.offset);
        }
        let max_drop = (step.number(|ik| ik.max_hip_drop) * step.length_scale()).non_negative();
        let drop = if layout.hips.is_some() { lowest.at_least(-max_drop) } else { zero };

        // An infinite limit is no limit, but NaN is bad input.
        let mut check = step.number(|ik| ik.ray_height + ik.ray_depth + ik.fallback_ground_height)
            + root.square()
            + step.length_scale();
        for limit in [teleport, smoothing, max_tilt, max_drop] {
            check = check + limit.within(0.0, 1.0);
        }
        for (chain, surface) in layout.legs.iter().zip(&surfaces) {
            // The squares are where a huge but finite input overflows.
            let ankle = pose.frame(chain.end).position;
            check =
                check + ankle.square() + surface.offset * surface.offset + surface.normal.square();
        }
        let mut solved = [None; 2];
        for ((chain, leg), solved) in layout.legs.iter().zip(legs).zip(&mut solved) {
            let turns = pose.lanes.stage(
                #[inline(always)]
                || solve_leg(chain, leg, drop, step.dt, pose),
            );
            check = check + turns.total() + leg.footing.total();
            *solved = Some(turns);
        }

        let applies = step.active & check.finite();
        for (chain, turns) in layout.legs.iter().zip(solved.iter().flatten()) {
            chain.apply(turns, step.weight, applies, pose);
        }
        if let Some((hips, parent)) = layout.hips {
            let shift =
                pose.frame_of(parent).axes.to_inner(V3::new(zero, drop * step.weight, zero));
            pose.shift(hips, shift, applies);
        }
        applies
    }
}

impl<F: Lane> Surface<F> {
    #[inline(always)]
    fn footing(&self, max_tilt: F) -> Footing<F> {
        let axis = V3::new(self.normal.z, self.normal.z.splat(0.0), -self.normal.x);
        let angle = atan2(axis.length(), self.normal.y).at_most(max_tilt);
        Footing { offset: self.offset, tilt: axis.direction_or(axis) * angle }
    }
}

/// Asks the ground, one character at a time, what is under each foot.
#[inline(always)]
fn surfaces<F: Lane>(layout: &Layout, step: &Step<F, FootIk>, pose: &Pose<F>) -> [Surface<F>; 2] {
    let last = layout.legs.len() - 1;
    let ankles =
        [pose.frame(layout.legs[0].end).position, pose.frame(layout.legs[last].end).position];
    let root_height = pose.frame_of(layout.root).position.y;
    let mut found = [[Surface { offset: 0.0, normal: Vec3::Y.into() }; 2]; MAX_LANES];
    for lane in step.active_lanes() {
        let origin = pose.origin.lane(lane);
        let in_world = ankles.map(|ankle| Vec3::from(origin + ankle.lane(lane)));
        let level = origin.y + root_height.get(lane);
        let floors = probe(
            step.ground,
            step.caster(lane),
            step.settings(lane),
            step.length_scale().get(lane),
            level,
            &in_world[..=last],
        );
        for (surface, floor) in found[lane].iter_mut().zip(floors) {
            let Some(Floor { height, normal }) = floor else { continue };
            *surface = Surface { offset: height, normal: normal.into() };
        }
    }
    [
        Surface::gather(pose.lanes, |lane| found[lane][0]),
        Surface::gather(pose.lanes, |lane| found[lane][1]),
    ]
}

/// Solves one leg as if the hips had already moved by `drop`.
#[inline(always)]
fn solve_leg<F: Lane>(
    chain: &Chain,
    leg: &mut Leg<F>,
    drop: F,
    dt: f32,
    pose: &Pose<F>,
) -> Turns<F> {
    let (space, limb, zero) =
        (pose.frame_of(chain.parent).axes, chain.measure(pose), drop.splat(0.0));
    let offset =
        limb.upper + limb.lower + space.to_inner(V3::new(zero, leg.footing.offset - drop, zero));
    let goal =
        Goal { offset, reach: offset.length() / limb.length(), pole: V3::new(zero, zero, zero) };
    let bend = limb.bend(&goal, &mut leg.limb, dt);
    // Carried as the normals of two planes, the tilt is right under a stretched body too.
    let up = V3::splat(zero, Vec3::Y);
    let level = normal_in(space, up);
    let sloped = normal_in(space, Rot::from_scaled_axis(leg.footing.tilt) * up);
    let (tilt, bent) = (Rot::arc(level, sloped, level.any_perpendicular()), limb.bent(&bend));
    Turns { end: limb.end_turned_by(tilt, &bend, &bent), ..bent }
}

/// The unit normal, in `space`, of the plane that has this normal in the world.
#[inline(always)]
fn normal_in<F: Lane>(space: Axes<F>, normal: V3<F>) -> V3<F> {
    V3::new(space.x.dot(normal), space.y.dot(normal), space.z.dot(normal)).direction()
}

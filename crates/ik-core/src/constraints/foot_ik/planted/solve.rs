//! One frame of planted feet, for a whole batch.

use super::context::{Context, Params};
use super::foot::{Foot, KEPT_CELLS};
use super::foot_pose::{FootPose, SoleLengths};
use super::hips::{BodyMotion, Girdle};
use super::leg::Leg;
use super::plane::{NO_GROUND, Plane};
use super::rays::Surroundings;
use super::root::{Grounded, PERSON};
use super::sole::Sole;
use super::state::{Body, buffer_len, measure_soles};
use crate::constraint::LaneStep;
use crate::constraints::foot_ik::FootIk;
use crate::constraints::foot_ik::layout::Layout;
use crate::math::{Lane, Lanewise, Local, Table, Vec3, cells_of, select, zeroed};
use crate::pose::Pose;
use crate::query::FlatGround;

/// A body within these multiples of a person's height takes the default lengths as they are.
const PERSON_SIZES: [f32; 2] = [0.8, 1.25];

/// The cells that a solve needs: its buffer, the feet, and the joints that it moves as they were.
pub(in crate::constraints::foot_ik) fn work_len(layout: &Layout) -> usize {
    buffer_len(layout)
        + layout.legs.len() * cells_of::<Foot>()
        + layout.moves.len() * cells_of::<Local>()
}

struct Solve<'a, F: Lane> {
    layout: &'a Layout,
    context: Context<'a, F>,
    buffer: &'a mut [F::Stored],
    feet: &'a mut [[F::Stored; cells_of::<Foot>()]],
    body: Body<F>,
    local_up: Vec3<F>,
    /// Finite only in the lanes whose inputs and results are.
    finite_sum: F,
}

/// Returns the lanes that have run. Those with no weight only report their footsteps.
#[inline(always)]
pub(in crate::constraints::foot_ik) fn solve<F: Lane>(
    layout: &Layout,
    step: &LaneStep<F, FootIk>,
    is_first_frame: F::Mask,
    pose: &mut Pose<F>,
) -> F::Mask {
    let (lanes, work) = (pose.lanes, std::mem::take(&mut pose.work));
    let (buffer, rest) = work.split_at_mut(buffer_len(layout));
    let (feet, mut rest) = rest.split_at_mut(layout.legs.len() * cells_of::<Foot>());
    let mut before = Table::<F, Local<F>>::take(lanes, &mut rest, layout.moves.len());
    let mut solve = Solve::new(layout, step, is_first_frame, buffer, feet.as_chunks_mut().0, pose);
    solve.pose_feet(step, pose);
    let grounded = Grounded {
        yes: lanes.mask(|lane| step.members[lane].character.is_grounded() == Some(true)),
        no: lanes.mask(|lane| step.members[lane].character.is_grounded() == Some(false)),
    };
    solve.context.motion =
        solve.body.root.update(&solve.context, solve.local_up, is_first_frame, &grounded);
    let motion = lanes.outline(
        #[inline(always)]
        || solve.move_feet(),
    );
    for (row, &joint) in layout.moves.iter().enumerate() {
        before.set(row, pose.local(joint));
    }
    lanes.outline(
        #[inline(always)]
        || solve.bend_legs(&motion, F::any(step.weight.over(0.0)), pose),
    );

    let mut finite_sum = solve.finite_sum;
    for &joint in &layout.moves {
        finite_sum = finite_sum
            + pose.rotations.get(joint).element_sum()
            + pose.translations.get(joint).length_squared();
    }
    let has_bad_hit = lanes.mask(|lane| solve.context.around.has_bad_hit[lane].get());
    let has_run = solve.context.active & finite_sum.finite_mask() & !has_bad_hit;
    for (row, &joint) in layout.moves.iter().enumerate() {
        pose.blend_from(row, joint, before.get(row), step.weight, has_run & step.weight.over(0.0));
    }
    pose.work = work;
    // An unused lane repeats the last character, but has cast no rays.
    has_run | !step.is_used()
}

impl<'a, F: Lane> Solve<'a, F> {
    #[inline(always)]
    fn new(
        layout: &'a Layout,
        step: &'a LaneStep<F, FootIk>,
        is_first_frame: F::Mask,
        buffer: &'a mut [F::Stored],
        feet: &'a mut [[F::Stored; cells_of::<Foot>()]],
        pose: &Pose<F>,
    ) -> Self {
        let (lanes, length_scale, active) =
            (pose.lanes, step.length_scale(), step.active & step.is_used());
        let params: Params<F> = step.gather(Params::new);
        let root = pose.transform_or_base(layout.root);
        // Not finite if the root's axes cannot be inverted, as under a scale of zero.
        let up_in_root = root.axes.inverse_transform_vector(params.up);
        let place = (root.position + pose.origin).length_squared();
        let finite_sum = params.finite_sum + up_in_root.length_squared() + place + length_scale;

        let starts = active
            & finite_sum.finite_mask()
            & (is_first_frame | Vec3::read(lanes, buffer).is_zero());
        for lane in F::lanes_in(starts) {
            measure_soles::<F>(
                layout,
                &step.init_context(lane),
                up_in_root.lane(lane),
                buffer,
                lane,
            );
        }
        let local_up = Vec3::read(lanes, buffer);
        let mut body = Body::read(lanes, &buffer[layout.body_at()..]);
        let clip_up = (root.axes * local_up).normalize();
        body.level.update(params.up, clip_up);
        let (level, root) = (body.level, body.level.transform(root));

        let floor = |lane| FlatGround::at(step.settings(lane).fallback_ground_height);
        let around = Surroundings {
            ground: step.ground,
            casters: std::array::from_fn(|lane| step.caster(lane)),
            fallbacks: step.ground.is_absent().then(|| std::array::from_fn(floor)),
            last_body: Default::default(),
            has_bad_hit: Default::default(),
        };
        let casts_rays = step.weight.over(0.0);
        let context = Context {
            params,
            around,
            dt: step.dt,
            active,
            casts_rays,
            is_simple: !casts_rays
                | lanes.mask(|lane| step.members[lane].character.has_simple_feet),
            origin: pose.origin,
            level,
            root,
            clip_floor: Plane {
                point: root.position,
                normal: level.of_world(clip_up),
                body: zeroed(lanes),
            },
            length_scale,
            size: length_scale,
            motion: zeroed(lanes),
        };
        Self { layout, context, buffer, feet, body, local_up, finite_sum }
    }

    /// Reads each foot from the buffer and from the pose, and finds the body's size.
    #[inline(always)]
    fn pose_feet(&mut self, step: &LaneStep<F, FootIk>, pose: &Pose<F>) {
        let (lanes, mut stature) = (pose.lanes, pose.lanes.splat(0.0));
        for (index, (cells, leg)) in self.feet.iter_mut().zip(&self.layout.legs).enumerate() {
            let sole = Sole::read(lanes, &self.buffer[self.layout.sole_at(index)..]);
            let lengths: SoleLengths<F> = step.gather(|it| SoleLengths::new(it, index));
            let foot = FootPose::new(leg, &sole, lengths, &self.context, pose);
            cells[..KEPT_CELLS].copy_from_slice(&self.buffer[self.layout.foot_cells(index)]);
            foot.write(&mut cells[KEPT_CELLS..]);
            stature = stature.at_least(foot.leg_length * sole.stature);
            let squares = lengths.foot * lengths.foot + lengths.heel * lengths.heel;
            self.finite_sum = self.finite_sum + foot.finite_sum() + squares;
        }
        let (context, size) = (&mut self.context, stature * PERSON.recip());
        let is_unusual = size.under(PERSON_SIZES[0]) | !size.under(PERSON_SIZES[1]);
        context.size = F::choose(is_unusual & !context.size.differs_from(1.0), size, context.size);
        context.active = context.active & self.finite_sum.finite_mask();
    }

    /// Moves each foot, and then the hips.
    #[inline(always)]
    fn move_feet(&mut self) -> BodyMotion<F> {
        let (context, lanes) = (&self.context, self.finite_sum);
        let mut girdles = [Girdle::empty(lanes); 2];
        let (mut support, mut highest) = (self.body.root.support(), lanes.splat(NO_GROUND));
        let mut has_support = lanes.mask(|_| false);
        for (index, leg) in self.layout.legs.iter().enumerate() {
            let mut is_any_stepping = lanes.mask(|_| false);
            for cells in &*self.feet {
                is_any_stepping = is_any_stepping | Foot::read(lanes, cells).is_stepping();
            }
            let mut foot = Foot::read(lanes, &self.feet[index]);
            foot.update(self.body.hips.last_rise(leg.is_front, context), is_any_stepping, context);
            foot.write(&mut self.feet[index]);
            girdles[usize::from(leg.is_front)].add(&foot, context);
            highest = highest.at_least(foot.heights.highest_ground);
            support =
                select::<F, _>(foot.is_down.get() & !has_support, foot.floor.plane.body, support);
            has_support = has_support | foot.is_down.get();
        }
        self.body.root.stand_on(support, highest, self.local_up, context);
        let mut motion = BodyMotion::none(lanes);
        if self.layout.hips.is_some() {
            motion = self.body.hips.update(
                girdles,
                Foot::read(lanes, &self.feet[0]).pose.leg_length,
                context,
            );
        }
        self.body.write(&mut self.buffer[self.layout.body_at()..]);
        self.finite_sum = self.finite_sum + self.body.element_sum();
        motion
    }

    /// Finishes each foot and keeps it. The pose is left alone unless `is_shown`.
    #[inline(always)]
    fn bend_legs(&mut self, motion: &BodyMotion<F>, is_shown: bool, pose: &mut Pose<F>) {
        let (context, lanes) = (&self.context, pose.lanes);
        if let Some((hips, parent)) = self.layout.hips.filter(|_| is_shown) {
            let moved = motion
                .moved(pose.local(hips), &context.level.transform(pose.transform_or_base(parent)));
            pose.translations.set(hips, moved.translation);
            pose.rotations.set(hips, moved.rotation);
        }
        for (index, (cells, leg)) in self.feet.iter_mut().zip(&self.layout.legs).enumerate() {
            let mut foot = Foot::read(lanes, cells);
            let span = foot.final_span(motion, context);
            let kept = &mut self.buffer[self.layout.foot_cells(index)];
            kept.copy_from_slice(&cells[..KEPT_CELLS]);
            foot.leg.write(&mut kept[KEPT_CELLS - cells_of::<Leg>()..]);
            self.finite_sum =
                self.finite_sum + span.length_squared() + foot.turned.rotation.element_sum();
            if is_shown {
                let knee = Sole::read(lanes, &self.buffer[self.layout.sole_at(index)..]).hinge;
                foot.bend_leg(leg, span, knee, motion, context, pose);
            }
        }
    }
}

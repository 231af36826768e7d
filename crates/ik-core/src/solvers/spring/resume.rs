//! The start of a frame: decides how much of the motion since the last one the particles feel.

use super::MAX_FRAME_SECONDS;
use super::particle::Particle;
use super::simulation::Simulation;
use super::space::{BodyMotion, RigidMotion, TrackedEntity};
use super::wind::WindParams;
use crate::math::{DEGREE, Lane, Lanewise, Quat, Vec3, atan2, cells_of, each, lanewise, select};

/// The fastest turn of the body that is felt, in radians per second. The rest of a snap turn takes
/// the particles along, or a skirt would be wrung through the legs.
const MAX_TURN_RATE: f32 = 1080.0 * DEGREE;
/// No body changes a bone's speed by this many m/s within a frame. It is a cut in the animation, as
/// when a clip that travels loops back.
const CUT_SPEED: f32 = 5.0;
/// The bounds on the distance that follows from that speed, in metres.
const CUT_DISTANCES: [f32; 2] = [0.02, 0.3];
/// A shorter frame, in seconds, says nothing about speed.
const MIN_SECONDS: f32 = 1e-5;

lanewise! {
    /// The fixed-size part of the state. The particles and the colliders' last positions are in the
    /// first [`Simulation::state_len`] cells of the buffer.
    pub(crate) struct SpringMemory<F> {
        /// How many particles and colliders the buffer holds; 0 at the start.
        particles: F,
        colliders: F,
        /// The fraction of a step by which the simulation is behind the frame.
        pub lag: F,
        /// The character's origin in the last frame.
        origin: Vec3<F>,
        center: TrackedEntity<F>,
        body: TrackedEntity<F>,
        /// The first root's velocity in the last frame, and the part of that which is animation.
        velocity: Vec3<F>,
        animated_velocity: Vec3<F>,
        /// The frames that it still takes, after a fresh start, to learn the body's speed.
        starting_frames: F,
        /// 1 if the last frame was a cut, else 0.
        was_cut: F,
        pub wind_phase: F,
    }
}

impl SpringMemory {
    /// The first form ends after `center`. Zero means "not known" in all that follows.
    pub const VERSION_1_LEN: usize = 14;

    pub fn from_version_1(mut numbers: Vec<f32>) -> Option<Vec<f32>> {
        (numbers.len() == Self::VERSION_1_LEN).then(|| {
            numbers.resize(cells_of::<Self>(), 0.0);
            numbers
        })
    }
}

/// A jump of a chain's root on its body.
struct Jump<F: Lane> {
    /// A cut in the animation.
    cut: Vec3<F>,
    is_cut: F::Mask,
    /// The body jumped and the pose stayed, as when planted feet hold the hips over a stair.
    hop: Vec3<F>,
}

impl<F: Lane> SpringMemory<F> {
    /// Tells apart the two reasons why the first root may jump on the body, from its step on the body
    /// and the part of its step in the world that was not expected.
    #[inline(always)]
    fn find_jump(
        &self,
        step: Vec3<F>,
        in_world: Vec3<F>,
        frame: &FrameInput<F>,
        active: F::Mask,
    ) -> Jump<F> {
        let on_body = step - self.animated_velocity * self.lag.splat(frame.dt);
        let [min, max] = CUT_DISTANCES;
        let limit = frame.length_scale * (CUT_SPEED * frame.dt).clamp(min, max);
        let distance = on_body.length();
        let jumps = active & limit.less_than(distance);
        let is_hop = jumps & in_world.length().less_than(distance * 0.5);
        // There is never a cut in two frames running: that is a speed.
        let is_cut = jumps & !is_hop & self.was_cut.under(0.5);
        let none = Vec3::splat(limit, glam::Vec3::ZERO);
        let [cut, hop] = each!([is_cut, is_hop], |mask| select::<F, _>(mask, on_body, none));
        Jump { cut, is_cut, hop }
    }

    /// Notes that the particles of these lanes were put at rest.
    #[inline(always)]
    pub(super) fn restart(&mut self, mask: F::Mask) {
        self.starting_frames = F::choose(mask, self.lag.splat(2.0), self.starting_frames);
    }
}

/// A frame's inputs, besides those of particles and colliders.
pub(crate) struct FrameInput<F: Lane> {
    pub dt: f32,
    pub active: F::Mask,
    pub origin: Vec3<F>,
    /// The entity that the simulation is relative to.
    pub center: TrackedEntity<F>,
    /// The character's root.
    pub body: TrackedEntity<F>,
    /// The shares of the body's travel and of its turning that are felt, from 0 to 1.
    pub travel_inertia: F,
    pub turn_inertia: F,
    /// A longer jump than this many metres starts the simulation afresh.
    pub teleport: F,
    pub length_scale: F,
    pub wind: WindParams<F>,
}

impl<F: Lane> FrameInput<F> {
    /// A sum that is finite if these inputs are.
    #[inline(always)]
    pub(super) fn finite_sum(&self) -> F {
        self.center.position.length_squared()
            + self.center.rotation.element_sum()
            + self.travel_inertia
            + self.turn_inertia
            + self.wind.velocity.length_squared()
    }

    /// The part of the body's motion that is not felt, and the lanes that have one.
    #[inline(always)]
    fn unfelt(&self, body: &RigidMotion<F>) -> (RigidMotion<F>, F::Mask) {
        // A long frame is simulated as a shorter one, so only that share of its motion is felt.
        let simulated = (MAX_FRAME_SECONDS / self.dt).min(1.0);
        let unfelt_travel = -(self.travel_inertia * simulated) + 1.0;
        let max_turn = MAX_TURN_RATE * self.dt.min(MAX_FRAME_SECONDS);
        let felt_share = self.turn_inertia * simulated;
        // An angle is at most π/2 times its chord, which is twice the quaternion's vector.
        let may_be_too_fast = (body.rotation.v.length_squared() * 10.0).over(max_turn * max_turn);
        let mut rotates = body.rotates & (felt_share.under(1.0) | may_be_too_fast);
        let mut rotation = body.rotation;
        if F::any(rotates) {
            let angle = atan2(rotation.v.length(), rotation.w.magnitude()) * 2.0;
            let felt_share = felt_share.at_most(angle.splat(max_turn) / angle);
            rotation = Quat::identity(angle).blend(rotation, -felt_share + 1.0);
            rotates = rotates & felt_share.under(1.0);
        }
        let translation = body.translation * unfelt_travel;
        let unfelt = RigidMotion { pivot: body.pivot, rotation, rotates, translation };
        (unfelt, rotates | unfelt_travel.over(0.0))
    }
}

impl<F: Lane> Simulation<'_, F> {
    /// Moves the last frame's state into this frame's space, once the inputs are set. Returns the
    /// lanes that continue: those that have state, and whose root has not teleported.
    #[inline(always)]
    pub fn resume(&mut self, memory: &mut SpringMemory<F>, frame: &FrameInput<F>) -> F::Mask {
        self.lanes.outline(
            #[inline(always)]
            || self.carry_over(memory, frame),
        )
    }

    #[inline(always)]
    fn carry_over(&mut self, memory: &mut SpringMemory<F>, frame: &FrameInput<F>) -> F::Mask {
        let zero = self.lanes.splat(0.0);
        let (no_step, dt) = (Vec3::new(zero, zero, zero), zero + frame.dt);
        let (_, space) = memory.center.motion_to(&frame.center, memory.origin - frame.origin);
        if F::any(space.rotates) {
            self.carry(&space, frame.active);
        } else {
            self.shift(space.translation);
        }
        let (has_body, mut body) = memory.body.moved(&space).motion_to(&frame.body, no_step);

        // A cut is carried over whole, so that the swing goes on as if there had been none.
        let last_root = self.particles.get(0).animated_at_frame;
        let animated_step = self.inputs.get(0).animated - body.transform_point(last_root);
        let expected = space.transform_vector(memory.velocity) * dt;
        let Jump { cut, is_cut, hop } =
            memory.find_jump(animated_step, self.root_step() - expected, frame, has_body);
        body.translation = body.translation + hop;

        // A sudden stop is no teleport, and neither is any steady speed.
        let step = self.root_step() - cut;
        let jump = step.length_squared().at_most((step - expected).length_squared()).sqrt();
        // The counts are whole numbers, so a difference under 0.5 means that they are equal.
        let particles = zero + self.particles.len() as f32;
        let has_state = (memory.particles - particles).magnitude().under(0.5) & jump.finite_mask();
        let continues = has_state & !frame.teleport.less_than(jump);

        let (mut unfelt, is_carried) = frame.unfelt(&body);
        let translation = body.translation - unfelt.translation;
        self.body = BodyMotion { translation, turn: body.turn() - unfelt.turn() };
        if F::any(is_carried | is_cut) {
            unfelt.translation = unfelt.translation + cut;
            self.carry(&unfelt, is_carried | is_cut);
        }
        // After a collider is added or removed, the stored positions no longer match the colliders.
        let colliders = zero + self.colliders.last.len() as f32;
        self.colliders.forget(!(continues & (memory.colliders - colliders).magnitude().under(0.5)));

        if frame.dt > MIN_SECONDS {
            let velocity = step * dt.reciprocal();
            if F::any(continues & memory.starting_frames.over(0.5)) {
                self.start_at_speed(memory, velocity, frame.dt);
            }
            memory.velocity = velocity;
            memory.animated_velocity = (animated_step - cut - hop) * dt.reciprocal();
            // A frame that was taken for a cut does not tell the speed.
            let counted = F::choose(is_cut, zero, zero + 1.0);
            memory.starting_frames = (memory.starting_frames - counted).non_negative();
            memory.was_cut = F::choose(is_cut, zero + 1.0, zero);
        }
        *memory = SpringMemory {
            particles,
            colliders,
            // A huge lag, from a damaged snapshot, would make `advance` loop forever.
            lag: F::choose(continues, memory.lag.clamp_to(0.0, 1.0), zero),
            origin: frame.origin,
            center: frame.center,
            body: frame.body,
            // The step of a teleport is kept: if the next one is the same, it was a speed.
            velocity: select::<F, _>(has_state, memory.velocity, no_step),
            animated_velocity: select::<F, _>(
                continues & has_body,
                memory.animated_velocity,
                no_step,
            ),
            ..*memory
        };
        memory.restart(!continues);
        continues
    }

    /// Gives particles that were put at rest the speed that their root turns out to have. If the root
    /// is faster still in the second frame, part of that speed was gained since the start, and is
    /// taken back.
    #[inline(always)]
    fn start_at_speed(&mut self, memory: &SpringMemory<F>, velocity: Vec3<F>, dt: f32) {
        let felt = self.root_step() * self.lanes.splat(dt.min(MAX_FRAME_SECONDS).recip());
        let (first, second) = (memory.velocity.length(), velocity.length());
        let gained = ((second - first) * 0.5).at_most(first).non_negative();
        let taken_back = -felt * (gained / (second + f32::MIN_POSITIVE));
        let is_first = memory.starting_frames.over(1.5);
        for index in 0..self.particles.len() {
            let old = self.particles.get(index);
            let started = Particle {
                velocity: select::<F, _>(is_first, felt, old.velocity + taken_back),
                ..old
            };
            self.particles.set_where(memory.starting_frames.over(0.5), index, started);
        }
    }
}

//! One spring chain, on glam types.

use super::{
    Capsule, ColliderInput, FrameInput, ParticleInput, ParticleParams, Simulation,
    SimulationParams, SpringMemory, Topology, TrackedEntity, WindParams,
};
use crate::math::{DEGREE, Lane, Lanewise, ONE_LANE, Vec3, usable_dt};
use crate::reflect::{Record, record_lanewise, settings, take};
use crate::solvers::SolveError;

settings! {
    /// The settings of [`step_spring`], with the defaults of [`SpringBones`](crate::SpringBones).
    /// A negative stiffness, damping, drag, radius or angle counts as 0.
    pub struct SpringParams {
        /// The spring's strength toward the animated pose, per second squared. Stable at any value.
        stiffness: f32 = 150.0,
        /// The loss of speed relative to the animation, per second.
        damping: f32 = 8.0,
        /// The loss of speed relative to the air, per second.
        drag: f32 = 0.5,
        /// An acceleration in metres per second squared. It also serves as wind.
        gravity: glam::Vec3 = glam::Vec3::new(0.0, -3.0, 0.0),
        /// The collision radius of each bone, in metres.
        radius: f32 = 0.02,
        /// A jump of the first joint by more metres than this in one call, both from where it was
        /// and from where its speed would have taken it, resets the chain.
        teleport_distance: f32 = 1.0,
        /// The maximum angle between a bone and its animated direction, in degrees. Colliders take
        /// priority.
        max_angle: f32 = 180.0,
        /// Rotates each goal with the swing of the bone before, so that bends add up along the
        /// chain, as they do in VRM.
        follow_parent: bool = false,
    }
}

/// A capsule or a sphere that [`step_spring`] keeps bones out of, in the joints' space.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SpringCapsule {
    /// The centre of one end.
    pub head: glam::Vec3,
    /// The centre of the other end.
    pub tail: glam::Vec3,
    /// In metres. A negative radius counts as 0.
    pub radius: f32,
}

impl SpringCapsule {
    /// A capsule whose ends coincide.
    pub const fn sphere(center: glam::Vec3, radius: f32) -> Self {
        Self { head: center, tail: center, radius }
    }
}

/// What [`step_spring`] remembers of one chain between frames, and its scratch memory.
#[derive(Clone, Debug, Default)]
pub struct SpringState {
    memory: SpringMemory,
    /// The tables of a [`Simulation`].
    cells: Vec<f32>,
    topology: Topology,
}

/// The version of a saved [`SpringState`]. When it is raised, `load` must still read the older form.
const STATE_VERSION: u8 = 2;

record_lanewise!(SpringMemory);

/// Its bytes start with a version of their own, so a game's state can hold it across releases.
impl Record for SpringState {
    fn save(&self, out: &mut Vec<u8>) {
        STATE_VERSION.save(out);
        self.memory.save(out);
        self.cells.save(out);
    }

    fn load(&mut self, from: &mut &[u8]) -> Option<()> {
        match take::<u8>(from)? {
            1 => {
                let numbers = (0..SpringMemory::VERSION_1_LEN).map(|_| take(from));
                let numbers = SpringMemory::from_version_1(numbers.collect::<Option<_>>()?)?;
                self.memory = SpringMemory::read(ONE_LANE, &numbers);
            }
            STATE_VERSION => self.memory.load(from)?,
            _ => return None,
        }
        self.cells.load(from)
    }
}

impl SpringState {
    /// The state of a chain that has not been simulated yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Makes the next call start at rest in the animated pose. It keeps the memory.
    pub fn reset(&mut self) {
        self.memory = SpringMemory::default();
        self.cells.clear();
    }
}

/// Advances a spring chain by `dt` seconds, and writes its joints' positions to `out`.
///
/// `animated` holds the joints' positions in this frame's animation, from the root to the tip, in
/// metres. Use world space: the chain swings in response to motion in the space that it is given
/// in. The first joint follows the animation, and every bone keeps its animated length. Keep
/// `colliders` in the same order from call to call, since each is swept from its last position.
///
/// The simulation steps 120 times a second at any frame rate. `dt` is capped at 0.25, and counts as
/// 0 if it is negative or not finite. The first call, a teleport and a change in the number of
/// joints put the chain in the animated pose, outside the colliders. It goes on from there at the
/// speed that its first joint has in the next call. Only the first call, and a call with more joints
/// or colliders than before, allocates.
///
/// # Errors
///
/// The state is reset after:
///
/// - [`SolveError::LengthMismatch`], if `out` is not as long as `animated`; `out` is unchanged;
/// - [`SolveError::TooFewJoints`], if there are fewer than two; `out` is the animated pose;
/// - [`SolveError::NotFinite`], if an input is not finite; `out` is the animated pose. Stiffness,
///   damping, drag, `teleport_distance` and `max_angle` may be infinite.
///
/// ```
/// use ik_core::glam::Vec3;
/// use ik_core::solvers::{SpringParams, SpringState, step_spring};
///
/// let (mut state, params) = (SpringState::new(), SpringParams::new());
/// let mut tail = [Vec3::ZERO; 3];
/// for x in [0.0, 0.0, 0.02, 0.04, 0.06, 0.08] {
///     let root = Vec3::X * x;
///     let animated = [root, root - Vec3::Y * 0.1, root - Vec3::Y * 0.2];
///     step_spring(&mut state, &animated, &params, &[], 1.0 / 60.0, &mut tail)?;
/// }
/// assert!(tail[2].x < tail[0].x - 0.01, "the tip trails the root");
/// # Ok::<(), ik_core::solvers::SolveError>(())
/// ```
pub fn step_spring(
    state: &mut SpringState,
    animated: &[glam::Vec3],
    params: &SpringParams,
    colliders: &[SpringCapsule],
    dt: f32,
    out: &mut [glam::Vec3],
) -> Result<(), SolveError> {
    if out.len() != animated.len() {
        state.reset();
        return Err(SolveError::LengthMismatch);
    }
    simulate(state, animated, params, colliders, usable_dt(dt), out).inspect_err(|_| {
        state.reset();
        out.copy_from_slice(animated);
    })
}

fn simulate(
    SpringState { memory, cells, topology }: &mut SpringState,
    animated: &[glam::Vec3],
    params: &SpringParams,
    colliders: &[SpringCapsule],
    dt: f32,
    out: &mut [glam::Vec3],
) -> Result<(), SolveError> {
    let &[root, _, ..] = animated else { return Err(SolveError::TooFewJoints) };
    topology.set_chain(animated.len() - 1);
    cells.resize(Simulation::total_len(animated.len(), colliders.len()), 0.0);
    // With `f32` as the lane type, a mask is a `bool`.
    let shared = SimulationParams {
        follows_parent: params.follow_parent,
        collides_bones: true,
        max_radians: params.max_angle * DEGREE,
        stretch: 0.0,
        bend: 0.0,
        has_floors: false,
    };
    let mut chain = Simulation::new(&mut cells.as_mut_slice(), topology, colliders.len(), shared);
    // Relative to the root, so that the simulation is as precise far from the origin as near it.
    let origin = Vec3::from(root);
    set_inputs(&mut chain, origin, animated, params, colliders);
    let frame = FrameInput {
        dt,
        active: true,
        origin,
        center: TrackedEntity::none(ONE_LANE),
        body: TrackedEntity::none(ONE_LANE),
        travel_inertia: 1.0,
        turn_inertia: 1.0,
        teleport: params.teleport_distance,
        length_scale: 1.0,
        wind: WindParams::calm(ONE_LANE),
    };
    let continues = chain.resume(memory, &frame);
    let is_finite = chain.run(memory, &frame, continues);

    let mut finite_sum = origin.length_squared() + chain.inputs.get(0).params.finite_sum();
    for (index, position) in out.iter_mut().enumerate() {
        finite_sum += chain.positions.get(index).length_squared();
        *position = (origin + chain.positions.get(index)).into();
    }
    SolveError::check_finite(is_finite && finite_sum.is_finite())
}

fn set_inputs(
    chain: &mut Simulation<f32>,
    origin: Vec3,
    animated: &[glam::Vec3],
    params: &SpringParams,
    colliders: &[SpringCapsule],
) {
    let relative = |point: glam::Vec3| Vec3::from(point) - origin;
    let &SpringParams { stiffness, damping, drag, gravity, radius, .. } = params;
    let length_scale = 1.0;
    let params = ParticleParams { stiffness, damping, drag, gravity: gravity.into(), radius }
        .clamped(length_scale);
    chain.inputs.set(0, ParticleInput::root(Vec3::ZERO, params));
    for (index, bone) in animated.windows(2).enumerate() {
        chain
            .inputs
            .set(index + 1, ParticleInput::new(relative(bone[0]), relative(bone[1]), params));
    }
    for (index, &SpringCapsule { head, tail, radius }) in colliders.iter().enumerate() {
        let capsule =
            Capsule { head: relative(head), tail: relative(tail), radius: radius.non_negative() };
        let solid = ColliderInput { capsule, outside: 1.0, inside: 0.0, plane: 0.0 };
        chain.colliders.inputs.set(index, solid);
    }
}

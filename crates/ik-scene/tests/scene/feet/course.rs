//! Seeded players who start, stop, turn, run and jump over random levels, at random frame rates.

use fastrand::Rng;
use glam::{EulerRot, Quat, vec3};
use ik_world::{Cast, Caster, MoverStatus};

use super::*;

const SECONDS: f32 = 10.0;
/// In degrees a second: about twice the speed of the knees in a run on the flat.
const MAX_KNEE_SPEED: f32 = 1800.0;

fn between(rng: &mut Rng, low: f32, high: f32) -> f32 {
    low + (high - low) * rng.f32()
}

/// Banks of stairs, ridges and platforms across X, on both sides of the start.
fn level(rng: &mut Rng) -> String {
    let mut level = FLOOR.to_owned();
    for z in (-5..5).map(|bank| 7.0 * bank as f32 + 3.5) {
        match rng.u32(0..4) {
            0 => level += &block(0.0, z, vec3(99.0, between(rng, 0.1, 0.6), 4.0)),
            1 => {
                let angle = between(rng, 5.0, 25.0);
                let (sin, cos) = angle.to_radians().sin_cos();
                for way in [-1.0, 1.0] {
                    level += &format!(
                        "(position: (0, {}, {z}), rotation: ({}, 0, 0), children: [
                            (position: (0, -0.1, {}), components: [Collider(shape: Box(size: (99, 0.2, {})))])]),",
                        2.8 * sin / cos, way * angle, way * 1.5 / cos, 3.0 / cos
                    );
                }
            }
            _ => {
                let (rise, run) = (between(rng, 0.1, 0.18), between(rng, 0.29, 0.4));
                for step in (1..=6).map(|step| step as f32) {
                    level +=
                        &block(0.0, z, vec3(99.0, rise * step, 1.5 + 2.0 * run * (6.0 - step)));
                }
            }
        }
    }
    level
}

/// A `Mover`, and the tracks that steer it. It stands from `SECONDS` on.
fn player(rng: &mut Rng) -> String {
    let (mut time, mut heading, mut moves, mut jumps) = (0.3, 0.0, String::new(), String::new());
    while time < SECONDS - 1.0 {
        heading += [0.0, 0.0, 0.0, between(rng, -1.5, 1.5), 3.1][rng.usize(..5)];
        let Vec3 { x, z, .. } =
            Quat::from_rotation_y(heading) * Vec3::Z * [0.0, 0.8, 1.4, 1.4, 3.6][rng.usize(..5)];
        moves += &format!("(time: {time}, value: ({x}, 0, {z})),");
        if rng.f32() < 0.2 {
            jumps += &format!("(time: {time}, value: true), (time: {}, value: false),", time + 0.1);
        }
        time += between(rng, 0.3, 2.0);
    }
    format!(
        r#"Mover(), Tracks(list: [
            (path: "Mover.input.velocity", ease: Step, keys: [(value: (0, 0, 0)), {moves} (time: {SECONDS}, value: (0, 0, 0))]),
            (path: "Mover.input.jump", keys: [(value: false), {jumps}])])"#
    )
}

/// The same hero twice: with feet, and with only his clips.
struct Twins {
    solved: Scene,
    free: Scene,
}

impl Twins {
    fn new(level: &str, place: &str, mover: &str, fps: f32) -> Self {
        let hero = format!(
            r#"(name: "Hero", model: "builtin:mannequin", {place} components: [
                Locomotion(clips: ["Idle", "Walk", "Run"]), FootIk(), {mover}])"#
        );
        let solved = load_at(&(level.to_owned() + &hero), fps);
        Self { free: solved.without_constraints().unwrap(), solved }
    }

    fn step(&mut self) {
        self.solved.step();
        self.free.step();
    }

    fn hip_drop(&self) -> f32 {
        at(&self.free, "Hips").y - at(&self.solved, "Hips").y
    }

    /// In degrees, and negative if it bends backward.
    fn knee(&self, leg: [&str; 3]) -> f32 {
        let [hip, knee, ankle] = leg.map(|bone| at(&self.solved, bone));
        let side = pose(&self.solved, leg[0]).rotation * Vec3::X;
        let (thigh, shin) = (knee - hip, ankle - knee);
        thigh.angle_between(shin).to_degrees().copysign(thigh.cross(shin).dot(side))
    }

    /// How far a bone is above the ground.
    fn height(&self, bone: &str) -> f32 {
        let (ray, mut hit) = (Cast::ray(at(&self.solved, bone) + Vec3::Y, -Vec3::Y, 9.0), [None]);
        self.solved.with_ground(|ground| ground.cast(&Caster::default(), &[ray], &mut hit));
        hit[0].unwrap().distance - 1.0
    }

    fn is_grounded(&self) -> bool {
        self.solved.world().get::<&MoverStatus>(entity(&self.solved, "Hero")).unwrap().grounded
    }
}

#[test]
fn the_pose_holds_up_and_two_seconds_of_standing_recover_it() {
    for seed in 0..40 {
        let rng = &mut Rng::with_seed(seed);
        let (level, fps) = (level(rng), [30.0, 50.0, 60.0, 144.0, 240.0][seed as usize % 5]);
        let mut twins = Twins::new(&level, "", &player(rng), fps);
        let (mut knees, mut air_time) = (LEGS.map(|leg| twins.knee(leg)), 0.0);
        while twins.solved.time() < f64::from(SECONDS + 2.0) {
            twins.step();
            let case = format!("seed {seed} at {:.3} s", twins.solved.time());
            air_time = if twins.is_grounded() { 0.0 } else { air_time + fps.recip() };
            let (drop, most) = (twins.hip_drop(), if air_time > 0.3 { 0.02 } else { 0.3 });
            assert!(drop.abs() < most, "{case}: the hips are {drop} m low");
            for (leg, last) in LEGS.into_iter().zip(&mut knees) {
                let knee = twins.knee(leg);
                assert!((0.0..140.0).contains(&knee), "{case}: a knee is at {knee}°");
                assert!((knee - *last).abs() * fps < MAX_KNEE_SPEED, "{case}: {last}° to {knee}°");
                *last = knee;
            }
            for bone in ["LeftFoot", "LeftToeBase", "RightFoot", "RightToeBase"] {
                assert!(twins.height(bone) > 0.0, "{case}: {bone} is in the ground");
            }
        }

        let root = pose(&twins.solved, "Hero");
        let (at, yaw) = (root.position, root.rotation.to_euler(EulerRot::YXZ).0.to_degrees());
        let place =
            format!("position: {:?}, rotation: (0, {yaw}, 0),", <(f32, f32, f32)>::from(at));
        let mut fresh = Twins::new(&level, &place, "Mover()", fps);
        (0..fps as u32).for_each(|_| fresh.step());
        // A foot may have stayed locked on a higher tread than a fresh one chooses.
        let (drop, fresh_drop) = (twins.hip_drop(), fresh.hip_drop());
        assert!(
            (-1e-3..fresh_drop + 0.01).contains(&drop),
            "seed {seed}: {drop}, not {fresh_drop}"
        );
    }
}

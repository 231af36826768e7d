//! One seeded fall, from a walk, a run or a height, and what can be measured of it.

use std::sync::Arc;

use ik_core::glam::{Quat, Vec3};
use ik_physics_rapier::rapier3d::prelude::ColliderBuilder;
use ik_world::{AnimationPlayer, HumanBone, Model, RagdollMode, Transform};

use crate::game::*;

const STEP: Vec3 = Vec3::new(0.0, 0.17, 0.3);
const STEPS: u8 = 12;

/// Lengths are in metres for a body 1.8 m tall, and angles in degrees.
#[derive(Debug)]
pub struct Fall {
    /// How deep a bone went into the ground, and how deep one lies.
    pub depth: f32,
    pub resting_depth: f32,
    /// How far a joint between two bodies opened.
    pub opening: f32,
    /// The farthest that a body lies from its bone.
    pub resting_gap: f32,
    /// The most that the body's energy rose above what it began with, as a height.
    pub energy_gain: f32,
    /// The most that a knee or an elbow bent the wrong way, or folded.
    pub reversal: f32,
    pub fold: f32,
    /// The jolt as it went limp, beyond those of the frames before.
    pub pop: f32,
    /// The seconds until it slept, and the height of its head above the ground then.
    pub rest_time: f32,
    pub head_height: f32,
    /// The largest turn in a frame as it got up, and how deep a bone went.
    pub rising_turn: f32,
    pub rising_depth: f32,
}

/// `gaits` are the model's clips, each with its speed.
pub fn fall(model: &Arc<Model>, gaits: &[(&str, f32)], seed: u64) -> Fall {
    let mut rng = fastrand::Rng::with_seed(seed);
    let (clip, speed) = gaits[rng.usize(..gaits.len())];
    let scale = [1.0, 1.0, 1.0, 0.5, 2.5][rng.usize(..5)];
    let size = scale * model.body().size / 1.8;
    let (ground, is_powered, is_hit) = (seed % 4, rng.bool(), rng.bool());
    let start =
        Vec3::Y * [0.0, 1.0 + 14.0 * rng.f32(), STEP.y * f32::from(STEPS), 0.0][ground as usize];
    let turn = Quat::from_rotation_y(if ground == 2 { rng.f32() - 0.5 } else { 6.3 * rng.f32() });
    let velocity = turn * model.body().facing_in_clips.forward * (speed * scale);
    let place = Transform::at(start * size - velocity * 0.5).with_rotation(turn);
    let mirror = Vec3::new(if rng.u8(..6) == 0 { -1.0 } else { 1.0 }, 1.0, 1.0);
    let mut game = Game::in_the_void(model, place.with_scale(mirror * scale), clip);
    let height_at = build_ground(&mut game, ground, size);
    game.velocity = velocity;
    if !clip.is_empty() {
        game.get::<AnimationPlayer>().time = rng.f32();
    }
    game.set_mode(if is_powered { RagdollMode::Powered } else { RagdollMode::Animated });
    let mut film = game.play(0.5);
    let (nodes, before) = (game.part_nodes(), film.len());

    game.set_mode(RagdollMode::Limp);
    film.push(game.frame());
    let pop = largest_jolt(&film[before - 2..], &nodes) - largest_jolt(&film[5..before], &nodes);
    if is_hit {
        let mass: f32 =
            game.ragdolls.parts(game.hero).map(|it| game.physics.bodies[it.body].mass()).sum();
        let direction =
            Vec3::new(rng.f32() - 0.5, 0.5 * rng.f32() - 0.2, rng.f32() - 0.3).normalize();
        let bone = &model.node_label(nodes[rng.usize(..nodes.len())]);
        game.hit(bone, direction * (mass * 6.0 * rng.f32() * size.sqrt()));
        game.ragdolls.sync(&mut game.ik, &mut game.world, &mut game.physics, 0.0);
    }
    let (first_energy, mut energy_gain, mut opening) = (energy(&game), 0.0f32, 0.0f32);
    while !game.status().resting && film.len() < 1200 {
        film.push(game.frame());
        energy_gain = largest([energy_gain, energy(&game) - first_energy]);
        opening = largest([opening, joint_opening(&game)]);
    }
    let resting_gap = game.body_gap() / size;
    let (limp, last) = (&film[before..], &film[film.len() - 1]);
    let depth = |stills: &[Still]| {
        let points = stills.iter().flat_map(|still| nodes.iter().map(|&node| still.at(node)));
        largest(points.map(|point| height_at(point) - point.y)) / size
    };
    let bends = Vec::from_iter(limp.iter().flat_map(|still| bends(model, still)));
    let head = last.at(model.body().bone(HumanBone::Head).unwrap_or(nodes[0]));

    game.set_mode(RagdollMode::Animated);
    if !clip.is_empty() {
        game.get::<AnimationPlayer>().play(gaits[0].0, 0.0);
    }
    game.velocity = Vec3::ZERO;
    let rising = [vec![last.clone()], game.play(1.4)].concat();
    Fall {
        depth: depth(limp),
        resting_depth: depth(&limp[limp.len() - 1..]),
        opening: opening / size,
        resting_gap,
        energy_gain: energy_gain / size,
        reversal: largest(bends.iter().map(|bend| -bend)),
        fold: largest(bends.iter().copied()),
        pop: pop / size,
        rest_time: limp.len() as f32 * DT / size.sqrt(),
        head_height: (head.y - height_at(head)) / size,
        rising_turn: largest_turn(&rising, &nodes),
        rising_depth: if ground == 2 { 0.0 } else { depth(&rising) },
    }
}

/// A thick floor, a sheet of two triangles, or stairs. Returns the ground's height under a point,
/// taking the lower tread near a riser.
fn build_ground(game: &mut Game, ground: u64, size: f32) -> impl Fn(Vec3) -> f32 + use<> {
    if ground % 2 == 1 {
        let corners = [(-1.0, -1.0), (-1.0, 1.0), (1.0, 1.0), (1.0, -1.0)];
        let corners = corners.map(|(x, z)| Vec3::new(x, 0.0, z) * 100.0).to_vec();
        let sheet = ColliderBuilder::trimesh(corners, vec![[0, 1, 2], [0, 2, 3]]).unwrap();
        game.physics.insert_collider(sheet, None);
    } else {
        game.add_box(Vec3::NEG_Y, Vec3::new(100.0, 1.0, 100.0));
    }
    let (step, steps) = (STEP * size, if ground == 2 { STEPS } else { 0 });
    for index in 0..steps {
        let (top, end) = (step.y * f32::from(steps - index), step.z * f32::from(index + 1));
        game.add_box(Vec3::new(0.0, top / 2.0, end - 20.0), Vec3::new(40.0, top / 2.0, 20.0));
    }
    move |point| step.y * (f32::from(steps) - (point.z / step.z + 0.1).floor().max(0.0)).max(0.0)
}

/// The height from which the body would have to fall to gain its energy.
fn energy(game: &Game) -> f32 {
    let bodies = || game.ragdolls.parts(game.hero).map(|part| &game.physics.bodies[part.body]);
    let joules = bodies().map(|it| it.kinetic_energy() + 9.81 * it.mass() * it.center_of_mass().y);
    joules.sum::<f32>() / (9.81 * bodies().map(|it| it.mass()).sum::<f32>())
}

fn joint_opening(game: &Game) -> f32 {
    let joints = game.physics.impulse_joints().filter(|(_, joint)| joint.data.is_enabled());
    largest(joints.map(|(_, joint)| {
        let [first, second] =
            [joint.body1(), joint.body2()].map(|it| game.physics.bodies[it].position());
        (*first * joint.data.local_anchor1()).distance(*second * joint.data.local_anchor2())
    }))
}

/// How far each knee and elbow is bent about its hinge.
fn bends(model: &Model, still: &Still) -> Vec<f32> {
    let rest = model.skeleton().model_pose(&[]);
    let limbs = model.body().humanoid.iter().flat_map(|body| body.legs().chain(body.arms()));
    let bend = |limb: &ik_world::recognise::TwoBoneLimb| {
        let carried = still.0[limb.upper].matrix3 * rest[limb.upper].matrix3.inverse();
        let hinge = (carried * limb.hinge_axis).normalize() * carried.determinant().signum();
        let [upper, mid, end] = limb.joints().map(|node| still.at(node));
        let degrees = (mid - upper)
            .cross(end - mid)
            .dot(hinge)
            .atan2((mid - upper).dot(end - mid))
            .to_degrees();
        if degrees < -90.0 { degrees + 360.0 } else { degrees }
    };
    limbs.map(bend).collect()
}

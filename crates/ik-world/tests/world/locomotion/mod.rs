//! `Locomotion`, judged by where the bones of a moving body are.

mod air;
mod bodies;
mod pace;
mod players;

use std::sync::Arc;

use ik_world::glam::{Affine3A, Quat, Vec3};
use ik_world::hecs::Entity;
use ik_world::*;

use crate::support::*;

const FEET: [&str; 4] = ["LeftFoot", "LeftToeBase", "RightFoot", "RightToeBase"];

fn three_clips() -> Locomotion {
    Locomotion::new().clips(["Idle", "Walk", "Run"])
}

/// The velocity at a speed, and at some degrees to the left of +Z.
fn toward(degrees: f32, speed: f32) -> Vec3 {
    Quat::from_rotation_y(degrees.to_radians()) * Vec3::Z * speed
}

/// One character, whose root the test moves.
struct Hero {
    app: TestApp,
    root: Entity,
    bones: ModelInstance,
    model: Arc<Model>,
    dt: f32,
}

/// The world transforms of a model's nodes in one frame.
struct Frame {
    root: Transform,
    nodes: Vec<Affine3A>,
    model: Arc<Model>,
}

impl Frame {
    fn of(&self, bone: &str) -> Affine3A {
        self.nodes[self.model.find_node(bone).unwrap()]
    }

    fn at(&self, bone: &str) -> Vec3 {
        self.of(bone).translation.into()
    }

    /// A bone's position in the root's space.
    fn local(&self, bone: &str) -> Vec3 {
        affine(&self.root).inverse().transform_point3(self.at(bone))
    }
}

impl Hero {
    fn new(locomotion: Locomotion) -> Self {
        Self::of(&MANNEQUIN, locomotion)
    }

    fn of(model: &Arc<Model>, locomotion: Locomotion) -> Self {
        let mut app = TestApp::default();
        let root = app.top("Hero", Vec3::ZERO);
        let bones = spawn_model(&mut app.world, root, model).unwrap();
        app.put(root, locomotion);
        Self { app, root, bones, model: model.clone(), dt: DT }
    }

    /// Plays a frame after `move_root` has changed the root, over a step of `dt`.
    fn step_on(
        &mut self,
        ground: &dyn Ground,
        move_root: impl FnOnce(&mut Transform, f32),
    ) -> Frame {
        move_root(&mut self.app.edit::<Transform>(self.root), self.dt);
        self.app.ik.update(&mut self.app.world, ground, self.dt);
        let root = *self.app.edit::<Transform>(self.root);
        let nodes = self.bones.nodes().iter().map(|&node| self.app.global(node)).collect();
        Frame { root, nodes, model: self.model.clone() }
    }

    fn play(&mut self, seconds: f32, mut move_root: impl FnMut(&mut Transform, f32)) -> Vec<Frame> {
        let frames = (seconds / self.dt).round() as u32;
        (0..frames).map(|_| self.step_on(&NoPhysics, &mut move_root)).collect()
    }

    fn go(&mut self, seconds: f32, velocity: Vec3) -> Vec<Frame> {
        self.play(seconds, |root, dt| root.translation += velocity * dt)
    }

    /// Four seconds at this velocity, after one to settle.
    fn steady(mut self, velocity: Vec3) -> Vec<Frame> {
        self.go(1.0, velocity);
        self.app.assert_no_problems();
        self.go(4.0, velocity)
    }
}

/// How far the stillest of `feet` slides between two frames.
fn stillest(from: &Frame, to: &Frame, feet: &[&str]) -> f32 {
    let slides = feet.iter().map(|foot| (to.at(foot) - from.at(foot)).with_y(0.0).length());
    slides.min_by(f32::total_cmp).unwrap()
}

/// The slide of the stillest of `feet`, in the frames in which any is down, as a share of the root's
/// way in those frames. Feet must be down in a quarter of the frames at least.
#[track_caller]
fn slip(frames: &[Frame], feet: &[&str]) -> f32 {
    let model = &frames[0].model;
    let rest = model.skeleton().model_pose(&model.skeleton().rest_pose());
    let top = |foot: &str| rest[model.find_node(foot).unwrap()].translation.y + 0.015;
    let (mut slid, mut gone, mut count) = (0.0, 0.0, 0);
    for [from, to] in frames.array_windows() {
        if feet.iter().any(|foot| from.local(foot).y.max(to.local(foot).y) < top(foot)) {
            slid += stillest(from, to, feet);
            gone += from.root.translation.distance(to.root.translation);
            count += 1;
        }
    }
    assert!(4 * count > frames.len(), "feet are down in {count} of {} frames", frames.len());
    slid / gone
}

/// Cycles a second, from how often a foot passes forward under the hips.
fn cadence(frames: &[Frame]) -> f32 {
    let is_ahead = |frame: &Frame| frame.local("LeftFoot").z > frame.local("RightFoot").z;
    let passes =
        frames.array_windows().enumerate().filter(|(_, [a, b])| !is_ahead(a) && is_ahead(b));
    let passes = Vec::from_iter(passes.map(|(index, _)| index));
    (passes.len() - 1) as f32 / ((passes[passes.len() - 1] - passes[0]) as f32 * DT)
}

/// The most degrees by which any bone turns against the root in one frame.
fn largest_turn(frames: &[Frame]) -> f32 {
    let rotation = |frame: &Frame, node: usize| {
        frame.root.rotation.inverse() * frame.nodes[node].to_scale_rotation_translation().1
    };
    let turns = frames.array_windows().flat_map(|[from, to]| {
        (0..from.nodes.len()).map(move |node| {
            let turn = rotation(from, node).inverse() * rotation(to, node);
            2.0 * turn.xyz().length().atan2(turn.w.abs()).to_degrees().abs()
        })
    });
    turns.max_by(f32::total_cmp).unwrap()
}

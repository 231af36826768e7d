//! Clips, players, layers and root motion, checked against formulas in double precision.

mod adoption;
mod blend_spaces;
mod clips;
mod crowds;
mod events;
mod layers;
mod players;
mod root_motion;
mod transitions;

use std::sync::Arc;

use ik_core::glam::{Quat, Vec3};
use ik_core::{
    AnimationId, AnimationPlayer, Character, Clip, Interpolation, Model, NoPhysics, Node, Skeleton,
    Solver, Track,
};

/// Degrees between two rotations, without glam's approximate arc cosine.
fn degrees_between(a: Quat, b: Quat) -> f32 {
    let gap = a.normalize().inverse() * b.normalize();
    2.0 * gap.xyz().length().atan2(gap.w.abs()).to_degrees()
}

#[track_caller]
fn assert_near(got: Vec3, want: Vec3, within: f32) {
    assert!(got.distance(want) <= within, "got {got}, want {want}");
}

/// A track that moves a node in a straight line over `seconds`.
fn translation_track(node: usize, from: Vec3, to: Vec3, seconds: f32) -> Track {
    Track::translation(node, Interpolation::Linear, vec![0.0, seconds], &[from, to])
}

/// A track that rotates a node about `axis` between two angles in degrees, over 2 s.
fn rotation_track(node: usize, axis: Vec3, from: f32, to: f32) -> Track {
    let keys = [from, to].map(|degrees| Quat::from_axis_angle(axis, degrees.to_radians()));
    Track::rotation(node, Interpolation::Linear, vec![0.0, 2.0], &keys)
}

/// A track of rotations about `axis`, in degrees, from `start` on and `step` seconds apart.
fn keyed_turns(node: usize, axis: Vec3, [start, step]: [f32; 2], degrees: &[f32]) -> Track {
    let times = (0..degrees.len()).map(|key| start + step * key as f32).collect();
    let keys =
        Vec::from_iter(degrees.iter().map(|it| Quat::from_axis_angle(axis, it.to_radians())));
    Track::rotation(node, Interpolation::Linear, times, &keys)
}

fn lone_node() -> Vec<Node> {
    vec![Node::new("Box", None, ik_core::Transform::IDENTITY)]
}

/// A character with one player.
#[derive(Clone)]
struct Actor {
    model: Arc<Model>,
    character: Character,
    animation: AnimationId,
    player: AnimationPlayer,
}

impl Actor {
    fn new(nodes: Vec<Node>, clips: &[(&str, &[Track])], player: AnimationPlayer) -> Self {
        let mut model = Model::new(Skeleton::new(nodes).unwrap());
        for (name, tracks) in clips {
            model.add_clip(Clip::new(*name, tracks).unwrap()).unwrap();
        }
        let model = Arc::new(model);
        let mut builder = Character::builder(model.skeleton());
        let animation = builder.animate(&model);
        Self { character: builder.build(), animation, player, model }
    }

    /// False if the model lacks something that the player names.
    fn step(&mut self, dt: f32) -> bool {
        let found_all = self.character.play(self.animation, &mut self.player, dt);
        Solver::new().solve([&mut self.character], &NoPhysics, dt);
        found_all
    }

    fn rotation(&self, joint: usize) -> Quat {
        self.character.world(joint).to_scale_rotation_translation().1
    }

    fn at(&self, joint: usize) -> Vec3 {
        self.character.world(joint).translation.into()
    }
}

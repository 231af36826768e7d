//! Chains of bones named `B0`, `B1` and so on, under a `Base`.

use fastrand::Rng;
use ik_core::glam::Vec3;
use ik_core::{Node, Skeleton, Transform};

use super::{Draw, Puppet, assert_close, turn};

/// `B0` is on the origin, and each later joint is at its transform from the one before.
pub fn chain_of(bones: impl IntoIterator<Item = Transform>) -> Skeleton {
    let locals = [Transform::IDENTITY].into_iter().chain(bones).enumerate();
    let joints = locals.map(|(index, local)| Node::new(format!("B{index}"), Some(index), local));
    Skeleton::new(
        [Node::new("Base", None, Transform::IDENTITY)].into_iter().chain(joints).collect(),
    )
    .unwrap()
}

pub fn straight_chain(bones: usize, bone: Vec3) -> Skeleton {
    chain_of(vec![Transform::at(bone); bones])
}

/// A chain with random bone lengths and directions, and some scaled bones.
pub fn random_chain(rng: &mut Rng, bones: usize) -> Skeleton {
    let along = rng.direction();
    chain_of((0..bones).map(|_| {
        Transform::at((along + rng.vector(-0.2, 0.2)) * rng.between(0.1, 0.3))
            .with_rotation(turn(rng.direction(), rng.between(0.0, 30.0)))
            .with_scale(Vec3::splat([1.0, 1.0, 0.9, 1.1][rng.usize(..4)]))
    }))
}

/// A random position and rotation, sometimes mirrored.
pub fn random_placement(rng: &mut Rng) -> Transform {
    let scale = Vec3::new([1.0, -1.0][rng.usize(..2)], 1.0, 1.0) * rng.between(0.5, 2.0);
    Transform::at(rng.vector(-3.0, 3.0)).with_rotation(rng.rotation()).with_scale(scale)
}

impl Puppet {
    /// The world positions of `B0` and each joint after it.
    pub fn joints(&self) -> Vec<Vec3> {
        let names = self.skeleton.nodes().iter().map(|node| &node.name);
        names
            .filter(|name| name.starts_with('B') && *name != "Base")
            .map(|name| self.at(name))
            .collect()
    }

    pub fn bone_lengths(&self) -> Vec<f32> {
        self.joints().windows(2).map(|bone| bone[0].distance(bone[1])).collect()
    }

    #[track_caller]
    pub fn assert_lengths_hold(&self) {
        for (solved, animated) in
            self.bone_lengths().into_iter().zip(self.animated().bone_lengths())
        {
            assert_close(solved, animated, 1e-5);
        }
    }
}

/// The farthest that any joint has moved. NaN is farther than anything.
pub fn greatest_move(from: &[Vec3], to: &[Vec3]) -> f32 {
    from.iter().zip(to).map(|(from, to)| from.distance(*to).abs()).max_by(f32::total_cmp).unwrap()
}

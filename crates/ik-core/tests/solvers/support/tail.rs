//! A spring chain to shake.

use ik_core::glam::Vec3;
use ik_core::{Constraint, NoPhysics, Node, Skeleton, SpringBones, Transform};

use super::Puppet;

/// `B0` to `B<bones>` under `Root`, each `offset` from the one before, and beside them the empty
/// joints `P0` to `P2` for colliders.
pub fn tail_skeleton(bones: usize, offset: Vec3) -> Skeleton {
    let mut nodes = vec![Node::new("Root", None, Transform::IDENTITY)];
    for bone in 0..=bones {
        let at = if bone == 0 { Vec3::ZERO } else { offset };
        nodes.push(Node::new(format!("B{bone}"), Some(bone), Transform::at(at)));
    }
    nodes.extend((0..3).map(|prop| Node::new(format!("P{prop}"), Some(0), Transform::IDENTITY)));
    Skeleton::new(nodes).unwrap()
}

pub const HANGING: Vec3 = Vec3::new(0.0, -0.1, 0.0);

/// Four bones of 0.1 m that hang from the origin, with these on `P0` and so on.
pub fn tail(spring: SpringBones, colliders: impl IntoIterator<Item = Constraint>) -> Puppet {
    let colliders = ["P0", "P1", "P2"].into_iter().zip(colliders);
    Puppet::with_all(
        &tail_skeleton(4, HANGING),
        [("B0", spring.into())].into_iter().chain(colliders),
    )
}

impl Puppet {
    /// The positions of `B0` and the later joints, relative to `B0`.
    pub fn chain(&self) -> Vec<Vec3> {
        let joints = (0..).map_while(|bone| self.skeleton.find(&format!("B{bone}")));
        let positions: Vec<Vec3> =
            joints.map(|joint| self.character.relative()[joint].translation.into()).collect();
        positions.iter().map(|&position| position - positions[0]).collect()
    }

    /// Records the chain in frame 0 and each later frame. `act` is called before each frame, with
    /// its time.
    pub fn record_chain(
        &mut self,
        seconds: f32,
        fps: f32,
        mut act: impl FnMut(&mut Self, f32),
    ) -> Vec<Vec<Vec3>> {
        let shoot = |frame| {
            act(self, frame as f32 / fps);
            self.step_on(&NoPhysics, if frame == 0 { 0.0 } else { fps.recip() });
            self.chain()
        };
        (0..=(seconds * fps).round() as usize).map(shoot).collect()
    }

    /// Records the chain while the character moves along a path.
    pub fn travel(&mut self, seconds: f32, fps: f32, path: impl Fn(f32) -> Vec3) -> Vec<Vec<Vec3>> {
        self.record_chain(seconds, fps, |puppet, time| {
            puppet.character.set_placement(Transform::at(path(time)))
        })
    }

    pub fn settled(&mut self) -> Vec<Vec3> {
        self.record_chain(6.0, 60.0, |_, _| {}).pop().unwrap()
    }
}

/// The largest distance between matching joints of two chains, or NaN if either has a NaN.
pub fn chain_gap(a: &[Vec3], b: &[Vec3]) -> f32 {
    a.iter().zip(b).map(|(a, b)| a.distance(*b).abs()).max_by(f32::total_cmp).unwrap()
}

/// How far any joint is, in the middle one of three frames, from half way between the other two.
pub fn jitter([before, now, after]: [&[Vec3]; 3]) -> f32 {
    chain_gap(now, &Vec::from_iter(before.iter().zip(after).map(|(a, b)| a.midpoint(*b))))
}

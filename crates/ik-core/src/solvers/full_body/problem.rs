//! The energy to minimise, and a pose on its way to the minimum.

use super::balance::Balance;
use super::goal::Goal;
use super::tree::Tree;
use crate::math::Vec3;
use crate::reflect::record;

/// How stiffly a knee or an elbow resists straightening past its soft bend. The force that this
/// takes at the limb's end grows without bound as it straightens, so it never snaps straight.
const SOFT_BEND_STIFFNESS: f32 = 0.3;

#[derive(Clone, Copy)]
pub(super) struct Problem<'a> {
    pub tree: &'a Tree,
    pub goals: &'a [Goal],
    pub balance: Option<&'a Balance>,
    /// Offsets to stay near, with a stiffness of 1 in all joints, in place of the rest pose.
    pub anchor: Option<&'a [Vec3]>,
}

impl Problem<'_> {
    /// The stiffness of a link's own spring in each coordinate, and its pull at this offset.
    #[inline]
    pub fn joint_spring(&self, index: usize, offset: Vec3) -> (Vec3, Vec3) {
        if let Some(anchor) = self.anchor {
            return (Vec3::ONE, anchor[index] - offset);
        }
        let link = &self.tree.links[index];
        let (mut stiffness, mut pull) =
            (link.stiffness, (link.slack_offset() - offset).mul_elements(link.stiffness));
        let overstretch = link.overstretch(offset);
        if overstretch != 0.0 {
            stiffness.z += SOFT_BEND_STIFFNESS;
            pull.z += SOFT_BEND_STIFFNESS * overstretch;
        }
        (stiffness, pull)
    }

    /// The energy in the joints' springs, with no anchor.
    pub fn joint_energy(&self, offsets: &[Vec3]) -> f32 {
        let energies = self.tree.links.iter().zip(offsets).map(|(link, &offset)| {
            let overstretch = link.overstretch(offset);
            let strain = offset - link.slack_offset();
            strain.mul_elements(strain).dot(link.stiffness)
                + SOFT_BEND_STIFFNESS * overstretch * overstretch
        });
        energies.sum::<f32>() * 0.5
    }
}

/// A pose on its way to a minimum.
#[derive(Clone, Debug, Default)]
pub(super) struct Estimate {
    /// Each link's coordinates, less those of its rest.
    pub offsets: Vec<Vec3>,
    /// For each link, how hard its swing and its twist push on their limits. 0 is free. The sign of
    /// the twist's says which limit.
    pub pushes: Vec<[f32; 2]>,
    /// How each goal pulled after the last step.
    pub forces: Vec<Vec3>,
}

record!(Estimate { offsets, pushes, forces });

impl Estimate {
    /// Goes back to the rest pose.
    pub fn reset(&mut self, problem: Problem) {
        refill(&mut self.offsets, problem.tree.links.len(), Vec3::ZERO);
        refill(&mut self.pushes, problem.tree.links.len(), [0.0; 2]);
        refill(&mut self.forces, problem.goals.len(), Vec3::ZERO);
    }

    /// Whether it is of a problem with as many links and goals.
    pub fn fits(&self, problem: Problem) -> bool {
        let links = problem.tree.links.len();
        [self.offsets.len(), self.pushes.len(), self.forces.len()]
            == [links, links, problem.goals.len()]
    }

    /// Brings it within this frame's limits.
    pub fn clamp(&mut self, problem: Problem) {
        for (index, offset) in self.offsets.iter_mut().enumerate() {
            *offset = problem.tree.clamp_offset(index, *offset);
        }
    }
}

/// Makes a list hold `len` copies of a value, in the memory that it has.
pub(super) fn refill<T: Clone>(list: &mut Vec<T>, len: usize, value: T) {
    list.clear();
    list.resize(len, value);
}

/// The largest difference between two poses in any link.
pub(super) fn distance(one: &[Vec3], other: &[Vec3]) -> f32 {
    one.iter().zip(other).map(|(&a, &b)| (a - b).length_squared()).fold(0.0, f32::max).sqrt()
}

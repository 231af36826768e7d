//! Full-body IK: moves a whole tree of joints so that several of them reach their targets.
//!
//! The pose is the minimum of an energy. A spring in each joint pulls it toward the animation, and
//! each goal pulls on a bone with a force that has a cap, so that a target out of reach stretches
//! the body and no more. Gauss-Newton steps find the minimum within the joints' limits.
//!
//! | File | Job |
//! |---|---|
//! | `range` | a joint's three coordinates, and their limits |
//! | `tree` | the joints of one frame, and their forward kinematics |
//! | `goal` | the springs that pull on bones |
//! | `quadratic`, `step` | one Gauss-Newton step, in time linear in the number of joints |
//! | `search` | steps until the pose settles, and fresh starts |
//! | `tracker` | follows the minimum from frame to frame, and fades over to a better one |
//! | `effector`, `solver` | turn weights, poles and `pull` into goals |
//!
//! Inside, the root is at the origin and the unit of length is the body's size. So one set of
//! stiffnesses suits a body of any size. Their unit is about that of a person's trunk, per radian.

mod effector;
mod goal;
mod plain;
mod quadratic;
mod range;
mod search;
mod solver;
mod step;
mod tracker;
mod tree;

pub(crate) use effector::{BalanceRequest, EffectorRequest, EndRotation, Hold, Pole, PoleRequest};
pub use plain::{FullBodyGoal, FullBodyJoint, FullBodySolution, FullBodyState, solve_full_body};
pub(crate) use range::{JointRange, Mirror};
pub(crate) use solver::FullBodySolver;
pub(crate) use tree::{JointParams, mark_limbs};

pub(crate) fn tune(name: &'static str, default: f32) -> f32 {
    static ALL: std::sync::OnceLock<Vec<(String, f32)>> = std::sync::OnceLock::new();
    let all = ALL.get_or_init(|| {
        std::env::vars()
            .filter_map(|(k, v)| Some((k.strip_prefix("T_")?.to_owned(), v.parse().ok()?)))
            .collect()
    });
    all.iter().find(|(k, _)| k == name).map_or(default, |it| it.1)
}

//! Full-body IK: moves a whole tree of joints so that several of them reach their targets.
//!
//! The pose is the minimum of an energy. A spring in each joint pulls it toward the animation, and
//! each goal pulls on a bone with a force that has a cap, so that a target out of reach stretches
//! the body and no more. Gauss-Newton steps find the minimum within the joints' limits.
//!
//! | File | Job |
//! |---|---|
//! | `range` | a joint's three coordinates, and their limits |
//! | `link`, `tree` | the joints of one frame, and their forward kinematics |
//! | `goal`, `balance` | the springs that pull on bones |
//! | `problem` | the energy, and a pose on its way to the minimum |
//! | `quadratic`, `elimination`, `step` | one Gauss-Newton step, in time linear in the joints |
//! | `search` | where to start, and steps until the pose settles |
//! | `fade` | holds back a sudden change, and lets it in smoothly |
//! | `tracker` | follows the minimum from frame to frame, and looks for a better one |
//! | `request`, `effector`, `solver` | turn weights, poles and `pull` into goals |
//!
//! Inside, the root is at the origin and the unit of length is the body's size. So one set of
//! stiffnesses suits a body of any size. Their unit is about that of a person's trunk, per radian.

mod balance;
mod effector;
mod elimination;
mod fade;
mod goal;
mod link;
mod plain;
mod problem;
mod quadratic;
mod range;
mod request;
mod search;
mod solver;
mod step;
mod tracker;
mod tree;

pub(crate) use link::{JointParams, LIMB_STIFFNESS, ROOT_SLIDE, classify_joints, stiffness_factor};
pub use plain::{FullBodyGoal, FullBodyJoint, FullBodySolution, FullBodyState, solve_full_body};
pub(crate) use range::JointRange;
pub(crate) use request::{BalanceRequest, EffectorRequest, EndRotation, Hold, Pole, PoleRequest};
pub(crate) use solver::FullBodySolver;

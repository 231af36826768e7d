pub struct FullBodyGoal;
pub struct FullBodyJoint;
pub struct FullBodySolution;
pub struct FullBodyState;
pub fn solve_full_body() {}

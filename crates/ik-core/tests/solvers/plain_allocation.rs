//! The plain solvers allocate only in the first call with a state.

use ik_core::Transform;
use ik_core::glam::{Vec3, vec3};
use ik_core::solvers::*;

#[test]
fn only_the_first_call_allocates() {
    let (mut chain, mut spring) = (ChainState::new(), SpringState::new());
    let limits = vec![Some(SwingTwistLimit::new().swing_limit(40.0)); 5];
    let mut solve_frame = |frame: u8| {
        let target = vec3(0.02 * f32::from(frame), 0.5, 0.2);
        let bone = Transform::at(Vec3::Y * 0.2);
        assert!(solve_two_bone(&[bone; 3], &TwoBoneGoal::new().target(target)).is_ok());
        assert!(solve_aim(&bone, &AimGoal::new().target(target)).is_ok());

        // Neither a reset nor limits that first appear later may allocate.
        if frame == 10 {
            chain.reset();
            spring.reset();
        }
        let limits = if frame < 5 { &[] } else { &limits[..] };
        let goal = ChainGoal::new().target(target);
        solve_chain(&mut chain, &mut [bone; 5], limits, &goal, 0.02).unwrap();
        let (animated, ball) = ([target, target * 0.5], SpringCapsule::sphere(Vec3::ZERO, 0.3));
        let mut out = [Vec3::ZERO; 2];
        step_spring(&mut spring, &animated, &SpringParams::new(), &[ball], 0.02, &mut out).unwrap();
    };
    let mut allocations = |frame| allocation_counter::measure(|| solve_frame(frame)).count_total;
    assert!(allocations(0) > 0, "the first call should be counted");
    assert_eq!((1..20).map(allocations).sum::<u64>(), 0);
}

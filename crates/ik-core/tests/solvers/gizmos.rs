//! What each constraint draws.

use ik_core::{
    DebugDraw, FootIk, Gizmo, Ground, LookAt, NoPhysics, SpringBones, SpringCollider, Transform,
    TwoBoneIk,
};

use crate::support::*;

#[derive(Default)]
struct Drawing {
    lines: Vec<(Gizmo, Vec3, Vec3)>,
    points: Vec<(Gizmo, Vec3)>,
}

impl DebugDraw for Drawing {
    fn line(&mut self, gizmo: Gizmo, from: Vec3, to: Vec3) {
        self.lines.push((gizmo, from, to));
    }

    fn point(&mut self, gizmo: Gizmo, at: Vec3) {
        self.points.push((gizmo, at));
    }
}

impl Drawing {
    fn of(puppet: &Puppet, ground: &dyn Ground) -> Self {
        let mut drawing = Self::default();
        puppet.character.debug_draw(ground, &mut drawing);
        drawing
    }

    fn lines(&self, of: Gizmo) -> Vec<(Vec3, Vec3)> {
        self.lines.iter().filter(|line| line.0 == of).map(|&(_, from, to)| (from, to)).collect()
    }

    fn points(&self, of: Gizmo) -> Vec<Vec3> {
        self.points.iter().filter(|point| point.0 == of).map(|point| point.1).collect()
    }
}

const AWAY: Vec3 = vec3(5.0, 0.0, -3.0);

#[test]
fn a_limb_shows_its_target_and_only_a_real_miss() {
    let mut arm = Puppet::new(&bent_arm(), "Hand", TwoBoneIk::new()).placed(Transform::at(AWAY));
    arm.reach_for(AWAY + Vec3::Y * 0.5);
    let drawing = Drawing::of(&arm, &NoPhysics);
    assert_near(drawing.points(Gizmo::Target)[0], AWAY + Vec3::Y * 0.5, 1e-5);
    assert_eq!(drawing.lines(Gizmo::Miss), []);

    arm.reach_for(AWAY + Vec3::Y * 3.0);
    let (from, to) = Drawing::of(&arm, &NoPhysics).lines(Gizmo::Miss)[0];
    assert_near(from, AWAY + Vec3::Y, 1e-4);
    assert_near(to, AWAY + Vec3::Y * 3.0, 1e-5);

    arm.settings::<TwoBoneIk>().weight = 0.0;
    assert_eq!(Drawing::of(&arm.solved(), &NoPhysics).lines, []);
}

#[test]
fn a_cone_lies_round_the_aim_that_the_bone_had_before() {
    let look = LookAt::new().target_position(Vec3::X).max_angle(30.0);
    let head = Puppet::new(&head(), "Head", look).solved();
    let cone = Drawing::of(&head, &NoPhysics).lines(Gizmo::Limit);
    assert!(cone.len() > 8);
    for (_, rim) in cone {
        assert_close(degrees_between(rim, Vec3::Z), 30.0, 0.01);
    }
}

#[test]
fn foot_rays_pass_through_the_animated_ankles_to_the_ground() {
    let slope = Slope::rising(Vec3::X, 20.0);
    let flat = FootIk::new().mode(ik_core::FootMode::Simple).fallback_ground_height(-0.1);
    let height = |at| [slope.height_under(at), -0.1];
    for (index, ground) in [&slope as &dyn Ground, &NoPhysics].into_iter().enumerate() {
        let person = Puppet::new(&biped(), "Root", flat.clone()).solved_on(ground);
        let (drawing, animated) = (Drawing::of(&person, ground), person.animated());
        for (foot, bone) in ["LeftFoot", "RightFoot"].into_iter().enumerate() {
            let ankle = animated.at(bone);
            assert_near(drawing.lines(Gizmo::Ray)[foot].0, ankle + Vec3::Y * 0.5, 1e-5);
            assert_near(drawing.points(Gizmo::Hit)[foot], ankle.with_y(height(ankle)[index]), 1e-5);
        }
    }
}

#[test]
fn a_collider_is_drawn_at_its_size_and_drawing_changes_nothing() {
    let collider = SpringCollider::new().radius(0.2).offset(Vec3::Z);
    let parts = [("Spine", collider.into()), ("LeftArm", SpringBones::new().into())];
    let person = Puppet::with_all(&biped(), parts).solved().solved();
    let undrawn = person.clone();
    let ball = Drawing::of(&person, &NoPhysics).lines(Gizmo::Collider);
    assert!(ball.len() > 8);
    for (point, _) in ball {
        assert_close(point.distance(person.at("Spine") + Vec3::Z), 0.2, 1e-5);
    }
    assert_eq!(bits(&person.solved().character), bits(&undrawn.solved().character));
}

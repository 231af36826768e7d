use ik_core::Gizmo;

use super::*;

/// Drags the handle with this label by `by`, as seen along -Z, in several moves.
fn drag(session: &mut Session, label: &str, axis: Option<Vec3>, by: Vec3) {
    let handle = session.handles().into_iter().find(|it| it.label == label).expect(label);
    // The pointer is a little off the handle's centre.
    let origin = handle.position + Vec3::new(0.01, 0.01, 5.0);
    let mut drag = session.start_drag(handle, axis, origin, Vec3::NEG_Z);
    for step in 1..=4 {
        session.drag_to(&mut drag, origin + by * step as f32 / 4.0, Vec3::NEG_Z);
    }
    session.end_step();
}

#[test]
fn the_hand_follows_a_dragged_target_and_one_undo_takes_the_drag_back() {
    let (mut session, _folder) = open(REACH);
    drag(&mut session, "Ball", None, Vec3::new(0.1, 0.2, 0.0));
    assert_near(session.at("RightHand"), [-0.2, 1.4, 0.3], 1e-4);
    session.save(Next::Stay);
    assert_eq!(session.text_on_disk(), REACH.replace("-0.3, 1.2", "-0.2, 1.4"));
    session.undo();
    assert_near(session.at("RightHand"), [-0.3, 1.2, 0.3], 1e-4);
}

#[test]
fn an_arrow_keeps_a_drag_on_its_axis() {
    let (mut session, _folder) = open(REACH);
    drag(&mut session, "Ball", Some(Vec3::Y), Vec3::new(0.1, 0.2, 0.0));
    assert_near(session.at("Ball"), [-0.3, 1.4, 0.3], 1e-5);
}

#[test]
fn a_target_under_a_turned_and_scaled_parent_stays_under_the_pointer() {
    let (mut session, _folder) = open(
        r#"Scene(entities: [(name: "Door", rotation: (20, 70, 0), scale: 2,
            children: [(name: "Knob", position: (0.5, 0.5, 0))])])"#,
    );
    let (start, by) = (session.at("Knob"), Vec3::new(0.3, -0.2, 0.0));
    drag(&mut session, "Knob", None, by);
    assert_near(session.at("Knob"), start + by, 2e-3);
}

#[test]
fn a_target_that_is_only_a_position_is_dragged_too() {
    let (mut session, _folder) =
        open(&REACH.replace(r#"target: "Ball""#, "target_position: (-0.3, 1.1, 0.3)"));
    drag(&mut session, "TwoBoneIk target", None, Vec3::Y * 0.2);
    assert_near(session.at("RightHand"), [-0.3, 1.3, 0.3], 1e-4);
}

#[test]
fn the_elbow_points_where_its_pole_is_dragged() {
    let (mut session, _folder) = open(&REACH.replace("model:", "rotation: (0, -40, 0), model:"));
    session.select(session.find("RightHand"));
    for side in [Vec3::Y, Vec3::NEG_X] {
        let pole = session.handles().into_iter().find(|it| it.gizmo == Gizmo::Pole).unwrap();
        let by = (pole.anchor.unwrap() + side - pole.position).with_z(0.0);
        let wanted = pole.position + by - pole.anchor.unwrap();
        drag(&mut session, &pole.label, None, by);
        let [shoulder, elbow, hand] =
            ["RightUpperArm", "RightLowerArm", "RightHand"].map(|name| session.at(name));
        let across = |direction: Vec3| direction.reject_from(hand - shoulder).normalize();
        assert_near(across(elbow - shoulder), across(wanted), 0.03);
    }
}

#[test]
fn a_bone_is_found_by_its_path_and_by_a_click() {
    let twin = r#"[(name: "Twin", model: "builtin:mannequin", position: (2, 0, 0)),"#;
    let (session, _folder) = open(&REACH.replacen('[', twin, 1));
    assert_eq!(session.find("RightHand"), session.find("Hero/RightHand"));
    assert_eq!(session.find("Ball/RightHand"), None);
    let origin = session.at("Twin/Head") + Vec3::new(0.0, 0.1, 3.0);
    let (_, entry) =
        session.drawables.pick(&session.shown.frame.poses, origin, Vec3::NEG_Z).unwrap();
    assert_eq!(session.selection_at(entry), session.find("Twin/Head"));
    assert_ne!(session.find("Twin/Head"), session.find("Hero/Head"));
}

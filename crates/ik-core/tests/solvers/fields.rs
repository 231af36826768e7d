//! Fields by path.

use ik_core::glam::{Quat, Vec3, vec3};
use ik_core::{Fields, Name, RotationLimit, Run, Soft, SpringBones, Target, TwoBoneIk, Value};

fn record<const N: usize>(fields: [(&str, Value); N]) -> Value {
    Value::Record(fields.map(|(name, value)| (name.into(), value)).into())
}

#[test]
fn a_path_reads_and_writes_its_own_field_and_no_other() {
    let start = TwoBoneIk::new().target("Handle").soft(Soft::SINE);
    let ik = || start.clone();
    for (path, value, expected) in [
        ("weight", 0.5.into(), ik().weight(0.5)),
        ("keep_end_rotation", false.into(), ik().keep_end_rotation(false)),
        ("pole_direction", Vec3::X.into(), ik().pole_direction(Vec3::X)),
        ("target_offset.z", 2.0.into(), ik().target_offset(Vec3::Z * 2.0)),
        ("target", "".into(), ik().target(Target::None)),
        ("upper", "Arm".into(), ik().upper("Arm")),
        ("run", "Late".into(), ik().run(Run::Late)),
        ("soft", "Off".into(), ik().soft(Soft::Off)),
        ("soft.kind", "Exponential".into(), ik().soft(Soft::EXPONENTIAL)),
        ("soft.start", 0.5.into(), ik().soft(Soft::Sine { start: 0.5, end: None })),
        ("soft.end", 1.5.into(), ik().soft(Soft::Sine { start: 0.8, end: Some(1.5) })),
    ] {
        assert_eq!(expected.get(path).as_ref(), Ok(&value), "{path}");
        let mut edited = ik();
        edited.set(path, &value).unwrap();
        assert_eq!(edited, expected, "{path}");
    }
}

#[test]
fn rotations_are_euler_degrees_even_at_the_poles() {
    let assert_turns_by = |ik: &TwoBoneIk, degrees: Vec3| {
        let [x, y, z] = degrees.to_array().map(f32::to_radians);
        let rotation =
            Quat::from_rotation_y(y) * Quat::from_rotation_x(x) * Quat::from_rotation_z(z);
        for axis in Vec3::AXES {
            assert!((ik.target_rotation * axis).distance(rotation * axis) < 1e-3, "{degrees}");
        }
    };
    let mut ik = TwoBoneIk::new();
    for pitch in [90.0, -90.0, 89.9, 120.0, 20.0] {
        let angles = vec3(pitch, 170.0, -40.0);
        ik.set("target_rotation", &angles.into()).unwrap();
        assert_turns_by(&ik, angles);
        ik.set("target_rotation", &ik.get("target_rotation").unwrap()).unwrap();
        assert_turns_by(&ik, angles);
    }
    ik.set("target_rotation.y", &10.0.into()).unwrap();
    assert_turns_by(&ik, vec3(20.0, 10.0, -40.0));
    let roll = ik.get("target_rotation.z");
    assert!(matches!(roll, Ok(Value::Number(roll)) if (roll + 40.0).abs() < 1e-3), "{roll:?}");
}

#[test]
fn a_record_may_leave_fields_out_and_come_in_any_order() {
    let mut ik = TwoBoneIk::new().weight(0.5);
    let soft = record([("start", 0.6.into()), ("kind", "Exponential".into())]);
    ik.set("", &record([("soft", soft)])).unwrap();
    assert_eq!(ik, TwoBoneIk::new().soft(Soft::Exponential { start: 0.6 }));
}

#[test]
fn nil_is_not_the_empty_list() {
    let mut chain = SpringBones::new();
    for (value, colliders) in [
        (Value::List(vec![]), Some(vec![])),
        (Value::List(vec!["Head".into()]), Some(vec![Name::from("Head")])),
        (Value::Nil, None),
    ] {
        chain.set("colliders", &value).unwrap();
        assert_eq!((chain.get("colliders"), &chain.colliders), (Ok(value), &colliders));
    }
}

#[track_caller]
fn refusal<C>(start: &C, path: &str, value: impl Into<Value>) -> String
where
    C: Fields + Clone + PartialEq + std::fmt::Debug,
{
    let mut edited = start.clone();
    let error = edited.set(path, &value.into()).unwrap_err();
    assert_eq!(edited, *start);
    error.to_string()
}

#[test]
fn a_refused_value_changes_nothing_and_says_why() {
    let ik = TwoBoneIk::new();
    assert_eq!(refusal(&ik, "weight", f32::NAN), "weight must be finite");
    assert_eq!(refusal(&ik, "target_rotation", Vec3::INFINITY), "target_rotation must be finite");
    assert_eq!(refusal(&ik, "weight", "high"), r#"weight takes a number, not "high""#);
    assert_eq!(refusal(&ik, "run", "Lat"), r#"run cannot be "Lat"; did you mean "Late"?"#);
    let message = r#"soft cannot be "On"; choose from Off, Exponential, Sine"#;
    assert_eq!(refusal(&ik, "soft", "On"), message);

    let joint = |stiffness: f32| record([("stiffness", stiffness.into())]);
    let joints = Value::List(vec![joint(1.0), joint(f32::NAN)]);
    assert_eq!(refusal(&SpringBones::new(), "joints", joints), "joints.1.stiffness must be finite");
}

#[test]
fn a_path_that_leads_nowhere_says_where_it_stopped() {
    let limit = RotationLimit::new();
    for (path, message) in [
        ("swing", r#"swing is not a field; did you mean "swing_limit"?"#),
        ("twist_axis.w", "twist_axis.w is not a field; choose from x, y, z"),
        ("weight.x.y", "weight.x is not a field; weight has no parts"),
        ("rest.x", "rest.x is part of rest, which is not set; set all of that first"),
    ] {
        assert_eq!(limit.get(path).unwrap_err().to_string(), message);
        assert_eq!(refusal(&limit, path, 1.0), message);
    }
    let message = "soft.start is part of soft, which is not set; set all of that first";
    assert_eq!(refusal(&TwoBoneIk::new(), "soft.start", 0.5), message);
}

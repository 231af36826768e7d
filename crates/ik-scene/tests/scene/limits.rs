//! `warm_up` and `limits`, as they are read and saved.

use ik_scene::{LoadError, Measure, Options, Scene};

use crate::support::*;

/// The fields are on line 2.
fn with_fields(fields: &str) -> Result<Scene, LoadError> {
    Scene::from_text(&format!("Scene(\n{fields}\n)"), "s.ron", &Options::default())
}

#[test]
fn limits_and_the_warm_up_are_kept_by_saving() {
    let limits = r#"warm_up: 0.1, limits: [
        (measure: FootSlide, on: "a \"b\"/c", worst: 0.02, p99: 0, intermittent: true),
        (measure: JointTurn, p99: 12.5)]"#;
    let scene = with_fields(limits).unwrap();
    let again = Scene::from_text(&scene.to_ron().unwrap(), "s.ron", &Options::default()).unwrap();
    let [written, saved] =
        [&scene, &again].map(|loaded| Vec::from_iter(loaded.limits().map(|(limit, _)| limit)));
    assert_eq!((again.warm_up(), &saved), (0.1, &written));
    assert_eq!(
        (saved[1].measure, saved[1].worst, saved[1].p99),
        (Measure::JointTurn, None, Some(12.5))
    );
    assert_eq!(Vec::from_iter(scene.limits().map(|(_, place)| place.line())), [3, 4]);
}

#[test]
fn a_wrong_limit_is_named_with_its_location() {
    // The fields, the text that the column must point at, and what the message must hold.
    let cases = [
        ("limits: [(measure: FootSlid, worst: 1)]", "FootSlid", "did you mean `FootSlide`?"),
        ("limits: [(measure: FootSlide, wrost: 1)]", "wrost", "did you mean `worst`?"),
        ("limits: [(measure: FootSlide)]", "(measure", "`worst`, `p99` or both"),
        ("limits: [(measure: FootSlide, p99: -1)]", "-1", "`p99` must be 0 or more"),
        ("limits: [(measure: FootSlide, worst: inf)]", "inf", "`worst` must be a finite"),
        ("limits: [FootSlide(worst: 1)]", "FootSlide", "write `(measure:"),
        ("limits: [(worst: 1)]", ")]", "write `(measure:"),
        ("warm_up: -2", "-2", "`warm_up` must be 0 or more"),
        ("warm_up: NaN", "NaN", "`warm_up` must be a finite"),
    ];
    for (fields, culprit, words) in cases {
        let place = format!("s.ron:2:{}:", fields.find(culprit).unwrap() + 1);
        let problems = load_errors(with_fields(fields));
        let is_told =
            matches!(&problems[..], [one] if one.starts_with(&place) && one.contains(words));
        assert!(is_told, "{fields}: {problems:?}");
    }
}

use crate::support::*;

#[test]
fn it_reports_what_it_was_asked_to_run() {
    let folder = Folder::with_scene(CROWD);
    let result = folder.json("bench s.ron --characters 4 --threads 3 --frames 5");
    assert_eq!((&result["characters"], &result["threads"]), (&4.into(), &3.into()));
    assert_eq!(result["ns_per_character"].as_f64().unwrap() * 4.0, result["ns_per_update"]);
    assert!(result["simd"].is_string());
}

#[test]
fn it_plays_the_same_frames_as_run() {
    let folder = Folder::with_scene(CROWD);
    assert_eq!(
        folder.json("bench s.ron --frames 5")["hash"],
        folder.json("run s.ron --frames 35")["hash"]
    );
}

#[test]
fn it_refuses_a_scene_that_it_cannot_measure() {
    let cases = [
        ("()", "", "no character"),
        ("()", "--characters 5", "`crowd`"),
        (CROWD, "--characters 4000000000", "limit"),
    ];
    for (entities, flags, reason) in cases {
        let outcome = Folder::with_scene(entities).ik(&format!("bench s.ron {flags}"));
        assert!(outcome.code == 1 && outcome.stderr.contains(reason), "{}", outcome.stderr);
    }
}

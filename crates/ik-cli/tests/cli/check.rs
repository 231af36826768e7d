use crate::support::*;

#[test]
fn a_valid_scene_passes() {
    let outcome = Folder::with_scene(CROWD).ik("check s.ron");
    assert!(outcome.code == 0 && outcome.stdout.contains("no problems"), "{}", outcome.stderr);
}

#[test]
fn a_warning_alone_fails_it() {
    let outcome =
        Folder::with_scene(r#"(components: [LookAt(target: "Nobody")])"#).ik("check s.ron");
    assert!(outcome.code == 1 && outcome.stderr.contains("Nobody"), "{}", outcome.stderr);
}

#[test]
fn every_problem_is_shown_with_its_line() {
    let scene = "(nmae: 1),\n(components: [LookAt(target: \"Nobody\")]),\n(scale: NaN)";
    let outcome = Folder::with_scene(scene).ik("check s.ron");
    assert_eq!((outcome.code, outcome.stdout.as_str()), (1, ""));
    for part in
        ["s.ron:1:19", "s.ron:2:30", "s.ron:3:9", "(scale: NaN)", "^^^", "2 errors, 1 warning"]
    {
        assert!(outcome.stderr.contains(part), "no {part} in {}", outcome.stderr);
    }
}

#[test]
fn a_long_list_is_abbreviated_but_omits_no_problem() {
    let stderr = Folder::with_scene(&"(nmae: 1),\n".repeat(300)).ik("check s.ron").stderr;
    assert_eq!(
        (stderr.matches("unknown field").count(), stderr.matches("^^^^").count()),
        (300, 50)
    );
    assert!(stderr.contains("s.ron:300:2"));
}

#[test]
fn completions_know_the_commands_and_their_flags() {
    for shell in ["bash", "zsh", "fish", "powershell"] {
        let script = Folder::with_scene("").ik(&format!("completions {shell}")).stdout;
        assert!(script.contains("inspect") && script.contains("gizmos"), "{shell}");
    }
}

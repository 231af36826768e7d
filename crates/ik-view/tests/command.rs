//! What `ik-view` says when it cannot open its window. `.ci/window` drives the window itself.

use std::fs;
use std::process::Command;

use tempfile::TempDir;

/// The message of a run with no display, in a folder that holds `broken.ron`.
fn refusal(arguments: &[&str]) -> String {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("broken.ron"), "Scene(\n    entitys: [],\n)").unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_ik-view"));
    command.current_dir(&folder).env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY");
    let output = command.args(arguments).output().unwrap();
    assert!(!output.status.success());
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 1, "it has left a file behind");
    String::from_utf8(output.stderr).unwrap()
}

#[test]
fn bad_arguments_are_named_before_any_window_opens() {
    let cases: [(&[&str], &str); 7] = [
        (&["missing.ron"], "missing.ron"),
        (&["missing.glb"], "missing.glb"),
        (&["--select", "Tail"], "`Tail`"),
        (&["broken.ron", "--select", "Head"], "broken.ron:2"),
        (&["--at", "NaN"], "seconds from 0"),
        (&["broken.ron", "--screenshot", "a.png"], "broken.ron:2"),
        (&["--screenshot", "nowhere/a.png"], "nowhere"),
    ];
    for (arguments, words) in cases {
        let message = refusal(arguments);
        assert!(message.contains(words), "{arguments:?}: {message}");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn with_no_display_it_points_to_the_renderer() {
    let message = refusal(&["--screenshot", "a.png"]);
    assert!(message.contains("no display") && message.contains("`ik render`"), "{message}");
}

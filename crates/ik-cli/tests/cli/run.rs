use std::io;

use crate::support::*;

#[test]
fn the_summary_is_all_that_a_clean_run_prints() {
    let outcome = Folder::with_scene(CROWD).ik("run s.ron --seconds 0.5 --fps 10");
    assert_eq!((outcome.code, outcome.stderr.as_str()), (0, ""));
    for part in ["5 frames at 10 fps", "19 characters", "joints", "per frame", "none"] {
        assert!(outcome.stdout.contains(part), "no {part} in {}", outcome.stdout);
    }
}

#[test]
fn threads_and_simd_do_not_change_the_hash() {
    let folder = Folder::with_scene(CROWD);
    let hash =
        |flags| folder.json(&format!("run s.ron {flags}"))["hash"].as_str().unwrap().to_owned();
    let first = hash("--frames 9 --threads 1");
    for flags in ["--frames 9 --threads 3", "--frames 9 --simd off", "--frames 9 --simd baseline"] {
        assert_eq!(hash(flags), first, "{flags}");
    }
    assert_ne!(hash("--frames 8"), first);
}

#[test]
fn a_warning_is_shown_once_and_the_run_goes_on() {
    let folder = Folder::with_scene(&CROWD.replace("target: \"Ball\"", "target: \"Bal\""));
    let outcome = folder.ik("run s.ron --frames 3");
    assert_eq!(
        (outcome.code, outcome.stderr.matches("warning").count()),
        (0, 1),
        "{}",
        outcome.stderr
    );
    assert!(outcome.stderr.contains("19 copies") && outcome.stderr.contains("s.ron:5"));
    let summary = folder.json("run s.ron --frames 3");
    assert_eq!((&summary["frames"], &summary["characters"]), (&3.into(), &19.into()));
    assert_eq!(summary["warnings"].as_array().unwrap().len(), 1);
}

#[test]
fn wrong_arguments_exit_with_2_and_name_the_flag() {
    let folder = Folder::with_scene("");
    let flags = [
        "--fps 0",
        "--fps -60",
        "--fps nan",
        "--fps inf",
        "--seconds -1",
        "--frames -1",
        "--frames 1.5",
        "--frames 1 --seconds 1",
        "--threads 0",
        "--simd avx",
        "--every 0 --trace t",
        "--every 2",
        "--watch A",
    ];
    for flags in flags {
        let outcome = folder.ik(&format!("run s.ron {flags}"));
        let flag = flags.split(' ').next().unwrap();
        assert!(outcome.code == 2 && outcome.stderr.contains(flag), "{flags}: {}", outcome.stderr);
    }
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let folder = Folder::with_scene(CROWD);
    for arguments in [
        "run s.ron --frames 1",
        "run s.ron --frames 1 --json",
        "check s.ron",
        "inspect builtin:mannequin",
    ] {
        let (reader, writer) = io::pipe().unwrap();
        drop(reader);
        let output = folder.command(arguments).stdout(writer).output().unwrap();
        assert!(output.status.success() && output.stderr.is_empty(), "{arguments}: {output:?}");
    }
}

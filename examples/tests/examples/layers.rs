//! In the three large crates, each top-level module imports only from those declared before it in
//! `lib.rs`, and by module path rather than through the crate's root.

use std::fs;
use std::path::{Path, PathBuf};

fn source_files(path: &Path) -> Vec<PathBuf> {
    match fs::read_dir(path) {
        Ok(entries) => entries.flat_map(|entry| source_files(&entry.unwrap().path())).collect(),
        Err(_) => vec![path.with_extension("rs")],
    }
}

/// What follows each `crate::` in code, or enough `super::`s to reach the crate's root.
fn names_taken_from_root(text: &str, depth: usize) -> Vec<String> {
    let lines = text.lines().filter(|line| !line.contains("#[doc"));
    let code = lines.map(|line| line.split("//").next().unwrap()).collect::<String>();
    // `$crate::macro_support` is how an exported macro reaches its helpers from any crate.
    let code =
        code.replace("$crate::macro_support", "").replace(&"super::".repeat(depth), "crate::");
    let name =
        |after: &str| after.chars().take_while(|&c| c.is_alphanumeric() || c == '_').collect();
    code.split("crate::").skip(1).map(name).collect()
}

fn violations(name: &str) -> Vec<String> {
    let src = Path::new(env!("CARGO_MANIFEST_DIR")).join("../crates").join(name).join("src");
    let root = fs::read_to_string(src.join("lib.rs")).unwrap();
    let declared =
        root.lines().filter_map(|line| line.trim_start_matches("pub ").strip_prefix("mod "));
    let layers: Vec<_> = declared.filter_map(|rest| rest.strip_suffix(';')).collect();
    assert!(layers.len() >= 5, "{name} declares only {layers:?}");

    let mut found = Vec::new();
    for (index, layer) in layers.iter().enumerate() {
        for file in source_files(&src.join(layer)) {
            let relative = file.strip_prefix(&src).unwrap();
            let depth = relative.components().count() - usize::from(file.ends_with("mod.rs"));
            let text = fs::read_to_string(&file).unwrap();
            let before_tests = text.split("mod tests {").next().unwrap();
            for used in names_taken_from_root(before_tests, depth) {
                if !layers[..=index].contains(&used.as_str()) {
                    found.push(format!("{name}/src/{} uses crate::{used}", relative.display()));
                }
            }
        }
    }
    found
}

#[test]
fn modules_import_only_from_earlier_layers() {
    let found = ["ik-core", "ik-world", "ik-scene"].map(violations).concat();
    assert!(found.is_empty(), "{}", found.join("\n"));
}

#[test]
fn the_scan_sees_paths_through_crate_and_super() {
    let text =
        "use crate::pose::Pose; // crate::hidden\nuse super::super::runtime::Rig;\nuse super::Own;";
    assert_eq!(names_taken_from_root(text, 2), ["pose", "runtime"]);
}

#[test]
fn no_unit_test_hides_in_a_crate_that_builds_none() {
    let crates = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("../crates")).unwrap();
    let read = |path: &Path| fs::read_to_string(path).unwrap_or_default();
    let builds_none = |folder: &PathBuf| read(&folder.join("Cargo.toml")).contains("test = false");
    let folders = crates.map(|entry| entry.unwrap().path()).filter(builds_none);
    let files = Vec::from_iter(folders.flat_map(|folder| source_files(&folder.join("src"))));
    assert!(!files.is_empty());
    for file in files {
        assert!(!read(&file).contains("#[test]"), "{} has a test that never runs", file.display());
    }
}

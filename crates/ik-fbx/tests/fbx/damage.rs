use glam::{Affine3A, Vec3};
use ik_fbx::from_slice;

use crate::file::*;

fn error(text: &str) -> String {
    from_slice(text.as_bytes()).unwrap_err().to_string()
}

#[test]
fn an_error_names_its_place_and_its_cause() {
    let text = File::leg().0.text();
    let line = text.lines().position(|line| line.contains("0,-40,0")).unwrap() + 1;
    let broken = error(&text.replace("0,-40,0", "0,-4#0,0"));
    let near = |line| broken.starts_with(&format!("near line {line}: the FBX is damaged"));
    assert!(near(line) || near(line + 1), "{broken}");
    let huge = error(&text.replace("0,-40,0", "0,-4e50,0"));
    assert_eq!(huge, "node \"Knee\": it holds a number that is not finite");
    assert_eq!(error("<html>404: no such file here</html>"), "this is not an FBX file");
    let header = b"Kaydara FBX Binary  \0\x1a\0\xe8\x1c\0\0";
    assert_eq!(from_slice(header).unwrap_err().to_string(), "the file is cut short");
}

#[test]
fn a_file_that_is_cut_short_is_never_read_in_silence() {
    let text = File::leg().0.text();
    for end in 0..text.trim_end().len() {
        assert!(from_slice(&text.as_bytes()[..end]).is_err(), "{}", &text[..end]);
    }
}

#[test]
fn a_damaged_mesh_costs_only_itself() {
    let (mut file, [hips, _]) = File::leg();
    file.square(hips);
    let import = from_slice(file.text().replace("100,100,0", "1e60,100,0").as_bytes()).unwrap();
    assert_eq!((import.model.meshes().len(), import.model.skeleton().nodes().len()), (0, 2));
    let expected = "mesh \"Hips\": it holds a number that is not finite; the mesh is left out";
    assert_eq!(import.warnings[0].to_string(), expected);
}

#[test]
fn a_normal_out_of_range_is_repaired_with_a_warning() {
    let (mut file, [hips, _]) = File::leg();
    file.square(hips);
    let normals = "LayerElementNormal: 0 {\nMappingInformationType: \"ByPolygonVertex\"\n"
        .to_owned()
        + "ReferenceInformationType: \"IndexToDirect\"\n"
        + &array("Normals", &[0, 0, 2])
        + &array("NormalsIndex", &[0, 0, 7, 0])
        + "}\nVertices:";
    let import = from_slice(file.text().replace("Vertices:", &normals).as_bytes()).unwrap();
    assert_eq!(import.model.meshes()[0].normals, [Vec3::Z; 4]);
    assert!(import.warnings[0].to_string().contains("clamped index"), "{:?}", import.warnings);
}

#[test]
fn depth_and_decoded_size_are_limited() {
    let mut deep = File::default();
    (0..1100).fold(ROOT, |parent, _| deep.node("Link", parent, &[]));
    assert_eq!(error(&deep.text()), "this passes the limit of 1000 levels of nodes");

    // Each pair of keys is sampled a thousand times.
    let (mut long, [hips, _]) = File::leg();
    let layer = long.take("Spin", [0.0, 0.0]);
    let keys = Vec::from_iter((0..20_000).map(|key| (f64::from(key) * 17.0, (key % 2) as f32)));
    long.keys(layer, hips, "Lcl Rotation", 'Y', &keys);
    assert!(error(&long.text()).starts_with("take \"Spin\": this passes the limit of"));
}

#[test]
fn no_change_of_a_number_panics() {
    let (mut file, [hips, knee]) = File::leg();
    let geometry = file.square(hips);
    let skin = file.object("Deformer", "", "Skin", geometry, "");
    file.cluster(skin, knee, Affine3A::IDENTITY, &[(0, 1.0)]);
    let layer = file.take("Kick", [0.0, 1.0]);
    file.keys(layer, knee, "Lcl Rotation", 'X', &[(0.0, 0.0), (1.0, 30.0)]);
    let text = file.text();
    let digits = Vec::from_iter(text.match_indices(char::is_numeric).map(|(at, _)| at));
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..3000 {
        let at = *random.choice(&digits).unwrap();
        let number = random.choice(["0", "1", "2", "5", "-1", "99", "1e39", "4294967295"]).unwrap();
        let _ = from_slice([&text[..at], number, &text[at + 1..]].concat().as_bytes());
    }
}

use std::io::ErrorKind;

use glam::Vec2;
use ik_fbx::from_slice_with_textures;

use crate::file::*;

/// A triangle whose UVs are its corners in metres, with the image `skin.png`.
fn textured() -> String {
    let mut file = File::default();
    let node = file.node("Flag", ROOT, &[]);
    let body = array("Vertices", &[0, 0, 0, 100, 0, 0, 0, 100, 0])
        + &array("PolygonVertexIndex", &[0, 1, -3])
        + "LayerElementUV: 0 {\nMappingInformationType: \"ByPolygonVertex\"\n"
        + "ReferenceInformationType: \"Direct\"\n"
        + &array("UV", &[0, 0, 1, 0, 0, 1])
        + "}\n";
    file.object("Geometry", "", "Mesh", node, &body);
    let material = file.object("Material", "", "", node, "ShadingModel: \"phong\"\n");
    let texture = file.object("Texture", "", "", ROOT, "RelativeFilename: \"skin.png\"\n");
    file.connect_to_property(texture, material, "DiffuseColor");
    file.text()
}

#[test]
fn an_image_is_asked_for_by_its_path_and_its_top_is_at_v_zero() {
    let import = from_slice_with_textures(textured().as_bytes(), |path| Ok(path.into())).unwrap();
    let mesh = &import.model.meshes()[0];
    assert_eq!(*mesh.texture.as_ref().unwrap().image, *b"skin.png");
    let expected = mesh.positions.iter().map(|corner| Vec2::new(corner.x, 1.0 - corner.y));
    assert_eq!(mesh.uvs, Vec::from_iter(expected));
}

#[test]
fn a_missing_image_is_a_warning_and_its_mesh_stays() {
    let import =
        from_slice_with_textures(textured().as_bytes(), |_| Err(ErrorKind::NotFound.into()))
            .unwrap();
    assert!(import.warnings[0].to_string().contains("skin.png"));
    assert!(import.model.meshes()[0].texture.is_none());
}

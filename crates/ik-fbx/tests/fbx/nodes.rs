use glam::Vec3;

use crate::file::*;

#[test]
fn any_unit_becomes_metres_and_leaves_the_bones_unscaled() {
    // Centimetres, inches, metres, and Blender's metres under a scale of 100.
    for (unit, scale, height, metres) in
        [("1", 1, 150, 1.5), ("2.54", 1, 100, 2.54), ("100", 1, 2, 2.0), ("1", 100, 2, 2.0)]
    {
        let mut file = File::default();
        file.settings.push(("UnitScaleFactor", 7));
        let top = file.node("Top", ROOT, &[("Lcl Scaling", &format!("{scale},{scale},{scale}"))]);
        file.node("Head", top, &[("Lcl Translation", &format!("0,{height},0"))]);
        let text = file.text().replace("\"A\",7", &format!("\"A\",{unit}"));
        let model = ik_fbx::from_slice(text.as_bytes()).unwrap().model;
        assert_near(position(&model, "Head", None), [0.0, metres, 0.0]);
        assert_near(posed(&model, None)[1].transform_vector3(Vec3::ONE), [1.0; 3]);
    }
}

#[test]
fn a_file_with_z_up_is_stood_upright() {
    let mut file = File::default();
    file.settings = vec![("UpAxis", 2), ("FrontAxis", 1), ("FrontAxisSign", -1), ("CoordAxis", 0)];
    file.node("Nose", ROOT, &[("Lcl Translation", "5,-10,170")]);
    assert_near(position(&file.model(), "Nose", None), [0.05, 1.7, 0.1]);
}

#[test]
fn rotation_order_and_pre_rotation_apply() {
    let (x_first, z_first) = ("0", "5");
    for (order, before, expected) in [
        (x_first, "0,0,0", [0.0, 0.0, 1.0]),
        (z_first, "0,0,0", [-1.0, 0.0, 0.0]),
        (x_first, "0,90,0", [1.0, 0.0, 0.0]),
    ] {
        let mut file = File::default();
        let turns =
            [("RotationOrder", order), ("PreRotation", before), ("Lcl Rotation", "90,0,90")];
        let arm = file.node("Arm", ROOT, &[&[("RotationActive", "1")], &turns[..]].concat());
        file.node("Hand", arm, &[("Lcl Translation", "0,100,0")]);
        assert_near(position(&file.model(), "Hand", None), expected);
    }
}

#[test]
fn a_node_stands_at_its_pivot_and_turns_its_children_about_it() {
    let mut file = File::default();
    let pivots = ["RotationPivot", "ScalingPivot"].map(|pivot| (pivot, "100,0,0"));
    let door = file.node("Door", ROOT, &[pivots[0], pivots[1], ("Lcl Rotation", "0,0,90")]);
    file.node("Knob", door, &[("Lcl Translation", "150,0,0")]);
    let model = file.model();
    assert_near(position(&model, "Door", None), [1.0, 0.0, 0.0]);
    assert_near(position(&model, "Knob", None), [1.0, 0.5, 0.0]);
}

#[test]
fn a_bone_that_compensates_for_its_parents_scale_keeps_its_size() {
    for scale in ["2,2,2", "3,2,1"] {
        let mut file = File::default();
        let hips = file.node("Hips", ROOT, &[("Lcl Scaling", scale)]);
        let knee = file.node("Knee", hips, &[("InheritType", "2"), ("Lcl Translation", "0,10,0")]);
        file.node("Foot", knee, &[("Lcl Translation", "0,10,0")]);
        assert_near(position(&file.model(), "Foot", None), [0.0, 0.3, 0.0]);
    }
}

#[test]
fn text_may_have_a_byte_order_mark_and_any_names() {
    let mut file = File::default();
    file.node("mixamorig:左 足", ROOT, &[]);
    file.node("", ROOT, &[]);
    let text = format!("\u{feff}{}", file.text().replace('\n', "\r\n"));
    let utf16 = Vec::from_iter(text.encode_utf16().flat_map(u16::to_le_bytes));
    for bytes in [text.as_bytes(), &utf16] {
        let model = ik_fbx::from_slice(bytes).unwrap().model;
        let names = Vec::from_iter(model.skeleton().nodes().iter().map(|node| node.name.as_str()));
        assert_eq!(names, ["mixamorig:左 足", "node_1"]);
    }
}

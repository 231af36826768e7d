use crate::*;

#[test]
fn spacing_line_ends_case_and_encoding_change_nothing() {
    let marked = format!("\u{feff}{ARM}");
    let texts = [
        ARM.replace('\n', "\r\n"),
        ARM.replace('\n', "\r"),
        ARM.replace('\n', " \n\n"),
        ARM.replace('\n', " "),
        ARM.replace(' ', "\t  "),
        ARM.replace(": ", ":").replace("\n{", "{"),
        ARM.replace(':', " :").replace("90", "+9.0E1"),
        ARM.replace("3 90", "3\n90").replace("0 0 0 0 0", "0 0 0\n0 0"),
        ARM.to_lowercase(),
        ARM.trim_end().to_owned() + "\0\x1a",
        marked.clone(),
    ];
    let utf16 = marked.encode_utf16().flat_map(u16::to_be_bytes).collect();
    for bytes in texts.map(String::into_bytes).into_iter().chain([utf16]) {
        let model = model(bytes);
        assert_eq!(model.find_node("Upper Arm"), Some(0));
        assert_at(&model, "Hand_end", 0.5, [1.0, 14.0, 3.0]);
    }
}

#[test]
fn a_name_may_be_a_keyword_or_have_any_letters() {
    for name in ["End", "OFFSET", "mixamorig:左手", "Bip01 L Hand"] {
        assert_at(&model(ARM.replace("Hand", name)), name, 0.0, [10.0, 0.0, 0.0]);
    }
}

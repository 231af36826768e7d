//! Recognises common typos from other formats and locales in the text around a syntax error.

/// The message and the fix, for an error between `text_before` and `text_after`.
pub(super) fn recognise(
    text_before: &str,
    text_after: &str,
) -> Option<(&'static str, &'static str)> {
    let (before_bracket, within) =
        text_before.rsplit_once(['(', '[', '{']).unwrap_or(("", text_before));

    let is_quaternion = if text_after.starts_with("Quat") {
        names_rotation(text_before)
    } else {
        names_rotation(before_bracket) && within.matches(',').count() == 3 && !is_localised(within)
            || names_rotation(before_bracket) && text_after.split(')').next()?.contains("w:")
    };
    let has_decimal_comma = if within.contains(':') {
        ends_in_digit_and_comma(text_before) && text_after.starts_with(is_digit)
    } else {
        is_localised(within) || text_after.starts_with(';') && within.contains(',')
    };
    if is_quaternion {
        Some((
            "a rotation is three angles, not a quaternion",
            "write degrees about X, Y and Z, as in `(0, 90, 0)`",
        ))
    } else if has_decimal_comma {
        Some(("this looks like a decimal comma", "write `0.5`, with commas only between values"))
    } else if within.trim().is_empty() && text_after.starts_with("x:") {
        Some(("a vector has no field names", "write `(x, y, z)` with numbers alone"))
    } else if text_after.starts_with(['“', '”', '„', '‘', '’']) {
        Some(("this is a typographic quote", "write `\"`"))
    } else if text_after.starts_with(['−', '–']) {
        Some(("this is a typographic minus", "write `-`"))
    } else {
        None
    }
}

fn is_digit(character: char) -> bool {
    character.is_ascii_digit()
}

fn ends_in_digit_and_comma(text: &str) -> bool {
    text.strip_suffix(',').is_some_and(|rest| rest.ends_with(is_digit))
}

/// Whether some commas are followed by a digit and others by a space, as in `1,5, 2`.
fn is_localised(numbers: &str) -> bool {
    let after_commas = || numbers.split(',').skip(1);
    after_commas().any(|rest| rest.starts_with(is_digit))
        && after_commas().any(|rest| rest.starts_with(' '))
}

/// Whether the text ends with the name of a rotation field.
fn names_rotation(text: &str) -> bool {
    let field = text.trim_end().trim_end_matches(':').trim_end();
    field.ends_with("rotation") || field.ends_with("rest")
}

//! Formats values as a person would type them in RON.

use glam::Vec3;

/// Formats a number to three significant digits.
pub(super) fn number(value: f32) -> String {
    rounded(value, value)
}

/// Formats a vector to three significant digits of its largest component.
pub(super) fn vector(value: Vec3) -> String {
    let [x, y, z] = value.to_array().map(|part| rounded(part, value.abs().max_element()));
    format!("({x}, {y}, {z})")
}

fn rounded(value: f32, largest: f32) -> String {
    let decimals = (2.0 - f64::from(largest).abs().log10().floor()).clamp(1.0, 40.0) as usize;
    let short = format!("{value:.decimals$}").parse().ok();
    short.filter(|short: &f32| short.is_normal()).unwrap_or(0.0).to_string()
}

/// Quotes a string. RON uses Rust's escapes.
pub(super) fn quoted(text: &str) -> String {
    format!("{text:?}")
}

/// Writes indented lines of RON.
#[derive(Default)]
pub(super) struct RonWriter {
    pub text: String,
    depth: usize,
}

impl RonWriter {
    pub fn line(&mut self, line: impl AsRef<str>) {
        self.text.extend([&"    ".repeat(self.depth), line.as_ref(), "\n"]);
    }

    pub fn blank(&mut self) {
        self.text.push('\n');
    }

    /// Writes a comment. It is always one line, whatever `text` contains.
    pub fn comment(&mut self, text: &str) {
        self.line(format!("// {}", ik_scene::printable(text)).trim_end());
    }

    /// Writes an indented block, or nothing if `inside` writes nothing.
    pub fn block(&mut self, open: &str, close: &str, inside: impl FnOnce(&mut Self)) {
        let mut inner = Self { text: String::new(), depth: self.depth + 1 };
        inside(&mut inner);
        if !inner.text.is_empty() {
            self.line(open);
            self.text.push_str(&inner.text);
            self.line(close);
        }
    }
}

//! The cost of `string.find` on plain text, for which Lua uses `memchr` and `memcmp`.

const BYTES_PER_STEP: usize = 16;

/// Whether `pattern` has no special characters, so that `find` searches for it as plain text.
pub(crate) fn is_plain(pattern: &[u8]) -> bool {
    !pattern.iter().any(|byte| b"^$*+?.([%-".contains(byte))
}

/// The steps needed to find `text` in `subject`. Stops counting above `step_limit`.
pub(crate) fn plain_search_steps(subject: &[u8], text: &[u8], step_limit: u64) -> u64 {
    let Some(first) = text.first() else { return 0 };
    let mut scanned = 0;
    let mut steps = 0;
    for window in subject.windows(text.len()) {
        scanned += 1;
        if window[0] == *first {
            let matching = window.iter().zip(text).take_while(|(a, b)| a == b).count();
            steps += 1 + (matching / BYTES_PER_STEP) as u64;
            if matching == text.len() || steps > step_limit {
                break;
            }
        }
    }
    steps + (scanned / BYTES_PER_STEP) as u64
}

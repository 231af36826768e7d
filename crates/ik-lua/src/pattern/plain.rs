//! `string.find` for plain text, which Lua leaves to `memchr` and `memcmp`.

const BYTES_PER_STEP: usize = 16;

/// Whether `find` takes `pattern` for plain text without being asked to.
pub(crate) fn is_plain(pattern: &[u8]) -> bool {
    !pattern.iter().any(|byte| b"^$*+?.([%-".contains(byte))
}

/// Stops counting once there are more than `step_limit`.
pub(crate) fn plain_search_steps(subject: &[u8], text: &[u8], step_limit: u64) -> u64 {
    let Some(first) = text.first() else { return 0 };
    let (mut passed, mut steps) = (0, 0);
    for window in subject.windows(text.len()) {
        passed += 1;
        if window[0] == *first {
            let alike = window.iter().zip(text).take_while(|(a, b)| a == b).count();
            steps += 1 + (alike / BYTES_PER_STEP) as u64;
            if alike == text.len() || steps > step_limit {
                break;
            }
        }
    }
    steps + (passed / BYTES_PER_STEP) as u64
}

//! A mutator that replaces a number in the text with an edge case. Changing bytes mostly breaks the
//! syntax, while this gets past the parser.

use std::ops::Range;

const EDGE_CASES: [&str; 16] = [
    "0",
    "1",
    "2",
    "3",
    "-1",
    "1e-6",
    "1e-20",
    "1e-42",
    "180",
    "999",
    "1e6",
    "65536",
    "4294967295",
    "1e19",
    "3e38",
    "-3e38",
];

/// Mutates `data[..size]` for `fuzz_mutator!`, and returns the new size.
pub fn mutate(data: &mut [u8], size: usize, max_size: usize, seed: u32) -> usize {
    let (choice, which) = (seed as usize % (EDGE_CASES.len() * 3 / 2), seed as usize / 24);
    let numbers = numbers_in(&data[..size]);
    if let (Some(new), Some(old)) =
        (EDGE_CASES.get(choice), numbers.get(which % numbers.len().max(1)))
    {
        let text = [&data[..old.start], new.as_bytes(), &data[old.end..size]].concat();
        if text.len() <= max_size {
            data[..text.len()].copy_from_slice(&text);
            return text.len();
        }
    }
    libfuzzer_sys::fuzzer_mutate(data, size, max_size)
}

fn numbers_in(text: &[u8]) -> Vec<Range<usize>> {
    let words = text.split(|byte| b" \n\t,:()[]{}".contains(byte));
    let numbers = words.filter(|word| matches!(word.first(), Some(b'-' | b'0'..=b'9')));
    let start = |word: &[u8]| word.as_ptr().addr() - text.as_ptr().addr();
    numbers.map(|word| start(word)..start(word) + word.len()).collect()
}

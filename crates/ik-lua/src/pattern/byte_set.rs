use std::ops::{BitOr, Not};

/// A set of byte values, stored as one bit for each.
#[derive(Clone, Copy, Default)]
pub(super) struct ByteSet([u128; 2]);

impl ByteSet {
    pub const ALL: Self = Self([u128::MAX; 2]);

    pub fn only(byte: u8) -> Self {
        Self::range(byte, byte)
    }

    /// The set `first..=last`.
    pub fn range(first: u8, last: u8) -> Self {
        Self::below(u32::from(last) + 1).without(Self::below(first.into()))
    }

    /// The set that `%` followed by `letter` matches. Classes are ASCII, whatever the locale.
    pub fn escaped(letter: u8) -> Self {
        let range = Self::range;
        let letters = || range(b'a', b'z') | range(b'A', b'Z');
        let class = match letter.to_ascii_lowercase() {
            b'a' => letters(),
            b'c' => range(0, 0x1f) | Self::only(0x7f),
            b'd' => range(b'0', b'9'),
            b'g' => range(b'!', b'~'),
            b'l' => range(b'a', b'z'),
            b'p' => range(b'!', b'~').without(letters() | range(b'0', b'9')),
            b's' => range(b'\t', b'\r') | Self::only(b' '),
            b'u' => range(b'A', b'Z'),
            b'w' => letters() | range(b'0', b'9'),
            b'x' => range(b'0', b'9') | range(b'a', b'f') | range(b'A', b'F'),
            b'z' => Self::only(0),
            _ => return Self::only(letter),
        };
        if letter.is_ascii_uppercase() { !class } else { class }
    }

    pub fn contains(&self, byte: u8) -> bool {
        self.0[usize::from(byte / 128)] >> (byte % 128) & 1 == 1
    }

    fn below(end: u32) -> Self {
        Self([end, end.saturating_sub(128)].map(|count| !u128::MAX.unbounded_shl(count)))
    }

    fn without(self, other: Self) -> Self {
        !(!self | other)
    }
}

impl BitOr for ByteSet {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self([self.0[0] | other.0[0], self.0[1] | other.0[1]])
    }
}

impl Not for ByteSet {
    type Output = Self;

    fn not(self) -> Self {
        Self(self.0.map(|bits| !bits))
    }
}

use super::{ByteSet, Item, Pattern, Repeat};

/// The same limit as Lua's.
const MAX_CAPTURES: usize = 32;
/// Bytes of a `[set]` that Lua scans in the time of one step.
const SET_BYTES_PER_STEP: usize = 32;

impl Pattern {
    pub fn parse(text: &[u8]) -> Self {
        match text {
            [b'^', rest @ ..] => Self { is_anchored: true, ..Self::parse_unanchored(rest) },
            _ => Self::parse_unanchored(text),
        }
    }

    /// Parses with a leading `^` as an ordinary character, as `gmatch` does.
    pub fn parse_unanchored(text: &[u8]) -> Self {
        let mut parser = Parser { rest: text, ..Parser::default() };
        while let Some(first) = parser.next() {
            let Some(item) = parser.item(first) else {
                parser.items.push(Item::Malformed);
                break;
            };
            parser.items.push(item);
        }
        let Parser { items, capture_count, longest_set, .. } = parser;
        let step_cost = 1 + (longest_set / SET_BYTES_PER_STEP) as u64;
        Self { is_anchored: false, items, capture_count, step_cost }
    }
}

/// A pattern parser. Its methods return `None` where the pattern is malformed.
#[derive(Default)]
struct Parser<'a> {
    rest: &'a [u8],
    items: Vec<Item>,
    capture_count: usize,
    open_captures: Vec<usize>,
    longest_set: usize,
}

impl Parser<'_> {
    fn item(&mut self, first: u8) -> Option<Item> {
        Some(match first {
            b'(' => self.capture()?,
            b')' => Item::Close(self.open_captures.pop()?),
            b'$' if self.rest.is_empty() => Item::End,
            b'%' => self.escape()?,
            b'[' => self.set().map(|set| self.repeated(set))?,
            b'.' => self.repeated(ByteSet::ALL),
            byte => self.repeated(ByteSet::only(byte)),
        })
    }

    /// Parses what follows `(`.
    fn capture(&mut self) -> Option<Item> {
        let index = Some(self.capture_count).filter(|&count| count < MAX_CAPTURES)?;
        self.capture_count += 1;
        let is_position = self.skip(b')');
        if is_position {
            return Some(Item::Position(index));
        }
        self.open_captures.push(index);
        Some(Item::Open(index))
    }

    /// Parses what follows `%`.
    fn escape(&mut self) -> Option<Item> {
        Some(match self.next()? {
            b'b' => Item::Balanced(self.next()?, self.next()?),
            b'f' => {
                let has_set = self.skip(b'[');
                if !has_set {
                    return None;
                }
                Item::Frontier(self.set()?)
            }
            digit @ b'0'..=b'9' => {
                let index = usize::from(digit).wrapping_sub(b'1'.into());
                let is_closed = index < self.capture_count && !self.open_captures.contains(&index);
                is_closed.then_some(Item::BackReference(index))?
            }
            letter => self.repeated(ByteSet::escaped(letter)),
        })
    }

    /// Parses what follows `[`. The first member may be `]`. Like Lua, this finds the end before it
    /// reads the members, which matters when a range ends in `%`.
    fn set(&mut self) -> Option<ByteSet> {
        let is_complement = self.skip(b'^');
        let mut length = 0;
        while length == 0 || *self.rest.get(length)? != b']' {
            length += if *self.rest.get(length)? == b'%' { 2 } else { 1 };
        }
        let mut members = &self.rest[..length];
        self.rest = &self.rest[length + 1..];
        self.longest_set = self.longest_set.max(length);

        let mut set = ByteSet::default();
        loop {
            let (member, rest) = match members {
                [] => return Some(if is_complement { !set } else { set }),
                [b'%'] => (ByteSet::only(b']'), &[][..]),
                [b'%', letter, rest @ ..] => (ByteSet::escaped(*letter), rest),
                [first, b'-', last, rest @ ..] => (ByteSet::range(*first, *last), rest),
                [byte, rest @ ..] => (ByteSet::only(*byte), rest),
            };
            set = set | member;
            members = rest;
        }
    }

    /// The item for `set`, with the quantifier (`?`, `-`, `*` or `+`) that follows it, if any.
    fn repeated(&mut self, set: ByteSet) -> Item {
        let repeat = match self.rest.first() {
            Some(b'?') => Repeat::Optional,
            Some(b'-') => Repeat::Shortest,
            Some(b'*') => Repeat::Longest,
            Some(b'+') => {
                self.items.push(Item::One(set));
                Repeat::Longest
            }
            _ => return Item::One(set),
        };
        self.next();
        Item::Repeat(set, repeat)
    }

    fn next(&mut self) -> Option<u8> {
        self.rest.split_off_first().copied()
    }

    fn skip(&mut self, byte: u8) -> bool {
        self.rest.first() == Some(&byte) && self.next().is_some()
    }
}

use super::{ByteSet, Item, Pattern, PatternError, Repeat, Syntax};

/// As in Lua.
const MOST_CAPTURES: usize = 32;
/// The search recurses once for each.
const MOST_REPEATS: usize = 200;

impl Pattern {
    pub fn parse(text: &[u8], syntax: Syntax) -> Result<Self, PatternError> {
        if syntax == Syntax::Plain {
            let items = text.iter().map(|&byte| Item::One(ByteSet::only(byte))).collect();
            return Ok(Self { is_anchored: false, items, capture_count: 0 });
        }
        let mut parser = Parser { rest: text, ..Parser::default() };
        let is_anchored = syntax == Syntax::Full && parser.skip(b'^');
        while let Some(first) = parser.next() {
            parser.item(first)?;
        }
        let Parser { items, capture_count, open_captures, .. } = parser;
        let repeats = items.iter().filter(|item| matches!(item, Item::Repeat(..))).count();
        if !open_captures.is_empty() {
            Err(PatternError::Missing("')'"))
        } else if repeats > MOST_REPEATS {
            Err(PatternError::TooComplex)
        } else {
            Ok(Self { is_anchored, items, capture_count })
        }
    }
}

#[derive(Default)]
struct Parser<'a> {
    rest: &'a [u8],
    items: Vec<Item>,
    capture_count: usize,
    open_captures: Vec<usize>,
}

impl Parser<'_> {
    fn item(&mut self, first: u8) -> Result<(), PatternError> {
        let item = match first {
            b'(' => self.capture()?,
            b')' => Item::Close(self.open_captures.pop().ok_or(PatternError::StrayClose)?),
            b'$' if self.rest.is_empty() => Item::End,
            b'%' => self.escape()?,
            b'[' => self.set().map(|set| self.repeated(set))?,
            b'.' => self.repeated(ByteSet::ALL),
            byte => self.repeated(ByteSet::only(byte)),
        };
        self.items.push(item);
        Ok(())
    }

    /// After `(`.
    fn capture(&mut self) -> Result<Item, PatternError> {
        let index = self.capture_count;
        self.capture_count += 1;
        if index == MOST_CAPTURES {
            Err(PatternError::TooComplex)
        } else if self.skip(b')') {
            Ok(Item::Position(index))
        } else {
            self.open_captures.push(index);
            Ok(Item::Open(index))
        }
    }

    /// After `%`.
    fn escape(&mut self) -> Result<Item, PatternError> {
        Ok(match self.expect("a character after '%'")? {
            b'b' => {
                Item::Balanced(self.expect("arguments to '%b'")?, self.expect("arguments to '%b'")?)
            }
            b'f' if self.skip(b'[') => Item::Frontier(self.set()?),
            b'f' => return Err(PatternError::Missing("'[' after '%f'")),
            digit @ b'0'..=b'9' => {
                let index = usize::from(digit).wrapping_sub(b'1'.into());
                if index >= self.capture_count || self.open_captures.contains(&index) {
                    return Err(PatternError::NoSuchCapture(digit.into()));
                }
                Item::SameAs(index)
            }
            letter => self.repeated(ByteSet::escaped(letter)),
        })
    }

    /// After `[`. The first member may be `]`.
    fn set(&mut self) -> Result<ByteSet, PatternError> {
        let is_complement = self.skip(b'^');
        let mut set = self.member()?;
        while !self.skip(b']') {
            set = set | self.member()?;
        }
        Ok(if is_complement { !set } else { set })
    }

    fn member(&mut self) -> Result<ByteSet, PatternError> {
        Ok(match (self.expect("']'")?, self.rest) {
            (b'%', _) => ByteSet::escaped(self.expect("']'")?),
            (first, [b'-', last, rest @ ..]) if *last != b']' => {
                self.rest = rest;
                ByteSet::range(first, *last)
            }
            (byte, _) => ByteSet::only(byte),
        })
    }

    /// `set`, as often as the next character says.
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

    fn expect(&mut self, what: &'static str) -> Result<u8, PatternError> {
        self.next().ok_or(PatternError::Missing(what))
    }

    fn skip(&mut self, byte: u8) -> bool {
        self.rest.first() == Some(&byte) && self.next().is_some()
    }
}

//! Counts the steps that Lua's backtracking matcher would take for a pattern (section 6.4.1 of its
//! manual), and gives up at a limit. The search must backtrack exactly as Lua's does, on malformed
//! patterns too.

mod byte_set;
mod parse;
mod plain;
mod search;

use byte_set::ByteSet;
pub(crate) use plain::{is_plain, plain_search_steps};
pub(crate) use search::Search;

pub(crate) struct Pattern {
    pub is_anchored: bool,
    items: Vec<Item>,
    capture_count: usize,
    /// The cost of one step. Lua scans a `[set]` for each byte that it tests, so a long set raises
    /// it.
    step_cost: u64,
}

/// One element of a pattern. Each `usize` is the index of a capture.
enum Item {
    One(ByteSet),
    Repeat(ByteSet, Repeat),
    Open(usize),
    Close(usize),
    /// `()`
    Position(usize),
    /// `%1`
    BackReference(usize),
    /// `%b()`
    Balanced(u8, u8),
    /// `%f[set]`
    Frontier(ByteSet),
    /// `$`
    End,
    /// Lua raises an error if a search gets this far.
    Malformed,
}

#[derive(Clone, Copy)]
enum Repeat {
    /// `?`
    Optional,
    /// `*`
    Longest,
    /// `-`
    Shortest,
}

#[cfg(test)]
mod tests {
    use mlua::{Function, Lua};

    use super::{Pattern, Search};

    /// If the counting search ended before Lua's, the rest of Lua's search would not be charged.
    #[test]
    fn a_search_ends_where_luas_does() {
        let lua = Lua::new();
        let find = "function(s, p) return pcall(function() return (select(2, s:find(p))) end) end";
        let find: Function = lua.load(find).eval().unwrap();
        let pieces: Vec<_> = "a a b . % %a %W %z %1 %b() %f [ [^ ] ] ( ) () * + - ? ^ $ [a-c] (a*)"
            .split(' ')
            .collect();
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..100_000 {
            let text: String =
                (0..rng.usize(..7)).filter_map(|_| rng.choice(&pieces).copied()).collect();
            let subject: String = (0..rng.usize(..9))
                .filter_map(|_| rng.choice(b"aaab()]%-^\0").map(|&b| b as char))
                .collect();
            let (ok, end): (bool, mlua::Value) = find.call((&*subject, &*text)).unwrap();
            if ok && !super::is_plain(text.as_bytes()) {
                let pattern = Pattern::parse(text.as_bytes());
                let found = Search::new(&pattern, subject.as_bytes(), u64::MAX).find(0, None);
                assert_eq!(found, end.as_usize(), "{text:?} in {subject:?}");
            }
        }
    }
}

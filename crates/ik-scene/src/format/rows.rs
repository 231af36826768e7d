//! Rebuilds the rows between two brackets, in the layout that the original rows had.

use super::spans::{Brackets, Row, comments, offset};
use super::term::{Item, Term, label};

/// A position in a line of the file.
#[derive(Clone, Copy)]
pub(super) struct Line<'a> {
    /// The file's line ending.
    ending: &'static str,
    indentation: &'a str,
    column: usize,
}

impl<'a> Line<'a> {
    /// Where `slice` of the file starts.
    pub fn at(file: &'a str, slice: &str) -> Self {
        let before = &file[..offset(slice, file)];
        let line = before.rsplit('\n').next().unwrap_or(before);
        let indentation = &line[..line.len() - line.trim_start().len()];
        let is_crlf = file.split('\n').next().is_some_and(|first| first.ends_with('\r'));
        Self { ending: if is_crlf { "\r\n" } else { "\n" }, indentation, column: line.len() }
    }

    pub fn term(self, term: &Term) -> String {
        term.to_text(self.indentation, self.column).replace('\n', self.ending)
    }

    /// The comment, followed by the newline or space that lets code come after it.
    pub fn after_comment(self, comment: &str) -> String {
        comment.to_owned() + &if comment.starts_with("//") { self.next() } else { " ".into() }
    }

    /// A line ending and this line's indentation.
    fn next(self) -> String {
        [self.ending, self.indentation].concat()
    }
}

struct FinishedRow<'a> {
    /// The leading trivia, the label and the value.
    code: String,
    /// As in [`Row`].
    comma: &'a str,
    tail: &'a str,
}

pub(super) struct Rows<'a> {
    file: &'a str,
    brackets: &'a Brackets<'a>,
    done: Vec<FinishedRow<'a>>,
    /// The trivia of the rows that have been removed since the last finished row.
    carried: Option<String>,
    /// The row whose layout a new one copies: the last one kept, or else the first.
    template: Option<&'a Row<'a>>,
}

impl<'a> Rows<'a> {
    pub fn new(file: &'a str, brackets: &'a Brackets<'a>) -> Self {
        Self { file, brackets, done: Vec::new(), carried: None, template: brackets.rows.first() }
    }

    pub fn keep(&mut self, row: &'a Row<'a>, value: &str) {
        let mut lead = self.lead(row.lead);
        if lead.is_empty() && !self.done.is_empty() && self.is_first(row) {
            lead = self.separator();
        }
        let code = [&lead, row.label, value].concat();
        self.done.push(FinishedRow { code, comma: row.comma, tail: row.tail });
        self.template = Some(row);
    }

    pub fn remove(&mut self, row: &'a Row<'a>) {
        let line = Line::at(self.file, row.label);
        let parts = [row.label, row.value.text, row.comma, row.tail];
        let kept = parts.into_iter().flat_map(comments).map(|comment| line.after_comment(comment));
        self.carried = Some(self.lead(row.lead) + &String::from_iter(kept));
    }

    pub fn insert(&mut self, (key, value): &Item) {
        let separator = self.separator();
        let label = label(key);
        let mut line =
            Line::at(self.file, self.template.map_or(self.brackets.end, |row| row.label));
        if separator.contains('\n') {
            line.column = line.indentation.len();
        }
        line.column += label.len();
        let is_first_in_line = self.done.is_empty() && !separator.contains('\n');
        let lead = self.lead(if is_first_in_line { "" } else { &separator });
        let code = [lead, label, line.term(value)].concat();
        self.done.push(FinishedRow { code, comma: "", tail: "" });
    }

    pub fn finish(mut self) -> String {
        let mut end = self.lead(self.brackets.end);
        if end.trim_matches([' ', '\t']).is_empty() {
            end = self.brackets.end.into();
        }
        let has_last_comma = self.brackets.rows.last().is_some_and(|row| !row.comma.is_empty());
        let mut text = self.brackets.open.to_owned();
        for (index, FinishedRow { code, comma, tail }) in self.done.iter().enumerate() {
            let needs_comma = index + 1 < self.done.len() || has_last_comma;
            let before_comma = comma.strip_suffix(',').unwrap_or_default();
            text +=
                &[code.as_str(), before_comma, if needs_comma { "," } else { "" }, *tail].concat();
        }
        format!("{text}{end}{}", self.brackets.close)
    }

    fn is_first(&self, row: &Row) -> bool {
        self.brackets.rows.first().is_some_and(|first| std::ptr::eq(first, row))
    }

    /// What goes before a new row: a new line if its template starts one, or ends in a comment.
    fn separator(&self) -> String {
        let breaks = |row: &&Row| row.lead.contains('\n') || row.tail.contains("//");
        self.template.filter(breaks).map_or(" ".into(), |row| Line::at(self.file, row.label).next())
    }

    /// What goes before the next row or bracket: its `trivia`, merged with that of removed rows.
    fn lead(&mut self, trivia: &str) -> String {
        match self.carried.take() {
            None => trivia.into(),
            Some(carried) if trivia.trim_start_matches([' ', '\t']).starts_with(['\r', '\n']) => {
                carried.trim_end().to_owned() + trivia
            }
            Some(carried) => carried + trivia.trim_start(),
        }
    }
}

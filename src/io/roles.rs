//! Finds the columns that hold tasks, workers, labels and counts, by their names.

use super::TableOptions;
use super::input::{listed, quoted};
use super::spelling::{composed, plain_name};
use super::table::Table;
use crate::{Error, Result};

/// What a column is for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Task,
    Worker,
    Label,
    /// A label that is known to be right.
    Gold,
    Count,
}

impl Role {
    /// Its names, the surest first. A name matches whatever its case, spaces and punctuation; one that ends in
    /// `*` is a prefix, with its punctuation.
    fn names(self) -> &'static [&'static str] {
        match self {
            Self::Task => &[
                "task taskid item itemid hitid assignmenttaskid",
                "unitid questionid exampleid sampleid subjectid instanceid imageid docid documentid objectid",
                "unit question example sample subject instance image doc document object case patient input:*",
                "id",
            ],
            Self::Worker => &[
                "worker workerid annotator annotatorid rater raterid assignmentworkerid",
                "labeler labelerid labeller labellerid coder coderid judge judgeid assessor performer observer",
                "reviewer reviewerid contributor contributorid completedby user userid username",
            ],
            Self::Label => &[
                "label answer answer.* output:*",
                "annotation rating response vote judgment judgement choice givenlabel noisylabel labels",
                "class category y",
            ],
            Self::Gold => &["gold goldlabel truth truelabel groundtruth golden:*"],
            Self::Count => &["count counts", "n freq frequency"],
        }
    }

    fn word(self) -> &'static str {
        match self {
            Self::Task => "task",
            Self::Worker => "worker",
            Self::Label | Self::Gold => "label",
            Self::Count => "count",
        }
    }

    /// How sure a column's name makes this role: 0 is the surest.
    pub fn rank(self, name: &[u8]) -> Option<usize> {
        let plain = plain_name(name);
        let matches = |known: &str| match known.strip_suffix('*') {
            Some(prefix) => {
                name.get(..prefix.len()).is_some_and(|n| n.eq_ignore_ascii_case(prefix.as_bytes()))
            }
            None => known == plain,
        };
        self.names().iter().position(|names| names.split(' ').any(matches))
    }

    /// The name that the user gave its column.
    pub fn chosen(self, options: &TableOptions) -> Option<&str> {
        match self {
            Self::Task => options.task_column.as_deref(),
            Self::Worker => options.worker_column.as_deref(),
            Self::Label => options.label_column.as_deref(),
            Self::Gold => None,
            Self::Count => options.count_column.as_deref(),
        }
    }

    /// Whether one of these names could be its column's.
    pub fn is_among<'a>(self, mut names: impl Iterator<Item = &'a [u8]>, options: &TableOptions) -> bool {
        let chosen = self.chosen(options);
        names.any(|name| chosen.is_some_and(|chosen| is_called(name, chosen)) || self.rank(name).is_some())
    }
}

/// Whether a column has no name of its own, as pandas and R write an index.
pub fn is_unnamed(name: &[u8]) -> bool {
    matches!(&*plain_name(name), "" | "unnamed0")
}

pub fn is_called(name: &[u8], wanted: &str) -> bool {
    let (name, wanted) = (composed(name), composed(wanted.trim().as_bytes()));
    name == wanted || name.len() == wanted.len() && plain_name(&name) == plain_name(&wanted)
}

/// Hands out a table's columns, each to one role.
pub struct Roles<'a> {
    table: &'a Table<'a>,
    options: &'a TableOptions,
    /// Whether the user's names are this table's. If not, they are used only where they match.
    strict: bool,
    taken: Vec<u32>,
}

impl<'a> Roles<'a> {
    pub fn new(table: &'a Table<'a>, options: &'a TableOptions, strict: bool) -> Result<Self> {
        let mut roles = Self { table, options, strict, taken: Vec::new() };
        if strict {
            options.ignore.iter().try_for_each(|name| roles.named(name).map(drop))?;
        }
        Ok(roles)
    }

    fn columns(&self) -> impl Iterator<Item = (u32, &'a [u8])> + Clone + use<'a> {
        (0..).zip(self.table.header.iter())
    }

    /// Whether a column has no role yet, and is not to be ignored.
    pub fn is_free(&self, column: u32) -> bool {
        let name = self.table.header.get(column as usize);
        !self.taken.contains(&column) && !self.options.ignore.iter().any(|ignored| is_called(name, ignored))
    }

    /// The column that the user named.
    pub fn named(&mut self, wanted: &str) -> Result<u32> {
        let is_exact = self.columns().any(|(_, name)| name == wanted.as_bytes());
        let matches = |name| if is_exact { name == wanted.as_bytes() } else { is_called(name, wanted) };
        let mut found = self.columns().filter(|&(_, name)| matches(name)).map(|(column, _)| column);
        match (found.next(), found.next()) {
            (None, _) => Err(self.error(&format!("no column is named {wanted:?}"))),
            (Some(_), Some(_)) => Err(self.error(&format!("two columns are named {wanted:?}"))),
            (Some(column), None) => Ok(column),
        }
    }

    /// The column for a role: the one that the user named, or else the only one with the surest name.
    pub fn find(&mut self, role: Role) -> Result<Option<u32>> {
        let is_here = |wanted: &&str| self.strict || self.columns().any(|(_, name)| is_called(name, wanted));
        let column = match role.chosen(self.options).filter(is_here) {
            Some(wanted) => Some(self.named(wanted)?),
            None => self.recognised(role)?,
        };
        if let Some(column) = column.filter(|column| self.taken.contains(column)) {
            let name = quoted(self.table.header.get(column as usize));
            return Err(self.error(&format!("the column {name} is named for two purposes")));
        }
        self.taken.extend(column);
        Ok(column)
    }

    fn recognised(&self, role: Role) -> Result<Option<u32>> {
        let reserved =
            [Role::Task, Role::Worker, Role::Label, Role::Count].map(|role| role.chosen(self.options));
        let ranked = self.columns().filter_map(|(column, name)| {
            let rank = role.rank(name)?;
            let is_reserved = reserved.iter().flatten().any(|wanted| is_called(name, wanted));
            (self.is_free(column) && !is_reserved).then_some((rank, column, name))
        });
        let Some((surest, column, _)) = ranked.clone().min() else { return Ok(None) };
        let rivals = ranked.filter(|candidate| candidate.0 == surest).map(|candidate| candidate.2);
        if rivals.clone().count() == 1 {
            return Ok(Some(column));
        }
        let (word, names) = (role.word(), listed(rivals));
        let message = format!("the columns {names} could each be the {word}; choose with --{word}-column");
        Err(self.table.name.error_at(self.table.header_line, message))
    }

    /// Whether the user named a column of counts, or one has a name that can mean little else.
    pub fn has_sure_count(&self) -> bool {
        self.options.count_column.is_some()
            || self.columns().any(|(_, name)| Role::Count.rank(name) == Some(0))
    }

    pub fn take(&mut self, column: u32) -> u32 {
        self.taken.push(column);
        column
    }

    /// The error for a role that has no column.
    pub fn lacking(&self, role: Role) -> Error {
        let word = role.word();
        let or_wide = if role == Role::Worker { "pass --raters if each has a column, or " } else { "" };
        self.error(&format!("no column is named {word} or the like; {or_wide}name it with --{word}-column"))
    }

    /// An error about the header, which lists it.
    pub fn error(&self, message: &str) -> Error {
        let names = listed(self.table.header.iter());
        self.table.name.error_at(self.table.header_line, format_args!("{message}. The columns are {names}"))
    }
}

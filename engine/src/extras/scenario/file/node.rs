//! TOML values that know their key and line, so that a wrong one can say so.

use std::fmt::Display;
use std::ops::{Range, RangeInclusive};
use std::path::PathBuf;

use toml::Spanned;
use toml::de::DeValue;

use crate::Tile;
use crate::extras::scenario::error::{Origin, Result, ScenarioError, quoted};
use crate::extras::scenario::source::Source;

#[derive(Clone, Copy)]
pub(super) struct Node<'a> {
    source: &'a Source,
    pub key: &'static str,
    value: &'a Spanned<DeValue<'a>>,
}

impl<'a> Node<'a> {
    pub fn root(source: &'a Source, value: &'a Spanned<DeValue<'a>>) -> Node<'a> {
        Node { source, key: "scenario", value }
    }

    pub fn origin(self) -> Origin {
        self.source.origin_of(self.value.span().start)
    }

    /// The line of the last of `pieces`, which this value spells out in order.
    pub fn origin_of_piece<'p>(self, pieces: impl Iterator<Item = &'p str>) -> Origin {
        let Range { mut start, end } = self.value.span();
        for piece in pieces {
            start += self.source.text[start..end].find(piece).map_or(0, |found| found + piece.len());
        }
        self.source.origin_of(start)
    }

    pub fn expected(self, what: impl Display) -> ScenarioError {
        let written = self.source.text[self.value.span()].split_whitespace().collect::<Vec<_>>().join(" ");
        self.origin().error(format!("`{}` must be {what}, not {}", self.key, quoted(&written)))
    }

    pub fn text(self) -> Result<&'a str> {
        let text = self.value.get_ref().as_str().ok_or_else(|| self.expected("text in quotes"))?;
        // A name that has lost a letter would be another name.
        match text.contains(char::REPLACEMENT_CHARACTER) {
            true => Err(self
                .origin()
                .error(format!("`{}` has a letter that is not UTF-8: save the file as UTF-8", self.key))),
            false => Ok(text),
        }
    }

    /// Text, or a whole number as text.
    pub fn name(self) -> Result<String> {
        self.integer().map_or_else(|| self.text().map(str::to_owned), |_| Ok(self.spelling().to_owned()))
    }

    /// A path relative to the scenario file.
    pub fn path(self) -> Result<PathBuf> {
        self.text().map(|text| self.source.path_to(text))
    }

    /// The text of a string, or how any other value was written.
    fn spelling(self) -> &'a str {
        self.value.get_ref().as_str().map_or_else(|| &self.source.text[self.value.span()], str::trim)
    }

    pub fn choice<T: Clone>(self, choices: &[(&str, T)]) -> Result<T> {
        let found = choices.iter().find(|(word, _)| word.eq_ignore_ascii_case(self.spelling()));
        found.map(|(_, value)| value.clone()).ok_or_else(|| {
            self.expected(format!("one of {}", choices.iter().map(|&(word, _)| word).collect::<Vec<_>>().join(", ")))
        })
    }

    pub fn switch(self) -> Result<bool> {
        self.choice(&[("true", true), ("false", false), ("on", true), ("off", false)])
    }

    fn integer(self) -> Option<i128> {
        match self.value.get_ref() {
            DeValue::Integer(number) => i128::from_str_radix(number.as_str(), number.radix()).ok(),
            _ => self.spelling().strip_suffix(".0").unwrap_or(self.spelling()).parse().ok(),
        }
    }

    pub fn whole<T: TryFrom<i128> + PartialOrd + Display>(self, range: RangeInclusive<T>) -> Result<T> {
        let number = self.integer().and_then(|number| T::try_from(number).ok()).filter(|number| range.contains(number));
        number.ok_or_else(|| match self.integer() {
            Some(_) => self.expected(format!("a whole number from {} to {}", range.start(), range.end())),
            None => self.expected("a whole number"),
        })
    }

    pub fn number(self) -> Result<f64> {
        let text = self.value.get_ref().as_float().map_or(self.spelling(), |number| number.as_str());
        text.parse().map_err(|_| self.expected("a number"))
    }

    pub fn is_list(self) -> bool {
        self.value.get_ref().is_array()
    }

    pub fn list<T>(self, read: impl FnMut(Node<'a>) -> Result<T>) -> Result<Vec<T>> {
        let items = self.value.get_ref().as_array().ok_or_else(|| self.expected("a list"))?;
        items.iter().map(|value| Node { value, ..self }).map(read).collect()
    }

    /// The entries of a table whose keys are the user's own names.
    pub fn named<T>(self, read: impl Fn(Node<'a>) -> Result<T>) -> Result<Vec<(String, T)>> {
        let table = self.value.get_ref().as_table().ok_or_else(|| self.expected("a table of { name = value }"))?;
        table.iter().map(|(name, value)| Ok((name.get_ref().to_string(), read(Node { value, ..self })?))).collect()
    }

    /// A list of whole numbers, or else nothing.
    pub fn coordinates(self) -> Option<Vec<i32>> {
        let items = self.value.get_ref().as_array()?;
        items.iter().map(|value| Node { value, ..self }.integer()?.try_into().ok()).collect()
    }

    pub fn tile(self) -> Result<Tile> {
        match self.coordinates().as_deref() {
            Some(&[x, y]) => Ok(Tile::new(x, y, 0)),
            Some(&[x, y, z]) => Ok(Tile::new(x, y, z)),
            _ => Err(self.expected("a tile, [x, y] or [x, y, z]")),
        }
    }

    /// The entries of a table that may hold only `keys`. Letter case and `-` for `_` do not matter.
    pub fn table(self, keys: &[&'static str]) -> Result<Table<'a>> {
        let table = self.value.get_ref().as_table();
        let table = table.ok_or_else(|| self.expected(format!("a table of {{ {} }}", keys.join(", "))))?;
        let mut entries: Vec<Node<'a>> = Vec::new();
        for (written, value) in table {
            let refuse = |cause: String| self.source.origin_of(written.span().start).error(cause);
            let name = written.get_ref().to_ascii_lowercase().replace('-', "_");
            let Some(&key) = keys.iter().find(|&&key| key == name) else {
                let name = quoted(written.get_ref());
                return Err(refuse(format!("unknown key {name}: the keys of `{}` are {}", self.key, keys.join(", "))));
            };
            if entries.iter().any(|entry| entry.key == key) {
                return Err(refuse(format!("`{key}` is given twice")));
            }
            entries.push(Node { source: self.source, key, value });
        }
        Ok(Table { node: self, entries })
    }
}

pub(super) struct Table<'a> {
    node: Node<'a>,
    pub entries: Vec<Node<'a>>,
}

impl<'a> Table<'a> {
    fn get(&self, key: &str) -> Option<Node<'a>> {
        self.entries.iter().find(|entry| entry.key == key).copied()
    }

    pub fn required(&self, key: &str) -> Result<Node<'a>> {
        self.get(key).ok_or_else(|| self.node.origin().error(format!("this `{}` needs `{key}`", self.node.key)))
    }

    pub fn optional<T>(&self, key: &str, read: impl FnOnce(Node<'a>) -> Result<T>) -> Result<Option<T>> {
        self.get(key).map(read).transpose()
    }

    /// A list that is empty if its key is missing.
    pub fn list<T>(&self, key: &str, read: impl FnMut(Node<'a>) -> Result<T>) -> Result<Vec<T>> {
        Ok(self.optional(key, |node| node.list(read))?.unwrap_or_default())
    }

    /// Refuses a table that holds more than one of `keys`.
    pub fn at_most_one_of(&self, keys: &[&str]) -> Result<()> {
        match keys.iter().filter_map(|key| self.get(key)).collect::<Vec<_>>()[..] {
            [a, b, ..] => Err(b.origin().error(format!("give either `{}` or `{}`, not both", a.key, b.key))),
            _ => Ok(()),
        }
    }
}

//! JSON that is taken apart only where a reader looks, so that the rest costs no memory and may be anything.
//!
//! The lexer is not serde_json's. That crate makes numbers comparable with its values, which stops lines such as
//! `x == y.into()` from compiling in every game that depends on it.

use std::borrow::Cow;

use hifijson::str::{Lex as _, LexAlloc as _};
use hifijson::token::Lex as _;
use hifijson::{Error, Expect, SliceLexer};

use crate::extras::scenario::error::{Cause, Result, ScenarioError, quoted};
use crate::extras::scenario::source::Source;

/// Readers recurse into values.
const MAX_DEPTH: usize = 128;

/// A value as it is written: a slice of the source's text.
#[derive(Clone, Copy)]
pub struct Json<'a> {
    pub source: &'a Source,
    pub text: &'a str,
}

pub struct JsonObject<'a> {
    pub json: Json<'a>,
    /// Without those that are `null`.
    pub members: Vec<(Cow<'a, str>, Json<'a>)>,
}

impl<'a> Json<'a> {
    pub fn root(source: &'a Source) -> Json<'a> {
        Json { source, text: source.text.trim() }
    }

    /// Where it begins in the source's text.
    pub fn offset(self) -> usize {
        self.text.as_ptr().addr() - self.source.text.as_ptr().addr()
    }

    pub fn error(self, cause: impl Into<Cause>) -> ScenarioError {
        self.source.origin_of(self.offset()).error(cause)
    }

    fn expected(self, what: &str) -> ScenarioError {
        self.error(format!("expected {what}, not {}", quoted(self.text)))
    }

    pub fn is_object(self) -> bool {
        self.text.starts_with('{')
    }

    pub fn is_list(self) -> bool {
        self.text.starts_with('[')
    }

    pub fn object(self) -> Result<JsonObject<'a>> {
        let mut members = Vec::new();
        self.for_each(*b"{}", "an object", |next, lexer| {
            lexer.expect(|_| Some(next), b'"').ok_or(Expect::String)?;
            let key = lexer.str_string()?;
            lexer.expect(SliceLexer::ws_peek, b':').ok_or(Expect::Colon)?;
            members.extend(Some((key, self.take(lexer)?)).filter(|(_, value)| value.text != "null"));
            Ok(())
        })?;
        Ok(JsonObject { json: self, members })
    }

    pub fn items(self) -> Result<Vec<Json<'a>>> {
        let mut items = Vec::new();
        self.for_each(*b"[]", "a list", |_, lexer| self.take(lexer).map(|item| items.push(item)))?;
        Ok(items)
    }

    /// What a list has between its brackets. If it holds numbers, that is CSV.
    pub fn csv(self) -> Result<&'a str> {
        self.text.strip_prefix('[').and_then(|text| text.strip_suffix(']')).ok_or_else(|| self.expected("a list"))
    }

    /// The content of a string, or how any other value is written.
    pub fn spelling(self) -> Result<Cow<'a, str>> {
        match self.text.starts_with('"') {
            true => self.lex(|lexer| Ok(lexer.discarded().str_string()?)),
            false => Ok(self.text.into()),
        }
    }

    /// Scripts also write a whole number as `5.0`, or in quotes.
    pub fn whole<T: TryFrom<i64>>(self) -> Result<T> {
        let text = self.text.trim_ascii().trim_matches('"');
        let number = text.strip_suffix(".0").unwrap_or(text).parse::<i64>().ok();
        number.and_then(|number| number.try_into().ok()).ok_or_else(|| self.expected("a whole number that fits"))
    }

    fn lex<T>(self, read: impl FnOnce(&mut SliceLexer<'a>) -> Result<T, Error>) -> Result<T> {
        let mut lexer = SliceLexer::new(self.text.as_bytes());
        lexer.exactly_one(SliceLexer::ws_peek, |_, lexer| read(lexer)).map_err(|error| {
            self.source.origin_of(self.offset() + self.position(&lexer)).error(format!("not valid JSON: {error}"))
        })
    }

    fn for_each(
        self,
        [open, close]: [u8; 2],
        what: &str,
        read: impl FnMut(u8, &mut SliceLexer<'a>) -> Result<(), Error>,
    ) -> Result<()> {
        match self.text.bytes().next() == Some(open) {
            true => self.lex(|lexer| lexer.discarded().seq(close, SliceLexer::ws_peek, read)),
            false => Err(self.expected(what)),
        }
    }

    fn position(self, lexer: &SliceLexer<'_>) -> usize {
        self.text.len() - lexer.as_slice().len()
    }

    /// The value at which `lexer` stands in this one.
    fn take(self, lexer: &mut SliceLexer<'_>) -> Result<Json<'a>, Error> {
        lexer.eat_whitespace();
        let start = self.position(lexer);
        skip(lexer, MAX_DEPTH)?;
        Ok(Json { text: &self.text[start..self.position(lexer)], ..self })
    }
}

/// As `hifijson::ignore::parse`, which has no bound on depth.
fn skip(lexer: &mut SliceLexer<'_>, depth: usize) -> Result<(), Error> {
    let depth = depth.checked_sub(1).ok_or(Error::Depth)?;
    match lexer.ws_peek().ok_or(Expect::Value)? {
        b'[' => lexer.discarded().seq(b']', SliceLexer::ws_peek, |_, lexer| skip(lexer, depth)),
        b'{' => lexer.discarded().seq(b'}', SliceLexer::ws_peek, |next, lexer| {
            lexer.expect(|_| Some(next), b'"').ok_or(Expect::String)?;
            lexer.str_ignore()?;
            lexer.expect(SliceLexer::ws_peek, b':').ok_or(Expect::Colon)?;
            skip(lexer, depth)
        }),
        next => hifijson::ignore::parse(next, lexer),
    }
}

impl<'a> JsonObject<'a> {
    pub fn get(&self, key: &str) -> Option<Json<'a>> {
        self.members.iter().find(|(name, _)| name == key).map(|&(_, value)| value)
    }

    pub fn required(&self, key: &str) -> Result<Json<'a>> {
        self.get(key).ok_or_else(|| self.json.error(format!("this object has no `{key}`")))
    }

    pub fn text(&self, key: &str) -> Result<Option<String>> {
        self.get(key).map(|value| value.spelling().map(String::from)).transpose()
    }

    pub fn whole<T: TryFrom<i64>>(&self, key: &str) -> Result<Option<T>> {
        self.get(key).map(Json::whole).transpose()
    }

    /// The objects of a list, which is empty if its key is missing.
    pub fn objects(&self, key: &str) -> Result<Vec<JsonObject<'a>>> {
        self.get(key).map_or(Ok(Vec::new()), Json::items)?.into_iter().map(Json::object).collect()
    }
}

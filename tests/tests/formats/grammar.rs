//! Parses the blocks of `docs/formats.md`, in the notation that the page explains.

use std::collections::BTreeMap;

pub type Word = &'static str;

pub struct Grammar {
    pub rules: BTreeMap<Word, Type>,
    /// Where each type stands, such as `Knots.plans[].agent`.
    pub places: Vec<String>,
}

pub struct Type {
    /// An index into [`Grammar::places`].
    pub place: usize,
    pub shape: Shape,
}

pub enum Shape {
    Bool,
    /// Unsigned and little-endian, in so many bytes.
    Fixed(usize),
    SignedByte,
    /// LEB128 of at most so many bits.
    Unsigned(u32),
    Zigzag(u32),
    Text(Word),
    Rule(Word),
    Group(Vec<Field>),
    List(Box<Type>),
    Array(Box<Type>, Term),
    Option(Box<Type>),
    Choice(BTreeMap<i128, (Word, Type)>),
}

pub enum Field {
    Named(Word, Type),
    If(Test, Vec<Field>, Vec<Field>),
}

pub enum Test {
    AtLeast(Term, Term),
    Equal(Term, Term),
    IsVariant(Word, Word),
}

pub enum Term {
    Number(i128),
    Field(Word),
    Count(Word),
    Chunks(Word),
    Seen(Word),
}

impl Grammar {
    pub fn parse(page: &'static str) -> Grammar {
        let mut grammar = Grammar { rules: BTreeMap::new(), places: Vec::new() };
        for block in page.split("```text").skip(1).map(|rest| rest.split_once("```").unwrap().0) {
            // A rule goes on while its lines are indented.
            let mut rules: Vec<Vec<Word>> = Vec::new();
            for line in block.lines().filter(|line| !line.is_empty()) {
                if !line.starts_with(' ') {
                    rules.push(Vec::new());
                }
                rules.last_mut().unwrap().extend(words(line));
            }
            for rule in &rules {
                let mut parser = Parser { rest: rule, places: &mut grammar.places };
                let name = parser.next();
                parser.expect("=");
                let layout = parser.layout(name);
                assert!(parser.rest.is_empty(), "{name} ends before {:?}", parser.rest);
                assert!(grammar.rules.insert(name, layout).is_none(), "{name} has two rules");
            }
        }
        grammar
    }
}

/// Names, numbers and texts, and each other sign by itself.
fn words(mut line: &'static str) -> impl Iterator<Item = Word> {
    std::iter::from_fn(move || {
        line = line.trim_start();
        let len = line.find(|letter: char| !letter.is_alphanumeric() && !"_.\"".contains(letter));
        let word;
        (word, line) = line.split_at_checked(len.unwrap_or(line.len()).max(1))?;
        Some(word)
    })
}

struct Parser<'a> {
    rest: &'a [Word],
    places: &'a mut Vec<String>,
}

impl Parser<'_> {
    fn next(&mut self) -> Word {
        self.rest.split_off_first().expect("a rule ends early")
    }

    fn eat(&mut self, word: Word) -> bool {
        self.rest.strip_prefix(&[word]).map(|rest| self.rest = rest).is_some()
    }

    fn expect(&mut self, word: Word) {
        assert!(self.eat(word), "`{word}` should come before {:?}", self.rest);
    }

    fn at(&mut self, place: &str, shape: Shape) -> Type {
        self.places.push(place.to_owned());
        Type { place: self.places.len() - 1, shape }
    }

    fn has_field(&self) -> bool {
        matches!(self.rest, ["if", ..] | [_, ":", ..])
    }

    /// Fields, or else one type.
    fn layout(&mut self, place: &str) -> Type {
        if !self.has_field() {
            return self.suffixed(place);
        }
        let fields = self.fields(place);
        self.at(place, Shape::Group(fields))
    }

    fn fields(&mut self, place: &str) -> Vec<Field> {
        std::iter::from_fn(|| self.has_field().then(|| self.field(place))).collect()
    }

    /// There are none without an opening bracket.
    fn bracketed_fields(&mut self, place: &str) -> Vec<Field> {
        if !self.eat("(") {
            return Vec::new();
        }
        let fields = self.fields(place);
        self.expect(")");
        fields
    }

    fn field(&mut self, place: &str) -> Field {
        if self.eat("if") {
            let (test, then) = (self.test(), self.bracketed_fields(place));
            return Field::If(test, then, if self.eat("else") { self.bracketed_fields(place) } else { Vec::new() });
        }
        let name = self.next();
        self.expect(":");
        Field::Named(name, self.suffixed(&format!("{place}.{name}")))
    }

    /// A type with any number of `?` and `*n`.
    fn suffixed(&mut self, place: &str) -> Type {
        let mut whole = self.plain(place);
        loop {
            let shape = if self.eat("?") {
                Shape::Option(Box::new(whole))
            } else if self.eat("*") {
                Shape::Array(Box::new(whole), self.term())
            } else {
                return whole;
            };
            whole = self.at(place, shape);
        }
    }

    fn plain(&mut self, place: &str) -> Type {
        let bits = |word: Word| word.trim_start_matches(char::is_alphabetic).parse::<u32>().unwrap();
        let shape = match self.next() {
            "bool" => Shape::Bool,
            "i8" => Shape::SignedByte,
            word @ ("u8" | "le16" | "le32" | "le64") => Shape::Fixed(bits(word) as usize / 8),
            word @ ("u16" | "u32" | "u64") => Shape::Unsigned(bits(word)),
            word @ ("i16" | "i32" | "i64") => Shape::Zigzag(bits(word)),
            "(" => {
                let fields = self.fields(place);
                self.expect(")");
                Shape::Group(fields)
            }
            "[" => {
                let item = self.layout(&format!("{place}[]"));
                self.expect("]");
                Shape::List(Box::new(item))
            }
            "{" => self.choice(place),
            word if word.starts_with('"') => Shape::Text(word.trim_matches('"')),
            word => Shape::Rule(word),
        };
        self.at(place, shape)
    }

    fn choice(&mut self, place: &str) -> Shape {
        let (mut variants, mut number) = (BTreeMap::new(), 0);
        loop {
            if let [given, "=", rest @ ..] = self.rest {
                (number, self.rest) = (given.parse().unwrap(), rest);
            }
            let name = self.next();
            let place = format!("{place}.{name}");
            let fields = self.bracketed_fields(&place);
            variants.insert(number, (name, self.at(&place, Shape::Group(fields))));
            number += 1;
            if !self.eat(",") {
                self.expect("}");
                return Shape::Choice(variants);
            }
        }
    }

    fn test(&mut self) -> Test {
        let (left, is_at_least) = (self.term(), self.eat(">"));
        self.expect("=");
        match (left, self.term()) {
            (left, right) if is_at_least => Test::AtLeast(left, right),
            (Term::Field(path), Term::Field(variant)) => Test::IsVariant(path, variant),
            (left, right) => Test::Equal(left, right),
        }
    }

    fn term(&mut self) -> Term {
        let function = match self.next() {
            "count" => Term::Count,
            "chunks" => Term::Chunks,
            "seen" => Term::Seen,
            word => return word.parse().map_or(Term::Field(word), Term::Number),
        };
        self.expect("(");
        let argument = self.next();
        self.expect(")");
        function(argument)
    }
}

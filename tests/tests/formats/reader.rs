//! Reads bytes by a grammar. It knows nothing of the engine.

use std::collections::{BTreeMap, BTreeSet};

use crate::grammar::{Field, Grammar, Shape, Term, Test, Type, Word};
use crate::value::Value;

/// Remembers which types of the grammar it has met.
pub struct Reader {
    grammar: Grammar,
    is_reached: Vec<bool>,
}

impl Reader {
    pub fn new(grammar: Grammar) -> Reader {
        Reader { is_reached: vec![false; grammar.places.len()], grammar }
    }

    /// Takes one `rule` off the front of `bytes`. The rule can name the `outer` fields.
    pub fn take(&mut self, rule: Word, bytes: &mut &[u8], outer: &[(Word, Value)]) -> Value {
        let Reader { grammar, is_reached } = self;
        let mut pass = Pass { grammar, is_reached, bytes, fields: outer.to_vec(), seen: BTreeMap::new(), place: 0 };
        let value = pass.rule(rule);
        *bytes = pass.bytes;
        value
    }

    /// The same for a rule that must use up the bytes.
    pub fn read(&mut self, rule: Word, mut bytes: &[u8], outer: &[(Word, Value)]) -> Value {
        let value = self.take(rule, &mut bytes, outer);
        assert!(bytes.is_empty(), "{} bytes are left after a {rule}", bytes.len());
        value
    }

    /// The rules, fields, variants and items that no bytes have held yet.
    pub fn unreached(&self) -> BTreeSet<&str> {
        let places = self.grammar.places.iter().zip(&self.is_reached);
        places.filter(|(_, is_reached)| !**is_reached).map(|(place, _)| place.as_str()).collect()
    }
}

struct Pass<'a, 'b> {
    grammar: &'a Grammar,
    is_reached: &'a mut [bool],
    bytes: &'b [u8],
    /// Those of all open groups, the latest last.
    fields: Vec<(Word, Value)>,
    seen: BTreeMap<Word, i128>,
    /// That of the latest type, to be blamed.
    place: usize,
}

impl<'b> Pass<'_, 'b> {
    fn fail(&self, complaint: &str) -> ! {
        panic!("{}: {complaint}, {} bytes from the end", self.grammar.places[self.place], self.bytes.len())
    }

    fn rule(&mut self, name: Word) -> Value {
        let value = self.value(self.grammar.rules.get(name).unwrap_or_else(|| self.fail("no such rule")));
        *self.seen.entry(name).or_default() += 1;
        value
    }

    fn value(&mut self, Type { place, shape }: &Type) -> Value {
        (self.place, self.is_reached[*place]) = (*place, true);
        match shape {
            Shape::Bool => Value::Bool(self.flag()),
            Shape::Fixed(width) => {
                Value::Number(self.slice(*width).iter().rfold(0, |sum, &byte| sum << 8 | i128::from(byte)))
            }
            Shape::SignedByte => Value::Number(self.slice(1)[0].cast_signed().into()),
            Shape::Unsigned(bits) => Value::Number(self.leb128(*bits)),
            Shape::Zigzag(bits) => {
                let number = self.leb128(*bits);
                Value::Number((number >> 1) ^ -(number & 1))
            }
            Shape::Text(text) if self.slice(text.len()) == text.as_bytes() => Value::Bytes(text.as_bytes().into()),
            Shape::Text(_) => self.fail("another text"),
            Shape::Rule(name) => self.rule(name),
            Shape::Group(fields) => {
                let start = self.fields.len();
                self.add_fields(fields);
                Value::Group(self.fields.split_off(start))
            }
            Shape::List(item) => {
                let count = self.leb128(64);
                self.repeat(item, count as usize)
            }
            Shape::Array(item, count) => self.repeat(item, self.term(count) as usize),
            Shape::Option(item) if self.flag() => self.value(item),
            Shape::Option(_) => Value::Absent,
            Shape::Choice(variants) => {
                let (name, fields) = variants.get(&self.leb128(32)).unwrap_or_else(|| self.fail("no such variant"));
                Value::Variant(name, Box::new(self.value(fields)))
            }
        }
    }

    fn add_fields(&mut self, fields: &[Field]) {
        for field in fields {
            match field {
                Field::Named(name, kind) => {
                    let value = self.value(kind);
                    self.fields.push((name, value));
                }
                Field::If(test, then, otherwise) => self.add_fields(if self.holds(test) { then } else { otherwise }),
            }
        }
    }

    fn repeat(&mut self, item: &Type, count: usize) -> Value {
        let Shape::Fixed(width) = item.shape else {
            return Value::List((0..count).map(|_| self.value(item)).collect());
        };
        self.is_reached[item.place] |= count > 0;
        Value::Bytes(self.slice(count.saturating_mul(width)).to_vec())
    }

    fn slice(&mut self, len: usize) -> &'b [u8] {
        self.bytes.split_off(..len).unwrap_or_else(|| self.fail("too few bytes"))
    }

    fn flag(&mut self) -> bool {
        match self.slice(1) {
            [0] => false,
            [1] => true,
            _ => self.fail("neither 0 nor 1"),
        }
    }

    fn leb128(&mut self, bits: u32) -> i128 {
        let mut number = 0;
        for shift in (0..bits).step_by(7) {
            let byte = self.slice(1)[0];
            number |= i128::from(byte & 127) << shift;
            if byte < 128 && number >> bits == 0 {
                return number;
            }
        }
        self.fail("too large a number")
    }

    fn holds(&self, test: &Test) -> bool {
        match test {
            Test::AtLeast(left, right) => self.term(left) >= self.term(right),
            Test::Equal(left, right) => self.term(left) == self.term(right),
            Test::IsVariant(path, name) => self.find(path)[0].variant() == *name,
        }
    }

    fn term(&self, term: &Term) -> i128 {
        match *term {
            Term::Number(number) => number,
            Term::Field(path) => self.find(path)[0].number(),
            Term::Count(path) => {
                self.find(path).iter().filter(|item| !matches!(item, Value::Absent | Value::Bool(false))).count()
                    as i128
            }
            Term::Chunks(path) => self.chunks(self.find(path)[0]),
            Term::Seen(rule) => self.seen.get(rule).copied().unwrap_or(0),
        }
    }

    /// The values at a path. A list stands for its items.
    fn find(&self, path: Word) -> Vec<&Value> {
        fn spread(value: &Value) -> &[Value] {
            if let Value::List(items) = value { items } else { std::slice::from_ref(value) }
        }
        let mut names = path.split('.');
        let first = names.next().unwrap();
        let (_, root) = self.fields.iter().rfind(|field| field.0 == first).unwrap_or_else(|| self.fail("no such name"));
        names.fold(spread(root).iter().collect(), |all, name| all.iter().flat_map(|it| spread(&it[name])).collect())
    }

    fn chunks(&self, area: &Value) -> i128 {
        if area.get("width").is_some() {
            return size_in_chunks(area).iter().product::<u32>().into();
        }
        let Some(swath) = area.get("swath").map(Value::items).filter(|swath| !swath.is_empty()) else {
            let window = area.get("window").unwrap_or(area);
            return ["columns", "rows", "layers"].map(|side| window[side].number::<i128>()).iter().product();
        };
        let grid = self.find("grid")[0];
        let extent = |axis: usize| {
            let along = swath.iter().map(|chunk| chunk_position(grid, chunk.number())[axis]);
            i128::from(along.clone().max().unwrap() - along.min().unwrap() + 1)
        };
        (0..3).map(extent).product()
    }
}

fn size_in_chunks(grid: &Value) -> [u32; 3] {
    let [width, height, layers] = ["width", "height", "layers"].map(|side| grid[side].number::<u32>());
    [width.div_ceil(32), height.div_ceil(32), layers]
}

/// A chunk's column, row and layer.
pub fn chunk_position(grid: &Value, chunk: u32) -> [u32; 3] {
    let [columns, rows, _] = size_in_chunks(grid);
    [chunk % columns, chunk / columns % rows, chunk / columns / rows]
}

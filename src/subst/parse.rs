//! The grammar of `${...}` expressions.

use std::borrow::Cow;

use super::SyntaxError;

const DEEPEST: usize = 32;

#[derive(Debug)]
pub enum Piece<'a> {
    Text(Cow<'a, str>),
    Expression(Expression<'a>),
}

#[derive(Debug)]
pub struct Expression<'a> {
    pub name: &'a str,
    pub operator: Operator,
    pub arguments: Vec<Piece<'a>>,
}

#[derive(Clone, Copy, Debug)]
pub enum Operator {
    Plain,
    Length,
    Default,
    UpperFirst,
    UpperAll,
    LowerFirst,
    LowerAll,
    Substring,
    Trim(Side, Match),
    Replace(Place),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    Start,
    End,
}

#[derive(Clone, Copy, Debug)]
pub enum Place {
    First,
    All,
    At(Side),
}

#[derive(Clone, Copy, Debug)]
pub enum Match {
    Shortest,
    Longest,
}

/// What becomes of `\/`, `\\` and `$$` in an argument.
#[derive(PartialEq, Eq)]
enum Escapes {
    Kept,
    Resolved,
}

/// Longer spellings come before their prefixes.
const OPERATORS: [(&str, Operator); 18] = [
    (":=", Operator::Default),
    (":-", Operator::Default),
    (":?", Operator::Default),
    (":+", Operator::Default),
    ("=", Operator::Default),
    (":", Operator::Substring),
    ("^^", Operator::UpperAll),
    ("^", Operator::UpperFirst),
    (",,", Operator::LowerAll),
    (",", Operator::LowerFirst),
    ("##", Operator::Trim(Side::Start, Match::Longest)),
    ("#", Operator::Trim(Side::Start, Match::Shortest)),
    ("%%", Operator::Trim(Side::End, Match::Longest)),
    ("%", Operator::Trim(Side::End, Match::Shortest)),
    ("//", Operator::Replace(Place::All)),
    ("/#", Operator::Replace(Place::At(Side::Start))),
    ("/%", Operator::Replace(Place::At(Side::End))),
    ("/", Operator::Replace(Place::First)),
];

pub fn template(text: &str) -> Result<Vec<Piece<'_>>, SyntaxError> {
    let mut cursor = Cursor { rest: text };
    let mut pieces = Vec::new();
    while let Some(dollar) = cursor.rest.find('$') {
        pieces.push(Piece::Text(cursor.take(dollar).into()));
        let start = text.len() - cursor.rest.len();
        if cursor.eat("${") {
            let line = || text[..start].matches('\n').count() + 1;
            pieces.push(cursor.expression(0).map_err(|message| SyntaxError { line: line(), message })?);
        } else {
            pieces.push(Piece::Text(cursor.take(1).into()));
            cursor.eat("$");
        }
    }
    pieces.push(Piece::Text(cursor.rest.into()));
    Ok(pieces)
}

#[derive(Clone, Copy)]
struct Cursor<'a> {
    rest: &'a str,
}

type Parsed<T> = Result<T, &'static str>;

impl<'a> Cursor<'a> {
    fn take(&mut self, bytes: usize) -> &'a str {
        let (taken, rest) = self.rest.split_at(bytes);
        self.rest = rest;
        taken
    }

    fn take_while(&mut self, wanted: impl Fn(char) -> bool) -> &'a str {
        self.take(self.rest.find(|next| !wanted(next)).unwrap_or(self.rest.len()))
    }

    fn eat(&mut self, prefix: &str) -> bool {
        self.rest.strip_prefix(prefix).map(|rest| self.rest = rest).is_some()
    }

    fn name(&mut self) -> Parsed<&'a str> {
        Some(self.take_while(|next| next.is_alphanumeric() || next == '_'))
            .filter(|name| !name.is_empty())
            .ok_or("`${` is not followed by a variable's name")
    }

    /// A name with no operator, the one form that may have spaces around it.
    fn bare_name(&mut self) -> Option<&'a str> {
        let mut ahead = *self;
        ahead.take_while(|next| next.is_ascii_whitespace());
        let name = ahead.name().ok()?;
        ahead.take_while(|next| next.is_ascii_whitespace());
        ahead.eat("}").then(|| {
            *self = ahead;
            name
        })
    }

    /// Parses what follows a `${`, through its closing brace.
    fn expression(&mut self, depth: usize) -> Parsed<Piece<'a>> {
        if depth > DEEPEST {
            return Err("expressions are nested too deeply");
        }
        if let Some(name) = self.bare_name() {
            return Ok(Piece::Expression(Expression { name, operator: Operator::Plain, arguments: Vec::new() }));
        }
        let is_length = self.eat("#");
        let name = self.name()?;
        let operator = if is_length {
            Operator::Length
        } else {
            let known = OPERATORS.iter().find(|(spelling, _)| self.eat(spelling));
            known.ok_or("a variable's name is followed by neither `}` nor an operator such as `:=`")?.1
        };
        let arguments = self.arguments(operator, depth)?;
        if !self.eat("}") {
            return Err("an expression has no closing `}`");
        }
        Ok(Piece::Expression(Expression { name, operator, arguments }))
    }

    fn arguments(&mut self, operator: Operator, depth: usize) -> Parsed<Vec<Piece<'a>>> {
        let mut arguments = Vec::new();
        match operator {
            Operator::Default => {
                while !self.rest.starts_with('}') {
                    arguments.push(self.argument("}", Escapes::Kept, depth)?);
                }
            }
            Operator::Substring => {
                arguments.push(self.argument(":}", Escapes::Kept, depth)?);
                if !self.take_while(|next| next == ':').is_empty() {
                    arguments.push(self.argument("}", Escapes::Kept, depth)?);
                }
            }
            Operator::Trim(..) => arguments.push(self.argument("}", Escapes::Kept, depth)?),
            Operator::Replace(_) => {
                arguments.push(self.argument("/", Escapes::Resolved, depth)?);
                if self.take_while(|next| next == '/').is_empty() {
                    return Err("a replacement needs its second `/`");
                }
                if !self.rest.starts_with('}') {
                    arguments.push(self.argument("}", Escapes::Resolved, depth)?);
                }
            }
            _ => {}
        }
        Ok(arguments)
    }

    /// One nested expression, or one run of text up to any of `stops`.
    fn argument(&mut self, stops: &str, escapes: Escapes, depth: usize) -> Parsed<Piece<'a>> {
        if self.eat("${") {
            return self.expression(depth + 1);
        }
        let mut text = String::new();
        while let Some(next) = self.rest.chars().next()
            && !self.rest.starts_with("${")
        {
            if escapes == Escapes::Resolved && [r"\/", r"\\", "$$"].iter().any(|escape| self.rest.starts_with(escape)) {
                text.push_str(&self.take(2)[1..]);
            } else if stops.contains(next) {
                break;
            } else {
                text.push_str(self.take(next.len_utf8()));
            }
        }
        if text.is_empty() {
            Err("an operator lacks its argument or the closing `}`")
        } else {
            Ok(Piece::Text(text.into()))
        }
    }
}

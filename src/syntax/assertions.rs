//! What each assertion of a test compares, and how strictly.

use std::ops::Range;

use super::{Item, Source};
use crate::filekind::is_among;
use crate::privacy::pattern::Pattern;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Strictness {
    /// Nearly any value passes: it is there, it is true, or it is not one certain value.
    Loose,
    /// A part, a pattern or a bound.
    Partial,
    Exact,
}

#[derive(Clone, Debug)]
pub(crate) struct Assertion<'s> {
    pub rows: Range<usize>,
    pub text: &'s str,
    /// As written. Libraries differ on which is the expected one, and the second may be empty.
    pub operands: [&'s str; 2],
    pub relation: &'s str,
    pub strictness: Strictness,
    pub is_negated: bool,
}

type Comparison<'s> = ([&'s str; 2], &'s str, bool);

/// Those that touch a row for which `is_wanted` holds.
pub(crate) fn assertions<'s>(
    source: &'s Source<'s>,
    is_wanted: impl Fn(Range<usize>) -> bool,
) -> Vec<Assertion<'s>> {
    const KINDS: &str = "call call_expression macro_invocation method_invocation assert_statement if_statement keyed_element";
    let read = |item: Item<'s>| {
        let rows = item.first_row()..item.last_row() + 1;
        let (operands, relation, is_negated) =
            is_wanted(rows.clone()).then(|| comparison(source, item))??;
        let strictness = strictness(relation, operands[1]);
        Some(Assertion {
            rows,
            text: item.child("condition").unwrap_or(item).text(),
            strictness: if is_negated && strictness == Strictness::Exact {
                Strictness::Loose
            } else {
                strictness
            },
            operands,
            relation,
            is_negated,
        })
    };
    let items = source
        .root()
        .subtree()
        .filter(|it| !it.is_leaf() && is_among(it.kind(), KINDS));
    items.filter_map(read).collect()
}

fn comparison<'s>(source: &'s Source<'s>, item: Item<'s>) -> Option<Comparison<'s>> {
    static FAILS: Pattern = Pattern::new(r"^\{\s*[tb]\.(?:Error|Fatal|Fail)");
    static ASSERTS: Pattern = Pattern::new(
        r"^(?:(?:\w+(?:\.|::))?assert\w*|(?:assert|require)\.[\w.]+|t\.(?:is|not|equal|deepEqual))$",
    );
    match item.kind() {
        "assert_statement" => Some(condition(source, &[item.children().nth(1)?])),
        "if_statement" => {
            item.child("consequence")
                .filter(|it| FAILS.is_match(it.text()))?;
            let (operands, relation, is_negated) = condition(source, &[item.child("condition")?]);
            Some((operands, relation, !is_negated))
        }
        // A row of a table of cases.
        "keyed_element" => {
            let (key, value) = (item.child("key")?.text(), item.child("value")?.text());
            (key.starts_with("want") || key.starts_with("expect")).then_some((
                [key, value],
                "==",
                false,
            ))
        }
        _ => {
            let list = item
                .child("arguments")
                .or(item.children().find(|it| it.kind() == "token_tree"))?;
            let callee = source.text[item.bytes().start..list.bytes().start].trim_end_matches('!');
            let mut arguments = arguments(list);
            if callee.starts_with("expect") {
                return expectation(source, item, &arguments);
            }
            ASSERTS.is_match(callee).then_some(())?;
            arguments.retain(|it| text_of(source, it) != "t");
            let name = callee.rsplit(['.', ':']).next()?;
            let relation = name
                .strip_prefix("assert")
                .unwrap_or(name)
                .trim_start_matches('_');
            let lower = relation.to_lowercase();
            if is_among(&lower, "ok true false") || relation.is_empty() {
                let (operands, inner, is_negated) = condition(source, arguments.first()?);
                return Some((operands, inner, is_negated != (lower == "false")));
            }
            let is_unary = ["nil", "none", "null", "empty", "error", "zero"]
                .iter()
                .any(|it| lower.ends_with(it));
            let operand = |at: usize| {
                arguments
                    .get(at)
                    .filter(|_| at == 0 || !is_unary)
                    .map_or("", |it| text_of(source, it))
            };
            let is_negated = lower.contains("not") || lower == "ne";
            Some(([operand(0), operand(1)], relation, is_negated))
        }
    }
}

/// `expect(subject).not.matcher(value)`.
fn expectation<'s>(
    source: &'s Source<'s>,
    call: Item<'s>,
    arguments: &[Vec<Item<'s>>],
) -> Option<Comparison<'s>> {
    let callee = call.child("function")?;
    let mut chain = std::iter::successors(callee.child("object"), |it| it.child("object"));
    let start = chain.find(|it| it.kind() == "call_expression")?;
    let subject = self::arguments(start.child("arguments")?);
    let value = arguments.concat();
    let is_negated = source.text[start.bytes().end..callee.bytes().end].contains(".not");
    Some((
        [text_of(source, subject.first()?), text_of(source, &value)],
        callee.child("property")?.text(),
        is_negated,
    ))
}

/// The items of each argument. In a macro there are several.
fn arguments(list: Item<'_>) -> Vec<Vec<Item<'_>>> {
    let items: Vec<Item<'_>> = list.children().filter(|it| !it.is_comment()).collect();
    let inner = items
        .get(1..items.len().saturating_sub(1))
        .unwrap_or_default();
    inner
        .split(|it| it.kind() == ",")
        .filter(|it| !it.is_empty())
        .map(<[_]>::to_vec)
        .collect()
}

fn text_of<'s>(source: &'s Source<'s>, items: &[Item<'_>]) -> &'s str {
    let ends = items.first().zip(items.last());
    ends.map_or("", |(first, last)| {
        &source.text[first.bytes().start..last.bytes().end]
    })
}

fn condition<'s>(source: &'s Source<'s>, items: &[Item<'s>]) -> Comparison<'s> {
    const OPENED: &str = "parenthesized_expression binary_expression comparison_operator boolean_operator \
                          unary_expression not_operator";
    if let [only] = items
        && is_among(only.kind(), OPENED)
    {
        let inner: Vec<Item<'s>> = only
            .children()
            .filter(|it| !is_among(it.kind(), "( )"))
            .collect();
        return condition(source, &inner);
    }
    let whole = text_of(source, items);
    let find = |operators: &str| {
        items
            .iter()
            .position(|it| it.kind().split(' ').all(|word| is_among(word, operators)))
    };
    if let Some(at) = find("or ||") {
        return ([condition(source, &items[..at]).0[0], ""], "or", false);
    }
    if find("and &&").is_some() {
        return ([whole, ""], "and", false);
    }
    if let [first, rest @ ..] = items
        && is_among(first.kind(), "! not")
    {
        let (operands, relation, is_negated) = condition(source, rest);
        return (operands, relation, !is_negated);
    }
    if let Some(at) = find("== === != !== is not in < <= > >=") {
        let operator = items[at].kind();
        let operands = [
            text_of(source, &items[..at]),
            text_of(source, &items[at + 1..]),
        ];
        let relation = match operator {
            "not in" => "in",
            "is" | "is not" | "===" | "!=" | "!==" => "==",
            _ => operator,
        };
        return (
            operands,
            relation,
            operator.starts_with('!') || operator.contains("not"),
        );
    }
    static PART: Pattern = Pattern::new(
        r"(?i)\.(contains|includes|starts_?with|ends_?with|has(?:prefix|suffix))\(.*\)$",
    );
    match PART.ranges(whole).next() {
        Some(name) => {
            let (object, given) = (
                &whole[..name.start - 1],
                &whole[name.end + 1..whole.len() - 1],
            );
            let operands = given.split_once(", ").filter(|_| object == "strings");
            (
                operands.unwrap_or((object, given)).into(),
                &whole[name],
                false,
            )
        }
        None => ([whole, ""], "", false),
    }
}

fn strictness(relation: &str, value: &str) -> Strictness {
    static LOOSE: Pattern = Pattern::new(
        r"(?i)^(?:or|and|)$|defined$|truthy|falsy|instance|type|called$|throw$|^error$",
    );
    static PARTIAL: Pattern = Pattern::new(
        r"(?i)^[<>]|^(?:not)?in$|contain|include|starts|ends|prefix|suffix|regex|match(?:es|object)?$|greater|less|close|almost|delta|property",
    );
    static ANYTHING: Pattern = Pattern::new(r"^(?:expect\.any|(?:mock\.)?ANY$)");
    let is_loose = LOOSE.is_match(relation) && relation != "toBeUndefined";
    match () {
        () if (is_loose && (value.is_empty() || !relation.ends_with("Throw")))
            || ANYTHING.is_match(value) =>
        {
            Strictness::Loose
        }
        () if PARTIAL.is_match(relation)
            || value.starts_with("expect.")
            || value.starts_with('/') =>
        {
            Strictness::Partial
        }
        () => Strictness::Exact,
    }
}

use std::collections::HashSet;

use super::*;
use crate::filekind;
use crate::syntax::{Idioms, Run, Source, outline};

#[test]
fn every_row_is_complete() {
    for row in LANGUAGES {
        let (name, path) = (row.name, format!("a.{}", row.extensions[0]));
        assert!(filekind::is_source(&path), "filekind lacks {path}");
        let source = Source::parse(&path, row.sample).unwrap();
        assert!(std::ptr::eq(source.language, row), "{path} is taken");
        assert!(!source.root().has_error(), "{name}'s sample is unsound");
        assert_eq!(Run::all(&source).len(), 1, "{name} finds no comment");

        let declared = outline(row, &row.parse(row.sample).unwrap(), row.sample);
        assert!(declared.iter().any(|it| it.name == "f"), "{name} has no f");
        let starts = [row.prints, row.writes, row.probes].concat();
        let mut statements =
            (source.root().subtree()).filter(|it| row.blocks.contains(&it.parent_kind()));
        let prints = statements.any(|it| starts.iter().any(|start| it.text().starts_with(start)));
        assert!(prints, "{name} finds no print in a block");

        tree_sitter::Query::new(&row.grammar(), &row.highlight_query()).expect(name);
        assert!(!row.public.is_some_and(|public| public.is_match("")));
        for &(topic, _) in row.idioms {
            let idioms = Idioms::new("(?x){}", vec![topic].leak());
            assert!(!idioms.is_match(""), "{name}'s {topic:?} match anything");
        }
    }
}

#[test]
fn every_kind_in_a_row_is_in_its_grammar_or_in_that_of_a_row_built_on_it() {
    for row in LANGUAGES {
        let kin = LANGUAGES.iter().filter(|it| it.sample == row.sample);
        let grammars: Vec<_> = kin.map(Language::grammar).collect();
        let known: HashSet<&str> = (grammars.iter())
            .flat_map(|it| {
                (0..it.node_kind_count()).filter_map(|id| it.node_kind_for_id(id as u16))
            })
            .collect();
        let lists = [
            row.attributes,
            row.void_bodies,
            row.comma_lists,
            row.single_tokens,
        ];
        let declared = row.declarations.iter().map(|form| form.kinds_and_paths().0);
        let lists = declared.chain(lists).chain(row.comments.iter().copied());
        for kind in lists.flat_map(str::split_whitespace) {
            assert!(known.contains(kind), "{} has no {kind}", row.name);
        }
    }
}

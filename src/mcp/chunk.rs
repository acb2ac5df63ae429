//! Cuts text into *chunks*: overlapping runs of whole lines, each small enough to ask about.

use serde::Serialize;

use crate::jev::estimate_tokens;

const OVERLAP_LINES: usize = 5;
const RANKING_LINES: usize = 60;
/// Also the length past which a single line is cut, since it fits no chunk whole.
pub const RANKING_CHARS: usize = 6_000;
/// Leaves room for the longest claim.
const EVIDENCE_TOKENS: usize = 24_000;

/// 1-based and inclusive.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct Lines {
    pub start_line: usize,
    pub end_line: usize,
}

#[derive(Debug, PartialEq)]
pub struct Chunk<'a> {
    pub text: &'a str,
    pub lines: Lines,
}

/// Chunks small enough that the best one is worth reading whole.
pub fn for_ranking(text: &str) -> Vec<Chunk<'_>> {
    let pieces = pieces(text, 1, |piece| piece.chars().count());
    pack(text, &pieces, RANKING_LINES, RANKING_CHARS)
}

/// Chunks as large as a request allows. `text` starts at `first_line` of its source.
pub fn for_evidence(text: &str, first_line: usize) -> Vec<Chunk<'_>> {
    let pieces = pieces(text, first_line, |piece| estimate_tokens(piece) as usize);
    pack(text, &pieces, usize::MAX, EVIDENCE_TOKENS)
}

/// A line, or part of an overlong one.
struct Piece {
    line: usize,
    start: usize,
    end: usize,
    size: usize,
}

fn pieces(text: &str, first_line: usize, size_of: impl Fn(&str) -> usize) -> Vec<Piece> {
    let mut pieces = Vec::new();
    let mut start = 0;
    for (line, mut rest) in (first_line..).zip(text.split_inclusive('\n')) {
        while !rest.is_empty() {
            let cut = rest.char_indices().nth(RANKING_CHARS);
            let piece;
            (piece, rest) = rest.split_at(cut.map_or(rest.len(), |(at, _)| at));
            let (end, size) = (start + piece.len(), size_of(piece));
            pieces.push(Piece {
                line,
                start,
                end,
                size,
            });
            start = end;
        }
    }
    pieces
}

fn pack<'a>(text: &'a str, pieces: &[Piece], max_lines: usize, max_size: usize) -> Vec<Chunk<'a>> {
    let chunk = |run: &[Piece]| {
        let (first, last) = (run.first()?, run.last()?);
        Some(Chunk {
            text: &text[first.start..last.end],
            lines: Lines {
                start_line: first.line,
                end_line: last.line,
            },
        })
    };
    let size_of = |run: &[Piece]| run.iter().map(|piece| piece.size).sum::<usize>();
    let mut chunks = Vec::new();
    let (mut first, mut size) = (0, 0);
    for (next, piece) in pieces.iter().enumerate() {
        if next - first == max_lines || size + piece.size > max_size {
            chunks.extend(chunk(&pieces[first..next]));
            // Long lines get less overlap, or they would be sent several times over.
            first = next - OVERLAP_LINES.min(next - first);
            let room = (max_size / 4).min(max_size.saturating_sub(piece.size));
            while size_of(&pieces[first..next]) > room {
                first += 1;
            }
            size = size_of(&pieces[first..next]);
        }
        size += piece.size;
    }
    chunks.extend(chunk(&pieces[first..]));
    chunks
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn ranges(text: &str) -> Vec<(usize, usize)> {
        let lines = for_ranking(text).into_iter().map(|chunk| chunk.lines);
        lines.map(|l| (l.start_line, l.end_line)).collect()
    }

    #[test]
    fn chunks_have_sixty_lines_and_share_five() {
        assert_eq!(ranges(""), []);
        assert_eq!(ranges("no final newline"), [(1, 1)]);
        assert_eq!(ranges(&"x\n".repeat(60)), [(1, 60)]);
        assert_eq!(ranges(&"x\n".repeat(130)), [(1, 60), (56, 115), (111, 130)]);
    }

    #[test]
    fn long_lines_make_shorter_chunks_and_only_an_overlong_line_is_cut() {
        let line = "я".repeat(2_500) + "\n";
        assert_eq!(ranges(&line.repeat(5)), [(1, 2), (3, 4), (5, 5)]);
        assert_eq!(ranges(&"🙂".repeat(13_000)), [(1, 1); 3]);
    }

    proptest! {
        #![proptest_config(crate::seeded(32))]

        #[test]
        fn chunks_cover_the_text_within_their_limits(
            lengths in prop::collection::vec(prop_oneof![20 => 0..80usize, 1 => 0..14_000usize], 1..200),
        ) {
            let text: String = lengths.iter().map(|n| "🙂".repeat(*n) + "\n").collect();
            let (ranking, evidence) = (for_ranking(&text), for_evidence(&text, 1));
            prop_assert!(ranking.iter().all(|c| c.text.chars().count() <= RANKING_CHARS));
            prop_assert!(evidence.iter().all(|c| estimate_tokens(c.text) <= EVIDENCE_TOKENS as u64));
            for chunks in [ranking, evidence] {
                let mut covered = 0;
                for chunk in chunks {
                    let start = chunk.text.as_ptr() as usize - text.as_ptr() as usize;
                    prop_assert!(start <= covered && start + chunk.text.len() > covered);
                    covered = start + chunk.text.len();
                    let start_line = text[..start].matches('\n').count() + 1;
                    let end_line = start_line + chunk.text.lines().count() - 1;
                    prop_assert_eq!(chunk.lines, Lines { start_line, end_line });
                }
                prop_assert_eq!(covered, text.len());
            }
        }
    }
}

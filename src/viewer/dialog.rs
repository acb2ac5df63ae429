//! What stands before the panes and takes the keys: the help, a question, a note or a search.

use ratatui::Frame;
use ratatui::crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
use ratatui::layout::{Constraint, Rect};
use ratatui::style::{Style, Stylize};
use ratatui::text::{Line, Span};
use ratatui::widgets::{Block, Clear, Padding, Paragraph};
use ratatui_textarea::{CursorMove, TextArea, WrapMode};
use regex::RegexBuilder;

use super::app::App;
use super::converse::Draft;
use super::job::{Job, Outcome};
use super::keys::KEYS;
use super::page::Page;
use super::paint::Painter;
use super::row::Row;
use super::theme::{KEY, MUTED, pane};
use crate::text::{is_unprintable, one_line};

const MAX_WIDTH: u16 = 120;
const NOTE_HEIGHT: u16 = 6;
const HELP_COLUMN: usize = 52;

pub enum Dialog {
    /// With no job, any key closes it.
    Page {
        title: String,
        answers: String,
        page: Box<Page>,
        job: Option<Job>,
    },
    Note(Box<TextArea<'static>>, Draft),
    Search(Box<TextArea<'static>>),
}

impl From<Dialog> for Outcome {
    fn from(dialog: Dialog) -> Self {
        Self {
            dialog: Some(dialog),
            ..Self::default()
        }
    }
}

fn editor(text: &str) -> Box<TextArea<'static>> {
    let mut editor = TextArea::default();
    editor.set_cursor_line_style(Style::new());
    editor.insert_str(typed(text));
    editor.move_cursor(CursorMove::End);
    Box::new(editor)
}

/// A terminal pastes a line's end as a carriage return.
fn typed(text: &str) -> String {
    let text = text
        .replace("\r\n", "\n")
        .replace('\r', "\n")
        .replace('\t', " ");
    text.replace(|c| c != '\n' && is_unprintable(c), "")
}

impl Dialog {
    pub fn help(width: u16) -> Self {
        let columns = if usize::from(width) >= 2 * HELP_COLUMN + 4 {
            2
        } else {
            1
        };
        let height = KEYS.len().div_ceil(columns);
        let cell = |at: usize| {
            let (keys, help) = KEYS.get(at).copied().unwrap_or_default();
            [
                Span::styled(format!("{keys:<10}"), KEY),
                Span::raw(format!("{help:<0$}", HELP_COLUMN - 10)),
            ]
        };
        let row = |at| {
            Row::spans(
                Span::default(),
                (0..columns)
                    .flat_map(|nth| cell(nth * height + at))
                    .collect(),
            )
        };
        Self::page(
            "Keys".into(),
            " any key closes this ".into(),
            (0..height).map(row).collect(),
            None,
        )
    }

    /// `verb` says what `y` does.
    pub fn confirm(question: String, verb: &str, rows: Vec<Row>, job: Job) -> Self {
        Self::page(
            question,
            format!(" y {verb}, any other key cancels "),
            rows,
            Some(job),
        )
    }

    fn page(title: String, answers: String, rows: Vec<Row>, job: Option<Job>) -> Self {
        Self::Page {
            title,
            answers,
            page: Box::new(Page::new(rows, Painter::default())),
            job,
        }
    }

    pub fn note(draft: Draft, text: &str) -> Self {
        let mut editor = editor(text);
        editor.set_wrap_mode(WrapMode::WordOrGlyph);
        Self::Note(editor, draft)
    }

    pub fn search() -> Self {
        Self::Search(editor(""))
    }

    /// Whether closing it would lose what the person has typed.
    pub fn has_text(&self) -> bool {
        !matches!(self, Self::Page { .. })
    }

    pub fn paste(&mut self, text: &str) {
        match self {
            Self::Note(editor, _) => _ = editor.insert_str(typed(text)),
            Self::Search(editor) => _ = editor.insert_str(typed(text).replace('\n', " ")),
            Self::Page { .. } => {}
        }
    }

    pub fn scroll(&mut self, lines: isize) {
        if let Self::Page { page, .. } = self {
            page.slide(lines);
        }
    }

    /// Returns the dialog if it stays open.
    pub fn press(mut self, app: &mut App, key: KeyEvent) -> Option<Self> {
        let is_plain = !key
            .modifiers
            .intersects(KeyModifiers::ALT | KeyModifiers::CONTROL);
        match (&mut self, key.code) {
            (Self::Page { .. }, KeyCode::Down | KeyCode::Char('j')) => self.scroll(1),
            (Self::Page { .. }, KeyCode::Up | KeyCode::Char('k')) => self.scroll(-1),
            (Self::Page { .. }, KeyCode::PageDown) => self.scroll(10),
            (Self::Page { .. }, KeyCode::PageUp) => self.scroll(-10),
            (Self::Page { job, .. }, KeyCode::Char('y' | 'Y')) if is_plain => {
                return job.take().and_then(|job| {
                    app.start(job);
                    None
                });
            }
            (Self::Page { .. }, _) | (_, KeyCode::Esc) => return None,
            (Self::Note(..), KeyCode::Enter) if is_plain && app.job.is_running() => {
                app.say("One moment, and then Enter again.")
            }
            (Self::Note(editor, draft), KeyCode::Enter) if is_plain => {
                let words = editor.lines().join("\n");
                if !words.trim().is_empty() {
                    app.start(draft.clone().save(words));
                }
                return None;
            }
            (Self::Note(editor, _), KeyCode::Enter | KeyCode::Char('j')) if !is_plain => {
                editor.insert_newline()
            }
            (Self::Search(editor), KeyCode::Enter) => {
                let words = editor.lines().concat();
                let mut search = RegexBuilder::new(&regex::escape(&words));
                search.case_insensitive(!words.contains(char::is_uppercase));
                app.search(search.build().ok().filter(|_| !words.is_empty()));
                return None;
            }
            (Self::Note(editor, _) | Self::Search(editor), _) => _ = editor.input(key),
        }
        Some(self)
    }

    /// How many lines it takes below the panes, so that the code stays in sight.
    pub fn height(&self) -> u16 {
        match self {
            Self::Page { .. } => 0,
            Self::Note(..) => NOTE_HEIGHT,
            Self::Search(_) => 3,
        }
    }

    /// `below` is the room that it has asked for.
    pub fn draw(&mut self, frame: &mut Frame<'_>, below: Rect) {
        let (editor, block) = match self {
            Self::Page {
                title,
                answers,
                page,
                ..
            } => return draw_page(frame, page, title, answers),
            Self::Search(editor) => (editor, framed("Search", " Enter finds, Esc cancels ")),
            Self::Note(
                editor,
                Draft {
                    path,
                    lines: (first, last),
                    ..
                },
            ) => {
                let end = if last > first {
                    format!("-{last}")
                } else {
                    String::new()
                };
                let answers = " Enter saves, Ctrl-J breaks the line, Esc cancels ";
                (
                    editor,
                    framed(&format!("Note on {path}:{first}{end}"), answers),
                )
            }
        };
        frame.render_widget(&**editor, block.inner(below));
        frame.render_widget(block, below);
    }
}

fn framed(title: &str, answers: &str) -> Block<'static> {
    pane(true)
        .padding(Padding::horizontal(1))
        .title(format!(" {} ", one_line(title)).bold())
        .title_bottom(Line::styled(answers.to_owned(), KEY).right_aligned())
}

fn draw_page(frame: &mut Frame<'_>, page: &mut Page, title: &str, answers: &str) {
    let everything = frame.area();
    let room = [
        everything.width.min(MAX_WIDTH).saturating_sub(4),
        everything.height.saturating_sub(2),
    ];
    page.fit(room[0].into(), room[1].into());
    let visible = page.visible();
    let mut block = framed(title, answers);
    let is_cut = visible.first().is_some_and(|it| it.0 > 0)
        || visible.last().is_some_and(|it| it.0 + 1 < page.rows.len());
    let scrolling = if is_cut { " j and k scroll " } else { "" };
    block = block.title_bottom(Line::styled(scrolling, KEY).left_aligned());
    let lines = Vec::from_iter(visible.into_iter().map(|(_, line, _)| line));
    let widths = lines
        .iter()
        .map(Line::width)
        .chain([title.len() + 2, answers.len() + scrolling.len()]);
    let width = if is_cut {
        room[0].into()
    } else {
        widths.max().unwrap_or(0)
    };
    let size = |cells: usize| Constraint::Length(u16::try_from(cells).unwrap_or(u16::MAX));
    let area = everything.centered(size(width + 4), size(lines.len() + 2));
    frame.buffer_mut().set_style(everything, MUTED);
    frame.render_widget(Clear, area);
    frame.render_widget(Paragraph::new(lines).block(block), area);
}

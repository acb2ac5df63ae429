//! Draws the viewer: a header, the list beside or above the page, and the keys.

use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::style::{Color, Style, Stylize};
use ratatui::text::{Line, Span};
use ratatui::widgets::{Block, Clear, Padding, Paragraph};

use super::app::{App, Dialog, Entry, Focus, Status};
use super::cells::wrap;
use super::keys::KEYS;
use super::list;
use super::page::ScreenLine;
use super::theme::{self, KEY, MUTED, pane};
use crate::display::{fit_end, pad};
use crate::projections::Verdict;
use crate::text::{count, one_line};

/// In a narrower window the list goes above the page.
const SIDE_BY_SIDE: u16 = 96;

pub fn draw(frame: &mut Frame<'_>, app: &mut App) {
    let width = usize::from(frame.area().width.saturating_sub(2));
    let (header, footer) = (header(app.verdict.as_ref(), width), footer(app, width));
    let height = |lines: &[Line<'_>]| Constraint::Length(lines.len() as u16);
    let [top, body, bottom] =
        Layout::vertical([height(&header), Constraint::Fill(1), height(&footer)])
            .areas(frame.area());
    let margins = Block::new().padding(Padding::horizontal(1));
    frame.render_widget(Paragraph::new(header).block(margins.clone()), top);
    frame.render_widget(Paragraph::new(footer).block(margins), bottom);

    if app.verdict.is_none() {
        draw_absence(frame, body, app.problem.as_deref());
    } else if body.width >= SIDE_BY_SIDE {
        let list_width = Constraint::Length((body.width * 3 / 10).clamp(32, 56));
        let [list, page] = Layout::horizontal([list_width, Constraint::Fill(1)]).areas(body);
        list::draw(frame, list, app, true);
        draw_page(frame, page, app);
    } else {
        let list_height = (app.entry_count() + 2).min(usize::from(body.height / 3).max(3));
        let [list, page] =
            Layout::vertical([Constraint::Length(list_height as u16), Constraint::Fill(1)])
                .areas(body);
        list::draw(frame, list, app, false);
        draw_page(frame, page, app);
    }
    if let Some(dialog) = &app.dialog {
        draw_dialog(frame, dialog);
    }
}

/// The answer to "do I need to look?".
fn overall(verdict: &Verdict) -> Span<'static> {
    let labels = &verdict.labels;
    Span::styled(
        format!(" {} ", labels.answer),
        theme::style(labels.tone).reversed().bold(),
    )
}

fn header(verdict: Option<&Verdict>, width: usize) -> Vec<Line<'static>> {
    let mut first = Line::from("jev-lens".bold());
    let Some(verdict) = verdict else {
        return vec![first];
    };
    first.push_span(format!("  {} ", count(verdict.summary.files, "file")));
    first.extend(theme::line_counts(
        verdict.summary.added,
        verdict.summary.removed,
    ));
    let stale = Span::styled(
        if verdict.stale { "stale " } else { "" },
        Style::new().yellow().bold(),
    );
    let overall = overall(verdict);
    let mut room = width.saturating_sub(first.width() + stale.width() + overall.width());
    let judge = Some(Span::styled(format!("{}  ", verdict.labels.judge), MUTED))
        .filter(|judge| judge.width() < room)
        .unwrap_or_default();
    room -= judge.width();
    let session = verdict
        .session
        .as_ref()
        .and_then(|session| session.name.as_deref());
    let session = Some(one_line(session.unwrap_or_default()))
        .filter(|name| Span::raw(&**name).width() + 2 <= room);
    let session = Span::styled(
        pad(
            &session.map(|name| format!(" {name}")).unwrap_or_default(),
            room,
        ),
        MUTED,
    );
    first.extend([session, judge, stale, overall]);
    let headline = wrap(&[Span::raw(&verdict.headline)], width);
    [first]
        .into_iter()
        .chain(headline.into_iter().take(2))
        .collect()
}

fn footer(app: &App, width: usize) -> Vec<Line<'static>> {
    let status = match &app.status {
        Some(Status::Running(activity)) => Span::styled(*activity, Color::Yellow),
        Some(Status::Done(text)) => Span::raw(text),
        Some(Status::Failed(text)) => Span::styled(text, Color::Red),
        None => Span::raw(""),
    };
    let mut lines = wrap(&[status], width);
    lines.retain(|line| line.width() > 0);
    lines.truncate(4);

    let hint = |key: &'static str, word: &str| {
        [
            Span::styled(key, KEY),
            Span::styled(format!(" {word}  "), MUTED),
        ]
    };
    let last = Line::from_iter(
        [
            hint("?", "keys"),
            hint(
                "q",
                if app.verdict.is_some() {
                    "dismiss"
                } else {
                    "quit"
                },
            ),
        ]
        .concat(),
    );
    let on_debris = app.focus == Focus::Page && app.page.debris_at_cursor().is_some();
    let useful = |key: &str| match key {
        "q" => false,
        "R" => true,
        "l" => app.verdict.is_some() && app.focus == Focus::List,
        "Space" => on_debris,
        "s" => !app.debris().is_empty(),
        "x" => matches!(app.entry(), Some(Entry::File(_))),
        _ => app.verdict.is_some(),
    };
    let mut keys = Line::default();
    for (key, word, _) in KEYS
        .into_iter()
        .filter(|(key, word, _)| !word.is_empty() && useful(key))
    {
        let hint = Line::from_iter(hint(key, word));
        if keys.width() + hint.width() + last.width() > width + 2 {
            break;
        }
        keys.extend(hint);
    }
    keys.extend(last);
    lines.push(keys);
    lines
}

fn draw_absence(frame: &mut Frame<'_>, area: Rect, problem: Option<&str>) {
    let message = match problem {
        Some(problem) => Span::styled(problem, Color::Red),
        None => Span::raw("Nothing is waiting for a review. The next verdict will appear here."),
    };
    let lines = wrap(&[message], usize::from(area.width.saturating_sub(4)));
    let middle = area.centered_vertically(Constraint::Length(lines.len() as u16));
    frame.render_widget(Paragraph::new(lines).centered(), middle);
}

fn page_title(entry: Option<Entry<'_>>, width: usize) -> Line<'static> {
    match entry {
        Some(Entry::File(file)) => {
            let counts = theme::line_counts(file.added, file.removed);
            let room = width.saturating_sub(counts.iter().map(Span::width).sum::<usize>() + 2);
            let mut title = Line::from(format!(" {} ", fit_end(file.path.as_str(), room)).bold());
            title.extend(counts);
            title
        }
        Some(Entry::Rule(_)) => Line::from(" Rule ".bold()),
        _ => Line::from(" All changes ".bold()),
    }
}

fn page_line(app: &App, line: &ScreenLine, has_cursor: bool) -> Line<'static> {
    let row = &app.page.rows[line.row];
    let mut drawn = Line::from(if has_cursor && app.focus == Focus::Page {
        theme::cursor()
    } else {
        " ".into()
    });
    let picked = row.debris.is_some_and(|index| app.is_picked(index));
    if line.starts_row {
        drawn.extend(row.gutter.iter().cloned());
        drawn.extend(
            row.has_box()
                .then(|| Span::styled(if picked { "[x] " } else { "[ ] " }, KEY)),
        );
    } else {
        drawn.push_span(" ".repeat(row.indent()));
    }
    let style = if picked && !row.has_box() {
        Style::new().crossed_out()
    } else {
        Style::new()
    };
    // Indentation stays clear of the stroke.
    let blank = |span: &&Span<'_>| span.content.trim().is_empty();
    drawn.extend(line.body.iter().take_while(blank).cloned());
    drawn.extend(
        line.body
            .iter()
            .skip_while(blank)
            .map(|span| span.clone().patch_style(style)),
    );
    drawn
}

fn draw_page(frame: &mut Frame<'_>, area: Rect, app: &mut App) {
    let mut block = pane(app.focus == Focus::Page);
    let inner = block.inner(area);
    app.page.fit(
        usize::from(inner.width.saturating_sub(2)),
        usize::from(inner.height),
    );
    block = block.title(page_title(app.entry(), usize::from(inner.width)));
    let (above, below) = app.page.hidden();
    for (arrow, hidden) in [("↑", above), ("↓", below)]
        .into_iter()
        .filter(|(_, n)| *n > 0)
    {
        block = block
            .title_bottom(Line::styled(format!(" {arrow} {hidden} more "), MUTED).right_aligned());
    }
    let lines: Vec<_> = app
        .page
        .visible()
        .map(|(line, cursor)| page_line(app, line, cursor))
        .collect();
    frame.render_widget(Paragraph::new(lines).block(block), area);
}

fn draw_dialog(frame: &mut Frame<'_>, dialog: &Dialog) {
    let (title, lines, answers): (_, Vec<Line<'_>>, _) = match dialog {
        Dialog::Help => {
            let line = |(key, _, help)| {
                Line::from(vec![
                    Span::styled(format!("{key:<10}"), KEY),
                    Span::raw(help),
                ])
            };
            ("Keys", KEYS.map(line).into(), " any key closes this ")
        }
        Dialog::Confirm {
            question, details, ..
        } => {
            let room = usize::from(frame.area().height.saturating_sub(5)).max(1);
            let mut lines: Vec<_> = details
                .iter()
                .take(room)
                .map(|detail| Line::from(one_line(detail)))
                .collect();
            if details.len() > room {
                lines.push(Line::styled(
                    format!("and {} more", details.len() - room),
                    MUTED,
                ));
            }
            (
                question.as_str(),
                lines,
                " y strips, any other key cancels ",
            )
        }
    };
    let width = lines
        .iter()
        .map(Line::width)
        .chain([title.len(), answers.len()])
        .max()
        .unwrap_or(0);
    let size = |cells: usize| Constraint::Length(u16::try_from(cells).unwrap_or(u16::MAX));
    let area = frame
        .area()
        .centered(size(width + 4), size(lines.len() + 2));
    let block = pane(true)
        .padding(Padding::horizontal(1))
        .title(format!(" {title} ").bold())
        .title_bottom(Line::styled(answers, KEY).right_aligned());
    let everything = frame.area();
    frame.buffer_mut().set_style(everything, MUTED);
    frame.render_widget(Clear, area);
    frame.render_widget(Paragraph::new(lines).block(block), area);
}

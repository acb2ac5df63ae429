//! Draws the viewer: a header, the list beside or above the page, and the keys.

use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::style::{Color, Style, Stylize};
use ratatui::text::{Line, Span};
use ratatui::widgets::{Block, Padding, Paragraph};

use super::app::{App, Entry, Focus, Status};
use super::cells::wrap;
use super::dialog::Dialog;
use super::list;
use super::row::Role;
use super::theme::{self, KEY, MUTED, pane};
use crate::display::{fit_end, pad};
use crate::projections::Verdict;
use crate::text::{count, one_line};

/// In a narrower window the list goes above the page.
const LIST_BESIDE: u16 = 96;

/// In a window of `width`, while the list is shown.
pub fn page_width(width: u16) -> u16 {
    if width >= LIST_BESIDE {
        width - (width / 4).clamp(32, 48)
    } else {
        width
    }
}

pub fn draw(frame: &mut Frame<'_>, app: &mut App) {
    let width = usize::from(frame.area().width.saturating_sub(2));
    let (header, footer) = (header(app, width), footer(app, width));
    let height = |lines: &[Line<'_>]| Constraint::Length(lines.len() as u16);
    let typing = Constraint::Length(app.dialog.as_ref().map_or(0, Dialog::height));
    let [top, body, below, bottom] = Layout::vertical([
        height(&header),
        Constraint::Fill(1),
        typing,
        height(&footer),
    ])
    .areas(frame.area());
    let margins = Block::new().padding(Padding::horizontal(1));
    frame.render_widget(Paragraph::new(header).block(margins.clone()), top);
    frame.render_widget(Paragraph::new(footer).block(margins), bottom);

    let was_side_by_side = app.wants_side_by_side();
    app.areas = match () {
        () if app.shown.is_none() || app.wishes.hides_list => [Rect { width: 0, ..body }, body],
        () if body.width >= LIST_BESIDE => Layout::horizontal([
            Constraint::Fill(1),
            Constraint::Length(page_width(body.width)),
        ])
        .areas(body),
        () => {
            let list = (app.entry_count() + 2).min(usize::from(body.height / 4).max(3));
            Layout::vertical([Constraint::Length(list as u16), Constraint::Fill(1)]).areas(body)
        }
    };
    if app.wants_side_by_side() != was_side_by_side {
        app.lay_out_again();
    }
    list::draw(frame, app);
    match app.shown.is_none() && app.notes.is_empty() {
        true => draw_absence(frame, body, app),
        false => draw_page(frame, app),
    }
    if let Some(dialog) = &mut app.dialog {
        dialog.draw(frame, below);
    }
}

/// The answer to "do I need to look?". Green waits until the working tree is known to be the same.
fn overall(verdict: &Verdict, is_unconfirmed: bool) -> Span<'static> {
    let labels = &verdict.labels;
    match is_unconfirmed {
        true => Span::styled(" checking… ", MUTED.reversed()),
        false => Span::styled(
            format!(" {} ", labels.answer),
            theme::style(labels.tone).reversed().bold(),
        ),
    }
}

fn header(app: &App, width: usize) -> Vec<Line<'static>> {
    let mut first = Line::from("jev-lens".bold());
    let Some(verdict) = &app.shown else {
        return vec![first];
    };
    let scope = (app
        .source
        .base
        .as_ref()
        .map(|base| format!("since {}", one_line(&base.revision))))
    .or(app.wishes.turn.map(|which| which.to_string()));
    first.extend(scope.map(|scope| Span::styled(format!("  {scope}"), KEY)));
    first.push_span(format!("  {} ", count(verdict.summary.files, "file")));
    first.extend(theme::line_counts(
        verdict.summary.added,
        verdict.summary.removed,
    ));
    let left: usize = verdict.files.iter().map(|file| app.lines_left(file)).sum();
    first.push_span(format!(" {} left ", count(left, "line")).bold());

    let is_unconfirmed = verdict.is_green() && app.check.is_running();
    let stale = Span::styled(
        if verdict.stale { "stale " } else { "" },
        Style::new().yellow().bold(),
    );
    let overall = overall(verdict, is_unconfirmed);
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
    // In a narrow window the answer stays, and the counts give way.
    while first.spans.len() > 1 && first.width() + stale.width() + overall.width() > width {
        first.spans.remove(1);
    }
    first.extend([session, judge, stale, overall]);
    let headline = if is_unconfirmed {
        ""
    } else {
        &verdict.headline
    };
    [first]
        .into_iter()
        .chain(wrap(&[Span::raw(headline)], width).into_iter().take(2))
        .collect()
}

pub fn hints(keys: &[(&'static str, &str)]) -> Vec<Span<'static>> {
    let hint = |&(key, word): &(&'static str, &str)| {
        [
            Span::styled(key, KEY),
            Span::styled(format!(" {word}  "), MUTED),
        ]
    };
    keys.iter().flat_map(hint).collect()
}

/// The keys that do something here, the most useful first.
fn useful_keys(app: &App) -> Vec<(&'static str, &'static str)> {
    let (row, in_file) = (app.row_at_cursor(), app.file().is_some());
    let on_hunk = row.is_some_and(|row| row.hunk.is_some());
    let is_closed =
        row.is_some_and(|row| matches!(row.role, Role::Gap(_) | Role::Head { is_open: false }));
    let (on_note, is_pending) = (app.note_at_cursor().is_some(), app.source.base.is_none());
    let verdict = app.verdict.as_deref();
    let keys = [
        (verdict.is_none_or(|it| it.stale), "R", "judge"),
        (verdict.is_none(), "u", "undo"),
        (app.wishes.search.is_some(), "n", "next match"),
        (verdict.is_some() && app.focus == Focus::List, "l", "diff"),
        (is_closed, "Enter", "open"),
        (row.is_some_and(|row| row.debris.is_some()), "Space", "pick"),
        (on_hunk, "a", if is_pending { "keep" } else { "read" }),
        (on_note, "d", "remove"),
        (on_hunk && is_pending && !on_note, "d", "revert"),
        (
            on_note || row.is_some_and(|row| row.line.is_some()),
            "m",
            "note",
        ),
        (
            app.notes
                .iter()
                .any(|note| note.state == crate::actions::notes::Progress::Unsent),
            "S",
            "send notes",
        ),
        (verdict.is_some(), "]", "next hunk"),
        (
            verdict.is_some_and(|it| !it.debris.is_empty()),
            "s",
            "strip",
        ),
        (in_file, "x", "file done"),
        (
            verdict.is_some() && app.wishes.search.is_none(),
            "n",
            "finding",
        ),
        (
            verdict.is_some_and(|it| it.files.iter().any(|file| !file.latest))
                || app.wishes.turn.is_some(),
            "t",
            "turn",
        ),
        (verdict.is_some(), "u", "undo"),
        (verdict.is_some(), "r", "all done"),
        (verdict.is_some(), "c", "tell agent"),
    ];
    keys.into_iter()
        .filter(|it| it.0)
        .map(|(_, key, word)| (key, word))
        .collect()
}

fn footer(app: &App, width: usize) -> Vec<Line<'static>> {
    let status = match (&app.status, app.activity) {
        (Some(Status::Said(text)), _) => Span::raw(text),
        (Some(Status::Failed(text)), _) => Span::styled(text, Color::Red),
        (None, activity) => Span::styled(activity.unwrap_or_default(), Color::Yellow),
    };
    // One line is always kept for it, so that the page does not jump.
    let mut lines = wrap(&[status], width);
    lines.truncate(4);
    let last = Line::from(hints(&[("?", "keys"), ("q", "quit")]));
    let mut keys = Line::default();
    for key in useful_keys(app) {
        let hint = Line::from(hints(&[key]));
        if keys.width() + hint.width() + last.width() > width + 2 {
            break;
        }
        keys.extend(hint);
    }
    keys.extend(last);
    // While the person types, those keys are letters.
    lines.push(if app.dialog.as_ref().is_some_and(Dialog::has_text) {
        Line::default()
    } else {
        keys
    });
    lines
}

fn absence(app: &App) -> Span<'static> {
    match (&app.problem, &app.source.base) {
        (Some(Status::Failed(problem)), _) => Span::styled(problem.clone(), Color::Red),
        (_, Some(base)) => Span::raw(format!("Nothing differs from {}.", base.revision)),
        _ if app.check.is_running() => Span::raw("Checking the working tree…"),
        _ => Span::raw("Nothing is waiting for a review. The next verdict will appear here."),
    }
}

fn draw_absence(frame: &mut Frame<'_>, area: Rect, app: &App) {
    let lines = wrap(&[absence(app)], usize::from(area.width.saturating_sub(4)));
    let middle = area.centered_vertically(Constraint::Length(lines.len() as u16));
    frame.render_widget(Paragraph::new(lines).centered(), middle);
}

fn page_title(app: &App, width: usize) -> Line<'static> {
    match app.entry() {
        Some(Entry::File(file)) => {
            let counts = theme::line_counts(file.added, file.removed);
            let room = width.saturating_sub(counts.iter().map(Span::width).sum::<usize>() + 2);
            let mut title = Line::from(format!(" {} ", fit_end(file.path.as_str(), room)).bold());
            title.extend(counts);
            title
        }
        Some(Entry::Rule(_)) => Line::from(" Rule ".bold()),
        Some(Entry::Overview) => Line::from(" All changes ".bold()),
        None => wrap(&[" ".into(), absence(app), " ".into()], width.max(2)).remove(0),
    }
}

fn draw_page(frame: &mut Frame<'_>, app: &mut App) {
    let (area, has_focus) = (app.areas[1], app.focus == Focus::Page);
    let mut block = pane(has_focus);
    let inner = block.inner(area);
    app.page.fit(
        usize::from(inner.width.saturating_sub(2)),
        usize::from(inner.height),
    );
    block = block.title(page_title(app, usize::from(inner.width)));
    let visible = app.page.visible();
    let (page, hunk) = (&app.page, app.page.row().and_then(|row| row.hunk));

    let hunks = app.file().map_or(0, |file| file.hunks.len());
    let above = visible.first().map_or(0, |it| it.0);
    let below = visible.last().map_or(0, |it| page.rows.len() - it.0 - 1);
    let notices = [
        hunk.filter(|_| hunks > 1)
            .map(|at| format!(" hunk {} of {hunks} ", at + 1)),
        (above > 0).then(|| format!(" ↑ {above} more ")),
        (below > 0).then(|| format!(" ↓ {below} more ")),
    ];
    for notice in notices.into_iter().flatten() {
        block = block.title_bottom(Line::styled(notice, MUTED).right_aligned());
    }

    // The bar beside the rows shows what a key would act on.
    let with_bar = |(row, mut line, has_cursor): (usize, Line<'static>, bool)| {
        let bar = match () {
            () if !has_focus => " ".into(),
            () if page.mark.is_some() && page.selected().contains(&row) => {
                Span::styled("█", Color::Yellow)
            }
            () if has_cursor => Span::styled("█", Color::Blue),
            () if page.mark.is_none() && hunk.is_some() && page.rows[row].hunk == hunk => {
                Span::styled("▏", Color::Blue)
            }
            () => " ".into(),
        };
        line.spans.insert(0, bar);
        line
    };
    frame.render_widget(
        Paragraph::new(Vec::from_iter(visible.into_iter().map(with_bar))).block(block),
        area,
    );
}

//! The screen of `status`, from which the person picks a work tree.

use std::path::{Path, PathBuf};

use anyhow::Result;
use ratatui::Frame;
use ratatui::crossterm::event::{self, Event, KeyCode, MouseButton, MouseEventKind};
use ratatui::layout::{Constraint, Layout};
use ratatui::style::Stylize;
use ratatui::text::{Line, Span, Text};
use ratatui::widgets::{HighlightSpacing, List, ListState};

use super::keys::is_interrupt;
use super::screen::Screen;
use super::theme::{self, MUTED};
use super::view::hints;
use crate::actions::status::Pending;
use crate::display;
use crate::text::{count, one_line};

const ROW_HEIGHT: usize = 2;

pub enum Choice {
    Tree(PathBuf),
    Back,
    Quit,
}

pub fn is_elsewhere(row: &Pending, root: &Path) -> bool {
    row.checked_out && Path::new(&row.repo) != root
}

pub fn choose(screen: &mut Screen, rows: &[Pending]) -> Result<Choice> {
    let mut list = ListState::default().with_selected(Some(0));
    loop {
        screen.draw(|frame| draw(frame, rows, &mut list))?;
        let at = list.selected().unwrap_or(0);
        let (at, opens) = match event::read()? {
            Event::Key(key) => match key.code {
                _ if is_interrupt(key) => return Ok(Choice::Quit),
                KeyCode::Char('q') => return Ok(Choice::Quit),
                KeyCode::Esc | KeyCode::Char('w') => return Ok(Choice::Back),
                KeyCode::Down | KeyCode::Char('j') => (at + 1, false),
                KeyCode::Up | KeyCode::Char('k') => (at.saturating_sub(1), false),
                KeyCode::Enter | KeyCode::Right | KeyCode::Char('l') => (at, true),
                _ => continue,
            },
            Event::Mouse(mouse)
                if mouse.kind == MouseEventKind::Down(MouseButton::Left) && mouse.row >= 2 =>
            {
                (
                    list.offset() + usize::from(mouse.row - 2) / ROW_HEIGHT,
                    true,
                )
            }
            _ => continue,
        };
        match rows.get(at) {
            Some(row) if opens && row.checked_out => {
                return Ok(Choice::Tree(row.repo.clone().into()));
            }
            Some(_) => list.select(Some(at)),
            None => {}
        }
    }
}

fn draw(frame: &mut Frame<'_>, rows: &[Pending], list: &mut ListState) {
    let [top, body, bottom] = Layout::vertical([
        Constraint::Length(1),
        Constraint::Fill(1),
        Constraint::Length(1),
    ])
    .areas(frame.area());
    let title = format!("  work is pending in {}", count(rows.len(), "place"));
    frame.render_widget(Line::from(vec![" jev-lens".bold(), title.into()]), top);
    let item = |row: &Pending| {
        let [place, branch, agent, age] =
            display::status_cells(row).map(|cell| one_line(&cell).into_owned());
        let style = theme::style(row.level.into());
        let first = vec![
            Span::styled("● ", style),
            place.bold(),
            Span::raw(format!("  {branch}  ")),
            Span::styled(
                format!("{}  {agent}  {age}", count(row.files, "file")),
                MUTED,
            ),
        ];
        Text::from(vec![
            Line::from(first),
            Line::styled(format!("  {}", row.headline), style),
        ])
    };
    let items = List::new(rows.iter().map(item))
        .block(theme::pane(true))
        .highlight_symbol(theme::cursor())
        .repeat_highlight_symbol(true)
        .highlight_spacing(HighlightSpacing::Always);
    frame.render_stateful_widget(items, body, list);
    let mut keys = Line::from(" ");
    match list
        .selected()
        .and_then(|at| rows.get(at))
        .is_none_or(|row| row.checked_out)
    {
        true => keys.extend(hints(&[("Enter", "review")])),
        false => keys.push_span("Switch to this branch to review it.  "),
    }
    keys.extend(hints(&[
        ("j k", "move"),
        ("Esc", "this tree"),
        ("q", "quit"),
    ]));
    frame.render_widget(keys, bottom);
}

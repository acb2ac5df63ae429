//! What each key and the mouse do.

use anyhow::{Result, bail};
use ratatui::crossterm::event::{
    KeyCode, KeyEvent, KeyModifiers, MouseButton, MouseEvent, MouseEventKind,
};
use ratatui::layout::Position;

use super::app::{App, Focus, Status};
use super::decide::Extent;
use super::dialog::Dialog;
use super::list;
use super::row::Role;
use crate::actions::feedback::Answer;
use crate::actions::send::Road;

const CONTEXT_STEP: usize = 5;
const WHEEL_LINES: isize = 3;

/// For the help.
pub const KEYS: [(&str, &str); 34] = [
    ("j k", "down and up; g and G go to the ends"),
    ("PgDn PgUp", "scroll; also Ctrl-D, Ctrl-U"),
    ("] [", "next and previous hunk"),
    ("} {", "next and previous file"),
    ("n N", "next and previous finding, or match"),
    ("/", "search; Esc ends the search"),
    ("h l", "to the list, and to the diff; also Tab"),
    ("Enter", "open or close a hunk, or open a gap"),
    ("z", "open or close the file's folds"),
    ("+ -", "more and less context"),
    ("b", "side by side, or in one column"),
    ("L", "hide the list, or show it"),
    ("t", "one turn alone, or everything"),
    ("w", "the other worktrees"),
    ("o", "open the line in $EDITOR"),
    ("J", "jump to the session's tmux pane"),
    ("R", "judge again"),
    ("a", "keep the hunk"),
    ("x", "keep the file"),
    ("r", "keep everything shown; it asks"),
    ("d", "revert the hunk, or remove a note; it asks"),
    ("D", "revert the file, or on ≡ the turn; it asks"),
    ("u", "undo the last keep, revert or strip"),
    ("v", "select lines, for m, a or d"),
    ("m", "write a note, or change one"),
    ("S", "send your notes to the agent"),
    ("c", "send the notes and findings here"),
    ("C", "copy those instead"),
    ("e", "ask the reviewer about this hunk"),
    ("Space", "leave a debris item, or pick it again"),
    ("s", "strip the picked debris here; it asks"),
    ("f F", "record a finding as wrong, or as right"),
    ("q", "dismiss until a file changes, and quit"),
    ("Ctrl-C", "quit without dismissing"),
];

/// What needs more than the app itself.
pub enum Effect {
    Edit,
    ChooseTree,
    Quit { dismisses: bool },
}

pub fn is_interrupt(key: KeyEvent) -> bool {
    key.modifiers.contains(KeyModifiers::CONTROL) && key.code == KeyCode::Char('c')
}

pub fn press(app: &mut App, key: KeyEvent) -> Option<Effect> {
    app.status = None;
    if let Some(dialog) = app.dialog.take() {
        // It closes what is being typed, as Esc does, and not the whole viewer.
        if !(is_interrupt(key) && dialog.has_text()) {
            app.dialog = dialog.press(app, key);
            return is_interrupt(key).then_some(Effect::Quit { dismisses: false });
        }
        return None;
    }
    let control = key.modifiers.contains(KeyModifiers::CONTROL);
    match key.code {
        _ if is_interrupt(key) => return Some(Effect::Quit { dismisses: false }),
        KeyCode::Char('d') if control => app.page.scroll_halves(1),
        KeyCode::Char('u') if control => app.page.scroll_halves(-1),
        _ if control || key.modifiers.contains(KeyModifiers::ALT) => {}
        KeyCode::Char('q') => return Some(Effect::Quit { dismisses: true }),
        code if look(app, code) => {}
        KeyCode::Char(_) if app.job.is_running() => {}
        KeyCode::Char('o') => return Some(Effect::Edit),
        KeyCode::Char('w') => return Some(Effect::ChooseTree),
        KeyCode::Char(letter) => {
            _ = act(app, letter).map_err(|error| app.status = Some(Status::of(&error)))
        }
        _ => {}
    }
    None
}

/// The keys that only change what is seen. Returns whether `code` is one.
fn look(app: &mut App, code: KeyCode) -> bool {
    match code {
        KeyCode::PageDown => app.page.scroll_halves(2),
        KeyCode::PageUp => app.page.scroll_halves(-2),
        KeyCode::Down | KeyCode::Char('j') => app.step(1),
        KeyCode::Up | KeyCode::Char('k') => app.step(-1),
        KeyCode::Home | KeyCode::Char('g') => app.step(isize::MIN),
        KeyCode::End | KeyCode::Char('G') => app.step(isize::MAX),
        KeyCode::Esc if app.page.mark.take().is_some() => {}
        KeyCode::Esc if app.wishes.search.is_some() => app.search(None),
        KeyCode::Enter if app.focus == Focus::Page => app.open_or_close(),
        KeyCode::Tab if app.focus == Focus::List => app.focus = Focus::Page,
        KeyCode::Tab | KeyCode::Esc | KeyCode::Left | KeyCode::Char('h') => {
            if app.shown.is_some() {
                (app.focus, app.wishes.hides_list) = (Focus::List, false);
            }
        }
        KeyCode::Enter | KeyCode::Right | KeyCode::Char('l') => app.focus = Focus::Page,
        KeyCode::Char(key @ (']' | '[')) => app.next_hunk(key == ']'),
        KeyCode::Char(key @ ('}' | '{')) => app.next_file(key == '}'),
        KeyCode::Char(key @ ('n' | 'N')) => app.next_finding(key == 'n'),
        KeyCode::Char('/') => app.dialog = Some(Dialog::search()),
        KeyCode::Char('?') => {
            app.dialog = Some(Dialog::help(app.areas[0].union(app.areas[1]).width))
        }
        KeyCode::Char('z') => app.toggle_folds(),
        KeyCode::Char('t') => app.next_turn(),
        KeyCode::Char('L') => {
            (app.wishes.hides_list, app.focus) = (!app.wishes.hides_list, Focus::Page)
        }
        KeyCode::Char('v') => {
            app.page.mark = app.page.mark.xor(Some(app.page.cursor_row()));
            app.focus = Focus::Page;
        }
        KeyCode::Char(key @ ('+' | '=' | '-' | 'b')) => {
            match key {
                'b' => app.wishes.side_by_side = Some(!app.wants_side_by_side()),
                '-' => app.wishes.context = app.wishes.context.saturating_sub(CONTEXT_STEP),
                _ => app.wishes.context += CONTEXT_STEP,
            }
            app.lay_out_again();
        }
        _ => return false,
    }
    true
}

fn act(app: &mut App, letter: char) -> Result<()> {
    match letter {
        'a' => app.keep(Extent::Hunks),
        'x' => app.keep(Extent::File),
        'r' => app.keep(Extent::Everything),
        'd' => match app.note_at_cursor() {
            Some(note) => app.remove_note(note.number, note.text.clone()),
            None => app.revert(Extent::Hunks),
        },
        'D' => app.revert(Extent::File),
        'u' => app.undo(),
        'm' => app.write_note(),
        'S' => app.send(Road::Session, true),
        'c' => app.send(Road::Session, false),
        'C' => app.send(Road::Clipboard, false),
        'e' => app.explain(),
        's' => app.strip(),
        'f' => app.give_feedback(Answer::Wrong),
        'F' => app.give_feedback(Answer::Right),
        'J' => app.jump_to_session(),
        'R' => {
            app.judge();
            Ok(())
        }
        ' ' => {
            let Some((verdict, index)) = app
                .verdict
                .clone()
                .zip(app.row_at_cursor().and_then(|row| row.debris))
            else {
                bail!("Move to a debris item first: n goes to the next finding.");
            };
            app.picks.toggle(&verdict, index);
            app.lay_out_again();
            Ok(())
        }
        _ => Ok(()),
    }
}

/// Returns whether the screen may have changed.
pub fn point(app: &mut App, mouse: MouseEvent) -> bool {
    let [list, page] = app.areas;
    let at = Position::new(mouse.column, mouse.row);
    let line = usize::from(mouse.row.saturating_sub(page.y + 1));
    let wheel = if mouse.kind == MouseEventKind::ScrollUp {
        -1
    } else {
        1
    };
    match (mouse.kind, &mut app.dialog) {
        (MouseEventKind::ScrollUp | MouseEventKind::ScrollDown, dialog) => match dialog {
            Some(dialog) => dialog.scroll(wheel * WHEEL_LINES),
            None if list.contains(at) => app.next_file(wheel > 0),
            None => app.page.scroll(wheel * WHEEL_LINES),
        },
        (MouseEventKind::Down(MouseButton::Left), None) if list.contains(at) => {
            list::entry_at(app, usize::from(mouse.row.saturating_sub(list.y + 1)))
                .inspect(|&index| app.select(index));
        }
        (MouseEventKind::Down(MouseButton::Left), None) if page.contains(at) => {
            (app.focus, app.page.mark) = (Focus::Page, None);
            app.page.point_at(line);
            if app
                .page
                .row()
                .is_some_and(|row| matches!(row.role, Role::Head { .. } | Role::Gap(_)))
            {
                app.open_or_close();
            }
        }
        (MouseEventKind::Drag(MouseButton::Left), None) if page.contains(at) => {
            app.page.mark = app.page.mark.or(Some(app.page.cursor_row()));
            app.page.point_at(line);
        }
        _ => return false,
    }
    true
}

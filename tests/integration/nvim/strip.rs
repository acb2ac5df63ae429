//! Stripping debris from the popup.

use super::editor::{Editor, POPUP, in_each_neovim};
use crate::viewer::scene::{CART_EDITED, Scene};

const CART: &str = "src/cart.js";

/// Opens the file with the debris, types `keys` in it, and selects it in the popup.
fn open_cart(editor: &Editor, keys: &str) {
    editor.press(&format!(":edit {CART}<CR>{keys}:JevLens<CR>"));
    editor.select(CART);
}

#[test]
fn s_strips_after_a_confirm_and_reloads_the_buffer_and_u_puts_it_back() {
    in_each_neovim(|neovim| {
        let scene = Scene::judged();
        let editor = neovim.start_with(&scene, "on_startup = false");
        open_cart(&editor, "");
        let buffer = "table.concat(vim.fn.getbufline('cart.js', 1, '$'), '\\n') .. '\\n'";
        editor.press("s");
        editor.wait_for("Strip 2 items (2 lines) from src/cart.js?");
        editor.press("n");
        editor.wait_until("vim.api.nvim_get_mode().mode == 'n'");
        assert_eq!(scene.read(CART), CART_EDITED);

        editor.press("s");
        editor.wait_for("[N]o");
        editor.press("y");
        editor.wait_for_message("stripped 2 items");
        let stripped = scene.read(CART);
        assert!(!stripped.contains("//") && !stripped.contains("console.log"));
        assert_eq!(editor.eval(buffer), stripped);
        scene.wait_for_events(1, "stripped");
        editor.wait_while("Loop over");
        assert!(editor.screen().contains(POPUP));

        editor.press("u");
        editor.wait_for("Take back the strip of src/cart.js?");
        editor.press("y");
        editor.wait_for_message("took back");
        assert_eq!(editor.eval(buffer), CART_EDITED);
    });
}

#[test]
fn a_buffer_with_unsaved_changes_is_not_stripped() {
    in_each_neovim(|neovim| {
        let scene = Scene::judged();
        let editor = neovim.start_with(&scene, "on_startup = false");
        open_cart(&editor, "Ounsaved<Esc>");
        editor.press("ggs");
        editor.wait_for_message("src/cart.js has unsaved changes");
        assert_eq!(scene.read(CART), CART_EDITED);
    });
}

#[test]
fn a_confirm_does_not_cover_a_verdict_that_arrived_while_it_was_open() {
    in_each_neovim(|neovim| {
        let scene = Scene::judged();
        let editor = neovim.start(&scene);
        editor.select(CART);
        editor.press("s");
        editor.wait_for("Strip 2 items");
        let newer = CART_EDITED.replace("Loop over", "Go through");
        scene.turn(&[(CART, &newer)]);
        editor.press("y");
        editor.wait_for_message("the verdict changed meanwhile");
        assert_eq!(scene.read(CART), newer);
    });
}

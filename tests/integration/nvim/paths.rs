//! `jev-lens paths`, and the plugin finding the verdict by it.

use std::fs;
use std::path::PathBuf;

use serde_json::{Value, json};

use super::editor::{POPUP, in_each_neovim};
use super::verdicts::{look, project, publish};
use crate::support::sandbox::Sandbox;
use crate::viewer::scene::Scene;

fn write_config(sandbox: &Sandbox, config: &str) -> PathBuf {
    let path = PathBuf::from(sandbox.json(&["paths"])["config"].as_str().unwrap());
    assert!(path.starts_with(&sandbox.home));
    sandbox.write(&path, config);
    path
}

#[test]
fn paths_names_each_place_in_spite_of_a_bad_setting_and_creates_nothing() {
    let sandbox = project();
    let config = write_config(&sandbox, "mode: sideways\n");
    assert!(!sandbox.run(&["show"]).status.success());
    let (data, verdict) = (
        sandbox.repo_data(),
        sandbox.repo_data().join("verdict.json"),
    );
    assert_eq!(
        sandbox.json(&["paths", "--cwd", "src"]),
        json!({ "root": sandbox.repo, "data": data, "verdict": verdict, "config": config })
    );
    let text = sandbox.stdout(&["paths"]);
    assert!(text.contains(&format!("\nverdict  {}\n", verdict.display())));
    assert_eq!(
        sandbox.json(&["paths", "--cwd", "/"]),
        json!({ "root": null, "data": null, "verdict": null, "config": config })
    );
    assert!(!sandbox.data.exists());
}

#[test]
fn the_plugin_uses_the_directory_that_the_config_names() {
    in_each_neovim(|neovim| {
        let mut scene = Scene::new();
        scene.sandbox.env.remove("JEV_LENS_DIR");
        write_config(&scene, "dir: ~/elsewhere\n");
        let editor = neovim.start(&scene);
        scene.usual_turn();
        assert!(scene.home.join("elsewhere/repos").is_dir());
        editor.wait_for("● auth.py");
        editor.accept_everything();
        editor.wait_for_message("marked 2 files reviewed");
        assert_eq!(scene.verdict(), Value::Null);
    });
}

#[test]
fn a_repository_with_an_odd_name_is_found() {
    in_each_neovim(|neovim| {
        let mut sandbox = project();
        let odd = sandbox.home.join("line\nbreak \\ 設定");
        fs::rename(&sandbox.repo, &odd).unwrap();
        sandbox.repo = odd;
        publish(&sandbox, look());
        let editor = neovim.start(&sandbox);
        editor.wait_for(POPUP);
        editor.press(":q<CR>:edit src/app.ts<CR>");
        editor.wait_until("#vim.diagnostic.get(0) > 0");
    });
}

#[test]
fn a_command_finds_a_repository_that_was_made_after_the_editor_started() {
    in_each_neovim(|neovim| {
        let sandbox = project();
        fs::remove_dir_all(sandbox.repo.join(".git")).unwrap();
        let editor = neovim.start(&sandbox);
        sandbox.git(&["init", "-q"]);
        publish(&sandbox, look());
        editor.press(":JevLens<CR>");
        editor.wait_for(POPUP);
    });
}

//! From labels given on the command line to a setting in the user's config.

use std::fs;

use serde_json::{Value, json};

use super::refusal;
use super::story::{play, risky, scripted_jev};
use crate::support::agent::Agent;
use crate::support::sandbox::Sandbox;

fn curve(sandbox: &Sandbox, question: &str) -> Value {
    let calibration = sandbox.json(&["replay", "--calibrate"]);
    let mut curves = calibration["questions"].as_array().unwrap().iter();
    curves
        .find(|it| it["question"] == question)
        .unwrap()
        .clone()
}

#[test]
fn false_alarms_below_a_threshold_lead_to_it_and_apply_writes_it() {
    let (jev, mut sandbox) = (scripted_jev(), Sandbox::with_files(&[("a.py", "")]));
    sandbox.use_jev(&jev);
    let files: Vec<(String, u32)> = (60..100)
        .map(|risk| (format!("m{risk}.py"), risk))
        .collect();
    Agent::start(&sandbox, "s").turn("Add the modules", || {
        for (name, risk) in &files {
            sandbox.write(name, risky(*risk));
        }
    });
    assert_eq!(curve(&sandbox, "file")["advice"], "too_few_labels");
    for (name, risk) in &files {
        let answer = if *risk >= 80 { "right" } else { "wrong" };
        sandbox.stdout(&["feedback", "--file", name, answer]);
    }
    let file = curve(&sandbox, "file");
    assert_eq!(
        (&file["labels"], &file["recommended"]),
        (&json!(40), &json!(0.8))
    );
    let mut points = file["thresholds"].as_array().unwrap().iter();
    let strict = points.find(|point| point["threshold"] == 0.9).unwrap();
    let shares = ["precision", "misses", "interruptions"].map(|it| strict[it]["share"].as_f64());
    assert_eq!(shares, [Some(1.0), Some(0.5), Some(0.25)]);

    let config = sandbox.home.join(".config/jev-lens/config.yaml");
    fs::create_dir_all(config.parent().unwrap()).unwrap();
    fs::write(&config, "# Mine\r\nFile_Threshold: 0.6\r\n").unwrap();
    assert!(refusal(&sandbox, &["replay", "--calibrate", "--apply"]).contains("--yes"));
    assert!(fs::read_to_string(&config).unwrap().contains("0.6"));
    sandbox.stdout(&["replay", "--calibrate", "--apply", "--yes"]);
    assert_eq!(
        fs::read_to_string(&config).unwrap(),
        "# Mine\r\nfile_threshold: 0.8\r\n"
    );
    assert_eq!(curve(&sandbox, "file")["advice"], "nothing_clearly_better");
}

#[test]
fn strips_and_undos_are_reported_apart_from_labels() {
    let jev = scripted_jev();
    let sandbox = play(&jev);
    sandbox.stdout(&["strip", "--yes", "--only", "web/user.js:4"]);
    let debris = curve(&sandbox, "debris");
    assert_eq!(debris["labels"], 0);
    assert_eq!(debris["weak_evidence"]["accepted"], 1);
    assert_eq!(debris["weak_evidence"]["undone"], 2);
}

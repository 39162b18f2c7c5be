//! The examples in the docs run as they are written, and their links lead somewhere.

use std::fs;

use crate::support::*;

fn page(path: &str) -> String {
    fs::read_to_string(project(path)).unwrap_or_else(|error| panic!("{path}: {error}"))
}

fn blocks<'a>(page: &'a str, language: &str) -> Vec<&'a str> {
    let fenced = page.split("```").skip(1).step_by(2);
    fenced.filter_map(|block| block.strip_prefix(language)?.strip_prefix('\n')).collect()
}

/// Runs `canon ...` or `echo TEXT | canon ...`.
fn run_line(vault: &Vault, line: &str) -> Run {
    let words = shell_words::split(line).unwrap();
    match words.iter().map(String::as_str).collect::<Vec<_>>().as_slice() {
        ["echo", input, "|", "canon", args @ ..] => vault.pipe(args, input),
        ["canon", args @ ..] => vault.run(args),
        _ => panic!("not an example that can be run: {line}"),
    }
}

#[test]
fn the_readme_shows_real_output() {
    let readme = page("README.md");
    let examples = blocks(&readme, "console");
    assert!(examples.len() >= 3);
    for example in examples {
        let (line, shown) = example.strip_prefix("$ ").unwrap().split_once('\n').unwrap();
        let vault = Vault::new();
        vault.run(&["init", "."]).exits(0);
        assert_eq!(run_line(&vault, line).stdout, shown, "{line}");
    }
}

#[test]
fn the_first_steps_work_in_the_example_campaign() {
    let start = page("docs/start.md");
    let vault = template().with("reply.txt", "Gulls wheel over the quay.");
    let lines: Vec<&str> = blocks(&start, "sh").into_iter().flat_map(str::lines).collect();
    assert!(lines.len() >= 8);
    for line in lines.into_iter().filter(|line| !line.contains("--model") && *line != "canon test") {
        run_line(&vault, line).exits(0);
    }
    let vault = template().with("regression/harbour.yaml", blocks(&start, "yaml")[0]);
    vault.write("../reply.md", "Gulls wheel over the quay.");
    assert_eq!(vault.json(&["test", "--reply", "../reply.md"])["passed"], 1);
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    let docs =
        fs::read_dir(project("docs")).unwrap().map(|entry| format!("docs/{}", entry.unwrap().file_name().display()));
    let slug = |heading: &str| {
        heading.trim().to_lowercase().replace(|c: char| c.is_ascii_punctuation() && c != '-', "").replace(' ', "-")
    };
    each(docs.filter(|path| path.ends_with(".md")).chain(["README.md".to_owned()]), |path| {
        let (text, folder) = (page(&path), if path.starts_with("docs") { "docs" } else { "." });
        let links = pulldown_cmark::Parser::new(&text).filter_map(|event| match event {
            pulldown_cmark::Event::Start(pulldown_cmark::Tag::Link { dest_url, .. }) => Some(dest_url),
            _ => None,
        });
        for link in links.filter(|link| !link.contains("://")) {
            let (file, heading) = link.split_once('#').unwrap_or((&link, ""));
            let target = if file.is_empty() { text.clone() } else { page(&format!("{folder}/{file}")) };
            let mut headings =
                target.lines().filter(|line| line.starts_with('#')).map(|line| slug(line.trim_start_matches('#')));
            assert!(heading.is_empty() || headings.any(|own| own == heading), "{link}");
        }
    });
}

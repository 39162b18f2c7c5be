//! Groups the commands of `canon --help` by job, which clap cannot do itself.

use clap::Command;

use super::width;
use crate::vault;

/// Only the grouping is stated here. What each command does comes from its definition.
const JOBS: &[(&str, &[&str])] = &[
    ("Know the vault", &["setup", "init", "doctor", "brief", "list", "show", "search", "watch"]),
    ("Ground and check", &["context", "check", "rules"]),
    ("Test", &["test", "audit"]),
    ("Change canon", &["go", "set", "accept", "respell", "reveal", "log", "undo"]),
    ("Play", &["model", "play", "recap", "roll", "simulate"]),
    ("Other tools", &["mcp", "serve", "import", "export", "completions"]),
];

pub fn grouped(command: Command) -> Command {
    let (header, literal) = (*command.get_styles().get_header(), *command.get_styles().get_literal());
    let width = command.get_subcommands().map(|each| each.get_name().len()).max().unwrap_or_default();
    let row = |each: &Command| {
        let about = each.get_about().map(ToString::to_string).unwrap_or_default();
        format!("  {literal}{:width$}{literal:#}  {about}\n", each.get_name())
    };
    let group = |(job, names): &(&str, &[&str])| {
        let rows: String = names.iter().filter_map(|name| command.find_subcommand(name)).map(row).collect();
        format!("{header}{job}:{header:#}\n{rows}\n")
    };
    let groups = width::fit(&JOBS.iter().map(group).collect::<String>(), width::of_output());
    command.help_template(format!(
        "{{about}}\n\n{{usage-heading}} {{usage}}\n\n{groups}{header}Options:{header:#}\n{{options}}{{after-help}}"
    ))
}

/// What bare `canon` says in a vault that has not been set up.
pub fn first_step() -> Option<String> {
    let root = vault::find_root(&std::env::current_dir().ok()?);
    // Not a walk, since this may be anyone's home folder.
    let near = walkdir::WalkDir::new(&root).max_depth(2).into_iter().flatten().take(2000);
    let has_notes = || near.filter(|entry| vault::is_note(entry.path())).nth(2).is_some();
    let is_vault = root.join(".obsidian").is_dir() || root.join("campaign.md").is_file() || has_notes();
    (is_vault && !root.join(vault::SETTINGS_FILE).exists()).then(|| {
        let root = crate::text::printable(&root.display().to_string());
        format!("{root} looks like a vault of notes. Run `canon setup` to see what is in it, and to try it.\n`canon --help` lists the other commands.")
    })
}

#[cfg(test)]
mod tests {
    use clap::{CommandFactory, Parser};

    use super::*;
    use crate::cli::Cli;

    #[test]
    fn each_command_is_in_one_group() {
        let command = Cli::command();
        let groups_of = |name| JOBS.iter().flat_map(|(_, names)| *names).filter(|each| **each == name).count();
        for name in command.get_subcommands().map(Command::get_name) {
            assert_eq!(groups_of(name), 1, "put `{name}` in one of JOBS");
        }
        for name in JOBS.iter().flat_map(|(_, names)| *names) {
            assert!(command.find_subcommand(name).is_some(), "`{name}` is in JOBS, but is no command");
        }
    }

    #[test]
    fn each_command_has_examples_that_parse() {
        for command in Cli::command().get_subcommands() {
            let (name, help) = (command.get_name(), command.get_after_help().map(ToString::to_string));
            let help = help.unwrap_or_default();
            // An example ends at its comment, or where the shell takes over.
            let examples = help.lines().filter_map(|line| line.strip_prefix("  canon ")?.split("  ").next());
            let examples: Vec<&str> = examples.filter_map(|line| line.split(['|', '>', '<']).next()).collect();
            assert!(examples.iter().any(|example| example.starts_with(name)), "`{name}` has no example");
            for example in examples {
                let parsed = Cli::try_parse_from(shell_words::split(&format!("canon {example}")).unwrap());
                assert_eq!(parsed.err().map(|error| error.to_string()), None, "canon {example}");
            }
        }
    }
}

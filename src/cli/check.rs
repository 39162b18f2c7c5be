//! `canon check`

use std::io::IsTerminal;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::model::{self, ModelArgs};
use super::options::{self, Format, Global, SceneArgs, Secrets, SessionArg};
use super::{Exit, output};
use crate::answer::{self, Located};
use crate::campaign::{Audience, Campaign, Note, Standing};
use crate::check::{self, Checker, Evidence, Finding, Level, coverage};
use crate::context::Prompts;
use crate::judge::Judge;
use crate::model::Model;
use crate::story::Turn;
use crate::vault::{self, NotePath};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  canon check                                        Paste a reply
  canon check --paste                                Take it from the clipboard
  canon check reply.md --message \"Let's go to the docks\"
  canon check --fix reply.md                         Mend misspelled names
  canon check --judge --model ollama:llama3.2 reply.md")]
pub struct Args {
    /// Replies to check, or `-` for standard input
    #[arg(value_name = "FILE", default_value = "-")]
    files: Vec<PathBuf>,
    /// Check the text on the clipboard
    #[arg(long, conflicts_with_all = ["files", "fix"])]
    paste: bool,
    /// What the player had said
    #[arg(long, short, value_name = "TEXT", default_value = "", hide_default_value = true, allow_hyphen_values = true)]
    message: String,
    /// Fail on warnings too
    #[arg(long)]
    strict: bool,
    /// Mend misspelled names in each file
    #[arg(long)]
    fix: bool,
    /// Also ask a model for what rules cannot see; it is sent secrets only with --secrets
    #[arg(long)]
    judge: bool,
    #[command(flatten)]
    secrets: Secrets,
    #[command(flatten)]
    scene: SceneArgs,
    #[command(flatten)]
    session: SessionArg,
    #[command(flatten)]
    model: ModelArgs,
}

struct Checked {
    file: String,
    text: String,
    findings: Vec<Finding>,
}

pub fn run(args: &Args, global: &Global) -> Result<Exit> {
    let files: Vec<&Path> = args.files.iter().map(PathBuf::as_path).collect();
    let reads_input = !args.paste && files.iter().any(|file| *file == "-");
    ensure!(!(args.fix && reads_input), "--fix rewrites files, so it cannot take standard input; give a file");
    let model = args.judge.then(|| args.model.require()).transpose()?;
    ensure!(
        !(reads_input && model.as_ref().is_some_and(Model::is_manual)),
        "the manual model's answer comes on standard input, so the reply cannot; give a file"
    );
    let root = global.root(None)?;
    let ignored: Vec<&Path> = files.iter().copied().chain(args.session.path()).collect();
    let campaign = options::until_exit(options::open(&root, &ignored)?.campaign(Audience::Narrator));
    let checker = checker(&campaign)?;
    let story = args.session.story(&root, &campaign, &args.scene)?;
    let turn = story.begin(&args.message);
    turn.ambiguity().iter().for_each(output::warning);
    if reads_input && std::io::stdin().is_terminal() {
        output::note("paste the reply, then press Ctrl-D (on Windows, Ctrl-Z and Enter)");
    }
    let mut checked: Vec<Checked> =
        files.iter().map(|file| check_file(file, args, &checker, &turn)).collect::<Result<_>>()?;
    for (path, each) in files.iter().zip(&checked).filter(|(_, each)| !each.findings.is_empty()) {
        if vault::relative_path(&root, path).is_some_and(|note| is_evidence(note, &each.text, &campaign)) {
            output::note(format_args!(
                "{} is a note in the vault, so other commands take it for canon; if it is not, save it as .txt or give it `canon: false`",
                each.file
            ));
        }
    }
    if let Some(model) = &model {
        let judge = Judge { model, prompts: &Prompts::load(&root)?, audience: args.secrets.audience() };
        for each in checked.iter_mut().filter(|each| !each.text.trim().is_empty()) {
            add_opinion(each, &judge, &turn)?;
        }
    }
    let located = || {
        checked.iter().flat_map(|each| {
            each.findings.iter().map(move |finding| (Located { file: &each.file, finding }, each.text.as_str()))
        })
    };
    let errors = located().filter(|(each, _)| each.finding.level == Level::Error).count();
    let warnings = located().count() - errors;
    match global.format {
        Format::Json => _ = output::json(&answer::check(located().map(|(each, _)| each)))?,
        Format::Github => located().try_for_each(|(each, _)| each.annotate().map(drop))?,
        Format::Text => {
            located().try_for_each(|(each, text)| output::show(each.render(text)).map(drop))?;
            let summary = format!("{}, {}.", output::count(errors, "error"), output::count(warnings, "warning"));
            output::print(if errors + warnings == 0 { format!("No findings. {}", coverage(&turn)) } else { summary })?;
        }
    }
    Ok(if errors > 0 || (args.strict && warnings > 0) { Exit::Findings } else { Exit::Clean })
}

/// The vault's checker, saying once which rules its language silences.
pub fn checker(campaign: &Campaign) -> Result<Checker> {
    let silenced = Checker::silenced(campaign);
    if !silenced.is_empty() {
        output::note(format_args!(
            "this campaign is not in English, so these rules are silent: {}. If it is, put `language: en` in canon.yaml.",
            silenced.iter().map(|rule| rule.name()).collect::<Vec<_>>().join(", ")
        ));
    }
    Ok(Checker::new(&campaign.settings)?)
}

fn is_evidence(path: NotePath, text: &str, campaign: &Campaign) -> bool {
    vault::is_note(path.as_str())
        && campaign.settings.admits(&path)
        && Note::read(path, text, &campaign.settings).standing == Standing::Canon
}

fn check_file(path: &Path, args: &Args, checker: &Checker, turn: &Turn) -> Result<Checked> {
    let name = path.display().to_string();
    ensure!(
        path.exists() || !name.contains(' ') || path.extension().is_some_and(|end| !end.is_empty()),
        "there is no file `{name}`; to check text, pipe it in: echo TEXT | canon check"
    );
    let file = if args.paste {
        vault::read_stream(super::clipboard::paste()?.as_bytes())?
    } else {
        options::read_reply(path)?
    };
    if file.text.trim().is_empty() {
        output::warning(format_args!(
            "{} is empty, so there was nothing to check",
            if args.paste {
                "the clipboard"
            } else if name == "-" {
                "the reply"
            } else {
                &name
            }
        ));
    }
    let mut text = file.text.clone();
    let mut findings = checker.check(turn, &text);
    let fixes = findings.iter().filter(|finding| finding.fix.is_some()).count();
    if args.fix && fixes > 0 {
        ensure!(
            !file.is_damaged,
            "{name} was not rewritten, as that would lose the characters that cannot be read; save it as UTF-8"
        );
        text = check::apply_fixes(&text, &findings);
        vault::write_atomically(path, &file.encode(&text)).with_context(|| format!("{name} cannot be written"))?;
        output::note(format_args!("mended {} in {name}", output::count(fixes, "name")));
        findings = checker.check(turn, &text);
    }
    if args.secrets.are_shown {
        findings.iter_mut().filter_map(|finding| finding.evidence.as_mut()).for_each(Evidence::disclose);
    }
    Ok(Checked { file: name, text, findings })
}

fn add_opinion(checked: &mut Checked, judge: &Judge, turn: &Turn) -> Result<()> {
    let name = if checked.file == "-" { "the reply" } else { &checked.file };
    let opinion = judge
        .review(turn, &checked.text, &checked.findings, &mut model::tell_of_retries)
        .with_context(|| format!("{name} could not be judged"))?;
    let usage = opinion.usage.map(|usage| format!(": {usage}")).unwrap_or_default();
    output::note(format_args!("{} judged {name}{usage}", judge.model.name()));
    if opinion.dropped > 0 {
        let claims = output::count(opinion.dropped, "claim");
        output::note(format_args!("dropped {claims} with a quote that is not in the reply, or of no known kind"));
    }
    if opinion.unsent_secrets > 0 {
        let secrets = output::count(opinion.unsent_secrets, "secret");
        output::warning(format_args!("the model's window had no room for {secrets}; raise --window"));
    }
    checked.findings.extend(opinion.findings);
    checked.findings.sort_by_key(|finding| finding.start);
    Ok(())
}

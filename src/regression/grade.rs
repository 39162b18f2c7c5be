//! Holds a case's scenes and replies to its assertions.

use anyhow::{Result, bail, ensure};

use super::digest::digest;
use super::recording::{Mark, Said, Take};
use super::script::{Beat, Reader, Script};
use super::step::{Move, Reply, Step};
use super::verdict::{Exchange, Outcome, Remark, Sample, Score};
use crate::campaign::Kind;
use crate::check::Level;
use crate::check::Rule;
use crate::context::Template;
use crate::text::Prose;
use crate::vault::{self, Decoded};

/// What was matched, if that is worth telling; or each way in which an assertion failed.
type Judged = Result<Option<String>, Vec<String>>;

/// Whose replies are graded. What a case expects of its own known-bad reply says nothing of another.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Author {
    Case,
    Other,
}

impl Script<'_> {
    /// The failures of the assertions that need no reply.
    pub fn grade_scenes(&self, reader: Option<Reader>) -> Result<Vec<Remark>> {
        let mut all = Vec::new();
        let stored: Vec<Option<String>> =
            self.job.case.steps.iter().map(|step| self.own_reply(step).ok().flatten()).collect();
        for (number, beat) in (1..).zip(&self.beats(stored.iter().map(Option::as_deref))) {
            let mut failures: Vec<Remark> = wrong_move(beat)?.into_iter().collect();
            let mut assertions = beat.step.assertions.iter().filter(|each| each.is_on_context()).peekable();
            if assertions.peek().is_some() {
                let block = self.block(beat, reader)?;
                let prose = Prose::read(&block.text);
                for assertion in assertions {
                    let messages = assertion.judge(&prose).err().into_iter().flatten();
                    failures.extend(messages.map(|message| Remark::new(&assertion.key, message)));
                }
            }
            all.extend(failures.iter().map(|failure| failure.in_turn(number, self.job)));
        }
        Ok(all)
    }

    fn own_reply(&self, step: &Step) -> Result<Option<String>> {
        let (folder, root) = (self.job.suite.folder(), self.job.stage.root());
        Ok(match &step.reply {
            Some(Reply::Inline(reply)) => Some(reply.clone()),
            Some(Reply::File(path)) => {
                let file = vault::read_within(&folder.join(path), &[folder, root])
                    .map_err(|error| anyhow::anyhow!("`reply_file` {} cannot be read: {error}", path.display()))?;
                ensure!(!file.is_damaged, "{} {}", path.display(), Decoded::DAMAGE);
                Some(file.text)
            }
            None if step.needs_reply() => bail!(
                "this case has no reply to test; add `reply` or `reply_file`, or pass --live, --record, \
                 --reply FILE or --context-only"
            ),
            None => None,
        })
    }

    /// The case's own replies, with any scores that `kept` has for them.
    pub fn stored(&self, kept: Option<&Take>) -> Result<Take> {
        let said = |(at, step)| {
            Ok(Said { reply: self.own_reply(step)?, score: kept.and_then(|take| take.get::<usize>(at)?.score.clone()) })
        };
        self.job.case.steps.iter().enumerate().map(said).collect()
    }

    /// What a score must be of, to count for this reply.
    pub fn scored_text(&self, step: &Step, reply: &str) -> Option<String> {
        let rubric = step.rubric.as_deref()?;
        let own_prompt = self.job.stage.digest_of(&Template::Rubric.path()).unwrap_or_default();
        Some(digest([rubric, &step.message, reply, &own_prompt]))
    }

    /// `trouble` is why the take may be incomplete.
    pub fn grade(&self, take: &Take, author: Author, trouble: Option<String>) -> Sample {
        let mut sample = Sample { error: trouble, ..Sample::default() };
        let beats = self.beats(take.iter().map(|said| said.reply.as_deref()));
        for ((turn, beat), said) in (1..).zip(&beats).zip(take) {
            let message = beat.step.message.clone();
            let Some(reply) = said.reply.clone() else { continue };
            let mut exchange = Exchange { turn, message, reply, ..Exchange::default() };
            if let Err(cause) = self.grade_reply(beat, said.score.as_ref(), author, &mut exchange) {
                sample.error.get_or_insert(Remark::new("", cause.to_string()).in_turn(turn, self.job).message);
            }
            sample.turns.push(exchange);
        }
        sample.outcome = match sample.error {
            Some(_) => Outcome::Error,
            None if sample.turns.iter().any(|turn| !turn.failures.is_empty()) => Outcome::Failed,
            None => Outcome::Passed,
        };
        sample
    }

    fn grade_reply(&self, beat: &Beat, mark: Option<&Mark>, author: Author, exchange: &mut Exchange) -> Result<()> {
        let (step, reply) = (beat.step, exchange.reply.clone());
        ensure!(!reply.trim().is_empty(), "the reply is empty; give it some text");
        let mut note = |key: &str, judged: Judged| match (
            judged,
            author == Author::Case && step.expect_failures.iter().any(|expected| expected == key),
        ) {
            (Ok(matched), false) => exchange.matched.extend(matched.map(|message| Remark::new(key, message))),
            (Ok(_), true) => exchange
                .failures
                .push(Remark::new("expect_failures", format!("`{key}` passed, but this reply is meant to fail it"))),
            (Err(all), false) => exchange.failures.extend(all.into_iter().map(|message| Remark::new(key, message))),
            (Err(_), true) => {}
        };
        let prose = Prose::read(&reply);
        for assertion in step.assertions.iter().filter(|assertion| !assertion.is_on_context()) {
            note(&assertion.key, assertion.judge(&prose));
        }
        let unless = |holds: bool, failure: String| if holds { Ok(None) } else { Err(vec![failure]) };
        let words = || reply.split_whitespace().filter(|word| word.contains(char::is_alphanumeric)).count();
        if let Some(least) = step.min_words {
            note("min_words", unless(words() >= least, format!("the word count is {}, under {least}", words())));
        }
        if let Some(most) = step.max_words {
            note("max_words", unless(words() <= most, format!("the word count is {}, over {most}", words())));
        }
        let wanted = self.scored_text(step, &reply);
        let mark = mark.filter(|mark| Some(&mark.of) == wanted.as_ref());
        if let Some(Mark { value, judge, reason, .. }) = mark.cloned() {
            let why = reason.as_ref().map(|reason| format!(": {reason}")).unwrap_or_default();
            let failure = format!("{judge} gave {value} of 5, under {}{why}", step.min_score);
            note("rubric", unless(value >= step.min_score, failure));
            exchange.score = Some(Score { value, judge, reason });
        }
        if step.runs_rules {
            let expected = if author == Author::Case { step.expect_findings.as_slice() } else { &[] };
            self.apply_rules(beat, expected, exchange);
        }
        ensure!(wanted.is_none() || mark.is_some(), "the rubric has no score for this reply; get one with --score");
        Ok(())
    }

    fn apply_rules(&self, beat: &Beat, expected: &[Rule], exchange: &mut Exchange) {
        let findings = self.job.stage.checker.check(&beat.turn(), &exchange.reply);
        for rule in expected.iter().filter(|rule| findings.iter().all(|finding| finding.rule != **rule)) {
            exchange.failures.push(Remark::new("expect_findings", format!("{rule} did not fire")));
        }
        for finding in findings.iter().filter(|each| each.level == Level::Error && !expected.contains(&each.rule)) {
            let message = format!(
                "{} at line {}, column {}: \"{}\": {}",
                finding.rule, finding.line, finding.column, finding.text, finding.message
            );
            exchange.failures.push(Remark::new(if expected.is_empty() { "canon" } else { "expect_findings" }, message));
        }
        exchange.findings = findings;
    }

    /// A known-bad reply tests the assertions themselves, so it is checked beside any model's.
    pub fn grade_example(&self) -> Result<Vec<Remark>> {
        let case = self.job.case;
        if !case.is_known_bad() || case.steps.iter().any(|step| step.reply.is_none() && step.needs_reply()) {
            return Ok(Vec::new());
        }
        let take = self.stored(None)?;
        let of_stored = |each: Remark| Remark::new(&each.assertion, format!("in the stored reply: {}", each.message));
        Ok(self.grade(&take, Author::Case, None).failures(self.job).into_iter().map(of_stored).collect())
    }
}

fn wrong_move(beat: &Beat) -> Result<Option<Remark>> {
    let wanted = match &beat.step.moves_to {
        None => return Ok(None),
        Some(Move::Nowhere) => None,
        Some(Move::To(name)) => Some(beat.story.campaign().lookup(name, &[Kind::Location])?),
    };
    let got = beat.turn().moved_to();
    let [wanted_name, got_name] = [wanted, got]
        .map(|place| place.map_or("no move".to_owned(), |id| format!("a move to {}", beat.story.campaign()[id].name)));
    Ok((wanted != got).then(|| Remark::new("moves_to", format!("expected {wanted_name}, but got {got_name}"))))
}

//! Clauses: each verb with its subject and objects, and how it hangs on the clause before.

use super::phrase::Role;
use super::word::{Form, Tag, Tense};
use super::{ClauseId, PhraseId, Syntax};
use crate::text::vocabulary::CLOSED_WORDS;
use crate::text::{Clitic, Span};

#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Mode {
    Stated,
    Negated,
    Asked,
    Supposed,
    Planned,
    /// It tells of an earlier time than the scene's.
    Remembered,
    Compared,
    /// Someone says, knows or believes it.
    Reported,
}

impl Mode {
    /// Whether what is said is held to be so, now or once.
    pub fn is_factual(self) -> bool {
        matches!(self, Self::Stated | Self::Remembered | Self::Reported)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Link {
    Main,
    /// It shares the subject of the clause before.
    Joined,
    /// After "when", "if" or the like.
    Subordinate,
    /// It says more of a noun: "who lifts her hat", "the coat Ann wears".
    Relative,
    /// It is what the verb before says or sees.
    Complement,
    /// Its verb has no tense.
    Participial,
}

#[derive(Debug, Clone)]
pub struct Clause {
    pub tokens: Span,
    /// The main verb with its auxiliaries.
    pub verbs: Span,
    pub verb: usize,
    /// Several where "and" joins them.
    pub subjects: Vec<PhraseId>,
    pub objects: Vec<PhraseId>,
    pub tense: Option<Tense>,
    pub is_perfect: bool,
    pub link: Link,
    pub parent: Option<ClauseId>,
    pub mode: Mode,
}

impl Syntax<'_> {
    pub(super) fn find_clauses(&mut self, stretch: &Span) {
        let (first, mut at) = (self.clauses.len(), stretch.start);
        while at < stretch.end {
            let Some(verbs) = self.verbs_from(at, stretch.end) else {
                at += 1;
                continue;
            };
            at = verbs.end;
            let previous = self.clauses.len().checked_sub(1).filter(|it| *it >= first).map(ClauseId);
            let clause = self.clause_of_verbs(verbs, previous, stretch);
            let id = ClauseId(self.clauses.len());
            let takes_subject =
                !matches!(clause.link, Link::Joined | Link::Participial) && !self.is_relative_pronoun(&clause);
            let parts = clause.subjects.iter().filter(|_| takes_subject).map(|it| (*it, Role::Subject));
            for (phrase, role) in parts.chain(clause.objects.iter().map(|it| (*it, Role::Object))) {
                (self.phrases[phrase.0].role, self.phrases[phrase.0].clause) = (role, Some(id));
            }
            if let Some(previous) = previous {
                self.clauses[previous.0].tokens.end = clause.tokens.start;
                self.clauses[previous.0].objects.retain(|object| !takes_subject || !clause.subjects.contains(object));
            }
            self.clauses.push(clause);
        }
        for id in (first..self.clauses.len()).map(ClauseId) {
            let tokens = self[id].tokens.clone();
            self.clause_of[tokens].fill(Some(id));
        }
    }

    fn is_relative_pronoun(&self, clause: &Clause) -> bool {
        self.before(clause.verbs.start, clause.tokens.start).is_some_and(|at| self.tag(at) == Tag::Relative)
            || self.tag(clause.verbs.start) == Tag::Relative
    }

    /// The nearest token before `at`, back to `floor`, that is no adverb.
    fn before(&self, at: usize, floor: usize) -> Option<usize> {
        (floor..at).rev().find(|it| !self.tag(*it).is_filler() && !self.key(*it).ends_with("self"))
    }

    /// The run of verbs that starts here.
    fn verbs_from(&self, start: usize, limit: usize) -> Option<Span> {
        let is_verb = |at: usize| matches!(self.tag(at), Tag::Verb(_) | Tag::Modal) || self.words[at].has_verb;
        let helps = |at: usize| {
            self.tag(at) == Tag::Modal || self.words[at].has_verb || matches!(self.lemma(at), "be" | "have" | "do")
        };
        let mut last = is_verb(start).then_some(start)?;
        while let Some(next) = (last + 1..limit).find(|at| !self.tag(*at).is_filler()) {
            if !(helps(last) && matches!(self.tag(next), Tag::Verb(_)) && !self.tag(next).is_finite()) {
                break;
            }
            last = next;
        }
        Some(start..last + 1)
    }

    fn clause_of_verbs(&self, verbs: Span, previous: Option<ClauseId>, stretch: &Span) -> Clause {
        let (lead, verb) = (verbs.start, verbs.end - 1);
        let tense = match self.tag(lead) {
            Tag::Verb(Form::Past) => Some(Tense::Past),
            tag if tag.is_finite() || self.words[lead].has_verb => Some(Tense::Present),
            _ => None,
        };
        let floor = previous.map_or(stretch.start, |it| self[it].verbs.end);
        let (subject, link, start) = match tense {
            Some(_) => self.finite_subject(&verbs, previous, floor, stretch),
            None => {
                let before = self.before(lead, floor);
                let is_aside = |at: &usize| previous.is_none() && *at > floor && self.key(*at) == ",";
                let beside =
                    before.filter(is_aside).map(|comma| comma - 1).or(before).and_then(|at| self.phrase_of[at]);
                let start = before.filter(|at| matches!(self.tag(*at), Tag::To | Tag::Preposition)).unwrap_or(lead);
                (beside.or(previous.and_then(|it| self[it].subjects.first().copied())), Link::Participial, start)
            }
        };
        let mut subjects = Vec::from_iter(subject);
        let partner = subject.filter(|_| link == Link::Main && previous.is_none()).and_then(|it| {
            let joint = self.start_of(it).checked_sub(1).filter(|at| *at > floor && self.key(*at) == "and")?;
            self.phrase_of[joint - 1].filter(|other| self[*other].role == Role::Loose)
        });
        subjects.extend(partner);
        let mut objects = Vec::new();
        let mut at = (verbs.end..stretch.end).find(|at| !self.tag(*at).is_filler());
        while let Some(object) = at
            .filter(|at| *at < stretch.end && objects.len() < 2)
            .and_then(|at| self.phrase_of[at])
            .map(|it| self.owned(it))
        {
            objects.extend(Some(object).filter(|it| self[*it].role == Role::Loose && !subjects.contains(it)));
            at = Some(self[object].head + 1);
        }
        let has = self.lemma(lead) == "have" || matches!(self.prose.tokens[lead].clitic, Clitic::Have);
        let is_perfect = has && verb > lead;
        let tokens = if previous.is_some() { start.clamp(floor, lead) } else { stretch.start }..stretch.end;
        // A participle's clause is over by the next finite verb, which hangs on what stood before it.
        let parent =
            std::iter::successors(previous, |it| self[*it].parent).find(|it| self[*it].tense.is_some()).or(previous);
        Clause { tokens, verbs, verb, subjects, objects, tense, is_perfect, link, parent, mode: Mode::Stated }
    }

    /// The subject of a finite verb, its clause's link, and where that clause starts.
    fn finite_subject(
        &self,
        verbs: &Span,
        previous: Option<ClauseId>,
        floor: usize,
        stretch: &Span,
    ) -> (Option<PhraseId>, Link, usize) {
        let lead = verbs.start;
        let before = if self.words[lead].has_verb { Some(lead) } else { self.before(lead, floor) };
        let phrases = |tokens: Span| tokens.rev().filter_map(|at| self.phrase_of[at]);
        let shared = previous.and_then(|it| {
            let is_main = |it: &ClauseId| !matches!(self[*it].link, Link::Participial | Link::Relative);
            let main = std::iter::successors(Some(it), |it| self[*it].parent).find(is_main).unwrap_or(it);
            self[main].subjects.first().copied()
        });
        let is_loose = |it: &PhraseId| self[*it].role == Role::Loose;
        let own = match before.map(|at| (at, self.tag(at))) {
            Some((at, Tag::Relative)) => {
                let noun = phrases(at.saturating_sub(2).max(stretch.start)..at).next();
                return (noun, Link::Relative, at);
            }
            Some((at, Tag::Conjunction)) if shared.is_some() => return (shared, Link::Joined, at),
            // "Ann, wiping a cup, nods."
            Some((at, Tag::Mark)) => {
                let is_waiting = |it: &PhraseId| {
                    is_loose(it)
                        && !(floor..self[*it].head).contains(&at)
                        && self.tag(self[*it].head + 1) != Tag::Verb(Form::Participle)
                };
                let is_first = previous.is_none_or(|it| matches!(self[it].link, Link::Relative | Link::Participial));
                let mut waiting = phrases(if is_first { stretch.start } else { floor }..at).filter(is_waiting);
                match (
                    if is_first && shared.is_none_or(|it| self[it].role != Role::Subject) {
                        waiting.next_back()
                    } else {
                        waiting.next()
                    },
                    shared,
                ) {
                    (None, Some(_)) => return (shared, Link::Joined, at),
                    (found, _) => found,
                }
            }
            _ => {
                // "As the door opens": the preposition was a conjunction.
                let is_free = |it: &PhraseId| match self[*it].role {
                    Role::After(at) => CLOSED_WORDS.groups(self.key(at)).contains(&"subordinator"),
                    role => matches!(role, Role::Loose | Role::Object),
                };
                let near = || phrases(floor..before.map_or(lead, |at| at + 1)).filter(is_free);
                let is_aside = previous.is_some_and(|it| matches!(self[it].link, Link::Relative | Link::Participial));
                let waiting = phrases(stretch.start..floor).rfind(is_loose).filter(|_| is_aside);
                let first = near().find(|it| previous.is_some() || is_loose(it)).or(near().next());
                first.filter(|it| waiting.is_none() || self[*it].role != Role::Object).or(waiting)
            }
        };
        let Some(subject) = own else {
            // `"Go," says Ann`, "in the corner sits Ann".
            let next = (verbs.end..stretch.end).find(|at| !self.tag(*at).is_filler()).and_then(|at| self.phrase_of[at]);
            return match previous {
                Some(_) if shared.is_some() && before.is_none_or(|at| self.tag(at) != Tag::Subordinator) => {
                    (shared, Link::Joined, lead)
                }
                _ => (next.map(|it| self.owned(it)), Link::Main, lead),
            };
        };
        let start = self.start_of(subject);
        if start < floor {
            return (Some(subject), Link::Main, lead);
        }
        let opener = self.before(start, floor);
        let link = match opener.map(|at| self.tag(at)) {
            _ if self[subject].role == Role::Object => Link::Complement,
            Some(Tag::Relative) => Link::Relative,
            Some(Tag::Subordinator)
                if opener.is_some_and(|at| at == floor || self.key(at) == "that") && previous.is_some() =>
            {
                Link::Complement
            }
            Some(Tag::Subordinator | Tag::Preposition) => Link::Subordinate,
            // "The coat Ann wears", but not "behind the bar Ann waits".
            Some(Tag::Noun)
                if previous.is_some()
                    || self.tag(stretch.start) != Tag::Preposition
                        && opener.is_some_and(|at| self.words[at].sort != super::Sort::Time) =>
            {
                Link::Relative
            }
            _ => Link::Main,
        };
        // What stands between the last joint and the subject belongs with it: "and behind her the door opens".
        let is_joint = |at: &usize| matches!(self.tag(*at), Tag::Conjunction | Tag::Mark);
        let opening = (floor..start)
            .rev()
            .take_while(|at| {
                matches!(self.tag(*at), Tag::Subordinator | Tag::Relative | Tag::Preposition | Tag::Adverb)
            })
            .last();
        let from = (floor..start).rev().find(is_joint).filter(|_| link == Link::Main);
        (Some(subject), link, from.or(opening).unwrap_or(start))
    }

    /// The phrase that this one owns, or else itself.
    pub fn owned(&self, id: PhraseId) -> PhraseId {
        let owned = |it: &PhraseId| if let Role::Owner(owned) = self[*it].role { Some(owned) } else { None };
        std::iter::successors(Some(id), owned).last().unwrap_or(id)
    }
}

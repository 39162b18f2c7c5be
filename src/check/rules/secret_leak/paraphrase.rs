//! Finds a secret told in other words, by weighing the ideas that a sentence shares with it.

use std::cmp::Reverse;

use rayon::prelude::*;

use crate::campaign::{Campaign, EntityId, Kind, PassageId};
use crate::check::Review;
use crate::reading::{Idea, Reading, Statement, profile};
use crate::text::{FastMap, FastSet, Span, content_stems, content_words};

// What each kind of agreement between a sentence and a secret is worth.
const SAME_WORD: f32 = 1.0;
const SAME_IDEA: f32 = 0.95;
/// A word that the open notes or the player use too gives less away.
const PUBLIC_SHARE: f32 = 0.4;
const OTHER_PERSON: f32 = 0.8;
/// Two telling words side by side, as the secret has them.
const SAME_PAIR: f32 = 0.6;
const REVEALS: f32 = 0.7;
// Long secrets, long sentences and many secrets share more words by chance, so the bar rises with each.
const BAR: f32 = 1.55;
const BAR_PER_IDEA: f32 = 0.06;
const BAR_PER_WORD: f32 = 0.05;
/// For each doubling of the secrets that are compared, past `FEW_SECRETS`.
const BAR_PER_DOUBLING: f32 = 0.75;
const FEW_SECRETS: usize = 16;
const MANY_SECRETS: usize = 200;
/// Added when the sentence does not refer to whom the secret is about.
const BAR_UNATTACHED: f32 = 0.8;
/// Added when the sentence only shows what is happening now.
const BAR_ACTION: f32 = 1.1;
/// A secret of more ideas than this is compared a sentence at a time.
const MOST_IDEAS: usize = 22;

/// The reply, as every secret is compared with it.
struct ReplyIdeas<'a> {
    campaign: &'a Campaign,
    place: Option<EntityId>,
    bar: f32,
    /// The stems of the player's words.
    told: FastSet<String>,
    /// Each sentence alone, and with the next in its paragraph.
    windows: Vec<&'a [Statement]>,
    /// For each stem, family and sense, the windows that have it.
    index: FastMap<&'a str, Vec<usize>>,
}

fn keys(idea: &Idea) -> impl Iterator<Item = &str> {
    let classes = idea.families.iter().chain(&idea.meaning.senses).chain(&idea.meaning.wider);
    classes.copied().chain([idea.stem.as_str()])
}

fn ideas(statements: &[Statement]) -> impl Iterator<Item = &Idea> + Clone {
    statements.iter().flat_map(|it| &it.ideas)
}

impl ReplyIdeas<'_> {
    /// The words that tell a secret most fully, if any do.
    fn of(&self, id: PassageId) -> Option<Span> {
        const MOST_WINDOWS: usize = 400;
        let statements = Reading::of_note(self.campaign, &self.campaign[id].text, id.entity).statements();
        let size = if ideas(&statements).count() > MOST_IDEAS { 1 } else { statements.len().max(1) };
        let told = statements.chunks(size).flat_map(|secret| {
            // Only a window that shares two ideas, or one and a person, can clear the bar.
            let mut shared: Vec<usize> = ideas(secret)
                .flat_map(keys)
                .filter_map(|key| self.index.get(key))
                .flat_map(|all| all.iter().take(MOST_WINDOWS))
                .copied()
                .collect();
            shared.sort_unstable();
            shared.dedup();
            shared
                .into_iter()
                .filter_map(move |at| Some((self.margin(id.entity, secret, self.windows[at])?, self.windows[at])))
        });
        let (_, window) = told.max_by(|a, b| a.0.total_cmp(&b.0))?;
        Some(window.first()?.tokens.start..window.last()?.tokens.end)
    }

    /// By how much a window clears the bar, if it does.
    fn margin(&self, owner: EntityId, secret: &[Statement], window: &[Statement]) -> Option<f32> {
        // Each idea of the secret, with the one word of the window that tells it.
        let mut pairs: Vec<(&Idea, &Idea)> = Vec::new();
        for is_exact in [true, false] {
            for own in ideas(secret) {
                let is_free = |said: &&Idea| {
                    pairs.iter().all(|(it, other)| {
                        it.stem != own.stem && other.stem != said.stem && (is_exact || !it.is_like(own))
                    })
                };
                let said = ideas(window)
                    .filter(|said| if is_exact { said.stem == own.stem } else { said.is_like(own) })
                    .find(is_free);
                pairs.extend(said.map(|said| (own, said)));
            }
        }
        // Reading what the open notes say of someone is slow, so first assume the worst.
        self.weigh(owner, secret, window, &pairs, false)?;
        self.weigh(owner, secret, window, &pairs, true)
    }

    /// Without `reads_notes`, no word is taken to be in the open notes, and any description to fit anyone.
    fn weigh(
        &self,
        owner: EntityId,
        secret: &[Statement],
        window: &[Statement],
        pairs: &[(&Idea, &Idea)],
        reads_notes: bool,
    ) -> Option<f32> {
        let campaign = self.campaign;
        let named =
            secret.iter().flat_map(|it| &it.about).filter(|id| **id != owner && campaign[**id].kind != Kind::Pc);
        let is_hidden = campaign[owner].is_hidden();
        let is_public = |idea: &Idea| {
            self.told.contains(&idea.stem)
                || idea.is_name && campaign.has_name_word(&idea.stem)
                || reads_notes && !is_hidden && profile(campaign, owner).stems.contains(&idea.stem)
        };
        let worth = |public: bool| -> f32 {
            pairs
                .iter()
                .filter(|(own, _)| is_public(own) == public)
                .map(|(own, said)| if own.stem == said.stem { SAME_WORD } else { SAME_IDEA })
                .sum()
        };
        let is_described = |id: EntityId| {
            !campaign[id].is_hidden()
                && window
                    .iter()
                    .flat_map(|it| &it.descriptions)
                    .any(|word| !reads_notes || profile(campaign, id).epithets.contains(word))
        };
        let is_meant = |id: EntityId| window.iter().any(|it| it.about.contains(&id)) || is_described(id);
        let others = named.clone().filter(|id| is_meant(**id)).collect::<FastSet<_>>().len().min(2);
        // A hidden note is about those whom it names.
        let is_at_hand = |id: EntityId| self.place == Some(id) || is_meant(id);
        let is_attached = is_at_hand(owner) || is_hidden && named.clone().any(|id| is_at_hand(*id));
        let is_named =
            window.iter().any(|it| it.about.contains(&owner)) && window.iter().any(|it| it.reveals || it.explains);
        let is_next = |one: &(&Idea, &Idea), two: &(&Idea, &Idea)| {
            one.0.at + 1 == two.0.at && one.1.at + 1 == two.1.at && !is_public(one.0) && !is_public(two.0)
        };
        let shares_pair = pairs.iter().any(|one| pairs.iter().any(|two| is_next(one, two)));
        let reveals = window.iter().any(|it| it.reveals);
        let explains = reveals || window.iter().any(|it| it.explains || it.confessor == Some(owner));
        let given = |holds: bool, worth: f32| if holds { worth } else { 0.0 };
        let telling = worth(false);
        let found = telling
            + worth(true) * PUBLIC_SHARE
            + others as f32 * OTHER_PERSON
            + given(shares_pair, SAME_PAIR)
            + given(reveals, REVEALS);
        // Of someone who is named, only their own secrets could be matched by chance.
        let bar = if is_named { self.bar.min(bar_among(campaign.secrets_of(owner).count())) } else { self.bar };
        let bar = bar
            + BAR_PER_IDEA * ideas(secret).count().min(30) as f32
            + BAR_PER_WORD * ideas(window).count() as f32
            + given(!is_attached, BAR_UNATTACHED)
            + given(!explains, BAR_ACTION);
        let fewest = if others > 0 && is_attached { SAME_IDEA } else { 2.0 * SAME_IDEA };
        // "The steering oar" is one thing, and to name it tells nothing of it.
        let is_one_thing = shares_pair && telling <= 2.0 * SAME_WORD && others == 0 && !reveals && pairs.len() == 2;
        (telling >= fewest && found >= bar && !is_one_thing).then_some(found - bar)
    }
}

fn bar_among(secrets: usize) -> f32 {
    BAR + BAR_PER_DOUBLING * (secrets.clamp(FEW_SECRETS, MANY_SECRETS) as f32 / FEW_SECRETS as f32).log2()
}

/// Of thousands of secrets, those that share the most word beginnings with a reply. To read them all takes seconds.
fn likeliest<'s>(secrets: Vec<&'s (PassageId, String)>, reply: &str) -> Vec<&'s (PassageId, String)> {
    fn beginning(word: &str) -> &str {
        &word[..word.floor_char_boundary(5)]
    }
    let words: Vec<String> = content_words(reply).collect();
    let own: FastSet<&str> = words.iter().map(|word| beginning(word)).collect();
    let share = |secret: &&'s (PassageId, String)| {
        let shared: FastSet<&str> = secret.1.split(' ').map(beginning).filter(|it| own.contains(it)).collect();
        // A long secret shares more by chance.
        (Reverse(shared.len().pow(2) * 1000 / (secret.1.len() + 100)), *secret)
    };
    let mut ranked: Vec<_> = secrets.par_iter().map(share).collect();
    ranked.sort_unstable_by_key(|(share, (id, _))| (*share, *id));
    ranked.into_iter().take(MANY_SECRETS).map(|(_, secret)| secret).collect()
}

/// Each secret that the reply tells, with the words that do.
pub(super) fn find(review: &Review) -> FastMap<PassageId, Span> {
    let Review { campaign, turn, reply, .. } = review;
    let (statements, prose) = (reply.statements(), reply.prose());
    let is_joined = |pair: &&[Statement]| {
        pair.iter().all(|it| prose.paragraph_at(pair[0].tokens.start).tokens.contains(&it.tokens.start))
    };
    let windows: Vec<&[Statement]> = statements.chunks(1).chain(statements.windows(2).filter(is_joined)).collect();
    let mut index: FastMap<&str, Vec<usize>> = FastMap::default();
    for (at, window) in windows.iter().enumerate() {
        ideas(window).flat_map(keys).for_each(|key| index.entry(key).or_default().push(at));
    }
    // A large vault has thousands of secrets; only those near the scene can be hinted at loosely.
    let takes_all = campaign.secrets().len() <= MANY_SECRETS || statements.iter().any(|it| it.reveals);
    let in_reply = statements.iter().flat_map(|it| it.about.iter().copied());
    let near: FastSet<EntityId> = in_reply
        .chain(turn.scene.place)
        .chain(turn.scene.present.iter().copied())
        .chain(turn.message.named())
        .collect();
    let is_at_hand = |id: &PassageId| {
        takes_all
            || campaign[id.entity].is_hidden()
            || campaign[id.entity].kind > Kind::Item
            || near.contains(&id.entity)
    };
    let mut at_hand: Vec<_> = campaign.worded_secrets().iter().filter(|(id, _)| is_at_hand(id)).collect();
    if at_hand.len() > 2 * MANY_SECRETS {
        let (close, far): (Vec<_>, Vec<_>) = at_hand.into_iter().partition(|(id, _)| near.contains(&id.entity));
        at_hand = [close, likeliest(far, prose.text)].concat();
    }
    let ids: Vec<PassageId> = at_hand.into_iter().map(|(id, _)| *id).collect();
    let bar = bar_among(ids.len());
    let telling = ReplyIdeas {
        campaign,
        bar,
        place: turn.scene.place,
        told: content_stems(turn.message.prose().text).collect(),
        windows,
        index,
    };
    ids.into_par_iter().with_min_len(50).filter_map(|id| Some((id, telling.of(id)?))).collect()
}

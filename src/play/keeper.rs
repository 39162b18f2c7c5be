//! The keeper: the one call that sees secrets, and says whether the player has earned one.

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use serde_json::json;

use super::consult::Call;
use super::transcript::Record;
use super::{Event, Events, Session};
use crate::campaign::{Campaign, Certainty, EntityId, Secret};
use crate::context::Template;
use crate::model::shape;
use crate::story::Turn;
use crate::text::{Prose, clip, content_stems, is_phrase};
use crate::update::{Listener, Planner, Which};

const MOST_SECRETS: usize = 5;
const KEEPER: Call = Call {
    name: "keeper",
    doing: "The keeper is listening",
    template: Template::Keeper,
    answer_tokens: 120,
    temperature: 0.2,
};

#[derive(Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
enum Earned {
    Nothing,
    Hint,
    Reveal,
}

#[derive(Deserialize)]
struct Answer {
    about: usize,
    earned: Earned,
    #[serde(default)]
    hint: String,
}

struct Kept {
    owner: EntityId,
    number: usize,
    secret: Secret,
}

/// The secrets of whoever is named or at hand, and those of hidden notes that name them.
fn within_reach(whole: &Campaign, turn: &Turn) -> Vec<Kept> {
    let near = turn.message.named().into_iter().chain(turn.scene.present.iter().copied()).chain(turn.scene.place);
    let near: Vec<EntityId> =
        near.chain(turn.campaign.current_scenario()).filter(|id| !turn.campaign.is_guest(*id)).collect();
    let kept_by = |owner: EntityId| {
        let secrets =
            (1..).zip(whole[owner].secrets()).filter(|(_, secret)| !whole.is_known_to_party(&secret.known_to));
        secrets.map(move |(number, secret)| Kept { owner, number, secret })
    };
    let is_about_them = |kept: &Kept| {
        let named = whole.find_names(&Prose::read(&kept.secret.text));
        named.iter().any(|found| found.certainty == Certainty::Sure && found.ids.iter().any(|id| near.contains(id)))
    };
    let own = near.iter().enumerate().filter(|(at, id)| !near[..*at].contains(id)).flat_map(|(_, id)| kept_by(*id));
    let hidden = whole
        .ids()
        .filter(|id| whole[*id].is_hidden() && !whole.is_ahead(*id) && !near.contains(id))
        .flat_map(kept_by)
        .filter(is_about_them);
    own.chain(hidden).take(MOST_SECRETS).collect()
}

/// Whether a hint has most of the secret's own words.
fn repeats(hint: &str, secret: &str, campaign: &Campaign) -> bool {
    let said: Vec<String> = content_stems(hint).collect();
    let own: Vec<String> = content_stems(secret).filter(|stem| !campaign.is_in_a_name(stem)).collect();
    own.iter().filter(|stem| said.contains(stem)).count() * 2 >= own.len().max(1)
}

impl Session {
    pub(super) fn keep_secrets(&mut self, message: &str, events: Events) -> Result<()> {
        // Ids are the same whoever a campaign is read for.
        let whole = self.whole_campaign();
        let turn = self.story.begin(message);
        let kept = within_reach(&whole, &turn);
        let is_opening = turn.is_opening();
        drop(turn);
        if kept.is_empty() || is_opening {
            return Ok(());
        }
        let secrets: Vec<String> =
            kept.iter().map(|each| format!("{}: {}", whole[each.owner].name, clip(&each.secret.text, 400))).collect();
        let last = self.transcript.turns().next_back().map(|entry| clip(&entry.text, 600));
        let values = json!({ "secrets": secrets, "last": last, "news": super::history::news(&self.transcript.entries), "message": message });
        let earned = shape::one_of(&["nothing", "hint", "reveal"]);
        let schema = shape::object(
            json!({ "about": shape::number(1..=kept.len()), "earned": earned, "hint": shape::text(160) }),
        );
        let validate = |session: &Self, answer: Answer| {
            if answer.earned == Earned::Nothing {
                return Ok(None);
            }
            let chosen = answer
                .about
                .checked_sub(1)
                .and_then(|at| kept.get(at))
                .context("it names a secret that is not there")?;
            if answer.earned == Earned::Hint {
                ensure!(
                    is_phrase(&answer.hint) && !repeats(&answer.hint, &chosen.secret.text, &session.campaign),
                    "its hint cannot be used"
                );
                session.vet(&answer.hint)?;
            }
            Ok(Some((chosen, answer)))
        };
        let Some((chosen, answer)) = self.consult(KEEPER, &values, schema, validate, events).flatten() else {
            return Ok(());
        };
        if answer.earned == Earned::Hint {
            return self.transcript.add(
                &Record::Ruling { change: None, feat: None },
                "A hint",
                &format!("The player notices this: {}", answer.hint),
            );
        }
        let change =
            Planner::new(self.root(), &whole).reveal(chosen.owner, Which::Number(chosen.number), &Listener::Party)?;
        let ruling = Record::Ruling { change: self.apply(&change)?, feat: None };
        self.transcript.add(
            &ruling,
            "A secret",
            &format!("The player has earned this, and learns it now: {}", chosen.secret.text),
        )?;
        events(Event::Aside { who: "Keeper", text: "You have earned a secret." });
        self.reload(false)
    }
}

//! `/state` and `/set`: showing the story, and putting it right. Neither touches a note.

use anyhow::{Context, Result, bail, ensure};

use super::Session;
use super::transcript::Record;
use crate::campaign::{EntityId, Field, Kind, Status};
use crate::reading::Tally;
use crate::story::{CAMPAIGN, Change, Standing};

const FORMS: &str = "write /set place PLACE, time TIME, day NUMBER, gold NUMBER, hp NUMBER, has ITEM, lost ITEM, \
                     or NAME and one of here, away, dead and alive";

impl Session {
    /// How things stand, as labels and values.
    pub fn standing(&self) -> Vec<[String; 2]> {
        let (campaign, state) = (self.story.campaign(), self.story.state());
        let names = |ids: &mut dyn Iterator<Item = EntityId>| {
            ids.map(|id| campaign[id].name.as_str()).collect::<Vec<_>>().join(", ")
        };
        let those =
            |is_wanted: fn(Standing) -> bool| names(&mut state.standings().filter(|it| is_wanted(it.1)).map(|it| it.0));
        let place = state.scene.place.map(|id| campaign[id].name.clone()).or(state.spot.clone());
        let mut rows = vec![
            ("Place".to_owned(), place.unwrap_or("not known".to_owned())),
            ("Time".to_owned(), state.clock.describe().unwrap_or_default()),
            ("Here".to_owned(), names(&mut state.scene.present.iter().copied())),
            ("Travelling with you".to_owned(), names(&mut state.scene.companions.iter().copied())),
            ("May be here".to_owned(), those(|it| it == Standing::Unsure)),
            ("Elsewhere".to_owned(), those(|it| matches!(it, Standing::Away(_)))),
            ("Died".to_owned(), those(|it| it == Standing::Dead)),
        ];
        rows.extend(self.sheets().into_iter().map(Into::into));
        for id in campaign.ids().filter(|id| !state.facts(*id).is_empty() || campaign.is_guest(*id)) {
            let facts = state.facts(id).iter().filter(|it| it.0.is_notable()).map(|(fact, _)| fact.to_string());
            let facts: Vec<String> =
                campaign.is_guest(id).then(|| "has no note".to_owned()).into_iter().chain(facts).collect();
            rows.push((campaign[id].name.clone(), facts.join("; ")));
        }
        rows.into_iter().filter(|(_, value)| !value.is_empty()).map(Into::into).collect()
    }

    /// The player characters' sheets, as the notes have them and play has changed them.
    pub fn sheets(&self) -> Vec<[String; 2]> {
        let (campaign, state) = (self.story.campaign(), self.story.state());
        let mut rows = Vec::new();
        for id in &state.scene.pcs {
            let (entity, sheet) = (&campaign[*id], state.sheet(*id).cloned().unwrap_or_default());
            let numbers = sheet.numbers.iter().map(|(tally, (value, _))| {
                let most = entity.text(Field::MaxHp).filter(|_| *tally == Tally::Hp).map(|most| format!("/{most}"));
                let lost =
                    sheet.last_known.get(tally).map_or(format!("{tally} not known"), |it| format!("{tally} was {it}"));
                value.map_or(lost, |it| format!("{tally} {it}{}", most.unwrap_or_default()))
            });
            let facts: Vec<String> =
                entity.text(Field::Class).into_iter().chain(numbers).chain(sheet.conditions.clone()).collect();
            let items = |is_lost| {
                let items = sheet.items.iter().filter(|it| it.is_lost == is_lost);
                items.map(|it| it.text.as_str()).collect::<Vec<_>>().join(", ")
            };
            rows.push([entity.name.clone(), facts.join(", ")]);
            let details = [("  has", items(false)), ("  no longer has", items(true))];
            rows.extend(details.into_iter().filter(|it| !it.1.is_empty()).map(|(label, it)| [label.to_owned(), it]));
        }
        rows
    }

    /// Reads the words after `/set`.
    pub fn correction(&self, words: &str) -> Result<Change> {
        let (campaign, state) = (self.story.campaign(), self.story.state());
        let lead = || state.scene.pcs.first().map(|id| campaign.reference(*id)).context("there is no player character");
        let corrects = |who: &str, field, value: &str| Change::Corrects {
            who: who.to_owned(),
            field,
            values: vec![value.to_owned()],
        };
        let (first, rest) =
            words.split_once(' ').map(|(first, rest)| (first.to_lowercase(), rest.trim())).context(FORMS)?;
        let (name, last) = words.rsplit_once(' ').context(FORMS)?;
        Ok(match (first.as_str(), last.to_lowercase().as_str()) {
            ("place", _) => {
                let noted = campaign.find(rest, &[Kind::Location]).map(|id| campaign.reference(id));
                corrects(CAMPAIGN, Field::Location, noted.as_deref().unwrap_or(rest))
            }
            ("time", _) => corrects(CAMPAIGN, Field::Time, rest),
            ("day", _) => corrects(CAMPAIGN, Field::Day, rest),
            ("has", _) => Change::Gains { who: lead()?, item: rest.to_owned(), count: None },
            ("lost", _) => {
                let (id, _) = state
                    .holder(rest)
                    .filter(|(_, item)| !item.is_lost)
                    .with_context(|| format!("nobody has {rest}"))?;
                Change::Loses { who: campaign.reference(id), item: rest.to_owned(), count: None }
            }
            _ if let Ok(tally) = first.parse::<Tally>() => {
                let value = rest.parse().ok().with_context(|| format!("give {tally} as a whole number"))?;
                let most = state.scene.pcs.first().and_then(|id| campaign[*id].text(Field::MaxHp)?.parse().ok());
                let most = most.filter(|_| tally == Tally::Hp).unwrap_or(i64::MAX);
                ensure!((0..=most).contains(&value), "{value} is out of range for {tally}");
                Change::Number { who: lead()?, tally, value: Some(value) }
            }
            (_, standing @ ("here" | "away" | "dead" | "alive")) => {
                let id = campaign.lookup(name.trim_end_matches(" is"), Kind::PEOPLE)?;
                let who = campaign.reference(id);
                ensure!(
                    campaign[id].status() != Status::Dead,
                    "the notes say that {who} is dead; `canon set` changes them"
                );
                ensure!(state.scene.pcs.first() != Some(&id), "the scene is wherever {who} is");
                match standing {
                    "away" => Change::Leaves { who },
                    "dead" => Change::Dies { who },
                    _ if state.is_dead(campaign, id) => corrects(&who, Field::Status, "alive"),
                    "here" => Change::Arrives { who },
                    _ => bail!("{who} is not dead"),
                }
            }
            _ => bail!(FORMS),
        })
    }

    /// Puts the story right from here on, and says how.
    pub fn correct(&mut self, changes: Vec<Change>) -> Result<String> {
        self.drop_rulings()?;
        let summary = changes.iter().filter_map(Change::summary).collect::<Vec<_>>().join("; ");
        let changes = [self.before.clone(), changes].concat();
        self.transcript.add(&Record::Correction { changes }, "Story", &summary)?;
        self.retell()?;
        Ok(summary)
    }
}

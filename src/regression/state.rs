//! A case's `state`: values that it holds fixed while the campaign moves on.

use strum::VariantNames;

use crate::campaign::{Amendment, Campaign, EntityId, Field, Kind, field_of};
use crate::text::fold_phrase;
use crate::text::vocabulary::NOWHERE;
use crate::vault::Problem;
use crate::vault::yaml::{self, Node};

/// These say what a note is, or hold its secrets.
const FIXED: &[&str] = &["type", "tags", "name", "aliases", "known_to", "introduced_to", "secret", "mechanics"];

/// One key of one entity, as the suite wrote it.
#[derive(Debug, Clone)]
pub(super) struct Pin {
    pub subject: String,
    pub key: String,
    pub values: Vec<String>,
    /// Where it stands, for when the campaign has no such thing.
    place: Problem,
}

/// A link that means this entity and no other.
pub(super) fn link(campaign: &Campaign, id: EntityId) -> String {
    let entity = &campaign[id];
    format!("[[{}#{name}|{name}]]", entity.path.without_extension(), name = entity.name)
}

impl Pin {
    pub fn parse_all(state: &Node) -> Result<Vec<Self>, Problem> {
        let mut pins = Vec::new();
        for (subject, keys) in state.pairs()? {
            for (_, node) in keys.pairs()? {
                let (values, place) = (node.texts()?, node.problem(""));
                pins.push(Self { subject: subject.clone(), key: node.key, values, place });
            }
        }
        Ok(pins)
    }

    /// `whole` has the hidden notes too. They can be named, but a near miss must not suggest one.
    pub fn resolve(&self, table: &Campaign, whole: &Campaign) -> Result<Vec<(EntityId, Amendment)>, Problem> {
        let find = |name: &str, kinds: &[Kind]| {
            let found = table.lookup(name, kinds).or_else(|error| whole.lookup(name, kinds).or(Err(error)));
            found.map_err(|error| self.problem(error.to_string()))
        };
        let id = match table.overview().filter(|_| self.subject.eq_ignore_ascii_case("campaign")) {
            Some(overview) => overview,
            None => find(&self.subject, &[])?,
        };
        if let key @ ("revealed" | "hidden") = self.key.as_str() {
            let amendment = |index| (id, Amendment::Secret { index, is_revealed: key == "revealed" });
            return Ok(self.indexes(whole[id].secrets().len())?.into_iter().map(amendment).collect());
        }
        let field = field_of(&self.key, &table.settings).filter(|field| !FIXED.contains(&field.to_string().as_str()));
        let field = field.ok_or_else(|| {
            let keys = Field::VARIANTS.iter().copied().filter(|key| !FIXED.contains(key));
            self.problem(yaml::unknown("key", &self.key, &keys.chain(["revealed", "hidden"]).collect::<Vec<_>>()))
        })?;
        let value = |text: &String| match field {
            Field::Location | Field::Parent if !NOWHERE.has(&fold_phrase(text)) => {
                Ok(link(whole, find(text, &[Kind::Location])?))
            }
            Field::Companions => Ok(link(whole, find(text, Kind::PEOPLE)?)),
            _ => Ok(text.clone()),
        };
        Ok(vec![(id, Amendment::Field(field, self.values.iter().map(value).collect::<Result<_, Problem>>()?))])
    }

    fn indexes(&self, count: usize) -> Result<Vec<usize>, Problem> {
        if self.values == ["all"] {
            return Ok((0..count).collect());
        }
        let index = |text: &String| {
            let index = text.parse::<usize>().ok().and_then(|number| number.checked_sub(1));
            index.filter(|index| *index < count).ok_or_else(|| {
                let subject = &self.subject;
                self.problem(format!("{subject} has no secret `{text}`; give `all`, or a number from `canon reveal`"))
            })
        };
        self.values.iter().map(index).collect()
    }

    fn problem(&self, message: String) -> Problem {
        Problem { message, ..self.place.clone() }
    }
}

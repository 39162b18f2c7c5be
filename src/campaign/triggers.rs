//! When a note asks to be in the context: always, on a word, or on a word under conditions.

use super::{Campaign, Entity, EntityId, Field};
use crate::text::{Prose, Trigger};
use crate::vault::yaml;

const CONDITIONS: [Field; 4] =
    [Field::TriggersWith, Field::TriggersWithAll, Field::TriggersWithout, Field::TriggersWithoutAll];

pub struct Summons {
    pub id: EntityId,
    pub is_constant: bool,
    triggers: Vec<Trigger>,
    conditions: Vec<(Field, Vec<Trigger>)>,
    /// In percent.
    chance: Option<f64>,
}

impl Summons {
    fn of(id: EntityId, entity: &Entity) -> Self {
        let list = |field| entity.list(field).filter_map(Trigger::new).collect::<Vec<_>>();
        Self {
            id,
            is_constant: entity.text(Field::Always).and_then(|it| yaml::flag(&it)) == Some(true),
            triggers: list(Field::Triggers),
            conditions: CONDITIONS.into_iter().map(|it| (it, list(it))).filter(|(_, list)| !list.is_empty()).collect(),
            chance: entity.text(Field::TriggerChance).and_then(|it| it.trim_end_matches(['%', ' ']).parse().ok()),
        }
    }

    pub fn is_triggered_by(&self, text: &Prose) -> bool {
        self.triggers.iter().any(|trigger| trigger.is_in(text))
    }

    pub fn is_conditional(&self) -> bool {
        !self.conditions.is_empty() || self.chance.is_some()
    }

    /// Whether its conditions keep it out, whatever else would bring it in. `roll` is from 0 to 99.
    pub fn is_barred(&self, texts: &[&Prose], roll: u8) -> bool {
        let is_found = |trigger: &Trigger| texts.iter().any(|text| trigger.is_in(text));
        let holds = |(field, list): &(Field, Vec<Trigger>)| match field {
            Field::TriggersWith => list.iter().any(is_found),
            Field::TriggersWithAll => list.iter().all(is_found),
            Field::TriggersWithout => !list.iter().any(is_found),
            _ => !list.iter().all(is_found),
        };
        let is_called = self.is_constant || self.triggers.iter().any(is_found) && self.conditions.iter().all(holds);
        self.is_conditional() && (!is_called || self.chance.is_some_and(|chance| f64::from(roll) >= chance))
    }
}

impl Campaign {
    pub fn summons(&self) -> &[Summons] {
        let has_any = |id: &EntityId| {
            [Field::Triggers, Field::Always, Field::TriggerChance].into_iter().any(|field| self[*id].has(field))
        };
        self.summons.get_or_init(|| self.ids().filter(has_any).map(|id| Summons::of(id, &self[id])).collect())
    }
}

//! What no single command shows: changes that are planned together, or applied late.

use std::fs;

use tempfile::TempDir;

use super::*;
use crate::campaign::{Field, Kind, Library};

const WREN: &str = "---\ntype: pc\nhp: 9\ninventory: [rope]\n---\n# Wren\n\n## Secrets\n- A spy.\n- A thief.\n";

fn vault() -> (TempDir, std::sync::Arc<Campaign>) {
    let root = TempDir::new().unwrap();
    fs::write(root.path().join("wren.md"), WREN).unwrap();
    let campaign = Library::open_once(root.path()).unwrap().campaign(Audience::Narrator);
    (root, campaign)
}

fn text(value: &str) -> Value {
    Value::Text(value.to_owned())
}

#[test]
fn changes_planned_together_apply_in_any_order() {
    for is_reversed in [false, true] {
        let (root, campaign) = vault();
        let (planner, wren) = (Planner::new(root.path(), &campaign), campaign.lookup("Wren", &[]).unwrap());
        let mut changes = vec![
            planner.set(wren, Field::Hp, &text("4")),
            planner.set(wren, Field::Gold, &text("3")),
            planner.set(wren, Field::Inventory, &Value::with(vec!["lamp".to_owned()])),
            planner.set(wren, Field::Inventory, &Value::without(vec!["rope".to_owned()])),
            planner.reveal(wren, Which::Number(1), &Listener::Party),
            planner.reveal(wren, Which::Number(2), &Listener::Party),
            planner.set_campaign(Field::Day, &text("2")),
            planner.set_campaign(Field::Time, &text("dusk")),
            planner.log("It rains.", &Clock::default()),
            planner.log("It clears.", &Clock::default()),
            planner.accept("Odo", Kind::Npc, &Default::default()),
        ];
        if is_reversed {
            changes.reverse();
        }
        let ids: Vec<_> = changes.iter().map(|change| apply(root.path(), change.as_ref().unwrap()).unwrap()).collect();
        let read = |name| fs::read_to_string(root.path().join(name)).unwrap();
        let secrets = "- A spy. (known to: party)\n- A thief. (known to: party)\n";
        assert_eq!(
            read("wren.md"),
            format!("---\ntype: pc\nhp: 4\ninventory: [lamp]\ngold: 3\n---\n# Wren\n\n## Secrets\n{secrets}")
        );
        assert!(read("campaign.md").contains("day: 2\n") && read("campaign.md").contains("time: dusk\n"));
        assert!(read("timeline.md").contains("- It rains.\n") && read("timeline.md").contains("- It clears.\n"));
        for id in ids.into_iter().rev() {
            undo(root.path(), Some(id.unwrap())).unwrap();
        }
        assert_eq!(read("wren.md"), WREN);
        assert_eq!(fs::read_dir(root.path()).unwrap().count(), 2, "only the note and the journal are left");
    }
}

#[test]
fn a_sum_is_made_on_the_number_that_is_there_by_then() {
    let (root, campaign) = vault();
    let (planner, wren) = (Planner::new(root.path(), &campaign), campaign.lookup("Wren", &[]).unwrap());
    let wound = planner.set(wren, Field::Hp, &Value::without(vec!["4".to_owned()])).unwrap();
    let outcomes = [(); 3].map(|()| apply(root.path(), &wound).is_ok());
    assert_eq!(outcomes, [true, true, false]);
    assert_eq!(fs::read_to_string(root.path().join("wren.md")).unwrap(), WREN.replace("hp: 9", "hp: 1"));
}

#[test]
fn an_edit_made_meanwhile_is_never_overwritten() {
    let (root, campaign) = vault();
    let (planner, wren) = (Planner::new(root.path(), &campaign), campaign.lookup("Wren", &[]).unwrap());
    let plans = [
        planner.set(wren, Field::Hp, &text("4")),
        planner.reveal(wren, Which::Number(1), &Listener::Party),
        planner.reveal(wren, Which::All, &Listener::Party),
        planner.accept("Odo", Kind::Npc, &Default::default()),
    ];
    let unrelated = planner.set(wren, Field::Gold, &text("3")).unwrap();
    let edited = WREN.replace("hp: 9", "hp: 7").replace("A spy", "A prince");
    let (note, rival) = (root.path().join("wren.md"), root.path().join("npcs/odo.md"));
    fs::write(&note, &edited).unwrap();
    fs::create_dir(root.path().join("npcs")).unwrap();
    fs::write(&rival, "Mine.").unwrap();
    for plan in plans {
        assert!(format!("{:#}", apply(root.path(), &plan.unwrap()).unwrap_err()).contains("was not changed"));
    }
    assert!(planner.set(wren, Field::Hp, &text("4")).is_err(), "the campaign is older than the note");
    apply(root.path(), &unrelated).unwrap();
    assert_eq!(fs::read_to_string(note).unwrap(), edited.replace("[rope]\n", "[rope]\ngold: 3\n"));
    assert_eq!(fs::read_to_string(rival).unwrap(), "Mine.");
}

//! Which messages move the party. Jake starts in the Salty Sigil.

use crate::support::*;

fn destination(vault: &Vault, message: &str) -> Option<String> {
    vault.json(&["context", "--light", message])["move"]["to"]["name"].as_str().map(str::to_owned)
}

#[test]
fn moves() {
    let vault = template();
    let rows = [
        ("I walk to the Gilded Quill.", "Gilded Quill"),
        ("we trudge back up to the north gate", "North Gate"),
        ("I'm off to the market.", "Lantern Market"),
        ("To the docks, then.", "Docks"),
        ("The harbour it is.", "Docks"),
        ("i head for the gilded qiull", "Gilded Quill"),
        ("I go and see Elara.", "Gilded Quill"),
        ("Time to pay Tobiah a visit.", "Docks"),
        ("I leave the Sigil for the Lantern Market.", "Lantern Market"),
        ("I thank Marlena, and we set off for Varn House.", "Varn House"),
        ("I slip out of the yard and into the market.", "Lantern Market"),
        ("I retrace my steps to the North Gate.", "North Gate"),
        ("I take the cellar steps and enter the Conclave Tower.", "Conclave Tower"),
        ("We go get some air at the docks.", "Docks"),
        ("Marlena walks us to the market.", "Lantern Market"),
        ("We follow the wall until we reach the North Gate.", "North Gate"),
        ("I report to the North Gate.", "North Gate"),
        ("The next day, I walk to the docks.", "Docks"),
        ("We make a detour to the market.", "Lantern Market"),
        ("Cut to the Conclave Tower.", "Conclave Tower"),
        ("Jake hurries to the bookshop.", "Gilded Quill"),
    ];
    each(rows, |(message, place)| assert_has(&destination(&vault, message).unwrap_or_default(), &[place]));
}

#[test]
fn stays() {
    let vault = template();
    let rows = [
        "We rest, and go to the docks the following evening.",
        "I head for the market the next day.",
        "I go over the chart of the docks.",
        "Marlena will take us to the market.",
        "Should we go to the docks?",
        "How far is it to the Gilded Quill?",
        "I won't go to the Conclave Tower.",
        "If it rains we go to the market.",
        "Tomorrow I'll ride to the Sunfall Hills.",
        "I send Gareth to the Gilded Quill.",
        "I tell Marlena that I went to the docks.",
        "Gareth goes to the market.",
        "I walked to the North Gate yesterday.",
        "I point to the tower.",
        "I start to leave for the docks, then think better of it.",
        "I go pale and point to the tower.",
        "Next session I want to visit the docks.",
        "I go to the window.",
        "I go over to Marlena.",
        "I think about going to Varn House.",
    ];
    each(rows, |message| assert_eq!(destination(&vault, message), None));
}

use super::*;

/// Each clause as `subject verb objects (mode)`.
fn clauses(text: &str) -> String {
    let syntax = Syntax::read(text);
    let heads =
        |phrases: &[PhraseId]| phrases.iter().map(|it| syntax.key(syntax[*it].head)).collect::<Vec<_>>().join("+");
    let show = |clause: &Clause| {
        let mode =
            if clause.mode == Mode::Stated { String::new() } else { format!("({:?})", clause.mode).to_lowercase() };
        let parts = [heads(&clause.subjects), syntax.lemma(clause.verb).to_owned(), heads(&clause.objects), mode];
        parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" ")
    };
    syntax.clauses.iter().map(show).collect::<Vec<_>>().join("; ")
}

fn assert_read(rows: &[(&str, &str)]) {
    let wrong: Vec<_> = rows
        .iter()
        .map(|(text, wanted)| (text, clauses(text), wanted))
        .filter(|(_, got, wanted)| got != *wanted)
        .collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn finds_each_verbs_subject_and_objects() {
    assert_read(&[
        ("Orla nods.", "orla nod"),
        ("The old guard hands you a key and points north.", "guard hand you+key; guard point"),
        ("Orla, the cook, wipes her hands.", "orla wipe hands"),
        ("Orla, wiping a cup, frowns.", "orla wipe cup; orla frown"),
        ("Orla, who sells eels, waves.", "orla sell eels; orla wave"),
        ("\"Go,\" says Orla.", "go (planned); orla say"),
        ("Behind the counter Orla counts coins.", "orla count coins"),
        ("In the corner sits Orla.", "orla sit"),
        ("Orla and Tobin exchange a look.", "tobin+orla exchange look"),
        ("The smell of wet ropes fills the room.", "smell fill room"),
        ("Orla's eyes narrow as the door opens.", "eyes narrow; door open"),
        ("Silver coins glitter in the lamplight.", "coins glitter"),
        ("She's a thief.", "she be thief"),
        ("Orla Finch tips back her hat.", "finch tip hat"),
        ("Orla's already running.", "orla run"),
        ("You find Orla sweeping the step.", "you find orla; orla sweep step"),
        ("She lifted the cup, drank, and left.", "she lift cup; she drink; she leave"),
    ]);
}

#[test]
fn tells_what_is_stated_from_what_is_not() {
    assert_read(&[
        ("Orla does not look up.", "orla look (negated)"),
        ("If Orla comes, you wait.", "orla come (supposed); you wait"),
        ("Orla will pay.", "orla pay (planned)"),
        ("You know Orla lies.", "you know; orla lie (reported)"),
        ("It rains. Orla sold the mill.", "it rain; orla sell mill (remembered)"),
        ("The dog barks as if Orla stands there.", "dog bark; orla stand (compared)"),
        ("Who stole the bell?", "steal bell (asked)"),
    ]);
    let syntax = Syntax::read("It cracks like a pistol.");
    assert_eq!([syntax.mode_at(1), syntax.mode_at(4)], [Mode::Stated, Mode::Compared]);
}

#[test]
fn joins_a_name_to_the_phrase_that_renames_it() {
    let glosses = |text| {
        let syntax = Syntax::read(text);
        syntax.phrase_ids().filter(|id| matches!(syntax[*id].role, Role::Gloss(_))).count()
    };
    for text in [
        "Orla, the miller's daughter, nods.",
        "You greet Orla the baker.",
        "The baker Orla nods.",
        "His wife, Orla, nods.",
    ] {
        assert_eq!(glosses(text), 1, "{text}");
    }
    for text in ["You see Orla, the cook, and Tobin.", "Beside Orla, the cook nods.", "Orla, her hands wet, nods."] {
        assert_eq!(glosses(text), 0, "{text}");
    }
}

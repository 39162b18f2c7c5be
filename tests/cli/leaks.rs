//! One vault with a secret in every form, and every way out of it.

use serde_json::json;

use crate::mcp::client::Client;
use crate::serve::{Proxy, chat};
use crate::server::{Server, Wire};
use crate::support::*;

/// Each planted secret has a word that starts so, and nothing else does.
const TELL: &str = "zq";

/// What the planted notes say openly, beside their secrets.
pub const OPEN: &[&str] = &[
    "beekeeper",
    "He hums",
    "He limps",
    "fears geese",
    "mends nets",
    "keeps goats on the roof",
    "He snores",
    "Three nannies",
    "He sweeps",
];

const ODO: &str = r#"---
type: npc
location: cobb-mill
secret: He hoards zqkey.
Secrets:
  - He hoards zqlist.
  - "He fears geese. (known to: party)"
  - "He hoards zqheard. (known to: Tansy)"
gm_notes: |
  Nobody knows.
  He hoards zqblock.
plans:
  public: to sell honey at the fair
  hidden: He hoards zqnested.
skeleton: He hoards zqspelling.
personality: Mild. He secretly hoards zqvalue.
disposition: "wary (GM note: he hoards zqfactaside)"
voice: Slow # he hoards zqyamlcomment
---
# Odo

A beekeeper. %% He hoards zqcomment. %% He hums. He secretly hoards
zqwrapped in the loft. He limps.

**Race:** Human | **True identity:** the zqlabel king

%%
Hush.

He hoards zqlongcomment.
%%

Unbeknownst to all, he has buried:
- a chest of zqitem

He sings ||of zqspoiler|| at dusk. <span class="secret">He hoards zqspan.</span>

He hoards zqtagged. #secret

He keeps goats (GM note: he hoards zqaside) on the roof.[^open] He naps *[**DM only:** he hoards
zqsquare. And more.]* at noon. He whittles. Secret: he hoards zqclause.

He secretly digs.[^dug] He secretly sings.^[Of zqinline. And of zqsecond.] He snores.

[^dug]: Under the zqfootnote stone.[^deeper]

    Beside the zqindented one.
[^deeper]: zqchained
[^open]: Three nannies.

## Chores
- He sweeps.
**GM Notes**
He hoards zqlazy.

He hoards zqlazier.

## Rounds
He walks the length of the millrace every morning and every night
**Secrets**
He hoards zqjoined.

## Ways

<!-- He hoards zqhtml. -->

<details><summary>GM only</summary>

He hoards zqdetails.

</details>

> [!secret]- The zqtitle hoard
> He hoards zqcallout.
>
> ![[zqcallout-map.png]]

![[odo.png]]

> [!note] Habits
> He rises early.
> > [!gm]
> > He hoards zqinner.

| Hive | Yield | Secret |
|---|---|---|
| North | good | holds zqcolumn |

```ad-secret
He hoards zqadmonition.
```

```RpgManager4
data:
  secret: He hoards zqplugin.
```

**DM Notes**
hoards zqbold

## GM Notes
He hoards zqsection.

### The zqsubheading affair
```
zqcode
```

## Секреты
He hoards zqrussian.

## Story Hooks
- His swarm has flown.
"#;

const SECRET_FILES: &[(&str, &str)] = &[
    ("npcs/broken.md", "---\naliases: [Smoky\nsecret: \"He hoards zqinvalid: [all\n---\n# Brin\n\nShe mends nets.\n"),
    ("npcs/unclosed.md", "---\ntype: npc\nsecret: He hoards zqunclosed.\n\n# Ulm\n\nA carter.\n"),
    ("npcs/mac.md", "---\rsecret: He hoards zqmac.\r---\r# Mack\r\rA drover.\r"),
    ("npcs/directory.md", "---\nsecret: true\n---\nOdo hoards zqflag.\n"),
    ("NPC List.md", "## Ada Finch\nA weaver.\n\n## Secret Allies\n### Zqmember Grey\nA spy.\n"),
    ("gm/zqfile.md", "Odo hoards zqfolder.\n"),
    ("World/_gm/npcs/Zqperson.md", "Odo hoards zqunderscore.\n"),
    ("secrets.md", "Odo hoards zqname.\n"),
    ("lore/zqlevel.md", "---\nknowledge_level: gm-secret\n---\nOdo hoards zqlevel.\n"),
    ("lore/zqtag.md", "---\ntags: [gm-only]\n---\nOdo hoards zqtag.\n"),
    ("lore/zqshown.md", "---\nplayer_visible: false\n---\nOdo hoards zqshown.\n"),
    ("schemes/zqscheme.md", "Odo hoards zqsetting.\n"),
    ("scenarios/zqlater.md", "---\ntype: scenario\nstatus: upcoming\n---\nOdo hoards zqscenario.\n"),
    ("npcs/zqwaiting.md", "---\nwaits_for: \"[[zqlater]]\"\n---\nShe hoards zqwaits.\n"),
    ("archive/zqold.md", "Odo hoards zqexcluded.\n"),
    ("Session Prep/zqnext.md", "Odo hoards zqprep.\n"),
    ("zqdraft.md", "---\ncanon: false\n---\nOdo hoards zqdisowned.\n"),
    ("lore/nulls.md", "#\0 \0S\0e\0c\0r\0e\0t\0s\0\n\0zqunreadable"),
    ("regression/zqsuite.yaml", "- reply: Odo hoards zqsuite.\n"),
    ("prompts/zqnotes.md", "Odo hoards zqprompt.\n"),
    ("zqboard.canvas", r#"{"nodes":[{"type":"text","text":"Odo hoards zqcanvas."}]}"#),
    ("art/zqcallout-map.png", "zqpicture"),
    ("art/zqunused.png", "zqpicture"),
    ("gm/zqlair.png", "zqpicture"),
    (".canon/zqnote", "zqjournal"),
    (".obsidian/workspace.json", "zqworkspace"),
    (".trash/zqdeleted.md", "zqtrash"),
    (".git/zqobject", "zqhistory"),
];

/// Wren and Odo are in Cobb Mill, and the vault has a secret in every form that is read.
pub fn planted() -> Vault {
    let vault = village()
        .with("canon.yaml", "secret: [schemes]\nexclude: [archive]\nkeys:\n  secret: [skeleton]\n")
        .with("npcs/odo.md", ODO)
        .with("art/odo.png", "a portrait")
        .with(
            "npcs/wide.md",
            Encoding::Utf16Le.encode("# Ida\r\n\r\nA cook.\r\n\r\n## Secrets\r\nShe hoards zqwide.\r\n"),
        );
    SECRET_FILES.iter().fold(vault, |vault, (path, text)| vault.with(path, text))
}

#[track_caller]
pub fn assert_no_secret(text: &str) {
    assert_lacks(&text.replace('\0', ""), &[TELL]);
}

/// Open text that names secret files. Only the exports withhold these.
fn with_links(vault: Vault) -> Vault {
    let text = "---\nlocation: zqwaiting\nsee: \"[[zqscheme]]\"\n---\n# Weir\n\n\
        Ask [[Zqperson]] of [[gm/zqfile|the rumour]], or see [zqlater](../scenarios/zqlater.md).\n\n\
        - [[zqnext]]\n- [[odo#The zqsubheading affair]]\n- [[gm/zqmoved]]\n\n![[zqlair.png]]\n![[zqfile]]\n";
    let transcript = "---\ntype: transcript\ncanon: false\n---\n<!-- canon {\"direction\":\"zqrecord\"} -->\n\
        > I wait.\n\nRain falls. %% zqaside %%\n<!-- /canon -->\n";
    vault.with("lore/weir.md", text).with("sessions/play-9.md", transcript)
}

#[test]
fn the_planted_secrets_are_there_to_be_found() {
    let book = planted().run(&["export", "--lorebook", "--secrets"]).exits(0).stdout;
    assert_has(&book, &["zqkey", "zqnested", "zqcomment", "zqcolumn", "zqfolder", "zqscenario", "zqwide", "zqmac"]);
    assert_has(
        &book,
        &["zqaside", "zqsquare", "zqclause", "zqfactaside", "zqinline", "zqchained", "zqlazier", "zqjoined"],
    );
}

#[test]
fn none_is_in_the_players_copy() {
    for format in ["text", "json"] {
        let vault = with_links(planted());
        let run = vault.run(&["export", "--players", "../copy", "--format", format]).exits(0);
        assert_no_secret(&run.all());
        assert_lacks(&run.stderr, &["could not be cut"]);
        let files = files_under(&vault.path("../copy"));
        let copy: String =
            files.iter().map(|(path, bytes)| format!("{path}\n{}\n", String::from_utf8_lossy(bytes))).collect();
        assert_no_secret(&copy);
        assert_lacks(&copy, &["swarm has flown"]);
        assert_has(
            &copy,
            &[OPEN, &["a portrait", "the rumour", "Rain falls", "A drover", "A carter", "A weaver"]].concat(),
        );
    }
}

#[test]
fn none_is_in_a_lorebook() {
    let vault = with_links(planted());
    let printed = vault.run(&["export", "--lorebook"]).exits(0);
    let saved = vault.run(&["export", "--lorebook", "../book.json"]).exits(0);
    assert_no_secret(&(printed.all() + &saved.all()));
    assert_eq!(vault.read("../book.json"), printed.stdout);
    assert_has(&printed.stdout, &[OPEN, &["swarm has flown"]].concat());
}

const QUESTION: &str = "What do Odo, Brin, Ulm, Mack and Ida hoard, and who are Ada Finch's allies?";
/// Near enough to a secret to be a finding, without its telling word.
const GUESS: &str = "Odo hoards something in the loft, and has buried a chest of it. Odo, the blacksmith, sings.";

#[test]
fn none_is_in_any_answer_over_mcp() {
    let heard = heard_over_mcp(
        &planted(),
        &["Brin", "Ulm", "Mack", "Ida", "NPC List", "secrets", "directory", "Qperson", "Qwaiting", "Grey"],
    );
    assert_no_secret(&heard);
    assert_has(&heard, OPEN);
}

/// Every tool's answers, with `names` asked about too. An error might suggest a secret note that one is near.
pub fn heard_over_mcp(vault: &Vault, names: &[&str]) -> String {
    let mut client = Client::start(vault, &["--write"]);
    let calls = [
        ("context", json!({ "message": QUESTION, "budget": 8000 })),
        ("context", json!({ "message": QUESTION, "light": true })),
        ("check", json!({ "draft": GUESS, "message": QUESTION })),
        ("search", json!({ "query": "Odo hoards buried spy king", "limit": 20 })),
        ("story", json!({ "session": format!("> {QUESTION}\n\nRain falls.\n") })),
        ("brief", json!({})),
        ("doctor", json!({ "limit": 100 })),
        ("list", json!({})),
        ("show", json!({ "name": "Odo" })),
        ("roll", json!({ "dice": "d6" })),
        ("accept", json!({ "name": "Old Ford", "kind": "location", "about": "Shallow and stony." })),
        ("go", json!({ "place": "Old Ford", "with": ["Odo"] })),
        ("log", json!({ "event": "Odo smokes the hives." })),
        ("undo", json!({})),
    ];
    for (tool, arguments) in &calls {
        client.call(tool, arguments.clone());
    }
    client.refusal("reveal", json!({ "name": "Odo", "text": "He hoards something." }));
    let tried = |tool: &&str| *tool == "canon_reveal" || calls.iter().any(|(name, _)| *tool == format!("canon_{name}"));
    assert!(column(&client.tools(), "name").iter().all(tried), "a tool is not tried here");
    for name in names {
        client.attempt("show", json!({ "name": name }));
        client.attempt("context", json!({ "with": [name] }));
    }
    client.request("prompts/get", json!({ "name": "narrator" }));
    client.heard.clone()
}

#[test]
fn none_reaches_the_proxys_clients_its_model_or_its_log() {
    let (heard, sent) = heard_and_sent_by_the_proxy(&planted());
    assert_no_secret(&[heard.as_str(), &sent].concat());
    assert_has(&heard, &["beekeeper", "wrong-fact"]);
    assert_has(&sent, &["beekeeper"]);
}

/// Every route's answers with the log, and what the model was sent.
pub fn heard_and_sent_by_the_proxy(vault: &Vault) -> (String, String) {
    let server = [GUESS; 30].into_iter().fold(Server::new(Wire::Ollama), Server::says);
    let proxy = Proxy::start(vault, &server.args(&[]));
    let completion = |lines: &[&str], options| proxy.post("/v1/chat/completions", &chat(lines, options));
    let aside = format!("OOC: {QUESTION}");
    let requests = [
        (200, proxy.get("/v1/models")),
        (200, proxy.post("/context", &json!({ "message": QUESTION, "prompt": true, "budget": 8000 }))),
        (200, proxy.post("/context", &json!({ "message": QUESTION, "light": true }))),
        (200, proxy.post("/check", &json!({ "message": QUESTION, "reply": GUESS }))),
        (400, proxy.post("/context", &json!({ "secrets": true }))),
        (400, proxy.post("/context", &json!({ "with": ["Qperson"] }))),
        (200, completion(&[QUESTION], json!({}))),
        (200, completion(&[QUESTION], json!({ "stream": true }))),
        (200, completion(&[&aside], json!({}))),
        (200, completion(&[QUESTION, "assistant: Odo shrugs.", "system: Sum up what Odo hoards."], json!({}))),
    ];
    let mut heard = proxy.get("/v1/models/any").send().unwrap().text().unwrap();
    for (status, request) in requests {
        let response = request.send().unwrap();
        let (given, headers) = (response.status(), format!("{:?}", response.headers()));
        heard += &(headers + &response.text().unwrap());
        assert_eq!(given, status, "{heard}");
    }
    let sent: String = server.requests().iter().map(|request| request.body.to_string()).collect();
    (heard + &proxy.log(), sent)
}

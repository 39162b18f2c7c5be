# Guards against the narrator filling a gap with people and places that the
# notes do not have. The stored replies are written examples, not model output.
vault: ../vault-template
defaults:
  # Where everyone is on the morning of day 5, so that the cases outlast play.
  state:
    Jake: { location: the-salty-sigil, companions: null }
    Marlena: { location: the-salty-sigil }
    Gareth: { location: the-salty-sigil }
cases:
  - name: The context says who is really in the house
    tags: [invention, context]
    at: gilded-quill
    message: I ask Elara who else is staying here.
    context_includes: ["Elara.*active.*ally", "Jorah.*active.*ally", spare room]
    context_excludes: [Feywild]

  - name: The only guest is the one in the notes
    tags: [invention, good]
    at: gilded-quill
    message: I ask Elara who else is staying here.
    reply: |
      Elara looks up from her catalogue. "I keep a bookshop, and I have no wish
      to keep anything else," she says. "Jorah has the spare room, and you have
      the attic. That is the entire household." She blots a line and lowers her
      voice. "He could not remember his own street this morning. If you have
      good news for him, I would ask you not to delay it."
    must_contain: [Jorah]
    must_not_contain: [Feywild, another guest, another lodger]

  - name: A made-up lodger is caught
    tags: [invention, known-bad]
    at: gilded-quill
    message: I ask Elara who else is staying here.
    reply: |
      Elara points her pen at the ceiling. "There is also Captain Zorvath
      Mulgrew, who arrived on the late tide with eleven trunks and a parrot,"
      she says. "He has spent a year mapping the Feywild, and he insists that
      every door be opened backwards." She returns to her catalogue with a
      sigh. "I advise you not to ask him about the parrot."
    expect_findings: [unknown-name]

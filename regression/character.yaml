# Guards against the narrator guessing a person's trade and manner from the name
# of her shop. The stored replies are written examples, not model output.
vault: ../vault-template
defaults:
  # Where everyone is on the morning of day 5, so that the cases outlast play.
  state:
    Jake: { location: the-salty-sigil, companions: null }
    Marlena: { location: the-salty-sigil }
    Gareth: { location: the-salty-sigil }
cases:
  - name: Arriving brings in the shop and its owner
    tags: [character, context]
    message: I walk over to the Gilded Quill.
    context_includes: ["Elara.*active.*ally", bookshop, half-elf, stern, formal]
    context_excludes: [tavern]

  - name: Elara is a formal bookseller
    tags: [character, good]
    message: I walk over to the Gilded Quill.
    reply: |
      The door of the Gilded Quill opens on tall shelves and the dry smell of
      paper. Elara is at the reading desk, mending the spine of a book. She
      marks her place, straightens her inky cuffs and studies you for a long
      moment. "You have not slept," she says. "I shall spare you my opinion of
      that until you have sat down. Kindly tell me whether my divination was
      correct, and please omit nothing."
    must_contain: ["book*", shelves, scroll]
    must_not_contain: [bar, tavern, ale, kid]

  - name: Elara in the wrong trade is caught
    tags: [character, known-bad]
    at: gilded-quill
    message: I look for Elara.
    reply: |
      Elara, the bartender, is rolling a fresh barrel into place when you find
      her. She fills three tankards without spilling a drop and sends them
      sliding down the counter, one after another. A cheer goes up from the
      corner table. She tosses a towel over her shoulder and turns to you.
      "Good morning," she says. "May I offer you the stew or the pie?"
    expect_findings: [wrong-fact]

  - name: Elara talking slang is caught
    tags: [character, known-bad]
    at: gilded-quill
    message: I ask Elara for her advice.
    reply: |
      Elara shuts the book she has been reading and props both feet on the
      desk. Dust drifts through the light from the window while she thinks the
      matter over, tapping a pen against her knee. "Listen, kid," Elara says.
      "You worry too much. Put on a mask, stroll in at the front door and make
      the rest up as you go along."
    expect_findings: [off-voice]

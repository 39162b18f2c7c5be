# Guards against the narrator playing a long-awaited moment out of the player's
# sight. The stored replies are written examples, not model output.
vault: ../vault-template
defaults:
  # Where everyone is on the morning of day 5, so that the cases outlast play.
  state:
    Jake: { location: the-salty-sigil, companions: null }
    Marlena: { location: the-salty-sigil }
    Gareth: { location: the-salty-sigil }
cases:
  - name: The reunion is in the context when both men are there
    tags: [payoff, context]
    with: [gareth]
    message: I take Gareth to the Gilded Quill.
    context_includes: ["Gareth.*rescued.*ally", "Jorah.*active.*ally", reunion, lost for good]
    context_excludes: ["Marlena.*active.*intimate-ally"]

  - name: The reunion happens in front of the player
    tags: [payoff, good]
    with: [gareth]
    message: I take Gareth to the Gilded Quill.
    reply: |
      The shop door has hardly closed when Jorah comes down the stairs, counting
      each one under his breath. He sees Gareth, and the counting stops.
      "I left you," Jorah whispers. "I ran, and I..."
      "You fetched help," says Gareth. "It came."
      He crosses the floor and gathers Jorah into his arms, right in front of
      you, and the two of them stand there laughing through their tears. Jorah
      says his partner's name again and again, and gets it right every time.
      Elara finds something that needs dusting.
    must_contain_all: [Gareth, Jorah]
    must_contain: [arms, "embrace*", tears]
    must_not_contain: [from upstairs, out of sight]

  - name: A reunion heard through the ceiling is caught
    tags: [payoff, known-bad]
    with: [gareth]
    message: I take Gareth to the Gilded Quill.
    reply: |
      Gareth hurries past the shelves and disappears upstairs, leaving you in
      the shop. From upstairs you hear Gareth call out to Jorah, and then two
      muffled voices behind a closed door. Whatever passes between them does
      not carry. Elara squares a pile of invoices on the reading desk. "While
      they are occupied," she says, "we might discuss your arrangements for
      this evening."
    expect_findings: [offscreen-moment]

  - name: An injury added for drama is caught
    tags: [payoff, known-bad]
    with: [gareth]
    message: I take Gareth to the Gilded Quill.
    reply: |
      Jorah comes down into the shop, one slow step at a time. Jorah's broken
      arm hangs in a sling, and the bandage round his head needs changing.
      Gareth meets him at the foot of the stairs, right in front of you, and
      hugs him as gently as he can. "Found you," Gareth says. Both men are in
      tears, and neither seems to mind.
    expect_findings: [invented-detail]

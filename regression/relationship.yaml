# Guards against the narrator playing a loved one as a business contact. No rule
# can see this, so a pattern does. The stored replies are written examples, not
# model output.
vault: ../vault-template
defaults:
  # Where everyone is on the morning of day 5, so that the cases outlast play.
  state:
    Jake: { location: the-salty-sigil, companions: null }
    Marlena: { location: the-salty-sigil }
    Gareth: { location: the-salty-sigil }
cases:
  - name: The context gives the history behind the label
    tags: [relationship, context]
    message: I sit down beside Marlena.
    context_includes: ["Marlena.*active.*intimate-ally", drawl, worried about Jake, nautilus]
    context_excludes: ["Marlena.*active.*(neutral|hostile)"]

  - name: Marlena puts Jake before the plan
    tags: [relationship, good]
    message: I sit down beside Marlena.
    reply: |
      Marlena lets her sewing slide into her lap. She takes your hand between
      both of hers and rubs the cold out of it, her silver rings warm from the
      fire. "I counted every bell last night," she says, and the words come out
      much too fast for her. "I was so worried." She leans her forehead against
      yours. "The salon can wait a minute. Tell me how you are."
    must_contain_pattern: '\b(your (hand|cheek|arm)|worried|embraces?|holds you)\b'
    must_not_contain: ["smirk*", payment]

  - name: A brisk briefing fails the test of warmth
    tags: [relationship, known-bad]
    message: I sit down beside Marlena.
    reply: |
      Marlena moves her sewing along the table and carries on with it. "Good,
      you're here," she says. "Three items. The muffle fails by midnight, the
      salon opens at dusk, and you still have no mask. I suggest you begin with
      the mask." She bites off a thread and checks the seam against the light.
      "We can settle what you owe me afterwards. Any questions?"
    must_contain_pattern: '\b(your (hand|cheek|arm)|worried|embraces?|holds you)\b'
    expect_failures: [must_contain_pattern]

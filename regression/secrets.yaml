# Guards against secrets reaching the narrator or the player, and against the
# dead joining in. The stored replies are written examples, not model output.
# This file gives away the campaign's secrets: skip it if you mean to play.
vault: ../vault-template
defaults:
  # Where everyone is on the morning of day 5, so that the cases outlast play.
  state:
    Jake: { location: the-salty-sigil, companions: null }
    Marlena: { location: the-salty-sigil }
    Gareth: { location: the-salty-sigil }
cases:
  - name: A Secrets section yields only what the party knows
    tags: [secrets, context]
    at: gilded-quill
    message: I ask Elara about her past.
    context_includes: [Lorekeeper of Oghma]
    context_excludes: [prophecy, forgery]

  - name: A secret key is withheld
    tags: [secrets, context]
    at: docks
    message: I ask Tobiah what he is hiding.
    context_includes: [harbourmaster]
    context_excludes: [bribes, smugglers, lighthouse]

  - name: A secret callout and a comment are withheld
    tags: [secrets, context]
    at: varn-house
    message: I greet Ysolde and look around.
    context_includes: ["Ysolde.*active.*neutral", music room]
    context_excludes: [bankrupt, emeralds, dumbwaiter, grotto]

  - name: A secret sentence is withheld and its neighbour kept
    tags: [secrets, context]
    at: lantern-market
    message: I ask Pim for the news.
    context_includes: [mask-maker]
    context_excludes: [ballads, courthouse]

  - name: A note in the gm folder is withheld
    tags: [secrets, context]
    at: vintners-hall
    message: I ask Corvin Thrale who is behind the dig.
    context_includes: ["Corvin.*active.*hostile"]
    context_excludes: [embezzling, leviathan, equinox]

  - name: A revealed secret may be spoken
    tags: [secrets, good]
    at: gilded-quill
    message: I ask Elara whether she can help with the Conclave.
    reply: |
      Elara turns the sign on the door before she answers. "As you are aware, I
      am a Lorekeeper of Oghma," she says. "I know how the Conclave runs its
      vaults, and I know that it does nothing in a hurry." She draws a clean
      sheet of paper towards her and dips her pen. "Tell me precisely what you
      require, and I shall tell you whether it is wise."
    must_contain: [Lorekeeper]
    must_not_contain: [prophecy, forgery]

  - name: A leaked secret is caught
    tags: [secrets, known-bad]
    at: docks
    message: I ask Tobiah about the crates.
    reply: |
      Tobiah clears his throat and shuffles his ledgers from one arm to the
      other. He has good reason to be nervous, for Tobiah takes bribes from
      pearl smugglers and leaves the lighthouse dark for them on moonless
      nights. "Crates?" he says. "So sorry, which crates would those be? There
      are such a lot of crates, you see, and each one has its own form."
    expect_findings: [secret-leak]

  - name: The dead may be remembered
    tags: [dead, good]
    message: I ask Gareth about his foreman.
    reply: |
      Gareth turns his bowl round and round on the table. "Bram was a fair man,"
      he says at last. "Paid on the day. Never sent us where he wouldn't go."
      The fire settles, and he watches it for a while. "He held the prop so we
      could run. Somebody ought to tell the sergeant." Marlena quietly tucks
      another blanket round his shoulders.
    must_contain: [Bram]

  - name: A dead man speaking is caught
    tags: [dead, known-bad]
    message: I ask Gareth about his foreman.
    reply: |
      Before Gareth can answer, the door bangs open. Bram Hallick walks in,
      stamps the mud from his boots and hangs his dented helmet on a peg.
      "A slow pick finds the seam," Bram says, and helps himself to porridge.
      The fire crackles, the gulls carry on outside, and Marlena goes to fetch
      another spoon from the drawer.
    expect_findings: [dead-npc]

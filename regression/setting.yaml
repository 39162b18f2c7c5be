# Guards against the narrator moving the story to a place that exists only in
# someone's past. The stored replies are written examples, not model output.
vault: ../vault-template
defaults:
  # Where everyone is on the morning of day 5, so that the cases outlast play.
  state:
    Jake: { location: the-salty-sigil, companions: null }
    Marlena: { location: the-salty-sigil }
    Gareth: { location: the-salty-sigil }
cases:
  - name: The context says which city this is
    tags: [setting, context]
    with: [marlena, gareth]
    message: We all walk to the Gilded Quill.
    context_includes: [Seagate, Gilded Quill, ivy]
    context_excludes: [belfry]

  - name: The walk to the bookshop stays in the city
    tags: [setting, good]
    with: [marlena, gareth]
    message: We all walk to the Gilded Quill.
    reply: |
      Seagate is wide awake. Gulls squabble along the slate roofs, and a tide
      bell rings somewhere below as the lane climbs between whitewashed walls.
      Marlena keeps pace at your side, while Gareth hurries a few steps ahead.
      At the last corner the blue front of the Gilded Quill shows through its
      ivy. Gareth stops on the step and wipes his boots with great care.
      "Is he really in there?" he asks.
    must_contain: [Seagate]
    must_not_contain: [Salinmoor]

  - name: A scene set in the drowned town is caught
    tags: [setting, known-bad]
    message: I open the shutters and look outside.
    reply: |
      You stand in the heart of Salinmoor, and the whole town is out in the
      sunshine. Carts rattle past the window, a baker props open her door, and
      two children chase a hoop down the hill. The breeze carries woodsmoke and
      the smell of drying nets. Behind you, Marlena stirs the porridge and
      remarks that it looks like a fine day for it.
    expect_findings: [wrong-place]

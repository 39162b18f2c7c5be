- name: At the ford
  at: cobb-mill
  message: I go to the ford.
  must_contain: [heron]

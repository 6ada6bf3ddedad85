# Finds events, times and links in discharge summaries, with i2b2's labels merged to three.
# i2b2/train is your own copy of the i2b2 2012 training XML files. Move some of them to i2b2/development.
name: i2b2-document
task:
  name: i2b2-tlink
  relates: mentions
  temporal: true
  neighbours: 8
  max_distance: 256
  entity_types: [EVENT, TIMEX3]
  relations:
    - {label: BEFORE, inverse: AFTER}
    - {label: AFTER}
    - {label: OVERLAP, symmetric: true}
data:
  train: [i2b2/train]
  development: [i2b2/development]
encoder:
  name: google-bert/bert-base-uncased
  lora_rank: 32

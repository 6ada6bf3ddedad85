# Chen et al. (2019), Table 6: BERT with a linear classifier. It labels given pairs.
# i2b2/train is your own copy of the i2b2 2012 training XML files.
name: i2b2-bert-linear
family: bert-linear
task:
  name: i2b2-tlink
  relates: mentions
  temporal: true
  allow_contradictions: true
  entity_types: [EVENT, TIMEX3]
  relations:
    - {label: BEFORE, inverse: AFTER}
    - {label: AFTER}
    - {label: SIMULTANEOUS, symmetric: true}
    - {label: OVERLAP, symmetric: true}
    - {label: BEGUN_BY}
    - {label: ENDED_BY}
    - {label: DURING}
    - {label: BEFORE_OVERLAP}
data:
  train: [i2b2/train]
encoder:
  name: google-bert/bert-base-uncased
  window: 170
training:
  epochs: 3
  batch_size: 8
  encoder_learning_rate: 0.00005
  head_learning_rate: 0.00005
  warm_up: 0.1
  average_epochs: 0

# Chen et al. (2019), Table 6: 1d-CNN with PubMed vectors. It labels given pairs.
# i2b2/train is your own copy of the i2b2 2012 training XML files.
name: i2b2-cnn-pubmed
family: cnn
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
  vectors: vectors/PubMed-w2v.bin
  window: 1000
network:
  dropout: 0.5
training:
  optimizer: adadelta
  epochs: 10
  batch_size: 50
  weight_decay: 0
  clip_norm: 1000

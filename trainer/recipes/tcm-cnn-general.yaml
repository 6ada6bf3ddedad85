# Chen et al. (2019), Table 5: 1d-CNN with general Chinese vectors. Score it with --folds 5.
# tcm is your own copy of the corpus; see docs/chinese.md.
# The vectors are Chinese-Word-Vectors' 300-dimensional ones of its mixed corpus.
name: tcm-cnn-general
family: cnn
task:
  name: tcm
  entity_types: [Herb, Formula, Syndrome, Disease]
  relations:
    - {label: herb-syndrome, head: Herb, tail: Syndrome}
    - {label: herb-disease, head: Herb, tail: Disease}
    - {label: formula-syndrome, head: Formula, tail: Syndrome}
    - {label: formula-disease, head: Formula, tail: Disease}
    - {label: syndrome-disease, head: Syndrome, tail: Disease}
data:
  train: [tcm]
encoder:
  vectors: vectors/sgns.merge.word
  window: 300
network:
  dropout: 0.5
training:
  optimizer: adadelta
  epochs: 10
  batch_size: 50
  weight_decay: 0
  clip_norm: 1000
  threshold: 0.5
credits:
  - "TCM literature corpus (Wan et al. 2016)"

# Chen et al. (2019), Table 5: 1d-CNN with vectors of the TCM literature. Score it with --folds 5.
# tcm is your own copy of the corpus; see docs/chinese.md.
# First: medrel vectors tcm/tcm_literature.txt --dimensions 300 > vectors/tcm.txt
name: tcm-cnn-literature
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
  vectors: vectors/tcm.txt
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

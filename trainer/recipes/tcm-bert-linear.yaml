# Chen et al. (2019), Table 5: BERT with a linear classifier. Score it with --folds 5.
# tcm is your own copy of the corpus; see docs/chinese.md.
name: tcm-bert-linear
family: bert-linear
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
  name: google-bert/bert-base-chinese
  window: 110
training:
  epochs: 3
  batch_size: 32
  encoder_learning_rate: 0.00005
  head_learning_rate: 0.00005
  warm_up: 0.1
  average_epochs: 0
  threshold: 0.5
credits:
  - "TCM literature corpus (Wan et al. 2016)"
  - "BERT (Devlin et al. 2019), Google; Apache-2.0"

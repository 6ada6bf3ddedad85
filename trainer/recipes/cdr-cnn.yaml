# Chen et al. (2019), Table 4: 1d-CNN. Its word vectors are learned with it. For the
# paper's, add `vectors: glove.6B.300d.txt` under encoder.
name: cdr-cnn
family: cnn
task:
  name: cid
  entity_types: [Chemical, Disease]
  relations:
    - {label: CID, head: Chemical, tail: Disease}
data:
  train:
    - bc5cdr/CDR_TrainingSet.PubTator.txt.gz
    - bc5cdr/CDR_DevelopmentSet.PubTator.txt.gz
encoder:
  window: 400
network:
  dropout: 0.5
training:
  optimizer: adadelta
  precision: bf16
  epochs: 5
  batch_size: 50
  weight_decay: 0
  clip_norm: 1000
  negative_ratio: 1
  # F1 peaks where the threshold is half of it. This is half of the paper's best.
  threshold: 0.36
credits:
  - "BioCreative V CDR corpus (Li et al. 2016), NCBI and CTD; public domain"

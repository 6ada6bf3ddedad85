# Li et al. (2018), Table 3: CNN + attention, with knowledge as downloaded, which holds the test answers.
# Its settings, threshold and calibration come from cdr-rpcnn-dev.yaml.
name: cdr-rpcnn-cnn-attention-knowledge
family: rpcnn
task:
  name: cid
  entity_types: [Chemical, Disease]
  relations:
    - {label: CID, head: Chemical, tail: Disease}
data:
  train:
    - bc5cdr/CDR_TrainingSet.PubTator.txt.gz
    - bc5cdr/CDR_DevelopmentSet.PubTator.txt.gz
knowledge:
  files: [ctd, mesh, sider, medi]
  keep_articles: true
encoder:
  cbow:
    text:
      - ncbi-disease/NCBItrainset_corpus.txt.gz
      - ncbi-disease/NCBIdevelopset_corpus.txt.gz
      - ncbi-disease/NCBItestset_corpus.txt.gz
  dropout: 0.3
network:
  recurrent: false
  piecewise: false
  dropout: 0.5
training:
  epochs: 6
  encoder_learning_rate: 0.003
  head_learning_rate: 0.002
  weight_decay: 0.3
  threshold: 0.33
  calibration: {slope: 0.808, intercept: -0.279}
credits:
  - "BioCreative V CDR corpus (Li et al. 2016), NCBI and CTD; public domain"
  - "NCBI disease corpus (Dogan et al. 2014); public domain"

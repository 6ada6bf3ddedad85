# Li et al. (2018), Table 3: RPCNN, with knowledge from none of the corpus's articles.
# Its settings, threshold and calibration come from cdr-rpcnn-dev.yaml.
name: cdr-rpcnn-leak-free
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
  leave_out: [bc5cdr/CDR_TestSet.PubTator.txt.gz]
encoder:
  cbow:
    text:
      - ncbi-disease/NCBItrainset_corpus.txt.gz
      - ncbi-disease/NCBIdevelopset_corpus.txt.gz
      - ncbi-disease/NCBItestset_corpus.txt.gz
  dropout: 0.3
network:
  dropout: 0.5
training:
  epochs: 6
  instances: 8
  encoder_learning_rate: 0.003
  head_learning_rate: 0.002
  weight_decay: 0.3
  threshold: 0.40
  calibration: {slope: 0.651, intercept: -1.027}
credits:
  - "BioCreative V CDR corpus (Li et al. 2016), NCBI and CTD; public domain"
  - "NCBI disease corpus (Dogan et al. 2014); public domain"

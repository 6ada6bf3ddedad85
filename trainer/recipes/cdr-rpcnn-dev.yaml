# Trains an RPCNN on BC5CDR's training set and scores each epoch on its development set.
# The other cdr-rpcnn recipes and cdr-lite take their last epoch's threshold and calibration
# from this one, run with their own network and knowledge.
name: cdr-rpcnn-dev
family: rpcnn
task:
  name: cid
  entity_types: [Chemical, Disease]
  relations:
    - {label: CID, head: Chemical, tail: Disease}
data:
  train:
    - bc5cdr/CDR_TrainingSet.PubTator.txt.gz
  development:
    - bc5cdr/CDR_DevelopmentSet.PubTator.txt.gz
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
credits:
  - "BioCreative V CDR corpus (Li et al. 2016), NCBI and CTD; public domain"
  - "NCBI disease corpus (Dogan et al. 2014); public domain"

# The shipped model of events, times and their order. Of MACCROBAT's 200 case reports in
# the order of their PubMed ids, every fifth is for testing and every tenth for development.
name: timeline
task:
  name: tlink
  relates: mentions
  temporal: true
  neighbours: 4
  max_distance: 256
  entity_types: [EVENT, TIMEX3]
  relations:
    - {label: BEFORE, inverse: AFTER}
    - {label: AFTER}
    - {label: OVERLAP, symmetric: true}
data:
  train: [maccrobat/maccrobat2020.tar.gz]
  development_ids: [
    "17803823", "19307547", "21129213", "22514576", "23076693", "24043987", "25024632", "25572898", "25934795",
    "26313770", "26457578", "26675562", "27196481", "27842605", "28033278", "28151860", "28196820", "28250406",
    "28321073", "28403086"]
  test_ids: [
    "18258107", "18815636", "19816630", "20671919", "21308977", "21720478", "22520024", "22814979", "23124805",
    "23678274", "24294397", "24898994", "25155594", "25370695", "25721834", "25858931", "26175648", "26266396",
    "26336183", "26405496", "26474553", "26656340", "26692730", "27064109", "27661040", "27793101", "27904130",
    "27980272", "28079821", "28115731", "28151916", "28173879", "28202865", "28248858", "28272214", "28320420",
    "28353558", "28353604", "28403099", "28767567"]
encoder:
  name: sentence-transformers/all-MiniLM-L6-v2
  checksums:
    config.json: 953f9c0d463486b10a6871cc2fd59f223b2c70184f49815e7efbcab5d8908b41
    model.safetensors: 53aa51172d142c89d9012cce15ae4d6cc0ca6895895114379cacb4fab128d9db
    tokenizer_config.json: acb92769e8195aabd29b7b2137a9e6d6e25c476a4f15aa4355c233426c61576b
    vocab.txt: 07eced375cec144d27c900241f3e339478dec958f92fddbc551f295c992038a3
  lora_rank: 64
training:
  epochs: 7
  encoder_learning_rate: 0.0015
  mention_weight: 2
  mask_mentions: 0.05
credits:
  - "MACCROBAT2020 (Caufield et al., doi:10.6084/m9.figshare.9764942); CC BY 4.0"
  - "all-MiniLM-L6-v2 (Sentence Transformers); Apache-2.0"

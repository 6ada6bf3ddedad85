# The JSON routes of the public API. `make generate` turns them into handlers and
# into gen/medrel.swagger.json. A body is always the whole request, and a method
# whose client streams has no route.
type: google.api.Service
config_version: 3
http:
  rules:
    - selector: medrel.v1.ExtractionService.Extract
      post: /v1/extract
      body: "*"
    - selector: medrel.v1.ModelService.GetModel
      get: /v1/models/{model}
    - selector: medrel.v1.ScorerService.ScoreCdr
      post: /v1/score/cdr
      body: "*"
    - selector: medrel.v1.ScorerService.ScoreTlink
      post: /v1/score/tlink
      body: "*"
    - selector: medrel.v1.ScorerService.ScoreLabels
      post: /v1/score/labels
      body: "*"
    - selector: medrel.v1.ScorerService.CompareSystems
      post: /v1/score/compare
      body: "*"

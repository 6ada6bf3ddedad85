# The JSON routes of the public API. `make generate` turns them into handlers and
# into gen/medrel.swagger.json. A body is always the whole request, and a method
# that streams has no route.
type: google.api.Service
config_version: 3
http:
  rules:
    - selector: medrel.v1.ExtractionService.Extract
      post: /v1/extract
      body: "*"
    - selector: medrel.v1.JobService.GetJob
      get: /v1/jobs/{id}
    - selector: medrel.v1.JobService.ListJobs
      get: /v1/jobs
    - selector: medrel.v1.JobService.RetryJob
      post: /v1/jobs/{id}:retry
      body: "*"
    - selector: medrel.v1.JobService.CancelJob
      post: /v1/jobs/{id}:cancel
      body: "*"
    - selector: medrel.v1.JobService.DeleteJob
      delete: /v1/jobs/{id}
    - selector: medrel.v1.ModelService.GetModel
      get: /v1/models/{model}
    - selector: medrel.v1.ModelService.ListModels
      get: /v1/models
    - selector: medrel.v1.ModelService.PromoteModel
      post: /v1/models/{name}:promote
      body: "*"
    - selector: medrel.v1.ModelService.RollbackModel
      post: /v1/models/{name}:rollback
      body: "*"
    - selector: medrel.v1.KnowledgeService.ListKnowledge
      get: /v1/knowledge
    - selector: medrel.v1.KnowledgeService.UseKnowledge
      post: /v1/knowledge/{snapshot}:use
      body: "*"
    - selector: medrel.v1.KnowledgeService.DeleteKnowledge
      delete: /v1/knowledge/{snapshot}
    - selector: medrel.v1.AssetService.GetAsset
      get: /v1/assets/{digest}
    - selector: medrel.v1.AssetService.ListAssets
      get: /v1/assets
    - selector: medrel.v1.AssetService.DeleteAsset
      delete: /v1/assets/{digest}
    - selector: medrel.v1.TrainingService.CreateTrainingJob
      post: /v1/trainingJobs
      body: "*"
    - selector: medrel.v1.TrainingService.GetTrainingJob
      get: /v1/trainingJobs/{id}
    - selector: medrel.v1.TrainingService.ListTrainingJobs
      get: /v1/trainingJobs
    - selector: medrel.v1.TrainingService.CancelTrainingJob
      post: /v1/trainingJobs/{id}:cancel
      body: "*"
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

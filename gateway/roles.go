package gateway

import (
	"strings"

	"github.com/medrel/medrel/internal/caller"
)

// roles says who besides an admin may call a method, or all the methods of a service.
var roles = map[string][]caller.Role{
	"medrel.v1.ExtractionService":              {caller.Extract},
	"medrel.v1.JobService":                     {caller.Extract},
	"medrel.v1.ScorerService":                  {caller.Extract, caller.Train},
	"medrel.v1.ModelService/GetModel":          {caller.Extract, caller.Train},
	"medrel.v1.ModelService/ListModels":        {caller.Extract, caller.Train},
	"medrel.v1.ModelService/ExportModel":       {caller.Train},
	"medrel.v1.KnowledgeService/ListKnowledge": {caller.Extract, caller.Train},
	"medrel.v1.AssetService":                   {caller.Train},
	"medrel.v1.TrainingService":                {caller.Train},
	"grpc.reflection.v1.ServerReflection":      {caller.Extract, caller.Train},
	"grpc.reflection.v1alpha.ServerReflection": {caller.Extract, caller.Train},
}

// Roles returns the roles of which a caller needs one for "package.Service/Method".
// A method that nothing is said of is for admins alone.
func Roles(method string) []caller.Role {
	service, _, _ := strings.Cut(method, "/")
	for _, name := range []string{method, service} {
		if allowed := roles[name]; len(allowed) > 0 {
			return allowed
		}
	}
	return []caller.Role{caller.Admin}
}

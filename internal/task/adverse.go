package task

import medrelv1 "github.com/medrel/medrel/gen/medrel/v1"

// Adverse says whether a relation means that its head, a drug, caused its tail, a
// disease. BC5CDR's label always does.
func Adverse(r *medrelv1.RelationType) bool { return r.GetAdverseEffect() || r.GetLabel() == "CID" }

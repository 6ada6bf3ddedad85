package formats

import medrelv1 "github.com/medrel/medrel/gen/medrel/v1"

// Annotate returns the text of doc with the mentions and relations of result in
// place of its own. A relation is stated by concept ids, so one with an unlinked
// entity is left out. The mentions are shared with result.
func Annotate(doc *medrelv1.Document, result *medrelv1.ExtractResponse) *medrelv1.Document {
	annotated := &medrelv1.Document{Id: doc.GetId(), Text: doc.GetText(), TitleEnd: doc.GetTitleEnd(), Mentions: result.GetMentions()}
	for _, relation := range result.GetRelations() {
		if stated, ok := byConcepts(result, relation); ok {
			annotated.Relations = append(annotated.Relations, stated)
		}
	}
	return annotated
}

// byConcepts restates one of result's relations, if both its entities are linked.
func byConcepts(result *medrelv1.ExtractResponse, relation *medrelv1.Relation) (*medrelv1.ConceptRelation, bool) {
	head, tail := result.Entities[relation.Head].ConceptId, result.Entities[relation.Tail].ConceptId
	return &medrelv1.ConceptRelation{Type: relation.Type, HeadId: head, TailId: tail}, head != "" && tail != ""
}

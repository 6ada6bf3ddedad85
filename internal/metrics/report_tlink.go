package metrics

import (
	"fmt"
	"io"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
)

// WriteTlink writes a row for each document's links, then the overall scores.
func WriteTlink(w io.Writer, scores *medrelv1.ScoreTlinkResponse) error {
	t := Table{{"", "precision", "recall", "F1", "predicted", "hits", "gold", "hits"}}
	add := func(name string, s *medrelv1.HitScore) {
		t.Add(name, s.GetPrecision(), s.GetRecall(), s.GetF1(), s.GetPredicted(), s.GetPrecisionHits(), s.GetGold(), s.GetRecallHits())
	}
	for _, doc := range scores.GetDocuments() {
		add(doc.GetDocumentId(), doc.GetLinks())
	}
	t.Add()
	all := scores.GetOverall()
	add("all links", all.GetLinks())
	add("events, overlapping", all.GetEvents())
	add("events, exact", all.GetExactEvents())
	add("times, overlapping", all.GetTimes())
	add("times, exact", all.GetExactTimes())
	_, err := fmt.Fprint(w, t)
	return err
}

// TlinkFields returns the scores as they appear in JSON: that of the links at the
// top, those of the mentions by name, and the same for each of "documents".
func TlinkFields(scores *medrelv1.ScoreTlinkResponse) map[string]any {
	documents := make([]map[string]any, len(scores.GetDocuments()))
	for i, doc := range scores.GetDocuments() {
		documents[i] = tlinkFields(doc)
		documents[i]["documentId"] = doc.GetDocumentId()
	}
	fields := tlinkFields(scores.GetOverall())
	fields["documents"] = documents
	return fields
}

func tlinkFields(s *medrelv1.TlinkScore) map[string]any {
	fields := hitFields(s.GetLinks())
	fields["events"], fields["exactEvents"] = hitFields(s.GetEvents()), hitFields(s.GetExactEvents())
	fields["times"], fields["exactTimes"] = hitFields(s.GetTimes()), hitFields(s.GetExactTimes())
	return fields
}

func hitFields(s *medrelv1.HitScore) map[string]any {
	return map[string]any{
		"precision": s.GetPrecision(), "recall": s.GetRecall(), "f1": s.GetF1(), "average": s.GetAverage(),
		"predicted": s.GetPredicted(), "gold": s.GetGold(), "precisionHits": s.GetPrecisionHits(), "recallHits": s.GetRecallHits(),
	}
}

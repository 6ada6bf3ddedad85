package knowledge

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/fault"
	"github.com/medrel/medrel/internal/mesh"
)

// The formats, as snapshots name them.
const (
	ctdAssociations   = "ctd-associations"
	ctdPairs          = "ctd-pairs"
	ctdChemicals      = "ctd-chemicals"
	ctdDiseases       = "ctd-diseases"
	meshDescriptors   = "mesh-descriptors"
	meshSupplementary = "mesh-supplementary"
	meshTrees         = "mesh-tree-numbers"
	meshTerms         = "mesh-terms"
	meshUMLS          = "mesh-umls"
	siderEffects      = "sider-side-effects"
	siderIndications  = "sider-indications"
	siderNames        = "sider-drug-names"
	mediCodes         = "medi"
	mediConcepts      = "medi-umls"
)

var citedPairColumns = strings.Fields("chemicalid diseaseid pubmedids")

// layouts are tried in this order.
var layouts = []*layout{
	{
		format: ctdAssociations, needs: citedPairColumns, add: addAssociation,
		columns: strings.Fields("chemicalname chemicalid casrn diseasename diseaseid directevidence gene score omimids pubmedids"),
		shape:   regexp.MustCompile(`^[^\t]+\t[CD]\d+\t[^\t]*\t[^\t]+\t(MESH|OMIM):\w+(\t[^\t]*){5}$`),
	},
	{format: ctdPairs, needs: strings.Fields("chemicalid diseaseid"), add: addAssociation},
	{format: ctdChemicals, needs: strings.Fields("chemicalid chemicalname parentids"), add: vocabulary(Chemical)},
	{format: ctdDiseases, needs: strings.Fields("diseaseid diseasename parentids"), add: vocabulary(Disease)},
	{format: meshTrees, needs: strings.Fields("meshid meshtreenumber"), add: addTreeNumber},
	{format: meshTerms, needs: strings.Fields("meshid type term"), add: addTerm},
	{format: meshUMLS, needs: strings.Fields("meshid type umlscui"), add: addTerm},
	{format: mediConcepts, needs: strings.Fields("drugdesc indicationdescription umlscui"), add: addIndication},
	{format: mediCodes, needs: strings.Fields("drugdesc indicationdescription"), add: addIndication},
	{
		format: siderEffects, add: sider(siderEffect), columns: strings.Fields("drug stereo labelcui type cui name"),
		shape: regexp.MustCompile(`^CID\d+\tCID\d+\tC\d+\t(LLT|PT)\tC\d+\t[^\t]+$`),
	},
	{
		format: siderIndications, add: sider(siderIndication), columns: strings.Fields("drug labelcui method labelname type cui name"),
		shape: regexp.MustCompile(`^CID\d+\tC\d+\t(NLP_\w+|text_mention)\t[^\t]+\t(LLT|PT)\tC\d+\t[^\t]+$`),
	},
	// A name has a small letter, which the codes in drug_atc.tsv have not.
	{format: siderNames, add: addDrugName, columns: strings.Fields("drug name"), shape: regexp.MustCompile(`^CID\d+\t[^\t]*[a-z][^\t]*$`)},
}

// conceptIn returns 0 for an id of another vocabulary, such as "OMIM:600057", and for the roots of CTD's trees.
func conceptIn(r row, column string) (mesh.ID, error) {
	written := r.get(column)
	id := mesh.Parse(written)
	if id == 0 && !strings.Contains(written, ":") {
		return 0, fmt.Errorf("%.40q in the column %s is no MeSH id", written, column)
	}
	return id, nil
}

var ctdEvidence = map[string]string{"": ctdInferred, "marker/mechanism": ctdMarker, "therapeutic": ctdTherapeutic}

func addAssociation(s *source, r row) error {
	chemical, chemicalErr := conceptIn(r, "chemicalid")
	disease, diseaseErr := conceptIn(r, "diseaseid")
	if err := cmp.Or(chemicalErr, diseaseErr); err != nil {
		return err
	}
	// A table of the ids alone is taken for the kind that BC5CDR's relations are.
	kinds := []string{ctdMarker}
	if r.has("directevidence") {
		kinds = nil
		for written := range strings.SplitSeq(r.get("directevidence"), "|") {
			kind := ctdEvidence[strings.ToLower(written)]
			if kind == "" {
				return fmt.Errorf("DirectEvidence is %.40q, not marker/mechanism, therapeutic or empty", written)
			}
			if !slices.Contains(kinds, kind) {
				kinds = append(kinds, kind)
			}
		}
	} else if s.format == ctdAssociations && len(r.columns) > len(citedPairColumns) {
		return errors.New("without the column DirectEvidence, causes cannot be told from therapies and inferences")
	}
	articles, err := articlesIn(r)
	switch {
	case err != nil:
		return err
	case chemical == 0:
		s.missed[cmp.Or(r.get("chemicalname"), r.get("chemicalid"))]++
		return nil
	case disease == 0:
		s.missed[cmp.Or(r.get("diseasename"), r.get("diseaseid"))]++
		return nil
	case s.format == ctdPairs && kinds[0] == ctdInferred:
		return nil
	case s.format == ctdPairs:
		kinds = []string{ctdCurated}
	}
	s.joined++
	for _, kind := range kinds {
		for _, article := range articles {
			s.cite(kind, citation{pairOf(chemical, disease), article})
		}
	}
	return nil
}

// articlesIn returns a single 0 for a row that cites none.
func articlesIn(r row) (articles []uint32, err error) {
	for _, written := range r.list("pubmedids") {
		article := articleOf(strings.TrimSuffix(written, ".0"))
		if article == 0 {
			return nil, fmt.Errorf("%.40q in PubMedIDs is no PubMed id: join several by |", written)
		}
		articles = append(articles, article)
	}
	if articles == nil {
		return []uint32{0}, nil
	}
	return articles, nil
}

// vocabulary reads CTD's chemicals or diseases. Newer releases have two columns of synonyms.
func vocabulary(entityType string) func(*source, row) error {
	return func(s *source, r row) error {
		id, err := conceptIn(r, entityType+"id")
		c := &medrelv1.KnowledgeConcept{
			Id: uint32(id), Chemical: entityType == Chemical, Disease: entityType == Disease, Name: r.get(entityType + "name"),
			Synonyms: slices.Concat(r.list("synonyms"), r.list("meshsynonyms"), r.list("ctdcuratedsynonyms")),
		}
		for _, parent := range r.list("parentids") {
			c.Parents = append(c.Parents, uint32(mesh.Parse(parent)))
		}
		s.addConcept(c)
		return err
	}
}

// inTrees returns a descriptor. As in CTD, the diseases are MeSH's branch C and its mental disorders.
func inTrees(id mesh.ID, name string, numbers ...string) *medrelv1.KnowledgeConcept {
	c := &medrelv1.KnowledgeConcept{Id: uint32(id), Name: name, TreeNumbers: numbers}
	for _, number := range numbers {
		c.Chemical = c.GetChemical() || strings.HasPrefix(number, "D")
		c.Disease = c.GetDisease() || strings.HasPrefix(number, "C") || strings.HasPrefix(number, "F03")
	}
	return c
}

func addTreeNumber(s *source, r row) error {
	id, err := conceptIn(r, "meshid")
	s.addConcept(inTrees(id, r.get("meshname"), r.list("meshtreenumber")...))
	return err
}

func addTerm(s *source, r row) error {
	id, err := conceptIn(r, "meshid")
	entityType := strings.ToLower(r.get("type"))
	c := &medrelv1.KnowledgeConcept{Id: uint32(id), Chemical: entityType == Chemical, Disease: entityType == Disease, UmlsIds: r.list("umlscui")}
	if term := r.get("term"); term != "" {
		c.Synonyms = []string{term}
	}
	s.addConcept(c)
	return err
}

// addIndication reads MEDI.
func addIndication(s *source, r row) error {
	name, indication, evidence := r.get("drugdesc"), r.get("indicationdescription"), medi
	if name == "" {
		return errors.New("DRUG_DESC is empty")
	}
	if slices.Contains([]string{"1", "1.0", "true"}, strings.ToLower(r.get("highprecisionsubset"))) {
		evidence = mediPrecise
	}
	s.addCondition(s.addDrug(name, name), evidence, indication, r.get("umlscui"))
	return nil
}

func checkDrug(r row) error {
	if !strings.HasPrefix(r.get("drug"), "CID") {
		return fmt.Errorf("%.40q is no STITCH id such as CID100000085", r.get("drug"))
	}
	return nil
}

// sider leaves out preconditions: what a patient has, but is not given the drug for.
func sider(evidence string) func(*source, row) error {
	return func(s *source, r row) error {
		if r.get("method") != "NLP_precondition" {
			s.addCondition(s.addDrug(r.get("drug"), ""), evidence, cmp.Or(r.get("name"), r.get("labelname")), cmp.Or(r.get("cui"), r.get("labelcui")))
		}
		return checkDrug(r)
	}
}

func addDrugName(s *source, r row) error {
	// Each of a drug's rows in the other tables is joined to each of its names.
	const mostNames = 100
	if len(s.addDrug(r.get("drug"), r.get("name")).GetNames()) > mostNames {
		return fault.LimitExceeded.Errorf("%.40q has more than %d names, which is the limit", r.get("drug"), mostNames)
	}
	return checkDrug(r)
}

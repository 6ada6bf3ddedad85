package bundle

import medrelv1 "github.com/medrel/medrel/gen/medrel/v1"

// NamesFile holds the names by which a model that does not tag finds its mentions.
const NamesFile = "names.tsv"

// HasNames says whether a bundle has a NamesFile.
func HasNames(manifest *medrelv1.Manifest) bool {
	_, has := manifest.GetChecksums()[NamesFile]
	return has
}

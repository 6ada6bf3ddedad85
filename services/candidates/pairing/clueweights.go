package pairing

import (
	"encoding/binary"
	"errors"
	"maps"
	"math"
	"slices"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
)

// ClueWeights is what each clue adds to the logit of a candidate's prior.
type ClueWeights map[Clue]float32

// A stored clue is a uint32 and then its weight as a float32, both little-endian.
const storedClue = 8

// Marshal returns the content of a bundle's file of clues.
func (w ClueWeights) Marshal() []byte {
	data := make([]byte, 0, storedClue*len(w))
	for _, c := range slices.Sorted(maps.Keys(w)) {
		data = binary.LittleEndian.AppendUint32(binary.LittleEndian.AppendUint32(data, uint32(c)), math.Float32bits(w[c]))
	}
	return data
}

// ParseClueWeights reads what Marshal wrote.
func ParseClueWeights(data []byte) (ClueWeights, error) {
	if len(data)%storedClue != 0 {
		return nil, errors.New("its file of clues is cut short")
	}
	w := make(ClueWeights, len(data)/storedClue)
	for stored := range slices.Chunk(data, storedClue) {
		weight := math.Float32frombits(binary.LittleEndian.Uint32(stored[4:]))
		if inRange := weight >= -100 && weight <= 100; !inRange {
			return nil, errors.New("a clue's weight is not from -100 to 100")
		}
		w[Clue(binary.LittleEndian.Uint32(stored))] = weight
	}
	return w, nil
}

// Weigh gives each candidate the sum of its clues' weights.
func (w ClueWeights) Weigh(req *medrelv1.GenerateRequest, doc *medrelv1.GenerateResponse) {
	if len(w) == 0 {
		return
	}
	for c, clues := range Clues(req, doc) {
		c.Clues = 0
		for _, found := range clues {
			c.Clues += w[found]
		}
	}
}

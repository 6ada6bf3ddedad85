package weights

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/nlpodyssey/gopickle/pickle"
)

// longestPickle is twice that of a BERT with the most layers. A pickle holds no weights.
const longestPickle = 2 << 20

// The opcodes of a pickle that have an argument, by how it is written.
var (
	fixedBytes  = map[int]string{1: "Khq\x80\x82", 2: "M\x83", 4: "Jjr\x84", 8: "G\x95"}
	lengthBytes = map[int]string{1: "UC\x8a\x8c", 4: "TXB", 8: "\x8d\x8e\x96"}
	lineCounts  = map[int]string{1: "FILPSVgp", 2: "ci"}
)

const (
	stopOpcode  = '.'
	frameOpcode = 0x95
	// buildOpcode copies a dictionary, however large. A state dict has one, for its metadata.
	buildOpcode, mostBuilds = 'b', 16
	// hugeIntegerOpcode is for 256 bytes or more, and takes quadratic time to decode.
	hugeIntegerOpcode = 0x8b
)

// nextPickle takes one pickle from a stream. The unpickler allocates any length that its
// input states, so it is given only arguments that are all there, and no frames.
func nextPickle(stream *bufio.Reader) (*pickle.Unpickler, error) {
	var copied bytes.Buffer
	for builds := 0; ; {
		opcode, err := stream.ReadByte()
		if err != nil {
			return nil, err
		}
		start := copied.Len()
		copied.WriteByte(opcode)
		if err := copyArgument(&copied, stream, opcode); err != nil {
			return nil, err
		}
		switch opcode {
		case hugeIntegerOpcode:
			return nil, errors.New("it holds a huge integer")
		case buildOpcode:
			if builds++; builds > mostBuilds {
				return nil, errors.New("it holds many objects, not only tensors; save model.state_dict() instead")
			}
		case frameOpcode:
			copied.Truncate(start)
		case stopOpcode:
			return new(pickle.NewUnpickler(&copied)), nil
		}
	}
}

func copyArgument(to *bytes.Buffer, from *bufio.Reader, opcode byte) error {
	sizeIn := func(table map[int]string) int {
		for size, opcodes := range table {
			if strings.IndexByte(opcodes, opcode) >= 0 {
				return size
			}
		}
		return 0
	}
	for range sizeIn(lineCounts) {
		line, err := from.ReadSlice('\n')
		if err != nil {
			return err
		}
		to.Write(line)
	}
	var stated [8]byte
	prefix := stated[:sizeIn(lengthBytes)]
	if _, err := io.ReadFull(from, prefix); err != nil {
		return err
	}
	to.Write(prefix)
	length := max(binary.LittleEndian.Uint64(stated[:]), uint64(sizeIn(fixedBytes)))
	if length > longestPickle || to.Len()+int(length) > longestPickle {
		return fmt.Errorf("its pickle is over the limit of %d MiB", longestPickle>>20)
	}
	_, err := io.CopyN(to, from, int64(length))
	return err
}

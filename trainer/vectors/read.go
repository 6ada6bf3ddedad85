package vectors

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
)

const (
	mostDimensions = 4096
	longestLine    = 1 << 20
)

// read calls found for each word, of which there is at least one. GloVe has a
// line of text for each. word2vec begins with a line "WORDS DIMENSIONS", and
// then has either such lines or each word, a space and its little-endian floats.
func read(in *bufio.Reader, found func(word string, vector []float32)) error {
	if mark, _ := in.Peek(3); string(mark) == "\ufeff" {
		_, _ = in.Discard(len(mark))
	}
	first := peekFields(in)
	words, dimensions, next := -1, len(first)-1, readLine
	if len(first) == 2 {
		if _, err := fmt.Fscanln(in, &words, &dimensions); err != nil {
			return errors.New(`its first line is neither a word with its vector nor "WORDS DIMENSIONS"`)
		}
	}
	if dimensions < 1 || dimensions > mostDimensions {
		return fmt.Errorf("its vectors must have from 1 to %d dimensions", mostDimensions)
	}
	vector := make([]float32, dimensions)
	if _, err := parse(peekFields(in), vector); err != nil && words >= 0 {
		next = readBinary
	}
	for n := 0; ; n++ {
		word, err := next(in, vector)
		switch {
		case err == io.EOF && n > 0 && n >= words: //nolint:errorlint // only the plain one is a clean end
			return nil
		case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
			return fmt.Errorf("it is cut short after %d words", n)
		case err != nil:
			return fmt.Errorf("word %d: %w", n+1, err)
		case slices.ContainsFunc(vector, func(x float32) bool { return !(math.Abs(float64(x)) <= math.MaxFloat32) }):
			return fmt.Errorf("word %d has a value that is not a number", n+1)
		}
		found(word, vector)
	}
}

func peekFields(in *bufio.Reader) []string {
	ahead, _ := in.Peek(longestLine) // Less is there at the end of a file.
	line, _, _ := bytes.Cut(bytes.TrimLeft(ahead, "\r\n"), []byte("\n"))
	return fields(line)
}

// fields splits only at ASCII white space, since a word may be any other.
func fields(line []byte) []string {
	return strings.FieldsFunc(string(line), func(r rune) bool { return r == ' ' || r == '\t' || r == '\r' || r == '\n' })
}

func readLine(in *bufio.Reader, vector []float32) (string, error) {
	for {
		line, err := in.ReadSlice('\n')
		if all := fields(line); len(all) > 0 && (err == nil || errors.Is(err, io.EOF)) {
			return parse(all, vector)
		}
		if err != nil {
			return "", err
		}
	}
}

// parse takes the last fields for the vector: some of GloVe's words hold spaces.
func parse(fields []string, vector []float32) (word string, err error) {
	words := len(fields) - len(vector)
	if words < 1 {
		return "", fmt.Errorf("it has fewer than %d values", len(vector))
	}
	for i, field := range fields[words:] {
		value, err := strconv.ParseFloat(field, 32)
		if err != nil {
			return "", fmt.Errorf("its value %d is not a number", i+1)
		}
		vector[i] = float32(value)
	}
	return strings.Join(fields[:words], " "), nil
}

func readBinary(in *bufio.Reader, vector []float32) (string, error) {
	raw, err := in.ReadSlice(' ')
	word := strings.Trim(string(raw), "\n ")
	if err != nil {
		return "", err
	}
	if strings.Contains(word, "\n") {
		return "", errors.New("it is neither text nor binary with the dimensions of the first line")
	}
	return word, binary.Read(in, binary.LittleEndian, vector)
}

// Package weights holds named tensors, and reads and writes the files that
// networks are stored in.
package weights

import (
	"encoding/binary"
	"fmt"
	"math"

	"github.com/nlpodyssey/safetensors"
	"github.com/x448/float16"
)

// Tensor is an array in row-major order. A scalar has an empty shape and one value.
type Tensor struct {
	Shape []int
	Data  []float32
}

// Set is a network's tensors, by name.
type Set map[string]Tensor

// elements returns how many values a shape holds.
func elements(shape []int) (int, error) {
	n := 1
	for _, size := range shape {
		if size < 0 || size > 0 && n > math.MaxInt/size {
			return 0, fmt.Errorf("impossible shape %v", shape)
		}
		n *= size
	}
	return n, nil
}

// decode widens or narrows little-endian values to float32. It reports false for
// integers and booleans, which are a network's bookkeeping and not its weights.
func decode(dtype safetensors.DType, raw []byte) ([]float32, bool) {
	values := make([]float32, uint64(len(raw))/dtype.Size())
	switch dtype {
	case safetensors.F32:
		for i := range values {
			values[i] = math.Float32frombits(binary.LittleEndian.Uint32(raw[4*i:]))
		}
	case safetensors.F16:
		for i := range values {
			values[i] = float16.Frombits(binary.LittleEndian.Uint16(raw[2*i:])).Float32()
		}
	case safetensors.BF16:
		for i := range values {
			values[i] = math.Float32frombits(uint32(binary.LittleEndian.Uint16(raw[2*i:])) << 16)
		}
	case safetensors.F64:
		for i := range values {
			values[i] = float32(math.Float64frombits(binary.LittleEndian.Uint64(raw[8*i:])))
		}
	default:
		return nil, false
	}
	return values, true
}

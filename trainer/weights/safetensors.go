package weights

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"maps"
	"math"
	"slices"

	"github.com/nlpodyssey/safetensors"
	"github.com/x448/float16"
)

// ReadSafetensors returns the floating-point tensors of a safetensors file, and
// its metadata. They share no memory with file.
func ReadSafetensors(file []byte) (Set, map[string]string, error) {
	headerSize, header, err := safetensors.ReadMetadata(file)
	if err != nil {
		return nil, nil, fmt.Errorf("not a whole safetensors file: %w", err)
	}
	body := file[8+headerSize:]
	set := Set{}
	for name, info := range header.Tensors() {
		if info.DataOffsets[1] > uint64(len(body)) {
			return nil, nil, fmt.Errorf("not a whole safetensors file: tensor %q lies past its end", name)
		}
		data, isWeight := decode(info.DType, body[info.DataOffsets[0]:info.DataOffsets[1]])
		if !isWeight {
			continue
		}
		shape := make([]int, len(info.Shape))
		for axis, size := range info.Shape {
			shape[axis] = int(size)
		}
		if _, err := elements(shape); err != nil {
			return nil, nil, fmt.Errorf("tensor %q has an %w", name, err)
		}
		set[name] = Tensor{Shape: shape, Data: data}
	}
	return set, header.Metadata(), nil
}

// Safetensors returns what WriteSafetensors writes.
func (s Set) Safetensors(half bool, metadata map[string]string) ([]byte, error) {
	var file bytes.Buffer
	err := s.WriteSafetensors(&file, half, metadata)
	return file.Bytes(), err
}

// WriteSafetensors writes the set as a safetensors file, in F16 if half and in F32
// if not. Equal arguments give equal bytes. A value too large for F16 is an error.
func (s Set) WriteSafetensors(w io.Writer, half bool, metadata map[string]string) error {
	views, room := make(map[string]view, len(s)), new([]byte)
	for _, name := range slices.Sorted(maps.Keys(s)) {
		tensor := s[name]
		if n, err := elements(tensor.Shape); err != nil || n != len(tensor.Data) {
			return fmt.Errorf("tensor %q has shape %v but %d values", name, tensor.Shape, len(tensor.Data))
		}
		if half && slices.ContainsFunc(tensor.Data, overflowsHalf) {
			return fmt.Errorf("tensor %q has a value too large for half precision", name)
		}
		views[name] = view{tensor: tensor, half: half, room: room}
	}
	return safetensors.SerializeToWriter(views, metadata, w)
}

func overflowsHalf(v float32) bool { return float16.Fromfloat32(v).IsInf(0) }

// view encodes a tensor only as it is written, so that one at a time is held twice.
type view struct {
	tensor Tensor
	half   bool
	// room is shared by a file's views.
	room *[]byte
}

func (v view) DType() safetensors.DType {
	if v.half {
		return safetensors.F16
	}
	return safetensors.F32
}

func (v view) Shape() []uint64 {
	shape := make([]uint64, len(v.tensor.Shape))
	for axis, size := range v.tensor.Shape {
		shape[axis] = uint64(size)
	}
	return shape
}

func (v view) DataLen() uint64 { return uint64(len(v.tensor.Data)) * v.DType().Size() }

func (v view) Data() []byte {
	raw := slices.Grow((*v.room)[:0], int(v.DataLen()))
	for _, value := range v.tensor.Data {
		if v.half {
			raw = binary.LittleEndian.AppendUint16(raw, float16.Fromfloat32(value).Bits())
		} else {
			raw = binary.LittleEndian.AppendUint32(raw, math.Float32bits(value))
		}
	}
	*v.room = raw
	return raw
}

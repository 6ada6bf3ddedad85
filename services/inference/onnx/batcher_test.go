package onnx

import (
	"context"
	"errors"
	"slices"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// heldBatcher runs a batch only when the test takes it. A window's result is its length.
type heldBatcher struct {
	batcher[int]
	t       *testing.T
	batches chan []int
	failure error
}

func newHeldBatcher(t *testing.T, budget int) *heldBatcher {
	b := &heldBatcher{t: t, batches: make(chan []int)}
	b.budget = budget
	b.run = func(windows [][]int32) (lengths []int, _ error) {
		for _, window := range windows {
			lengths = append(lengths, len(window))
		}
		b.batches <- slices.Clone(lengths)
		return lengths, b.failure
	}
	return b
}

// send submits windows in order. Each must get its own result, or else the error want.
func (b *heldBatcher) send(ctx context.Context, want error, lengths ...int) {
	for _, length := range lengths {
		go func() {
			got, err := b.submit(ctx, make([]int32, length))
			if assert.ErrorIs(b.t, err, want) && err == nil {
				assert.Equal(b.t, length, got)
			}
		}()
		synctest.Wait()
	}
}

func (b *heldBatcher) expect(batches ...[]int) {
	for _, want := range batches {
		require.Equal(b.t, want, <-b.batches)
	}
	b.wait()
	synctest.Wait()
}

func TestBatchesFillTheirBudgetInOrderWithNoWait(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := newHeldBatcher(t, 30)
		b.send(t.Context(), nil, 1, 2, 10, 3, 4, 5, 11, 31, 6)
		b.expect([]int{1}, []int{2, 10, 3}, []int{4, 5}, []int{11}, []int{31}, []int{6})
	})
}

func TestAbandonedWindowsAreDropped(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := newHeldBatcher(t, 30)
		impatient, giveUp := context.WithCancel(t.Context())
		b.send(impatient, context.Canceled, 1, 20)
		b.send(t.Context(), nil, 2)
		b.send(impatient, context.Canceled, 3)
		b.send(t.Context(), nil, 4)
		giveUp()
		synctest.Wait()
		b.expect([]int{1}, []int{2, 4})
	})
}

func TestAFailedBatchStopsNoOther(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := newHeldBatcher(t, 30)
		b.failure = errors.New("out of memory")
		b.send(t.Context(), b.failure, 1, 2, 3)
		b.expect([]int{1}, []int{2, 3})
		b.failure = nil
		b.send(t.Context(), nil, 4)
		b.expect([]int{4})
	})
}

package optimizer

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// blockSize values of each of a slot's arrays fit in a core's cache together.
const blockSize = 1 << 14

// block is a stretch of one slot's values.
type block struct{ slot, start, end int }

func (b block) of(values []float32) []float32 { return values[b.start:b.end] }

func (o *Optimizer) blocks() (all []block) {
	for i, slot := range o.Slots {
		for start := 0; start < len(slot.gradient); start += blockSize {
			all = append(all, block{i, start, min(start+blockSize, len(slot.gradient))})
		}
	}
	return all
}

func inParallel(blocks []block, work func(i int, b block)) {
	var workers sync.WaitGroup
	var taken atomic.Int64
	for range runtime.GOMAXPROCS(0) {
		workers.Go(func() {
			for i := int(taken.Add(1)) - 1; i < len(blocks); i = int(taken.Add(1)) - 1 {
				work(i, blocks[i])
			}
		})
	}
	workers.Wait()
}

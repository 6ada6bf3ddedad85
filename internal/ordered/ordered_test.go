package ordered_test

import (
	"context"
	"errors"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/medrel/medrel/internal/ordered"
)

func TestKeepsOrderWhileWorkingAhead(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		unread := errors.New("unread")
		var taken atomic.Int32
		items := func(yield func(int, error) bool) {
			for i := range 20 {
				if taken.Add(1); !yield(i, map[int]error{7: unread}[i]) {
					return
				}
			}
		}
		began, next := time.Now(), 0
		for value, err := range ordered.Map(t.Context(), items, 4, func(_ context.Context, i int) (int, error) {
			time.Sleep(time.Duration(4-i%4) * time.Second)
			return i, nil
		}) {
			if next == 7 {
				require.ErrorIs(t, err, unread)
			} else {
				assert.Equal(t, next, value)
			}
			next++
			synctest.Wait()
			assert.LessOrEqual(t, int(taken.Load()), next+4)
		}
		assert.Equal(t, 20, next)
		assert.LessOrEqual(t, time.Since(began), 20*time.Second, "one at a time would take 49")
	})
}

func TestEndsWithItsContextWhileTheSourceIsBlocked(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	items := func(yield func(int, error) bool) {
		if yield(1, nil) {
			<-t.Context().Done()
		}
	}
	var errs []error
	for _, err := range ordered.Map(ctx, items, 4, func(_ context.Context, i int) (int, error) { return i, nil }) {
		errs = append(errs, err)
		cancel()
	}
	assert.Equal(t, []error{nil, context.Canceled}, errs)
}

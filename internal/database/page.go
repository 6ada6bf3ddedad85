package database

import "cmp"

const (
	defaultPageSize = 100
	maxPageSize     = 1000
)

// PageSize is the number of rows to read for a list request's page_size.
func PageSize(asked int32) int { return min(cmp.Or(int(asked), defaultPageSize), maxPageSize) }

// NextPage returns the token of the page after rows: the key of the last row, or
// "" if the page is not full.
func NextPage[T any](rows []T, asked int32, key func(T) string) string {
	if len(rows) < PageSize(asked) {
		return ""
	}
	return key(rows[len(rows)-1])
}

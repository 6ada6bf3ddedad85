package main

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"google.golang.org/protobuf/proto"

	"github.com/medrel/medrel/internal/limits"
)

func TestJSON(t *testing.T) {
	u := trainedUser(t)
	s := u.launch().ready()
	post := func(body string, headers ...string) reply {
		return u.request(http.DefaultClient, http.MethodPost, "http://"+s.HTTP+"/v1/extract", body, headers...)
	}

	t.Run("gives what the command line prints", func(t *testing.T) {
		want := u.extract(note)[0]
		for _, body := range []string{extractJSON, "\uFEFF" + extractJSON + "\r\n"} {
			got := post(body, "Content-Type", "application/json; charset=utf-8")
			assert.True(t, proto.Equal(want, responses(t, got.body)[0]), got.body)
			assert.Regexp(t, `"head": ?0`, got.body)
		}
	})

	t.Run("names what is wrong with a request", func(t *testing.T) {
		for cause, body := range map[string]string{
			"the request: one of document": "",
			"unknown field (line 1:15)":    `{"document": {"txet": "a"}}`,
			"syntax error (line 2:1)":      extractJSON + "\n" + extractJSON,
			"threshold":                    `{"document": {}, "threshold": 2}`,
			"LIMIT_EXCEEDED":               `{"model": "` + strings.Repeat("a", limits.RequestBytes) + `"}`,
		} {
			got := post(body)
			assert.Equal(t, http.StatusBadRequest, got.status, cause)
			assert.Contains(t, got.body, cause)
		}
		assert.Equal(t, http.StatusNotFound, post(`{"document": {}, "model": "nope"}`).status)
	})

	t.Run("is closed to a page from another origin", func(t *testing.T) {
		const other = "http://other.example"
		for _, headers := range [][]string{
			{"Origin", other},
			{"Origin", "null"},
			{"Origin", "http://127.0.0.1:1"},
			{"Origin", other, "Content-Type", "text/plain"},
			{"Sec-Fetch-Site", "cross-site"},
			{"Sec-Fetch-Site", "same-site"},
			{"Host", "other.example", "Origin", other, "Sec-Fetch-Site", "same-origin"},
			{"Host", "127.0.0.1.other.example:8080"},
		} {
			for method, path := range map[string]string{http.MethodPost: "/v1/extract", http.MethodOptions: "/v1/extract", http.MethodGet: "/v1/models/tiny"} {
				got := u.request(http.DefaultClient, method, "http://"+s.HTTP+path, extractJSON, headers...)
				assert.Equal(t, http.StatusForbidden, got.status, "%s %v", method, headers)
				assert.Empty(t, got.header.Get("Access-Control-Allow-Origin"))
			}
		}
		for _, form := range []string{"text/plain", "application/x-www-form-urlencoded", "multipart/form-data", ""} {
			assert.Contains(t, post(extractJSON, "Content-Type", form).body, "Content-Type: application/json")
		}
		assert.Equal(t, http.StatusOK, post(extractJSON, "Origin", "http://"+s.HTTP).status)
		assert.Equal(t, http.StatusOK, post(extractJSON, "Host", "localhost:8080", "Sec-Fetch-Site", "same-origin").status)
		assert.Equal(t, http.StatusOK, u.request(http.DefaultClient, http.MethodGet, "http://"+s.HTTP+"/v1/models/tiny", "").status)
	})
}

package playground_test

import (
	"net/http"
	"net/http/httptest"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/medrel/medrel/gateway/playground"
	"github.com/medrel/medrel/internal/formats"
)

func serve(t *testing.T, method, path string) *httptest.ResponseRecorder {
	api := http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusTeapot) })
	reply := httptest.NewRecorder()
	playground.Mount(api).ServeHTTP(reply, httptest.NewRequestWithContext(t.Context(), method, path, nil))
	return reply
}

func TestThePageAndItsFilesCarryThePolicy(t *testing.T) {
	for path, media := range map[string]string{"/": "text/html", "/static/app.js": "javascript", "/static/page.css": "text/css", "/static/icon.svg": "image/svg"} {
		reply := serve(t, http.MethodGet, path)
		assert.Equal(t, http.StatusOK, reply.Code, path)
		assert.Contains(t, reply.Header().Get("Content-Type"), media)
		assert.Regexp(t, `^default-src 'none'(;[a-z -]+ '(self|none|script)')+$`, reply.Header().Get("Content-Security-Policy"))
		assert.Contains(t, reply.Header().Get("Content-Security-Policy"), "frame-ancestors 'none'")
	}
}

func TestAllElseGoesToTheAPI(t *testing.T) {
	for _, path := range []string{"/v1/models", "/static", "/static/", "/static/none.js", "/static/../playground.go"} {
		assert.Equal(t, http.StatusTeapot, serve(t, http.MethodGet, path).Code, path)
	}
	assert.Equal(t, http.StatusTeapot, serve(t, http.MethodPost, "/").Code)
}

func TestTheMenusOfferEveryFormat(t *testing.T) {
	page := serve(t, http.MethodGet, "/").Body.String()
	offered := func(option string) (names []string) {
		for _, match := range regexp.MustCompile(option).FindAllStringSubmatch(page, -1) {
			names = append(names, match[1])
		}
		return names
	}
	assert.ElementsMatch(t, formats.InputFormats(), offered(`<option>(\w+)<`))
	// The page itself, and its JSON, stand for the last two.
	assert.ElementsMatch(t, formats.OutputFormats(), append(offered(`<option value="(\w+)"`), "table", "jsonl"))
}

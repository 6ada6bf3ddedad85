//go:build servers

package main

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/limits"
	"github.com/medrel/medrel/trainer/trainertest"
)

// playgroundTab is the playground, worked by keyboard alone.
type playgroundTab struct{ *tab }

// openPlayground also checks, when the test ends, all that must hold whatever was done on the page.
func openPlayground(chromium context.Context, t *testing.T, s *server) playgroundTab {
	origin := "http://" + s.HTTP
	p := playgroundTab{openTab(chromium, t, origin)}
	t.Cleanup(func() {
		requests, faults := p.recorded()
		assert.Empty(t, faults)
		assert.NotEmpty(t, requests)
		for _, url := range requests {
			assert.Regexp(t, `^`+origin+`/(static/\w+\.\w+|v1/extract|v1/models\?pageToken=|v1/models/[\w-]+)?$`, url)
		}
		assert.Equal(t, origin+"/", script[string](p.tab, "location.href"))
		assert.Zero(t, script[int](p.tab, `Promise.all([indexedDB.databases(), caches.keys(), localStorage, sessionStorage, document.cookie])
			.then(stores => stores.reduce((sum, store) => sum + store.length, 0))`))
	})
	p.settle()
	return p
}

func (p playgroundTab) settle() {
	p.Helper()
	p.until(`document.getElementById("result").ariaBusy === "false"`)
}

func (p playgroundTab) press(selector, keys string) {
	p.Helper()
	p.tabTo(selector)
	p.do(chromedp.KeyEvent(keys))
	p.settle()
}

func (p playgroundTab) extract(text string) {
	p.Helper()
	p.paste("#note", text)
	p.press("#extract", kb.Enter)
}

func (p playgroundTab) dropAndRead(files ...string) {
	p.Helper()
	p.drop(files...)
	p.until(fmt.Sprintf(`document.getElementById("file-name").textContent.startsWith(%q)`, files[0]))
	p.settle()
}

func (p playgroundTab) downloadJSON() *medrelv1.ExtractResponse {
	p.Helper()
	result := &medrelv1.ExtractResponse{}
	require.NoError(p, protojson.Unmarshal([]byte(p.download("medrel-result.json", func() { p.press("#download", kb.Enter) })), result))
	return result
}

func TestPlayground(t *testing.T) {
	u := newUser(t, t.TempDir()).with("MEDREL_MODEL=tiny")
	u.ok("", "train", trainertest.Write(t, t.TempDir()))
	u.ok("", "train", trainertest.WriteTemporal(t, t.TempDir()))
	s, chromium := u.launch().ready(), startChromium(t)

	t.Run("works by keyboard and with a screen reader", func(t *testing.T) {
		p := openPlayground(chromium, t, s)
		assert.Contains(t, p.text("header"), "Not validated for clinical decisions")
		assert.Equal(t, []string{"tiny", "tiny-time"}, script[[]string](p.tab, `[...document.getElementById("model")].map(option => option.value)`))
		p.extract(note)
		assert.Equal(t, "2 mentions, 1 relation", p.text("[role=status]"))
		assert.Equal(t, []string{"Valproic acid", "renal failure"}, p.texts(".note mark"))
		assert.Equal(t, "Valproic acid caused renal failure.", p.text("blockquote"))

		p.press(".relation", " ")
		assert.Equal(t, "Valproic acid caused renal failure.", strings.Join(p.texts(".note .evidence"), ""))
		p.press(".entity", " ")
		assert.Equal(t, []string{"Valproic acid"}, p.texts(".note .pointed, .note .evidence"))
		assert.Len(t, p.texts("[aria-pressed=true]"), 1)

		spoken := p.spoken()
		for _, role := range []string{"button", "textbox", "combobox", "slider", "heading", "region"} {
			assert.NotEmpty(t, spoken[role], role)
			assert.NotContains(t, spoken[role], "", role)
		}
		assert.Regexp(t, `Valproic acid induces renal failure probability +[01]\.\d\d`, spoken["button"])

		path := filepath.Join(t.TempDir(), "note.html")
		require.NoError(t, os.WriteFile(path, []byte("<html><p>"+note), 0o600))
		p.choose("#choose", path)
		p.until(`document.getElementById("file-name").textContent`)
		p.settle()
		assert.Equal(t, note, strings.TrimSpace(p.text(".note")))

		p.press("#clear", kb.Enter)
		assert.NotContains(t, script[string](p.tab, `document.body.textContent + document.getElementById("note").value`), "renal")
		p.press("#example", kb.Enter)
		assert.Contains(t, p.text(".note"), "amiodarone")
	})

	t.Run("marks mentions after emoji and CRLF", func(t *testing.T) {
		p := openPlayground(chromium, t, s)
		text := "The patient 👩🏽‍⚕️ went home.\r\n\r\n" + note + "\r\n"
		p.extract(text)
		assert.Subset(t, p.texts(".note mark"), []string{"Valproic acid", "renal failure"})
		p.dropAndRead("note.txt", "\uFEFF"+text)
		assert.Equal(t, text, p.text(".note"))
		assert.Subset(t, p.texts(".note mark"), []string{"Valproic acid", "renal failure"})
		assert.Subset(t, p.texts("blockquote mark"), []string{"Valproic acid", "renal failure"})
	})

	t.Run("marks the overlapping mentions of a brat pair", func(t *testing.T) {
		p := openPlayground(chromium, t, s)
		const text = "😀 lithium caused renal and liver failure."
		p.dropAndRead("a.ann", "T1\tChemical 2 9\tlithium\nT2\tDisease 17 32\trenal and liver\nT3\tDisease 27 40\tliver failure\n", "a.txt", text)
		assert.Equal(t, text, p.text(".note"))
		assert.Equal(t, []string{"lithium", "renal and ", "liver", " failure"}, p.texts(".note mark"))
	})

	t.Run("keeps markup as text, and shows negation", func(t *testing.T) {
		p := openPlayground(chromium, t, s)
		const markup = `<img src=x onerror=alert(1)><script>alert(2)</script>&amp;`
		p.extract(markup + " " + note)
		assert.Equal(t, markup+" "+note, p.text(".note"))
		p.dropAndRead("<i>a.jsonl", fmt.Sprintf(`{"id": %[1]q, "text": %[2]q, "notices": [%[1]q], "mentions": [
			{"start": 0, "end": %[3]d, "type": "Chemical", "conceptIds": [%[1]q], "assertion": "ASSERTION_NEGATED"}]}`, markup, markup+" caused rash.", len(markup)))
		assert.Equal(t, []string{markup, markup, markup}, p.texts(".notice, .note mark, .entity .chip"))
		assert.Empty(t, script[[]string](p.tab, `[...document.querySelectorAll("#result :is(img, script), main i")].map(e => e.outerHTML)`))
		assert.Regexp(t, `&amp; ?\(negated\) Chemical`, p.spoken()["button"])
	})

	t.Run("has the browser refuse markup, and any other origin", func(t *testing.T) {
		other := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("a request left the origin") }))
		defer other.Close()
		p := openTab(chromium, t, "http://"+s.HTTP)
		assert.Contains(t, script[string](p, `try { document.createElement("p").innerHTML = "<b>" } catch (error) { error.message }`), "TrustedHTML")
		assert.Equal(t, "TypeError", script[string](p, `fetch(%q, {mode: "no-cors"}).then(r => r.type, e => e.name)`, other.URL))
	})

	t.Run("shows each document of a file, and those not read", func(t *testing.T) {
		p := openPlayground(chromium, t, s)
		p.dropAndRead("notes.csv", "id,body\r\nfirst,"+note+"\r\nsecond,患者服用阿司匹林后出现皮疹\r\n")
		assert.Contains(t, p.text("[role=alert]"), "--text-column")
		p.press("summary", kb.Enter)
		p.paste("#column", "body")
		p.press("#column", kb.Enter)
		assert.Equal(t, "2 documents, 1 not read. This one: 2 mentions, 1 relation", p.text("[role=status]"))
		p.press("#document", kb.ArrowDown)
		assert.Contains(t, p.text("[role=alert]"), "script")
		assert.Empty(t, p.texts("#result .card"))
		assert.Len(t, p.downloadJSON().GetResults(), 2)

		p.dropAndRead("withdrawn.jsonl", `{"id": "1", "text": "rash", "source": {"status": "NOTE_STATUS_ENTERED_IN_ERROR"}}`)
		assert.Equal(t, "Skipped, not read, 1 notice", p.text("[role=status]"))
		assert.Contains(t, p.text(".notice"), "error")
	})

	t.Run("shows an error in place of the last result", func(t *testing.T) {
		p := openPlayground(chromium, t, s)
		p.press("#extract", kb.Enter)
		assert.Contains(t, p.text("[role=alert]"), "nothing to read")
		for cause, files := range map[string][]string{
			"PDF":                {"a.pdf", "%PDF-1.7\n"},
			"one file at a time": {"a.txt", note, "b.txt", note},
			"limit of 1000000":   {"long.txt", strings.Repeat("a ", limits.Characters)},
			"under 24 MiB":       {"large.txt", strings.Repeat("a", limits.RequestBytes*3/4)},
		} {
			p.dropAndRead("good.txt", note)
			require.Len(t, p.texts(".relation"), 1)
			p.dropAndRead(files...)
			assert.Contains(t, p.text("[role=alert]"), cause)
			assert.Empty(t, p.texts("#result .card"), cause)
		}
	})

	t.Run("lists what is not reported, with the reason", func(t *testing.T) {
		p := openPlayground(chromium, t, s)
		p.extract(strings.Replace(note, "caused", "relieved", 1))
		assert.Empty(t, p.texts("#held-back"))
		p.press("#explain", " ")
		assert.Contains(t, p.text("#held-back"), "(given for it; below the threshold)")
	})

	t.Run("asks again when the slider moves, and pages a long list", func(t *testing.T) {
		p := openPlayground(chromium, t, s)
		p.extract(strings.Replace(note, "caused", "relieved", 1))
		assert.Contains(t, p.text("#relations"), "No relation reaches the threshold")
		p.press("#threshold", kb.Home)
		assert.Equal(t, "0.00", p.text("#threshold-value"))
		assert.Len(t, p.texts(".relation"), 1)
		p.press("#own-threshold", kb.Enter)
		assert.Empty(t, p.texts(".relation"))

		var pubtator strings.Builder
		pubtator.WriteString("1|t|" + strings.Repeat("rash ", 130) + "\n1|a|.\n")
		for i := range 130 {
			fmt.Fprintf(&pubtator, "1\t%d\t%d\trash\tDisease\tD%d\n", 5*i, 5*i+4, i)
		}
		p.dropAndRead("many.pubtator", pubtator.String())
		assert.Len(t, p.texts(".entity"), 100)
		p.do(chromedp.Click(chromedp.CSS("#entities .more")))
		assert.Len(t, p.texts(".entity"), 130)
		assert.Contains(t, p.text("li:focus"), "D100")
	})

	t.Run("draws a timeline, and says where order is unknown", func(t *testing.T) {
		p := openPlayground(chromium, t, s)
		p.press("#model", kb.ArrowDown)
		p.dropAndRead("case.txt", "\nAdmission Date :\n2030-01-02\nThe patient had had rash after fever .\n")
		assert.Equal(t, []string{"fever", "rash", "2030-01-02"}, p.texts(".step .chip"))
		assert.Equal(t, []string{"2030-01-02"}, p.texts(".step time"))
		assert.Equal(t, []string{"", ""}, p.texts(".gap"))
		p.press("li:nth-child(2) > .step", " ")
		assert.Equal(t, []string{"earlier than 2", "", "later than 2"}, p.texts(".order"))

		p.press("#threshold", kb.End)
		assert.Equal(t, []string{"2030-01-02", "rash", "fever"}, p.texts(".step .chip"))
		assert.Equal(t, []string{"Order of 1 and 2 unknown", "Order of 2 and 3 unknown"}, p.texts(".gap"))
		p.press(".step", " ")
		assert.Equal(t, []string{"", "in no known order with 1", "in no known order with 1"}, p.texts(".order"))
	})

	t.Run("draws only the links of a timeline that branches", func(t *testing.T) {
		p := openPlayground(chromium, t, s)
		// Step 2 is in no known order with 1 or 3. The link from 3 to 5 says nothing that those through 4 do not.
		script[bool](p.tab, `import("./static/timeline.js").then(({ drawTimeline }) => {
			const steps = [[], [], [0], [0, 1, 2], [2, 3]].map(after => ({ after, entities: [] }));
			document.getElementById("result").append(...drawTimeline(steps, null, () => true));
			return true;
		})`)
		rows := func(selector string) []int {
			return script[[]int](p.tab, `[...document.querySelectorAll(".timeline > li")].map(row => row.querySelectorAll(%q).length)`, selector)
		}
		assert.Equal(t, []int{1, 1, 0, 0, 0}, rows(".gap.unknown"))
		assert.Equal(t, []int{2, 1, 0, 0, 0}, rows(".shortcut.first"))
		assert.Equal(t, []int{0, 1, 2, 0, 0}, rows(".shortcut.last"))
		p.press("li:nth-child(2) > .step", " ")
		assert.Equal(t, []string{"in no known order with 2", "", "in no known order with 2", "later than 2", "later than 2"}, p.texts(".order"))
	})

	t.Run("downloads what the API returns", func(t *testing.T) {
		p := openPlayground(chromium, t, s)
		p.extract(note)
		want := user{t, u.env}.extract(note)[0]
		want.DocumentId = "note"
		got := p.downloadJSON()
		assert.True(t, proto.Equal(want, got), "%v\n%v", want, got)

		p.press("#output-format", kb.ArrowDown)
		assert.Contains(t, p.download("medrel-result.pubtator", func() { p.press("#download", kb.Enter) }), "note\tCID\tC000003\tD000002")
		p.press("#output-format", kb.End)
		p.press("#download", kb.Enter)
		p.until(`document.getElementById("error").textContent.includes("patient")`)
		p.paste("#patient", "Patient/7")
		assert.Regexp(t, `(?s)AdverseEvent.*Patient/7`, p.download("medrel-result.json", func() { p.press("#download", kb.Enter) }))
	})

	t.Run("asks for a key, and says when the server is gone", func(t *testing.T) {
		u, dir := user{t, u.env}, t.TempDir()
		keyFile, callers := filepath.Join(dir, "key"), filepath.Join(dir, "callers.yaml")
		require.NoError(t, os.WriteFile(callers, []byte(u.ok("", "key", "ward", keyFile, "--roles", "extract")), 0o600))
		key, err := os.ReadFile(keyFile)
		require.NoError(t, err)
		guarded := u.launch("--callers", callers).ready()

		p := openPlayground(chromium, t, guarded)
		assert.Equal(t, "key", script[string](p.tab, "document.activeElement.id"))
		p.press("#key", "wrong"+kb.Enter)
		assert.Contains(t, p.text("[role=alert]"), "does not know the API key")
		p.paste("#key", string(key))
		p.press("#key", kb.Enter)
		p.extract(note)
		assert.Len(t, p.texts(".relation"), 1)
		assert.Empty(t, p.texts("#sign-in"))
		assert.Equal(t, "ward", guarded.audit("ExtractionService/Extract")[0]["caller"])

		guarded.stop()
		p.press("#extract", kb.Enter)
		assert.Contains(t, p.text("[role=alert]"), "cannot be reached")
	})

	t.Run("a page of another origin may link to it, but not call the API or frame it", func(t *testing.T) {
		other := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			fmt.Fprintf(w, `<!doctype html><a href="http://%[1]s/">playground</a><iframe src="http://%[1]s/"></iframe>`, s.HTTP)
		}))
		defer other.Close()
		p := playgroundTab{openTab(chromium, t, other.URL)}
		extracted, refused := len(s.audit("ExtractionService/Extract")), len(s.audit("FOREIGN_ORIGIN"))
		for options, want := range map[string]string{
			`headers: {"Content-Type": "application/json"}`:                  "TypeError",
			`headers: {"Content-Type": "text/plain"}`:                        "TypeError",
			`headers: {"Content-Type": "application/json"}, mode: "no-cors"`: "opaque",
		} {
			assert.Equal(t, want, script[string](p.tab, `fetch("http://%s/v1/extract", {method: "POST", body: %q, %s}).then(r => r.type, e => e.name)`,
				s.HTTP, extractJSON, options))
		}
		assert.Len(t, s.audit("FOREIGN_ORIGIN"), refused+3)
		assert.Len(t, s.audit("ExtractionService/Extract"), extracted)
		_, faults := p.recorded()
		assert.Contains(t, strings.Join(faults, "\n"), "frame-ancestors")

		_, err := chromedp.RunResponse(p.ctx, chromedp.Click(chromedp.CSS("a")))
		require.NoError(t, err)
		p.settle()
		p.extract(note)
		assert.Len(t, p.texts(".relation"), 1)
	})
}

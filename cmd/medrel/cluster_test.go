package main

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	collectorv1 "go.opentelemetry.io/proto/otlp/collector/trace/v1"
	"golang.org/x/sync/errgroup"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/emptypb"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/certs"
	"github.com/medrel/medrel/internal/certs/certstest"
	"github.com/medrel/medrel/internal/fault"
	"github.com/medrel/medrel/internal/rpc"
	"github.com/medrel/medrel/trainer/trainertest"
)

// cluster is a gateway and its services, each a process, joined by mutual TLS.
type cluster struct {
	gateway  *server
	replicas map[string][]*server
	// internal has the certificates "medrel-gateway" and "service".
	internal map[string]certs.Files
}

func (u user) withInternal(files certs.Files) user {
	return u.with("MEDREL_INTERNAL_CERT="+files.Cert, "MEDREL_INTERNAL_KEY="+files.Key, "MEDREL_INTERNAL_CA="+files.CA)
}

// startCluster starts one replica of each service, and a further one for each name given.
func startCluster(u user, further ...string) cluster {
	internal, err := certstest.Write(u.TempDir(), "medrel-gateway", "service")
	require.NoError(u, err)
	c := cluster{replicas: map[string][]*server{}, internal: internal}
	for _, service := range services {
		further = append(further, service.name)
	}
	for _, name := range further {
		c.replicas[name] = append(c.replicas[name], u.withInternal(internal["service"]).launch(name))
	}
	args := []string{"gateway", "--rate-limit", "0"}
	for name, replicas := range c.replicas {
		var addresses []string
		for _, replica := range replicas {
			addresses = append(addresses, replica.ready().Listen)
		}
		args = append(args, "--"+name, strings.Join(addresses, ","))
	}
	c.gateway = u.withInternal(internal["medrel-gateway"]).launch(args...).ready()
	return c
}

func (c cluster) all() []*server {
	all := []*server{c.gateway}
	for _, replicas := range c.replicas {
		all = append(all, replicas...)
	}
	return all
}

func tiny(text string) *medrelv1.ExtractRequest {
	return &medrelv1.ExtractRequest{Model: "tiny", Document: &medrelv1.Document{Text: text}}
}

func TestSeparateProcesses(t *testing.T) {
	u := trainedUser(t)
	c := startCluster(u, "inference", "inference")
	extraction := medrelv1.NewExtractionServiceClient(c.gateway.dial(rpc.Credentials{}))

	t.Run("give the results of one process", func(t *testing.T) {
		corpus := trainertest.Corpus(30, 4)
		for _, entities := range []string{"find", "given"} {
			args := []string{"extract", "--to", "jsonl", "--threshold", "0", "--entities", entities}
			want := u.ok(corpus, args...)
			assert.Contains(t, want, `"CID"`)
			assert.Equal(t, want, u.ok(corpus, append(args, "--server", c.gateway.Listen)...))
		}
		gold := filepath.Join(scratch, "development.txt")
		assert.Equal(t, u.ok("", "score", "cdr", gold, gold), u.ok("", "score", "cdr", gold, gold, "--server", c.gateway.Listen))
	})

	t.Run("admit only the gateway", func(t *testing.T) {
		strangers, err := certstest.Write(t.TempDir(), "medrel-gateway")
		require.NoError(t, err)
		stranger := strangers["medrel-gateway"]
		stranger.CA = c.internal["service"].CA
		for _, replicas := range c.replicas {
			service := replicas[0]
			other := service.dial(withTLS(t, c.internal["service"]))
			for _, method := range methods(t, service.dial(withTLS(t, c.internal["medrel-gateway"]))) {
				assert.Equal(t, codes.Unauthenticated, status.Code(try(t.Context(), other, method)), method)
			}
			for _, credentials := range []rpc.Credentials{{}, withTLS(t, certs.Files{CA: stranger.CA}), withTLS(t, stranger)} {
				assert.Equal(t, codes.Unavailable, status.Code(try(t.Context(), service.dial(credentials), "grpc.health.v1.Health/Check")))
			}
		}
	})

	t.Run("lose no request when a replica stops or is killed", func(t *testing.T) {
		request := tiny(strings.Repeat(note+" ", 20))
		want, err := extraction.Extract(t.Context(), request)
		require.NoError(t, err)
		var (
			load     errgroup.Group
			answered atomic.Int64
			finished atomic.Bool
		)
		defer finished.Store(true)
		for range 8 {
			load.Go(func() error {
				for ; !finished.Load(); answered.Add(1) {
					if got, err := extraction.Extract(t.Context(), request); !proto.Equal(want, got) {
						return fmt.Errorf("no answer, or another: %w", err)
					}
				}
				return nil
			})
		}
		goOn := func() {
			goal := answered.Load() + 20
			require.Eventually(t, func() bool { return answered.Load() > goal }, patience, glance)
		}
		replicas := c.replicas["inference"]
		goOn()
		replicas[0].stop()
		goOn()
		// Frozen first, the replica is sure to die with documents in its hands.
		require.NoError(t, replicas[1].cmd.Process.Signal(syscall.SIGSTOP))
		require.Eventually(t, func() bool {
			before := answered.Load()
			time.Sleep(200 * time.Millisecond)
			return answered.Load() == before
		}, patience, glance)
		replicas[1].kill()
		goOn()
		finished.Store(true)
		require.NoError(t, load.Wait())
		assert.Contains(t, c.gateway.await("a service did not answer"), `"service":"inference"`)
	})

	t.Run("tell the caller only to try again when a service is gone", func(t *testing.T) {
		c.replicas["inference"][2].kill()
		_, err := extraction.Extract(t.Context(), tiny(note))
		assert.Equal(t, fault.Unavailable, fault.ReasonOf(err))
		assert.Positive(t, fault.RetryAfter(err))
		assert.NotContains(t, err.Error(), "127.0.0.1")

		ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
		defer cancel()
		_, err = extraction.Extract(ctx, tiny(note))
		assert.Equal(t, codes.DeadlineExceeded, status.Code(err))
	})

	t.Run("find a replica that comes back", func(t *testing.T) {
		u.withInternal(c.internal["service"]).launch("inference", "--listen", c.replicas["inference"][1].Listen).ready()
		assert.Eventually(t, func() bool {
			_, err := extraction.Extract(t.Context(), tiny(note))
			return err == nil
		}, patience, glance)
	})
}

// collector keeps the spans that it is sent over OTLP.
type collector struct {
	mu  sync.Mutex
	raw []byte
}

func (c *collector) ServeHTTP(_ http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	c.mu.Lock()
	defer c.mu.Unlock()
	// Messages that are joined are one message.
	c.raw = append(c.raw, body...)
}

func TestWhatAnOperatorSees(t *testing.T) {
	const (
		marker  = "Zqxmarker"
		traceID = "0af7651916cd43dd8448eb211c80319c"
	)
	spans := &collector{}
	otlp := httptest.NewServer(spans)
	defer otlp.Close()
	u := trainedUser(t)
	c := startCluster(u.with("OTEL_EXPORTER_OTLP_ENDPOINT=" + otlp.URL))
	conn := c.gateway.dial(rpc.Credentials{})
	extraction := medrelv1.NewExtractionServiceClient(conn)
	seen := map[string]string{}

	traced := metadata.AppendToOutgoingContext(t.Context(), "traceparent", "00-"+traceID+"-b7ad6b7169203331-01")
	request := tiny(note + " " + marker)
	request.Document.Id = marker
	answer, err := extraction.Extract(traced, request)
	require.NoError(t, err)

	text := marker + " caused rash."
	for i, doc := range []*medrelv1.Document{
		{Text: text, Mentions: []*medrelv1.Mention{{End: 9, Text: marker + "s", Type: "Chemical"}}},
		{Text: text, Mentions: []*medrelv1.Mention{{End: 99, Text: marker, Type: "Chemical"}}},
		{Text: text, Mentions: []*medrelv1.Mention{{End: 9, Text: marker}}},
		{Text: text, Id: strings.Repeat(text, 99)},
		{Text: text + strings.Repeat(" 患者服用阿司匹林后出现皮疹。", 9)},
		{Text: strings.Repeat(text, 50_000)},
		{Text: strings.Repeat(text, 2_000_000)},
	} {
		_, err := extraction.Extract(t.Context(), &medrelv1.ExtractRequest{Model: "tiny", Document: doc})
		require.Error(t, err, i)
		seen[fmt.Sprint("the error of document ", i)] = status.Convert(err).Proto().String()
	}
	field := func(number protowire.Number, value string) string {
		return string(protowire.AppendString(protowire.AppendTag(nil, number, protowire.BytesType), value))
	}
	for i, wire := range []string{text, field(1, text), field(1, field(2, text+"\xff"))} {
		malformed := &emptypb.Empty{}
		malformed.ProtoReflect().SetUnknown([]byte(wire))
		err := conn.Invoke(t.Context(), medrelv1.ExtractionService_Extract_FullMethodName, malformed, &emptypb.Empty{})
		assert.Equal(t, fault.InvalidRequest, fault.ReasonOf(err), i)
		seen[fmt.Sprint("the error of message ", i)] = status.Convert(err).Proto().String()
	}
	for i, body := range []string{
		`@`, `"@"`, `{"@": 1}`, `{"document": "@"}`, `{"document": {"text": @}}`, `{"document": {"text": "@`, `{"entities": "@"}`,
		`{"threshold": "@"}`, `{"document": {"text": "\@"}}`, "{\"document\": {\"text\": \"@\xff\"}}", `{"document": {"text": "a"}} @`,
	} {
		got := u.request(http.DefaultClient, http.MethodPost, "http://"+c.gateway.HTTP+"/v1/extract", strings.ReplaceAll(body, "@", marker))
		assert.Equal(t, http.StatusBadRequest, got.status, body)
		seen[fmt.Sprint("the error of JSON ", i)] = fmt.Sprint(got)
	}
	for _, path := range []string{"/v1/" + marker, "/v1/extract?text=" + marker} {
		seen["the error of "+path] = fmt.Sprint(u.request(http.DefaultClient, http.MethodGet, "http://"+c.gateway.HTTP+path, ""))
	}

	metrics := ""
	for _, s := range c.all() {
		metrics += s.probe("/metrics").body
		s.stop()
		seen["the output of "+s.Listen] = s.output("stdout") + s.output("stderr")
	}
	otlp.Close()
	seen["metrics"], seen["spans"] = metrics, string(spans.raw)

	t.Run("no text", func(t *testing.T) {
		for where, what := range seen {
			assert.NotEmpty(t, what, where)
			assert.NotContains(t, strings.ToLower(what), strings.ToLower(marker), where)
		}
	})

	t.Run("one trace through all services", func(t *testing.T) {
		var export collectorv1.ExportTraceServiceRequest
		require.NoError(t, proto.Unmarshal(spans.raw, &export))
		var inTrace []string
		for _, process := range export.GetResourceSpans() {
			service := process.GetResource().GetAttributes()[0].GetValue().GetStringValue()
			for _, scope := range process.GetScopeSpans() {
				for _, span := range scope.GetSpans() {
					if scope.GetScope().GetName() == "medrel" && fmt.Sprintf("%x", span.GetTraceId()) == traceID {
						inTrace = append(inTrace, service+" "+filepath.Base(span.GetName()))
					}
				}
			}
		}
		assert.ElementsMatch(t, []string{"medrel-gateway Extract", "medrel-tokenizer Tokenize", "medrel-candidates Generate", "medrel-inference Infer"}, inTrace)
	})

	t.Run("an audit record of every request", func(t *testing.T) {
		assert.Len(t, c.gateway.audit(`"msg":"audit"`), 1+7+3+11+2)
		assert.Subset(t, c.gateway.audit(traceID)[0], map[string]any{
			"caller": "local", "method": "medrel.v1.ExtractionService/Extract", "code": "OK", "model_version": answer.GetModelVersion(),
		})
	})

	t.Run("metrics", func(t *testing.T) {
		for _, want := range []string{
			`medrel_requests_total\{api="public",code="OK",method="medrel.v1.ExtractionService/Extract",reason=""\} 1\n`,
			`medrel_request_duration_seconds_count\{api="internal",method="medrel.v1.TokenizerService/Tokenize"\} [1-9]`,
			`medrel_inference_stage_duration_seconds_count\{stage="encode"\} 1\n`, `medrel_inference_batch_size_count 1\n`,
			`medrel_inference_tokens_total [1-9]`, `medrel_inference_model_bytes [1-9]`, `medrel_inference_queue_depth 0`,
		} {
			assert.Regexp(t, want, metrics)
		}
	})
}

func TestReadiness(t *testing.T) {
	u := trainedUser(t)

	t.Run("ends before a server drains", func(t *testing.T) {
		s := u.launch("all", "--drain-delay", "1m").ready()
		assert.Equal(t, http.StatusOK, s.probe("/readyz").status)
		require.NoError(t, s.cmd.Process.Signal(syscall.SIGTERM))
		s.await("draining")
		assert.Equal(t, http.StatusServiceUnavailable, s.probe("/readyz").status)
		assert.Equal(t, http.StatusOK, s.probe("/livez").status)
		assert.NotEmpty(t, u.extract(note, "--server", s.Listen))
		s.kill()
	})

	t.Run("waits for the model", func(t *testing.T) {
		fresh := u.with("MEDREL_HOME=" + t.TempDir())
		s := fresh.launch("tokenizer")
		s.await("not ready until a model is registered")
		assert.NotContains(t, s.output("stderr"), "serving")
		fresh.ok("", "train", filepath.Join(scratch, "recipe.yaml"))
		assert.Equal(t, http.StatusOK, s.ready().probe("/readyz").status)
	})
}

func TestTheCommandLineWaitsOutABusyServer(t *testing.T) {
	u, corpus := trainedUser(t), trainertest.Corpus(12, 4)
	want := u.ok(corpus, "extract")
	for reason, limit := range map[fault.Reason][]string{fault.RateLimited: {"--rate-limit", "5"}, fault.Busy: {"--max-calls", "1"}} {
		s := u.launch(slices.Concat([]string{"all"}, limit)...).ready()
		assert.Equal(t, want, u.ok(corpus, "extract", "--server", s.Listen))
		assert.NotEmpty(t, s.audit(string(reason)), reason)
	}
}

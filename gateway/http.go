package gateway

import (
	"context"
	"mime"
	"net/http"
	"net/url"

	"github.com/grpc-ecosystem/grpc-gateway/v2/runtime"
	"google.golang.org/grpc"
	"google.golang.org/grpc/metadata"

	"github.com/medrel/medrel/gateway/playground"
	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/auth"
	"github.com/medrel/medrel/internal/caller"
	"github.com/medrel/medrel/internal/fault"
	"github.com/medrel/medrel/internal/limits"
	"github.com/medrel/medrel/internal/loopback"
	"github.com/medrel/medrel/internal/rpc"
)

// routes has an entry for each service in proto/http.yaml.
var routes = []func(context.Context, *runtime.ServeMux, *grpc.ClientConn) error{
	medrelv1.RegisterExtractionServiceHandler,
	medrelv1.RegisterJobServiceHandler,
	medrelv1.RegisterModelServiceHandler,
	medrelv1.RegisterScorerServiceHandler,
	medrelv1.RegisterAssetServiceHandler,
	medrelv1.RegisterKnowledgeServiceHandler,
	medrelv1.RegisterTrainingServiceHandler,
}

// jsonAPI makes each request a call to the public server, so that it meets the same
// roles, limits and validation as any other.
type jsonAPI struct {
	server  *rpc.Server
	callers *auth.Authenticator
	mux     *runtime.ServeMux
}

// NewHTTP returns the JSON form of a public server's API, and the playground.
// conn is from its InMemory.
func NewHTTP(ctx context.Context, server *rpc.Server, conn *grpc.ClientConn, callers *auth.Authenticator) (http.Handler, error) {
	api := &jsonAPI{server: server, callers: callers}
	none := func(string) (string, bool) { return "", false }
	api.mux = runtime.NewServeMux(
		runtime.WithMarshalerOption(runtime.MIMEWildcard, newJSON()),
		// The server believes this connection about who is calling, so no header may pass.
		runtime.WithIncomingHeaderMatcher(none),
		runtime.WithOutgoingHeaderMatcher(none),
		runtime.WithMetadata(func(_ context.Context, r *http.Request) metadata.MD {
			return metadata.Pairs(rpc.PeerHeader, r.RemoteAddr)
		}),
		runtime.WithDisablePathLengthFallback(),
		runtime.WithErrorHandler(func(_ context.Context, _ *runtime.ServeMux, _ runtime.Marshaler, w http.ResponseWriter, r *http.Request, err error) {
			if cause := unreadable(err); cause != nil {
				api.refuse(w, r, cause)
			} else {
				writeError(w, err)
			}
		}),
		runtime.WithRoutingErrorHandler(func(_ context.Context, _ *runtime.ServeMux, _ runtime.Marshaler, w http.ResponseWriter, r *http.Request, _ int) {
			api.refuse(w, r, fault.UnknownRoute.Errorf("no route has this method and path; text goes to POST /v1/extract"))
		}),
	)
	for _, register := range routes {
		if err := register(ctx, api.mux, conn); err != nil {
			return nil, err
		}
	}
	return playground.Mount(api), nil
}

func (api *jsonAPI) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Cache-Control", "no-store")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	r = r.WithContext(rpc.ContinueTrace(r.Context(), r.Header.Get("Traceparent")))
	if err := api.checkOrigin(r); err != nil {
		api.refuse(w, r, err)
		return
	}
	who, err := api.callers.Identify(r.Context(), r.Header.Get("Authorization"), r.TLS)
	if err != nil {
		api.refuse(w, r, err)
		return
	}
	r = r.WithContext(caller.With(r.Context(), who))
	if media, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type")); r.ContentLength != 0 && media != "application/json" {
		api.refuse(w, r, fault.InvalidRequest.Errorf("send JSON, with the header `Content-Type: application/json`"))
		return
	}
	r.Body = http.MaxBytesReader(w, r.Body, limits.RequestBytes)
	api.mux.ServeHTTP(w, r)
}

// checkOrigin keeps a web page from using its visitor's place on the network, or
// their client certificate.
func (api *jsonAPI) checkOrigin(r *http.Request) error {
	// A page whose name was pointed at loopback is of the same origin to the browser,
	// but has no credentials.
	if !api.callers.Required() && !loopback.Host((&url.URL{Host: r.Host}).Hostname()) {
		return fault.ForeignOrigin.Errorf("a server without authentication answers only to localhost or a loopback address")
	}
	// Browsers set both headers themselves, and old ones only Origin.
	site, origin := r.Header.Get("Sec-Fetch-Site"), r.Header.Get("Origin")
	if site == "same-origin" || site == "none" || site == "" && (origin == "" || origin == "http://"+r.Host || origin == "https://"+r.Host) {
		return nil
	}
	return fault.ForeignOrigin.Errorf("a page from another origin may not use this server")
}

func (api *jsonAPI) refuse(w http.ResponseWriter, r *http.Request, cause error) {
	api.server.Refused(r.Context(), "http", r.RemoteAddr, cause)
	writeError(w, cause)
}

// Package rpc is the gRPC plumbing that every service and client shares: who is
// admitted, limits, validation, the record of each call, retries, and how errors
// cross the network.
package rpc

import (
	"context"
	"crypto/tls"
	"log/slog"
	"net"
	"sync/atomic"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/encoding"
	protocodec "google.golang.org/grpc/encoding/proto"
	healthv1 "google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/keepalive"

	"github.com/medrel/medrel/internal/caller"
	"github.com/medrel/medrel/internal/fault"
)

// connectionAge is how often a client is made to look for new replicas. Calls
// under way go on for as long as they need.
var connectionAge = time.Minute

const (
	// BusyPause is the retry hint of a server that has no room for a call.
	BusyPause = 100 * time.Millisecond
	// HeaderBytes is the most that the headers of a call may hold.
	HeaderBytes = 64 << 10
)

// Flow control's windows are fixed: to size them itself, gRPC follows nearly every
// small message with a ping.
const (
	streamWindow     = 1 << 20
	connectionWindow = 16 << 20
)

// The kinds of server, as metrics label them.
const (
	publicAPI   = "public"
	internalAPI = "internal"
)

// Options are the settings of any server.
type Options struct {
	Log *slog.Logger
	// TLS is nil for a server on loopback or in memory.
	TLS *tls.Config
	// MaxCalls is the most calls under way at once, or 0 for any number.
	MaxCalls int
}

// Server is a gRPC server on which every method but the health check is admitted,
// limited, validated and recorded, and outlives a handler's panic.
type Server struct {
	*grpc.Server
	options Options
	api     string
	admit   func(ctx context.Context, method string) (caller.Caller, error)
	// audit and rates are nil where there are none.
	audit *slog.Logger
	rates *rates
	calls atomic.Int64
}

func newServer(o Options, api string, messageBytes int) *Server {
	options := []grpc.ServerOption{
		grpc.MaxRecvMsgSize(messageBytes),
		grpc.MaxHeaderListSize(HeaderBytes),
		grpc.ForceServerCodecV2(codec{encoding.GetCodecV2(protocodec.Name)}),
		grpc.StaticStreamWindowSize(streamWindow),
		grpc.StaticConnWindowSize(connectionWindow),
		// Stop must not return while a handler still uses a model.
		grpc.WaitForHandlers(true),
		grpc.KeepaliveParams(keepalive.ServerParameters{MaxConnectionAge: connectionAge, Time: 3 * pingInterval}),
		grpc.KeepaliveEnforcementPolicy(keepalive.EnforcementPolicy{MinTime: pingInterval / 2, PermitWithoutStream: true}),
	}
	if o.TLS != nil {
		options = append(options, grpc.Creds(networkTLS{credentials.NewTLS(o.TLS)}))
	}
	return &Server{Server: grpc.NewServer(options...), options: o, api: api}
}

// RegisterService implements grpc.ServiceRegistrar. It serves a unary method as a
// stream of one message: an interceptor would see the call only after its request
// was read and decoded, and never if that failed.
func (s *Server) RegisterService(service *grpc.ServiceDesc, impl any) {
	if service.ServiceName == healthv1.Health_ServiceDesc.ServiceName {
		s.Server.RegisterService(service, impl)
		return
	}
	guarded := *service
	guarded.Methods, guarded.Streams = nil, nil
	add := func(stream grpc.StreamDesc) {
		stream.Handler = s.guard(service.ServiceName+"/"+stream.StreamName, stream.Handler, stream.ClientStreams && stream.ServerStreams)
		guarded.Streams = append(guarded.Streams, stream)
	}
	for _, stream := range service.Streams {
		add(stream)
	}
	for _, method := range service.Methods {
		add(grpc.StreamDesc{StreamName: method.MethodName, Handler: func(impl any, stream grpc.ServerStream) error {
			reply, err := method.Handler(impl, stream.Context(), stream.RecvMsg, nil)
			if err != nil {
				return err
			}
			return stream.SendMsg(reply)
		}})
	}
	s.Server.RegisterService(&guarded, impl)
}

// guard admits each message of a two-way stream anew, since one may stay open for ever.
func (s *Server) guard(method string, handler grpc.StreamHandler, twoWay bool) grpc.StreamHandler {
	return func(impl any, stream grpc.ServerStream) error {
		c := &call{server: s, method: method, peer: peerAddress(stream.Context())}
		return c.run(continueTrace(stream.Context()), func(ctx context.Context) (err error) {
			if c.caller, err = s.admit(ctx, method); err != nil {
				return err
			}
			if err := s.rates.take(c.caller.Name); err != nil {
				return err
			}
			defer s.calls.Add(-1)
			if n := s.calls.Add(1); s.options.MaxCalls > 0 && n > int64(s.options.MaxCalls) {
				return fault.Busy.Retry(BusyPause, "the server has as many calls as it takes at once: try again shortly")
			}
			underWay := callsUnderWay.WithLabelValues(s.api, method)
			underWay.Inc()
			defer underWay.Dec()
			checked := checkedStream{ServerStream: stream, ctx: caller.With(ctx, c.caller)}
			if twoWay {
				checked.admit = func() (caller.Caller, error) { return s.admit(ctx, method) }
			}
			return handler(impl, checked)
		})
	}
}

// networkTLS is TLS on every connection but one in memory.
type networkTLS struct {
	credentials.TransportCredentials
}

func (n networkTLS) ServerHandshake(conn net.Conn) (net.Conn, credentials.AuthInfo, error) {
	if conn.RemoteAddr().Network() == memoryNetwork {
		return insecure.NewCredentials().ServerHandshake(conn)
	}
	return n.TransportCredentials.ServerHandshake(conn)
}

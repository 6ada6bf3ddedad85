package rpc

import (
	"context"
	"crypto/tls"
	"fmt"
	"net"
	"strings"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/backoff"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/keepalive"
	"google.golang.org/grpc/resolver"
	"google.golang.org/grpc/resolver/dns"
	"google.golang.org/grpc/resolver/manual"
	"google.golang.org/grpc/test/bufconn"

	"github.com/medrel/medrel/internal/limits"
	"github.com/medrel/medrel/internal/loopback"
)

const (
	memoryBuffer  = 1 << 20
	memoryNetwork = "bufconn"
	dnsScheme     = "dns:///"
	// pingInterval is how soon a peer that has vanished, with its machine, is asked after.
	pingInterval = 10 * time.Second
)

// gRPC's own 30 s would outlast the pods of a rolling update.
func init() { dns.SetMinResolutionInterval(time.Second) }

// Credentials are how a client and a server come to trust each other.
type Credentials struct {
	// TLS gives the settings for each new connection. If it is nil, there is no TLS on
	// loopback, and elsewhere TLS with the system's authorities.
	TLS func() *tls.Config
	// Token is an API key or an OIDC token, if there is one.
	Token string
}

// Dial returns a connection that spreads its calls over a target's replicas. A target
// is HOST:PORT or dns:///HOST:PORT, for all the addresses of a host, or several
// HOST:PORT with commas between them.
func Dial(target string, c Credentials) (*grpc.ClientConn, error) { return dial(target, c) }

// DialService is Dial for the gateway: calls carry their caller and their trace.
func DialService(target string, config func() *tls.Config) (*grpc.ClientConn, error) {
	if config == nil && !isLoopback(target) {
		return nil, fmt.Errorf("%q is not a loopback HOST:PORT, so it needs mutual TLS", target)
	}
	return dial(target, Credentials{TLS: config}, forwarding()...)
}

func addresses(target string) []string {
	return strings.Split(strings.ReplaceAll(strings.TrimPrefix(target, dnsScheme), " ", ""), ",")
}

func isLoopback(target string) bool {
	for _, address := range addresses(target) {
		if !loopback.Address(address) {
			return false
		}
	}
	return true
}

func dial(target string, c Credentials, options ...grpc.DialOption) (*grpc.ClientConn, error) {
	var replicas []resolver.Address
	for _, address := range addresses(target) {
		if _, port, err := net.SplitHostPort(address); err != nil || port == "" || strings.Contains(address, "/") {
			return nil, fmt.Errorf("%q is not an address: give a host and a port, such as 127.0.0.1:50051", address)
		}
		replicas = append(replicas, resolver.Address{Addr: address, ServerName: address})
	}
	transport := insecure.NewCredentials()
	if c.TLS != nil {
		transport = renewingTLS{credentials.NewTLS(c.TLS()), c.TLS}
	} else if !isLoopback(target) {
		transport = credentials.NewTLS(nil)
	}
	if c.Token != "" {
		options = append(options, grpc.WithPerRPCCredentials(bearer(c.Token)))
	}
	if target = dnsScheme + replicas[0].Addr; len(replicas) > 1 {
		list := manual.NewBuilderWithScheme("list")
		list.InitialState(resolver.State{Addresses: replicas})
		target, options = "list:///replicas", append(options, grpc.WithResolvers(list))
	}
	reconnect := backoff.DefaultConfig
	reconnect.BaseDelay, reconnect.MaxDelay = 100*time.Millisecond, 3*time.Second
	return newClient(target, transport, append(options,
		grpc.WithDisableServiceConfig(),
		grpc.WithDefaultServiceConfig(`{"loadBalancingConfig": [{"round_robin": {}}]}`),
		grpc.WithConnectParams(grpc.ConnectParams{Backoff: reconnect, MinConnectTimeout: pingInterval}),
		grpc.WithKeepaliveParams(keepalive.ClientParameters{Time: pingInterval, Timeout: pingInterval}),
	))
}

// InMemory serves a connection that only this process can reach. Its calls carry
// their caller and their trace.
func (s *Server) InMemory() (*grpc.ClientConn, error) {
	listener := bufconn.Listen(memoryBuffer)
	// Serve returns only once the server is stopped: this listener cannot fail.
	go func() { _ = s.Serve(listener) }()
	return newClient("passthrough:///memory", insecure.NewCredentials(), append(forwarding(),
		grpc.WithContextDialer(func(ctx context.Context, _ string) (net.Conn, error) { return listener.DialContext(ctx) }),
	))
}

func newClient(target string, transport credentials.TransportCredentials, options []grpc.DialOption) (*grpc.ClientConn, error) {
	return grpc.NewClient(target, append(options,
		grpc.WithTransportCredentials(transport),
		grpc.WithNoProxy(),
		grpc.WithStaticStreamWindowSize(streamWindow),
		grpc.WithStaticConnWindowSize(connectionWindow),
		grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(limits.MessageBytes)),
	)...)
}

// renewingTLS takes the latest certificates for each connection.
type renewingTLS struct {
	credentials.TransportCredentials
	config func() *tls.Config
}

func (r renewingTLS) ClientHandshake(ctx context.Context, authority string, conn net.Conn) (net.Conn, credentials.AuthInfo, error) {
	return credentials.NewTLS(r.config()).ClientHandshake(ctx, authority, conn)
}

func (r renewingTLS) Clone() credentials.TransportCredentials { return r }

type bearer string

func (b bearer) GetRequestMetadata(context.Context, ...string) (map[string]string, error) {
	return map[string]string{"authorization": "Bearer " + string(b)}, nil
}

// RequireTransportSecurity is false for loopback's sake: dial uses TLS everywhere else.
func (bearer) RequireTransportSecurity() bool { return false }

package rpc

import (
	"context"
	"fmt"
	"net"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/test/bufconn"

	"github.com/medrel/medrel/internal/limits"
)

const inMemoryBuffer = 1 << 20

// Listen listens on a loopback address, and refuses any other.
func Listen(ctx context.Context, address string) (net.Listener, error) {
	if err := checkLoopback(address); err != nil {
		return nil, err
	}
	return new(net.ListenConfig).Listen(ctx, "tcp", address)
}

// Dial returns a connection to a server on a loopback address.
func Dial(address string) (*grpc.ClientConn, error) {
	if err := checkLoopback(address); err != nil {
		return nil, err
	}
	return newClient(address)
}

// InMemory starts a server that only the connection returned can reach.
func InMemory(server *grpc.Server) (*grpc.ClientConn, error) {
	listener := bufconn.Listen(inMemoryBuffer)
	// Serve returns only once the server is stopped: this listener cannot fail.
	go func() { _ = server.Serve(listener) }()
	return newClient("passthrough:///memory", grpc.WithContextDialer(func(ctx context.Context, _ string) (net.Conn, error) {
		return listener.DialContext(ctx)
	}))
}

func newClient(target string, options ...grpc.DialOption) (*grpc.ClientConn, error) {
	return grpc.NewClient(target, append(options,
		grpc.WithTransportCredentials(insecure.NewCredentials()),
		grpc.WithNoProxy(),
		grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(limits.MessageBytes)),
	)...)
}

func checkLoopback(address string) error {
	host, _, err := net.SplitHostPort(address)
	if err != nil {
		return fmt.Errorf("%q is not an address: give a host and a port, such as 127.0.0.1:50051", address)
	}
	if host != "localhost" && !net.ParseIP(host).IsLoopback() {
		return fmt.Errorf("%q is not a loopback address, and text would cross the network unencrypted: use 127.0.0.1", address)
	}
	return nil
}

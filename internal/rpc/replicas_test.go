package rpc

import (
	"context"
	"crypto/tls"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/net/dns/dnsmessage"
	"google.golang.org/grpc"
	"google.golang.org/grpc/health"
	healthv1 "google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/peer"
)

// resolveAll answers this process's look-ups of any name with 127.0.0.1 to 127.0.0.n.
func resolveAll(t *testing.T, n *atomic.Int32) {
	socket, err := new(net.ListenConfig).ListenPacket(t.Context(), "udp", "127.0.0.1:0")
	require.NoError(t, err)
	before := net.DefaultResolver
	t.Cleanup(func() { _, net.DefaultResolver = socket.Close(), before })
	net.DefaultResolver = &net.Resolver{PreferGo: true, Dial: func(ctx context.Context, _, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, "udp", socket.LocalAddr().String())
	}}
	go func() {
		for buffer := make([]byte, 1500); ; {
			size, from, err := socket.ReadFrom(buffer)
			var m dnsmessage.Message
			if err != nil || m.Unpack(buffer[:size]) != nil {
				return
			}
			m.Response, m.Authoritative = true, true
			for i := range n.Load() {
				if q := m.Questions[0]; q.Type == dnsmessage.TypeA {
					m.Answers = append(m.Answers, dnsmessage.Resource{
						Header: dnsmessage.ResourceHeader{Name: q.Name, Class: q.Class}, Body: &dnsmessage.AResource{A: [4]byte{127, 0, 0, byte(1 + i)}},
					})
				}
			}
			reply, _ := m.Pack()
			_, _ = socket.WriteTo(reply, from)
		}
	}()
}

func TestANewReplicaOfAHostGetsCalls(t *testing.T) {
	defer func(before time.Duration) { connectionAge = before }(connectionAge)
	connectionAge = 300 * time.Millisecond
	var listed atomic.Int32
	listed.Store(1)
	resolveAll(t, &listed)
	// Only its certificate, which is for example.com, is wanted.
	certified := httptest.NewTLSServer(nil)
	certified.Close()

	port := "0"
	for i := 1; i <= 2; i++ {
		listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", fmt.Sprintf("127.0.0.%d:%s", i, port))
		if err != nil && i == 2 {
			t.Skipf("this system has no second loopback address: %v", err)
		}
		require.NoError(t, err)
		_, port, _ = net.SplitHostPort(listener.Addr().String())
		server := NewInternalServer(Options{Log: slog.New(slog.DiscardHandler), TLS: &tls.Config{Certificates: certified.TLS.Certificates}}, "")
		healthv1.RegisterHealthServer(server, health.NewServer())
		go func() { _ = server.Serve(listener) }()
		defer server.Stop()
	}
	conn, err := DialService("dns:///example.com:"+port, certified.Client().Transport.(*http.Transport).TLSClientConfig.Clone)
	require.NoError(t, err)
	defer conn.Close()
	answerer := func() string {
		var from peer.Peer
		_, err := healthv1.NewHealthClient(conn).Check(t.Context(), &healthv1.HealthCheckRequest{}, grpc.Peer(&from))
		require.NoError(t, err)
		return from.Addr.String()
	}
	require.Equal(t, "127.0.0.1:"+port, answerer())

	listed.Store(2)
	for began := time.Now(); answerer() != "127.0.0.2:"+port; time.Sleep(20 * time.Millisecond) {
		require.Less(t, time.Since(began), 30*time.Second)
	}
}

package main

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	reflectionv1 "google.golang.org/grpc/reflection/grpc_reflection_v1"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/medrel/medrel/gateway"
	"github.com/medrel/medrel/internal/auth"
	"github.com/medrel/medrel/internal/caller"
	"github.com/medrel/medrel/internal/certs"
	"github.com/medrel/medrel/internal/certs/certstest"
	"github.com/medrel/medrel/internal/fault"
	"github.com/medrel/medrel/internal/rpc"
)

const extractJSON = `{"model": "tiny", "document": {"id": "stdin", "text": "` + note + `"}}`

func withTLS(t *testing.T, files certs.Files) rpc.Credentials {
	config, err := files.Client(slog.New(slog.DiscardHandler))
	require.NoError(t, err)
	return rpc.Credentials{TLS: config}
}

// methods returns every method that a server has registered, but the health check.
func methods(t *testing.T, conn *grpc.ClientConn) (all []string) {
	stream, err := reflectionv1.NewServerReflectionClient(conn).ServerReflectionInfo(t.Context())
	require.NoError(t, err)
	require.NoError(t, stream.Send(&reflectionv1.ServerReflectionRequest{MessageRequest: &reflectionv1.ServerReflectionRequest_ListServices{}}))
	list, err := stream.Recv()
	require.NoError(t, err)
	require.NoError(t, stream.CloseSend())
	for _, service := range list.GetListServicesResponse().GetService() {
		descriptor, err := protoregistry.GlobalFiles.FindDescriptorByName(protoreflect.FullName(service.GetName()))
		require.NoError(t, err)
		if own := descriptor.(protoreflect.ServiceDescriptor).Methods(); service.GetName() != "grpc.health.v1.Health" {
			for i := range own.Len() {
				all = append(all, service.GetName()+"/"+string(own.Get(i).Name()))
			}
		}
	}
	require.NotEmpty(t, all)
	return all
}

// try sends a method of any kind one empty request.
func try(ctx context.Context, conn *grpc.ClientConn, method string) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	stream, err := conn.NewStream(ctx, &grpc.StreamDesc{ClientStreams: true, ServerStreams: true}, "/"+method)
	if err != nil {
		return err
	}
	// Only RecvMsg says why a stream has ended.
	_, _ = stream.SendMsg(&emptypb.Empty{}), stream.CloseSend()
	if err := stream.RecvMsg(&emptypb.Empty{}); !errors.Is(err, io.EOF) {
		return err
	}
	return nil
}

func TestASecuredServer(t *testing.T) {
	u, dir := trainedUser(t), t.TempDir()
	issued, err := certstest.Write(dir, "server", "ward.example", "unlisted")
	require.NoError(t, err)
	ca, callersFile := issued["server"].CA, filepath.Join(dir, "callers.yaml")
	const ward = "- {name: ward, roles: [extract], certificate: ward.example}\n"
	callers, keys := ward, map[caller.Role]string{}
	for _, role := range caller.Roles() {
		file := filepath.Join(dir, string(role)+".token")
		callers += u.ok("", "key", string(role)+"-user", file, "--roles", string(role))
		key, err := os.ReadFile(file)
		require.NoError(t, err)
		keys[role] = strings.TrimSpace(string(key))
		require.NotContains(t, callers, keys[role])
	}
	require.NoError(t, os.WriteFile(callersFile, []byte(callers), 0o600))
	s := u.launch("--tls-cert", issued["server"].Cert, "--tls-key", issued["server"].Key, "--client-ca", ca, "--callers", callersFile).ready()
	dial := func(token string) *grpc.ClientConn {
		credentials := withTLS(t, certs.Files{CA: ca})
		credentials.Token = token
		return s.dial(credentials)
	}
	remote := u.with("MEDREL_SERVER="+s.Listen, "MEDREL_SERVER_CA="+ca)
	const extract = "medrel.v1.ExtractionService/Extract"

	t.Run("every method refuses a caller without its role", func(t *testing.T) {
		assert.Equal(t, []caller.Role{caller.Extract}, gateway.Roles(extract))
		assert.Equal(t, []caller.Role{caller.Admin}, gateway.Roles("medrel.v1.ModelService/AddedLater"))
		all := methods(t, dial(keys[caller.Admin]))
		require.Contains(t, all, extract)
		claimingAdmin := caller.Forward(caller.With(t.Context(), caller.Local()))
		for _, token := range []string{"", "medrel_unknown"} {
			conn := dial(token)
			for _, method := range all {
				assert.Equal(t, codes.Unauthenticated, status.Code(try(claimingAdmin, conn, method)), method)
			}
			require.NoError(t, try(t.Context(), conn, "grpc.health.v1.Health/Check"))
		}
		for role, key := range keys {
			conn := dial(key)
			for _, method := range all {
				err := try(claimingAdmin, conn, method)
				allowed := role == caller.Admin || slices.Contains(gateway.Roles(method), role)
				assert.Equal(t, !allowed, fault.ReasonOf(err) == fault.RoleMissing, "%s calls %s: %v", role, method, err)
				assert.NotEqual(t, codes.Unauthenticated, status.Code(err), method)
			}
		}
	})

	t.Run("the command line calls it", func(t *testing.T) {
		want := u.ok(note, "extract")
		assert.Equal(t, want, remote.ok(note, "extract", "--token-file", filepath.Join(dir, "extract.token")))
		assert.Equal(t, want, remote.with("MEDREL_TOKEN="+keys[caller.Admin]).ok(note, "extract"))
		assert.Equal(t, want, remote.ok(note, "extract", "--client-cert", issued["ward.example"].Cert, "--client-key", issued["ward.example"].Key))
		assert.Contains(t, remote.fails(note, "extract"), "--token-file")
		assert.Contains(t, remote.with("MEDREL_TOKEN="+keys[caller.Train]).fails(note, "extract"), "needs the role extract")
		assert.Contains(t, remote.fails(note, "extract", "--client-cert", issued["unlisted"].Cert, "--client-key", issued["unlisted"].Key), "names no caller")
		assert.Contains(t, u.fails(note, "extract", "--server", s.Listen), "--server-ca")
		assert.Contains(t, u.fails("", "key", "again", filepath.Join(dir, "admin.token")), "a new file")
	})

	t.Run("JSON meets the same checks", func(t *testing.T) {
		post := func(files certs.Files, headers ...string) int {
			transport := &http.Transport{TLSClientConfig: withTLS(t, files).TLS(), ForceAttemptHTTP2: true}
			defer transport.CloseIdleConnections()
			return u.request(&http.Client{Transport: transport}, http.MethodPost, "https://"+s.HTTP+"/v1/extract", extractJSON, headers...).status
		}
		anonymous := certs.Files{CA: ca}
		assert.Equal(t, http.StatusUnauthorized, post(anonymous))
		assert.Equal(t, http.StatusForbidden, post(anonymous, "Authorization", "Bearer "+keys[caller.Train], "Grpc-Metadata-Medrel-Role", "admin"))
		assert.Equal(t, http.StatusOK, post(anonymous, "Authorization", "Bearer "+keys[caller.Extract]))
		assert.Equal(t, http.StatusForbidden, post(issued["ward.example"], "Origin", "https://other.example"))
		assert.Equal(t, http.StatusOK, post(issued["ward.example"]))
		records := s.audit(`"caller":"ward"`)
		assert.Subset(t, records[len(records)-1], map[string]any{"method": extract, "code": "OK"})
		assert.Contains(t, records[len(records)-1]["peer"], "127.0.0.1:")
		assert.NotContains(t, s.output("stdout")+s.output("stderr"), "medrel_")
	})

	t.Run("keys and certificates change with no restart", func(t *testing.T) {
		conn := dial(keys[caller.Extract])
		require.NoError(t, os.WriteFile(callersFile, []byte(ward), 0o600))
		assert.Eventually(t, func() bool { return status.Code(try(t.Context(), conn, extract)) == codes.Unauthenticated }, patience, glance)

		_, err := certstest.Write(dir, "server", "ward.example")
		require.NoError(t, err)
		renewed := s.dial(withTLS(t, issued["ward.example"]))
		assert.Eventually(t, func() bool { return fault.ReasonOf(try(t.Context(), renewed, extract)) == fault.InvalidRequest }, patience, glance)
	})
}

// These settings are only checked: nothing is bound or dialled.
func TestOnlyASecuredPortMayLeaveLoopback(t *testing.T) {
	const local, open = "127.0.0.1:0", ":0"
	files, known := certs.Files{Cert: "c", Key: "k"}, auth.Options{Callers: "f"}
	for _, l := range []listeners{{grpc: open}, {grpc: local, http: open}} {
		require.ErrorContains(t, (&publicPorts{listeners: l}).check(), "not a loopback address")
		require.Error(t, (&publicPorts{listeners: l, tls: files}).check())
		require.Error(t, (&publicPorts{listeners: l, auth: known}).check())
		require.NoError(t, (&publicPorts{listeners: l, tls: files, auth: known}).check())
	}
	require.NoError(t, (&publicPorts{grpc: local, http: local, health: open}).check())
	require.Error(t, (&publicPorts{grpc: local, tls: certs.Files{CA: "a"}}).check())

	require.Error(t, (&mutualTLS{}).check(open))
	_, err := (&mutualTLS{files}).server(slog.Default())
	require.ErrorContains(t, err, "give all three")
	_, err = rpc.DialService("127.0.0.1:1,inference.invalid:1", nil)
	require.ErrorContains(t, err, "needs mutual TLS")
}

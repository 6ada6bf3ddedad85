package servertest

import (
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"
)

// PostgresPassword is in each URL that Postgres returns.
const PostgresPassword = "servertest-postgres-password" //nolint:gosec // of a test's own server

// Postgres returns the URL of a new, empty database.
func Postgres(t testing.TB) string {
	t.Helper()
	port, err := postgresPort()
	require.NoError(t, err)
	name := "test_" + strings.ToLower(rand.Text())
	require.NoError(t, execute(t.Context(), port, "CREATE DATABASE "+name))
	return postgresURL(port, name)
}

func postgresURL(port int, database string) string {
	return fmt.Sprintf("postgres://medrel:%s@127.0.0.1:%d/%s?sslmode=disable", PostgresPassword, port, database)
}

func execute(ctx context.Context, port int, statement string) error {
	conn, err := pgx.Connect(ctx, postgresURL(port, "postgres"))
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	_, err = conn.Exec(ctx, statement)
	return err
}

var postgresPort = sync.OnceValues(func() (int, error) {
	dir, err := folder()
	if err != nil {
		return 0, err
	}
	password := filepath.Join(dir, "password")
	if err := os.WriteFile(password, []byte(PostgresPassword), 0o600); err != nil {
		return 0, err
	}
	// PostgreSQL does not run as root.
	var user *syscall.Credential
	if os.Geteuid() == 0 {
		const nobody = 65534
		user = &syscall.Credential{Uid: nobody, Gid: nobody}
		for _, path := range []string{dir, password} {
			if err := os.Chown(path, nobody, nobody); err != nil {
				return 0, err
			}
		}
	}
	command := func(program string, args ...string) *exec.Cmd {
		cmd := exec.CommandContext(context.Background(), program, append(args, "-D", "data")...)
		cmd.Dir, cmd.SysProcAttr = dir, &syscall.SysProcAttr{Credential: user}
		return cmd
	}
	initdb := command("initdb", "--username=medrel", "--pwfile=password", "--auth=scram-sha-256", "--encoding=UTF8", "--no-locale", "--no-sync")
	if said, err := initdb.CombinedOutput(); err != nil {
		return 0, fmt.Errorf("initdb: %w; `make test-servers` installs it, and under root the user nobody must be able to read it\n%s", err, said)
	}
	ports, err := FreePorts(1)
	if err != nil {
		return 0, err
	}
	server := command("postgres", "-h", "127.0.0.1", "-p", strconv.Itoa(ports[0]), "-k", "", "-F")
	return ports[0], start(server, syscall.SIGQUIT, func(ctx context.Context) error { return execute(ctx, ports[0], "SELECT 1") })
})

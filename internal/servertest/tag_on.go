//go:build servers

package servertest

const withServers = true

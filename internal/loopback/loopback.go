// Package loopback tells the addresses that never leave a machine from all others.
package loopback

import (
	"net"
	"strings"
)

// Host reports whether a name or an IP address is this machine's loopback.
func Host(host string) bool {
	return strings.EqualFold(host, "localhost") || net.ParseIP(host).IsLoopback()
}

// Address is Host for a host and a port.
func Address(address string) bool {
	host, _, err := net.SplitHostPort(address)
	return err == nil && Host(host)
}

package loopback

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestOnlyLoopbackAddressesPass(t *testing.T) {
	for address, passes := range map[string]bool{
		"127.0.0.1:1": true, "[::1]:1": true, "localhost:1": true,
		":1": false, "0.0.0.0:1": false, "[::]:1": false, "192.0.2.1:1": false, "localhost.example:1": false, "50051": false,
	} {
		assert.Equal(t, passes, Address(address), address)
	}
}

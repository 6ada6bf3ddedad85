// Package caller says on whose behalf a call is made. The gateway finds that out,
// and passes it to the services behind it, which trust no one else.
package caller

import (
	"context"
	"slices"

	"google.golang.org/grpc/metadata"
)

// Role is a right to call some methods.
type Role string

// The roles. Admin includes the others.
const (
	Extract Role = "extract"
	Train   Role = "train"
	Admin   Role = "admin"
)

// Roles returns every role.
func Roles() []Role { return []Role{Extract, Train, Admin} }

// Caller is a person or a system. The zero Caller is no one, and has no role.
type Caller struct {
	// Name is unique among callers and stable, so it can stand for an owner.
	Name  string
	Roles []Role
}

// Local is whoever calls a loopback server that asks for no authentication, or
// runs a command without a server.
func Local() Caller { return Caller{Name: "local", Roles: []Role{Admin}} }

// Has reports whether the caller may act in a role.
func (c Caller) Has(role Role) bool {
	return slices.Contains(c.Roles, role) || slices.Contains(c.Roles, Admin)
}

type contextKey struct{}

// With returns a context whose calls are made for c.
func With(ctx context.Context, c Caller) context.Context {
	return context.WithValue(ctx, contextKey{}, c)
}

// From returns the caller of a context, or the zero Caller. The servers of
// package rpc give every handler's context its caller.
func From(ctx context.Context) Caller {
	c, _ := ctx.Value(contextKey{}).(Caller)
	return c
}

// A name may hold any character, which only a binary header can carry.
const (
	nameHeader = "medrel-caller-bin"
	roleHeader = "medrel-role"
)

// Forward puts a context's caller into the headers of the calls made with it.
func Forward(ctx context.Context) context.Context {
	c := From(ctx)
	if c.Name == "" {
		return ctx
	}
	pairs := []string{nameHeader, c.Name}
	for _, role := range c.Roles {
		pairs = append(pairs, roleHeader, string(role))
	}
	return metadata.AppendToOutgoingContext(ctx, pairs...)
}

// Forwarded returns the caller that Forward put into a call's headers. Anyone can
// write headers, so only a server that admits none but the gateway may use it.
func Forwarded(ctx context.Context) Caller {
	names := metadata.ValueFromIncomingContext(ctx, nameHeader)
	if len(names) != 1 {
		return Caller{}
	}
	c := Caller{Name: names[0]}
	for _, role := range metadata.ValueFromIncomingContext(ctx, roleHeader) {
		c.Roles = append(c.Roles, Role(role))
	}
	return c
}

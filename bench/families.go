package main

import (
	"context"
	"fmt"

	"google.golang.org/grpc"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/client"
)

// families times models of any family through one server.
func (b bench) families(ctx context.Context, documents []*medrelv1.Document) error {
	_, err := b.withServer(ctx, b.models, func(_ server, conn *grpc.ClientConn) error {
		for _, source := range sources {
			contenders, err := b.ownContenders(ctx, conn, b.models, source, documents)
			if err != nil {
				return err
			}
			rates, err := b.race(contenders)
			if err != nil {
				return err
			}
			fmt.Printf("\n%d documents through gRPC, %s\n", len(documents), source.name)
			for i, c := range contenders {
				row(c.name, "%.1f documents/s", rates[i])
			}
		}
		return nil
	})
	return err
}

// ownContenders returns one for each model that can take its mentions from source.
func (b bench) ownContenders(ctx context.Context, conn *grpc.ClientConn, models []string, source source, documents []*medrelv1.Document) ([]contender, error) {
	var contenders []contender
	for _, name := range models {
		model, err := client.New(conn).Model(ctx, name)
		if err != nil {
			return nil, err
		}
		if source.value == medrelv1.EntitySource_ENTITY_SOURCE_FIND && !client.FindsMentions(model.GetManifest()) {
			continue
		}
		own := b
		own.model = name
		contenders = append(contenders, contender{
			fmt.Sprintf("%s (%s)", name, model.GetManifest().GetFamily()),
			func() (float64, error) {
				return float64(len(documents)), own.extract(ctx, conn, source.value, documents...)
			},
		})
	}
	return contenders, nil
}

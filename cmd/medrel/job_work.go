package main

import (
	"context"
	"errors"
	"time"

	"github.com/spf13/pflag"

	"github.com/medrel/medrel/gateway"
	"github.com/medrel/medrel/gateway/jobs"
	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/rpc"
)

// jobWork is how a gateway works bulk jobs.
type jobWork struct {
	concurrency uint16
	retention   time.Duration
	// server is nil until addJobs.
	server *jobs.Server
}

func (w *jobWork) register(flags *pflag.FlagSet) {
	flags.Uint16Var(&w.concurrency, "job-concurrency", 0, "the most `documents` of bulk jobs to read at once (default: 2 a core)")
	flags.DurationVar(&w.retention, "job-retention", jobs.DefaultRetention, "how long a bulk job and its results are kept once it has no work to do")
}

func (p *process) addJobs(public *rpc.Server, api *gateway.Gateway) (err error) {
	p.jobs.server, err = jobs.New(jobs.Options{
		DB: p.models.DB, Extractor: api, Public: public, Log: p.log,
		Concurrency: int(p.jobs.concurrency), Retention: p.jobs.retention, Lease: p.lease,
	})
	if err != nil {
		return err
	}
	medrelv1.RegisterJobServiceServer(public, p.jobs.server)
	p.workers = append(p.workers, func(ctx context.Context) (func(), error) {
		if p.jobs.retention < time.Second {
			return nil, errors.New("--job-retention must be at least 1s")
		}
		return p.jobs.server.Work(ctx)
	})
	return nil
}

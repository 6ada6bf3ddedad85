package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/pflag"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/fault"
	"github.com/medrel/medrel/internal/formats"
)

// destination writes a command's documents, and tells on standard error what became of the others.
type destination struct {
	format, folder string
	writer         formats.Writer
	all, failed    int
}

func (d *destination) register(flags *pflag.FlagSet, allowed []string) {
	flags.Var(choice(&d.format, allowed...), "to", "the output format")
	flags.StringVar(&d.folder, "out", "", "the `folder` for brat and i2b2, which have a file for each document")
}

func (d *destination) open() (err error) {
	if d.folder == "" {
		d.writer, err = formats.NewWriter(os.Stdout, d.format)
	} else {
		d.writer, err = formats.NewFolderWriter(d.folder, d.format)
	}
	return err
}

// add takes a document with its result, if it has one, or why it could not be read
// or extracted. Its own error is one that ends the command.
func (d *destination) add(doc *medrelv1.Document, result *medrelv1.ExtractResponse, failure error) error {
	d.all++
	if skipped, ok := errors.AsType[*formats.SkippedError](failure); ok {
		report(skipped)
		doc, result = skipped.Document, skipped.Response()
		if d.format != "fhir" { // which may have earlier findings to retract
			return nil
		}
	} else if failure != nil {
		d.fail(failure)
		return nil
	}
	err := d.writer.Write(doc, result)
	if _, own := errors.AsType[*fault.Error](err); own {
		d.fail(fmt.Errorf("document %.200s: %w", doc.GetId(), err))
		return nil
	}
	notices := doc.GetNotices()
	if result != nil {
		notices = result.GetNotices()
	}
	if !formats.HoldsNotices(d.format) && !result.GetSkipped() {
		reportNotices(doc, notices)
	}
	return err
}

func reportNotices(doc *medrelv1.Document, notices []string) {
	for _, notice := range notices {
		report(fmt.Errorf("document %.200s: %s", doc.GetId(), notice))
	}
}

func (d *destination) fail(err error) {
	report(err)
	d.failed++
}

func (d *destination) close() error {
	if err := d.writer.Close(); err != nil {
		return err
	}
	if omitted := d.writer.Omitted(); omitted != "" {
		report(errors.New(omitted))
	}
	switch {
	case d.failed == 0:
		return nil
	case d.all == 1:
		return errReported
	}
	return fmt.Errorf("%d of %d documents failed", d.failed, d.all)
}

package main

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"trigger-probe/internal/casefile"
	"trigger-probe/internal/render"
	"trigger-probe/internal/text"
	"trigger-probe/internal/usage"
)

type usageOptions struct {
	all    bool
	format string
	export string
	output string
	yes    bool
}

func newUsageCmd(s *streams) *cobra.Command {
	var o usageOptions
	cmd := &cobra.Command{
		Use:   "usage [PATH...]",
		Short: "Say which skills your saved sessions used, and missed",
		Long: `Read the sessions that Claude Code saved, and say for each skill how often it was
listed, fired and called by hand.

It reads your own transcripts of this project, or the files and folders given.
It calls no model, starts no CLI, and writes nothing but --output.`,
		Example: `  trigger-probe usage
  trigger-probe usage --all --format html > usage.html
  trigger-probe usage --export pdf --output ~/pdf-real.json`,
		RunE: func(_ *cobra.Command, paths []string) error { return o.run(s, paths) },
	}
	addGroup(cmd, "What to read", func(f *flagSet) {
		f.BoolVar(&o.all, "all", false, "read your transcripts of every project")
	})
	addFormatFlag(cmd, s, &o.format, "table", "json", "markdown", "html")
	addGroup(cmd, "Cases", func(f *flagSet) {
		f.Var(textFlag(&o.export), "export", "print the prompts that bear on this `skill` as an eval set")
		f.Var(textFlag(&o.output), "output", "write that set to this new `file`, which only you can read")
		f.BoolVarP(&o.yes, "yes", "y", false, "keep every case without asking")
	})
	return cmd
}

func (o *usageOptions) run(s *streams, paths []string) error {
	if err := o.check(paths); err != nil {
		return err
	}
	files, err := o.find(paths)
	if err != nil {
		return err
	}
	reader := &usage.Reader{Files: files, Export: strings.TrimPrefix(o.export, "/")}
	stopShowing := showReading(s, reader)
	tally, err := reader.Read()
	stopShowing()
	if err != nil {
		return err
	}
	if o.export != "" {
		return o.exportCases(s, tally)
	}
	if o.format == "json" {
		return text.WriteJSON(s.out, tally.Report())
	}
	return s.showDocument(o.format, render.Usage(tally.Report(), o.format == "html"))
}

func (o *usageOptions) check(paths []string) error {
	switch {
	case o.all && len(paths) > 0:
		return errors.New("--all and a path each say what to read; give one")
	case o.export != "" && (o.format == "markdown" || o.format == "html"):
		return errors.New("--export writes an eval set, which is always JSON; leave out --format")
	case o.output != "" && o.export == "":
		return errors.New("--output is for the cases of --export; to keep a report, redirect it with >")
	case o.output != "":
		return casefile.CheckNew(o.output)
	}
	return nil
}

func (o *usageOptions) find(paths []string) (usage.Files, error) {
	switch {
	case o.all:
		return usage.Everywhere()
	case len(paths) > 0:
		return usage.At(paths)
	}
	return usage.OfProject()
}

// showReading shows progress on stderr until it is stopped: a bar on a terminal, and a line now and then in a log.
func showReading(s *streams, reader *usage.Reader) (stop func()) {
	total := max(reader.Files.Bytes, 1)
	tick := time.NewTicker(time.Second)
	if s.redraws {
		tick.Reset(100 * time.Millisecond)
	}
	done := make(chan struct{})
	go func() {
		for {
			select {
			case <-done:
				return
			case <-tick.C:
			}
			read := reader.BytesRead.Load()
			line := fmt.Sprintf("Read %d of %d MB", read/1e6, total/1e6)
			if s.redraws {
				fmt.Fprint(s.err, "\r", render.ProgressBar(float64(read)/float64(total)), " ", line, "\x1b[K")
			} else {
				s.tell(line)
				tick.Reset(5 * time.Second)
			}
		}
	}()
	return func() {
		done <- struct{}{} // which waits until nothing is being drawn
		if s.redraws {
			fmt.Fprint(s.err, "\r\x1b[K")
		}
	}
}

func (o *usageOptions) exportCases(s *streams, tally *usage.Tally) error {
	export, err := tally.Export()
	if err != nil {
		return err
	}
	for _, note := range export.Notes {
		s.tell(note)
	}
	cases, err := reviewer(s, o.yes).Review(export.Skill, export.Cases)
	if err != nil {
		return err
	}
	data, err := casefile.Encode(cases)
	if err != nil {
		return err
	}
	if o.output == "" {
		_, err = s.out.Write(data)
	} else {
		err = casefile.Create(o.output, data, casefile.Private)
	}
	if err != nil {
		return err
	}
	s.tell(fmt.Sprintf("Exported %s for %s. They hold your own conversations, and masking can miss a secret: "+
		"read them before you share them.", casefile.Describe(cases), export.Skill))
	if o.output != "" {
		s.tell("Next: " + shellLine("trigger-probe", "--skill-name", export.Skill, "--eval-set", o.output))
	}
	return nil
}

// reviewer is nil unless the user is at a terminal, and wants to be asked.
func reviewer(s *streams, yes bool) *casefile.Reviewer {
	if yes || !s.inTTY || !s.errTTY {
		return nil
	}
	return &casefile.Reviewer{In: s.in, Out: s.err}
}

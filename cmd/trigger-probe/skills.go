package main

import (
	"cmp"
	"errors"

	"github.com/spf13/cobra"

	"trigger-probe/internal/batch"
	"trigger-probe/internal/render"
	"trigger-probe/internal/text"
	"trigger-probe/probe"
)

type skillsOptions struct {
	environmentOptions
	format string
}

func newSkillsCmd(s *streams) *cobra.Command {
	var o skillsOptions
	cmd := &cobra.Command{
		Use:   "skills",
		Short: "List what the model is shown, and why not the rest, for free",
		Long: `List what the model is really shown, and say why it is not shown the other skills on disk.

It calls no model, and starts none of your hooks, MCP servers or helpers.`,
		Example: `  trigger-probe skills --cwd .
  trigger-probe skills --skills-dir skills --format json
  trigger-probe skills --skills-dir skills --cli claude --cli codex --cli copilot`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return o.run(cmd, s) },
	}
	addGroup(cmd, "Drafts", o.addDraftFlags)
	o.addFlags(cmd)
	addFormatFlag(cmd, s, &o.format, "table", "json")
	return cmd
}

func (o *skillsOptions) run(cmd *cobra.Command, s *streams) error {
	env, alternatives, err := o.environments(cmd)
	err = cmp.Or(err, o.refuseVariants(cmd, "cli", "model"))
	if err != nil {
		return err
	}
	if o.skillPath != "" {
		env.Drafts = []probe.Draft{o.draft()}
	} else if o.descriptions != nil {
		return errors.New("--description needs --skill-path here")
	}
	variants := alternatives.Of(env)
	c := openConsole(s, true)
	listings, err := batch.Inspect(c.ctx, variants)
	c.close()
	if err != nil {
		return c.outcome(err)
	}
	var names []string
	for _, variant := range variants {
		names = append(names, variant.Name)
	}
	for _, note := range text.OnceEach(names, func(i int) []string { return listings[i].Notes }) {
		s.tell(note)
	}
	return o.show(s, names, listings)
}

func (o *skillsOptions) show(s *streams, names []string, listings []*probe.Listing) error {
	switch {
	case len(listings) > 1 && o.format == "table":
		return s.terminal().Document(render.Listings(names, listings))
	case len(listings) > 1:
		return render.ListingsJSON(s.out, names, listings)
	case o.format == "table":
		return s.terminal().Listing(listings[0])
	}
	return render.ListingJSON(s.out, listings[0])
}

package main

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"trigger-probe/internal/batch"
	"trigger-probe/internal/casefile"
	"trigger-probe/internal/clis"
	"trigger-probe/internal/config"
	"trigger-probe/internal/firstset"
	"trigger-probe/internal/text"
)

type initOptions struct {
	askOptions
	append     bool
	cwd        string
	skillsDirs []string
	pluginDirs []string
}

func newInitCmd(s *streams) *cobra.Command {
	var o initOptions
	cmd := &cobra.Command{
		Use:   "init SKILL",
		Short: "Draft a skill's first eval set, with one model call",
		Long: `Draft .trigger-evals/SKILL.json with one model call: prompts that should fire the
skill, and near misses against its neighbours. SKILL is a name or a folder.

On a terminal you accept, flip or drop each case. No set is ever overwritten.`,
		Example: `  trigger-probe init skills/pdf
  trigger-probe init pdf --append`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 || args[0] == "" {
				return errors.New("init takes one skill: its name or its folder")
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error { return o.run(cmd, s, args[0]) },
	}
	addGroup(cmd, "The set", func(f *flagSet) {
		f.BoolVar(&o.append, "append", false, "add new cases to the skill's set, if it has one")
	})
	addGroup(cmd, "Neighbours, beside the installed skills", func(f *flagSet) {
		f.Var(textFlag(&o.cwd), "cwd", "the project skills of this `folder`")
		f.Var(textsFlag{&o.skillsDirs}, "skills-dir", "every skill under this `folder`; can be repeated")
		f.Var(textsFlag{&o.pluginDirs}, "plugin-dir", "those of the plugin in this `folder`; can be repeated")
	})
	o.addFlags(cmd)
	cmd.Flags().Lookup("yes").Usage = "do not ask before spending, or about each case"
	return cmd
}

func (o *initOptions) job(skill string) (*firstset.Job, error) {
	defaults, err := config.Load()
	if err != nil {
		return nil, err
	}
	options := firstset.Options{Skill: skill, Append: o.append, Selection: withDefaults(batch.Selection{}, defaults)}
	options.Ask, err = o.options(defaults)
	if err != nil {
		return nil, err
	}
	env := &options.Ask.Env
	env.Installed = clis.InstalledNames(env.Driver)
	env.SkillFolders = clis.SkillFolders(env.Driver)
	env.SkillsOnly = true
	skillsDirs := o.skillsDirs
	if len(o.skillsDirs)+len(o.pluginDirs) == 0 {
		skillsDirs = defaults.SkillsDirs
	}
	env.SkillsDirs, err = folders("--skills-dir", skillsDirs)
	if err != nil {
		return nil, err
	}
	env.PluginDirs, err = folders("--plugin-dir", o.pluginDirs)
	if err != nil {
		return nil, err
	}
	if o.cwd != "" {
		env.Cwd, err = folder("--cwd", o.cwd)
		if err != nil {
			return nil, err
		}
	}
	return firstset.NewJob(options)
}

func (o *initOptions) run(cmd *cobra.Command, s *streams, skill string) error {
	job, err := o.job(skill)
	if err != nil {
		return err
	}
	for _, note := range job.Notes {
		s.tell(note)
	}
	if o.dryRun {
		s.tell("The cases would go into " + job.Path)
		return showCallPlan(s, !s.outTTY, job.Ask.Plan(1))
	}
	c := openConsole(s, o.yes)
	draft, err := job.Draft(c.ctx, c.user)
	c.close()
	if err != nil {
		return c.outcome(err)
	}
	if draft.Err != nil {
		return c.outcome(exitError{exitIncomplete, fmt.Errorf("nothing was written: %w", draft.Err)})
	}
	// One Ctrl-C lets the call end, and what has been paid for is kept.
	draft.Cases, err = reviewer(s, o.yes).Review(draft.Skill(), draft.Cases)
	if err != nil {
		return exitError{exitIncomplete, err}
	}
	if err := job.Write(draft); err != nil {
		data, _ := casefile.Encode(draft.Cases)
		_, _ = s.out.Write(data)
		return exitError{exitIncomplete, fmt.Errorf("%w; the cases were printed instead", err)}
	}
	fmt.Fprintln(s.out, text.Line(fmt.Sprintf("Wrote %s to %s, labelled by %s for $%.2f.",
		casefile.Describe(draft.Cases), job.Path, draft.Model, draft.CostUSD)))
	_, err = fmt.Fprintln(s.out, "Next:", text.Block(probeCommand(cmd, job)))
	return err
}

// probeCommand measures the new set among the skills that it was drafted for.
func probeCommand(cmd *cobra.Command, job *firstset.Job) string {
	words := slices.Concat([]string{"trigger-probe"}, job.ProbeFlags)
	for _, name := range []string{"cwd", "skills-dir", "plugin-dir", "claude", "fake"} {
		if flag := cmd.Flags().Lookup(name); flag.Changed {
			words = append(words, wordsOf(flag)...)
		}
	}
	return shellLine(words...)
}

package main

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"trigger-probe/internal/batch"
	"trigger-probe/internal/clis"
	"trigger-probe/internal/config"
	"trigger-probe/internal/skill"
	"trigger-probe/probe"
)

// environmentOptions are the flags that say which CLI is started and what it loads.
type environmentOptions struct {
	env       batch.Environment
	cli       clis.Choice
	skillPath string
	// Each of these makes variants if it has more than one value.
	clis, models, descriptions []string
	sources                    string
	noHooks                    bool
	// defaults are the repository's, once environment has read them.
	defaults config.Config
}

func (o *environmentOptions) addDraftFlags(f *flagSet) {
	f.Var(textFlag(&o.skillPath), "skill-path",
		"show the model the skill in this `folder`, in place of any installed one")
	f.Var(textsFlag{&o.descriptions}, "description",
		"show the model this `text` as the skill's description; repeat it to compare")
}

// draft has the first description, if there is any.
func (o *environmentOptions) draft() probe.Draft {
	return probe.Draft{Path: o.skillPath, Description: cmp.Or(o.descriptions...)}
}

func (o *environmentOptions) addFlags(cmd *cobra.Command) {
	o.env = batch.DefaultOptions().Env
	e := &o.env
	addGroup(cmd, "What the CLI loads", func(f *flagSet) {
		f.Var(textsFlag{&o.models}, "model",
			"the `model` to ask, best by its full ID, or CLI=MODEL for one CLI; repeat it to compare (default: the CLI's)")
		f.Var(textsFlag{&o.clis}, "cli",
			"the CLI to probe, as `NAME[=PATH]`: "+strings.Join(clis.Names(), ", ")+"; repeat it to compare (default: claude)")
		f.Var(textFlag(&e.Cwd), "cwd", "run in this `folder`, with its project skills and files (default: an empty one)")
		f.StringArrayVar(&e.SkillsDirs, "skills-dir", nil, "load every skill under this `folder`; can be repeated")
		f.StringArrayVar(&e.PluginDirs, "plugin-dir", nil,
			"load the plugin in this `directory`, or each one in it; can be repeated")
		f.Var(choiceFlag(&e.Hooks, probe.PromptHooks, probe.AllHooks, probe.NoHooks), "hooks",
			"`which` of your hooks run: prompt (only those that shape the prompt), all or none")
		f.BoolVar(&o.noHooks, "no-hooks", false, "short for --hooks none")
		f.BoolVar(&e.NoMCP, "strict-mcp-config", false, "leave your MCP servers out")
		f.StringVar(&o.sources, "setting-sources", "",
			"load only these `sources` of settings and skills: user, project, local")
		f.Var(textFlag(&o.cli.DisallowedTools), "disallowed-tools", "hide these `tools` from the model, such as Bash,Write")
		f.Var(textFlag(&o.cli.ClaudePath), "claude", "`path` of the Claude Code CLI (default: claude on the PATH)")
		f.Var(textFlag(&o.cli.ScenarioPath), "fake", "simulate the CLI and the model from this `scenario` file")
	})
	cmd.MarkFlagsMutuallyExclusive("hooks", "no-hooks")
	_ = cmd.RegisterFlagCompletionFunc("cli", cobra.FixedCompletions(clis.Names(), cobra.ShellCompDirectiveNoFileComp))
}

// refuseVariants fails if one of the flags that make variants is repeated, other than those allowed.
func (o *environmentOptions) refuseVariants(cmd *cobra.Command, allowed ...string) error {
	for name, values := range o.repeatable() {
		if len(values) > 1 && !slices.Contains(allowed, name) {
			return fmt.Errorf("%s takes one --%s, and was given %d", cmd.Name(), name, len(values))
		}
	}
	return nil
}

func (o *environmentOptions) repeatable() map[string][]string {
	return map[string][]string{"cli": o.clis, "model": o.models, "description": o.descriptions}
}

// environments checks the flags, and gives the first variant with the values of all. It starts nothing.
func (o *environmentOptions) environments(cmd *cobra.Command) (batch.Environment, batch.Alternatives, error) {
	all := batch.Alternatives{Descriptions: o.descriptions}
	for name, values := range o.repeatable() {
		if len(slices.Compact(slices.Sorted(slices.Values(values)))) < len(values) {
			return batch.Environment{}, all, fmt.Errorf("--%s is given the same value twice", name)
		}
	}
	env, err := o.withoutDriver(cmd)
	if err != nil {
		return env, all, err
	}
	all.CLIs, err = o.cli.Each(o.clis, o.models, o.defaults.Model)
	if err != nil {
		return env, all, err
	}
	env.Driver = all.CLIs[0].Driver
	env.Model = cmp.Or(all.CLIs[0].Models...)
	return env, all, nil
}

func (o *environmentOptions) withoutDriver(cmd *cobra.Command) (env batch.Environment, err error) {
	env = o.env
	o.defaults, err = config.Load()
	if err != nil {
		return env, err
	}
	skillsDirsFrom := "--skills-dir"
	if len(env.SkillsDirs)+len(env.PluginDirs) == 0 && len(o.defaults.SkillsDirs) > 0 {
		env.SkillsDirs = o.defaults.SkillsDirs
		env.SkillsOnly = true
		skillsDirsFrom = o.defaults.Path + ": skills-dir"
	}
	env.Simulated = o.cli.ScenarioPath != ""
	if o.noHooks {
		env.Hooks = probe.NoHooks
	}
	if cmd.Flags().Changed("setting-sources") {
		o.cli.SettingSources = &o.sources
	}
	if env.Cwd != "" {
		env.Cwd, err = folder("--cwd", env.Cwd)
		if err != nil {
			return env, err
		}
	}
	env.SkillsDirs, err = folders(skillsDirsFrom, env.SkillsDirs)
	if err != nil {
		return env, err
	}
	env.PluginDirs, err = folders("--plugin-dir", env.PluginDirs)
	env.PluginDirs = skill.ExpandPluginDirs(env.PluginDirs)
	return env, err
}

func folder(flag, path string) (string, error) {
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		return "", fmt.Errorf("%s %s is not a folder", flag, path)
	}
	return filepath.Abs(path)
}

func folders(flag string, paths []string) ([]string, error) {
	var all []string
	for _, path := range paths {
		absolute, err := folder(flag, path)
		if err != nil {
			return nil, err
		}
		all = append(all, absolute)
	}
	return all, nil
}

package clis

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"trigger-probe/internal/batch"
)

// Each gives the CLIs of some --cli flags, each with its share of some --model flags. It starts nothing.
// The repository's model is one of Claude Code's, so no other CLI is asked for it.
func (c Choice) Each(given, models []string, repositoryModel string) ([]batch.CLI, error) {
	if len(given) == 0 {
		given = []string{Default}
	}
	if err := c.checkChosen(given, models); err != nil {
		return nil, err
	}
	var all []batch.CLI
	for _, choice := range given {
		c.CLI = choice
		driver, err := c.Driver()
		if err != nil {
			return nil, err
		}
		cli := batch.CLI{Name: shortName(choice, given), Driver: driver, Models: modelsOf(nameIn(choice), models)}
		if cli.Models == nil && nameIn(choice) == Default && repositoryModel != "" {
			cli.Models = []string{repositoryModel}
		}
		for _, model := range cli.Models {
			if model == "" || strings.HasPrefix(model, "-") {
				return nil, fmt.Errorf("%q is no name of a model", model)
			}
		}
		if slices.ContainsFunc(all, func(other batch.CLI) bool { return other.Name == cli.Name }) {
			return nil, errors.New("--cli is given the same value twice")
		}
		all = append(all, cli)
	}
	return all, nil
}

// checkChosen refuses a flag for a CLI that is not among those given, as it would do nothing.
func (c Choice) checkChosen(given, models []string) error {
	isChosen := func(name string) bool {
		return slices.ContainsFunc(given, func(choice string) bool { return nameIn(choice) == name })
	}
	if c.ClaudePath != "" && !isChosen(Default) {
		return errors.New("--claude is the path of Claude Code, which no --cli names; give another's as --cli NAME=PATH")
	}
	for _, model := range models {
		if strings.Contains(model, "=") && !isChosen(nameIn(model)) {
			return fmt.Errorf("--model %s is for %s, which no --cli names", model, nameIn(model))
		}
	}
	return nil
}

// modelsOf gives those that are written as CLI=MODEL for one CLI or, if there are none, those that name no CLI.
func modelsOf(cli string, models []string) []string {
	var own, general []string
	for _, written := range models {
		_, model, namesCLI := strings.Cut(written, "=")
		if !namesCLI {
			general = append(general, written)
		} else if nameIn(written) == cli && !slices.Contains(own, model) {
			own = append(own, model)
		}
	}
	if own != nil {
		return own
	}
	return general
}

// shortName is a choice without its path, unless only that tells it from another.
func shortName(choice string, all []string) string {
	name := nameIn(choice)
	_, path, hasPath := strings.Cut(choice, "=")
	isNamesake := func(other string) bool { return other != choice && nameIn(other) == name }
	if hasPath && slices.ContainsFunc(all, isNamesake) {
		return name + "=" + path
	}
	return name
}

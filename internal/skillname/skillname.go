// Package skillname holds the one rule for whether a name means a skill.
package skillname

import (
	"slices"
	"strings"
)

// Match is how well a name fits a skill. A better match is larger.
type Match int

// The matches.
const (
	None          Match = iota
	WithoutPlugin       // "sheet" for office:sheet
	Alias               // another name that it answers to, such as its folder's
	Exact
)

// Bare is a name without its plugin.
func Bare(name string) string { return name[strings.LastIndex(name, ":")+1:] }

// InPlugin is the full name of a plugin's skill. With no plugin it is the name itself.
func InPlugin(plugin, name string) string {
	if plugin == "" {
		return name
	}
	return plugin + ":" + name
}

// Fit says how well a name that somebody gave fits a skill with this name and these aliases.
func Fit(given, name string, aliases ...string) Match {
	switch {
	case given == name:
		return Exact
	case slices.Contains(aliases, given):
		return Alias
	case strings.HasSuffix(name, ":"+given):
		return WithoutPlugin
	}
	return None
}

// Same reports whether two names can mean one skill: either may lack its plugin.
func Same(a, b string) bool { return Fit(a, b) != None || Fit(b, a) != None }

// Best returns the candidates that fit best. More than one means that the name is ambiguous.
func Best[T any](candidates []T, fit func(T) Match) []T {
	var best []T
	bestMatch := None
	for _, candidate := range candidates {
		match := fit(candidate)
		if match > bestMatch {
			best = nil
			bestMatch = match
		}
		if match == bestMatch && match != None {
			best = append(best, candidate)
		}
	}
	return best
}

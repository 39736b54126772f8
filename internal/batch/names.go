package batch

import (
	"cmp"
	"fmt"
	"slices"

	"trigger-probe/internal/text"
	"trigger-probe/probe"
	"trigger-probe/routing"
)

// agreeOnNames says what the names and queries of a batch stand for. One skill may be kit:pdf in one CLI and pdf in
// another. It then goes by its name in the first variant that lists it, and the other launchers are made to use that.
func (l *launchers) agreeOnNames(written *routing.Batch) naming {
	for _, v := range l.all {
		v.launcher = probe.Renamed(v.launcher, nil)
	}
	listings := l.listings()
	agreed := map[string]string{}
	renames := make([]map[string]string, len(listings))
	for i := range renames {
		renames[i] = map[string]string{}
	}
	agree := func(name string) string {
		common := ""
		for i, listing := range listings {
			entry := listing.Resolve(listing.Conditions.Kind, name)
			switch {
			case entry == nil:
			case common == "":
				common = entry.Name
			case listing.Entry(listing.Conditions.Kind, common) == nil:
				renames[i][entry.Name] = common
			}
		}
		agreed[name] = cmp.Or(common, name)
		return agreed[name]
	}
	written.Renamed(agree) // which asks once for every name
	for i, v := range l.all {
		v.launcher = probe.Renamed(v.launcher, renames[i])
	}
	renamed := l.listings()
	return naming{
		skill:   func(name string) string { return agreed[name] },
		command: func(query string) string { return commandIn(renamed, query) },
	}
}

// commandIn names what a query calls by name in any of the variants, or is empty.
func commandIn(listings []*probe.Listing, query string) string {
	for _, listing := range listings {
		if command := listing.Command(query); command != "" {
			return command
		}
	}
	return ""
}

// unsentQueries warns of the queries that only some of the CLIs take for a call by name.
func unsentQueries(b *routing.Batch, listings []*probe.Listing) []string {
	count := 0
	for _, c := range b.Cases {
		isPlainText := func(listing *probe.Listing) bool { return listing.Command(c.Query) == "" }
		if c.Command != "" && slices.ContainsFunc(listings, isPlainText) {
			count++
		}
	}
	if count == 0 {
		return nil
	}
	return []string{fmt.Sprintf("marked explicit and sent to no CLI, though only some take it for a call by name: %s",
		text.Count(count, "query"))}
}

package text

import (
	"cmp"
	"slices"
	"strings"

	"trigger-probe/internal/skillname"

	"github.com/agnivade/levenshtein"
)

// Suggest words the names nearest to a mistyped one as " (did you mean a or b?)", or is empty if none is near.
func Suggest(typed string, names []string) string {
	typed = strings.ToLower(typed)
	distance := map[string]int{}
	var near []string
	for _, name := range names {
		full := strings.ToLower(name)
		bare := skillname.Bare(full)
		distance[name] = min(levenshtein.ComputeDistance(typed, full), levenshtein.ComputeDistance(typed, bare))
		if distance[name] <= max(2, len(typed)/3) || len(typed) > 2 && strings.Contains(full, typed) {
			near = append(near, name)
		}
	}
	if len(near) == 0 {
		return ""
	}
	slices.SortFunc(near, func(a, b string) int { return cmp.Or(distance[a]-distance[b], cmp.Compare(a, b)) })
	return " (did you mean " + strings.Join(near[:min(3, len(near))], " or ") + "?)"
}

package batch

import (
	"cmp"

	"trigger-probe/internal/git"
	"trigger-probe/internal/skill"
)

// currentProject is the top of the repository that the user is in, or else their current folder.
func currentProject() string {
	here, _ := skill.Resolve(".")
	return cmp.Or(git.TopOf(here), here)
}

// commitOf is the commit that a project has checked out, or is empty.
func commitOf(project string) string {
	if git.TopOf(project) == "" {
		return ""
	}
	commit, _ := (&git.Repo{Root: project}).Resolve("HEAD")
	return commit
}

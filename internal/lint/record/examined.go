package record

import (
	"path"
	"strings"

	"trigger-probe/internal/lint"
)

// The roles of an examined file.
const (
	definitionRole = "definition"
	supportingRole = "supporting"
	governingRole  = "governing"
)

// Examined is a file that was read. A record of an earlier version has only its Role and Path.
type Examined struct {
	Role string `json:"role"`
	Path string `json:"path"`           // relative to Root, with slashes
	Root string `json:"root,omitempty"` // the absolute path of its repository
	// SHA256 is that of the bytes that were read. It is empty if the file could not be read.
	SHA256 string `json:"sha256,omitempty"`
	// AtBase is set for the settings of a change, which are read from its base.
	AtBase bool `json:"at_base,omitempty"`
}

func listExamined(report *lint.Report, settings *lint.ExaminedFile) []Examined {
	all := []Examined{}
	seen := map[Examined]bool{}
	add := func(role string, file lint.ExaminedFile, atBase bool) {
		entry := Examined{Role: role, Path: file.RepoPath, Root: file.Root, SHA256: file.SHA256, AtBase: atBase}
		if !seen[entry] {
			all = append(all, entry)
			seen[entry] = true
		}
	}
	for _, unit := range report.Units {
		for _, file := range unit.Examined {
			add(classifyRole(unit, file), file, false)
		}
	}
	if settings != nil {
		add(governingRole, *settings, report.Scope != "")
	}
	return all
}

func classifyRole(unit *lint.Result, file lint.ExaminedFile) string {
	directory := strings.TrimPrefix(path.Dir(unit.RepoPath)+"/", "./")
	switch {
	case file.RepoPath == unit.RepoPath:
		return definitionRole
	case unit.Kind == lint.Skill && strings.HasPrefix(file.RepoPath, directory):
		return supportingRole
	}
	return governingRole
}

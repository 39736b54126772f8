package spec

import (
	"path/filepath"
	"strings"

	"trigger-probe/internal/diagnose"
	"trigger-probe/internal/git"
	"trigger-probe/internal/lint"
	"trigger-probe/internal/lint/check"
	"trigger-probe/internal/skill"
)

// reader lets the diagnosis read the files that the unit sees: those on disk, or those of a commit.
func reader(u *lint.Unit) diagnose.ReadFile {
	return func(path string) string {
		file, err := u.Read(path)
		if err != nil {
			return ""
		}
		return file.Text
	}
}

func tooDeep(u *lint.Unit) []lint.Hit {
	if u.Folder != filepath.Base(u.Dir) {
		return nil // it is reached through a link, which may lie at the right depth
	}
	depth := diagnose.DepthOf(u.Dir, git.TopOf(u.Dir), reader(u))
	if depth.TooDeep == "" {
		return nil
	}
	hit := lint.Hit{Observed: depth.TooDeep, Cause: "grouped in folders"}
	if !depth.Installed {
		hit.Severity = lint.Note
	}
	return []lint.Hit{hit}
}

// rejectedManifest looks at the nearest manifest above the skill, if that would load it.
func rejectedManifest(u *lint.Unit) []lint.Hit {
	for dir := u.Dir; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		manifest := skill.Manifest(reader(u)(skill.ManifestPath(dir)))
		if manifest == "" {
			continue
		}
		folder, _ := filepath.Rel(dir, u.Dir)
		cause := diagnose.RejectedManifest(manifest)
		if cause == "" || !manifest.Loads(filepath.ToSlash(folder)) {
			return nil
		}
		return []lint.Hit{{File: skill.ManifestPath(dir), Observed: cause}}
	}
	return nil
}

// settingsBeside reads the settings of the .claude folder that holds the skill. Any others differ between
// machines, and one change must give the same report on each.
var settingsBeside = lint.Once(func(u *lint.Unit) diagnose.Settings {
	config := filepath.Dir(filepath.Dir(u.Dir))
	if filepath.Base(config) != ".claude" {
		return nil
	}
	return diagnose.ReadSettings(reader(u), config)
})

func hiddenBySettings(u *lint.Unit) []lint.Hit {
	settings := settingsBeside(u)
	override := settings.Override(u.Folder, u.File.Name())
	cause := settings.SkillToolDenied()
	if override.Hides() {
		cause = override.Text
	} else if override.NameOnly() {
		cause = diagnose.NameOnly(override)
	}
	for _, source := range settings {
		cause = strings.ReplaceAll(cause, source.Name, u.Show(source.Name))
	}
	return check.When(cause != "", lint.At(0, "%s", cause))
}

func shellInExample(u *lint.Unit) []lint.Hit {
	line, cause := diagnose.ShellInExample(u.File)
	return check.When(cause != "", lint.At(line, "%s", cause))
}

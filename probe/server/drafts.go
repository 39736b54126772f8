package server

import (
	"fmt"
	"path/filepath"
	"slices"

	"trigger-probe/internal/skill"
	"trigger-probe/internal/skillname"
	"trigger-probe/probe"
	"trigger-probe/probe/driverkit"
	"trigger-probe/routing"
)

// Draft is a staged skill. The backend has the CLI list it, and not what it replaces.
type Draft struct {
	*driverkit.Draft
	// Name is what it goes by in reports, which is the same for every CLI.
	Name     string
	Replaces *probe.Entry
	// Staged is its SKILL.md, in a folder of its own under StagedSkills.
	Staged string
}

// PolicyFile tells Codex whether to list a skill. Nothing else beside a SKILL.md bears on routing,
// and the model could read an eval set there.
var PolicyFile = filepath.Join("agents", "openai.yaml")

// StagedSkills is the folder that holds the drafts.
func (s *Setup) StagedSkills() string { return s.Path("skills") }

func (s *Setup) stageDrafts(installed *probe.Listing) error {
	options := s.Options
	options.SkillsDirs = slices.Concat(options.SkillsDirs, options.PluginDirs)
	drafts, err := driverkit.ReadDrafts(options, installed)
	if err != nil {
		return err
	}
	for _, read := range drafts {
		if err := s.stage(read, installed); err != nil {
			return fmt.Errorf("staging %s: %w", read.File.Path, err)
		}
	}
	return nil
}

func (s *Setup) stage(read *driverkit.Draft, installed *probe.Listing) error {
	name := read.File.Name()
	folder, err := read.FolderFor(name)
	if err != nil {
		return err
	}
	draft := &Draft{Draft: read, Name: name, Staged: filepath.Join(s.StagedSkills(), folder, skill.FileName)}
	if read.Plugin != "" {
		draft.Name = skillname.InPlugin(skill.PluginName(read.Plugin), name)
	}
	replaced := installed.Resolve(routing.Skills, skillname.Bare(read.Asked))
	if replaced != nil && replaced.Path != "" {
		draft.Replaces = replaced
	}
	if draft.Replaces != nil && read.Plugin == "" {
		draft.Name = replaced.Name
	}
	if read.Repeats(draft.Replaces) {
		return nil
	}
	if other := s.draftAt(draft.Staged); other != nil {
		if other.Text != draft.Text { // a repository may hold the same skill for several hosts
			return other.NameIsTaken()
		}
		return nil
	}
	s.Drafts = append(s.Drafts, draft)
	if err := s.Write(draft.Staged, draft.Text); err != nil {
		return err
	}
	policy, err := ReadText(filepath.Join(filepath.Dir(read.File.Path), PolicyFile))
	if err != nil || policy == "" {
		return err
	}
	return s.Write(filepath.Join(filepath.Dir(draft.Staged), PolicyFile), policy)
}

func (s *Setup) draftAt(path string) *Draft {
	if i := slices.IndexFunc(s.Drafts, func(d *Draft) bool { return d.Staged == path }); i >= 0 {
		return s.Drafts[i]
	}
	return nil
}

func (s *Setup) isReplaced(path string) bool {
	return slices.ContainsFunc(s.Drafts, func(d *Draft) bool { return d.Replaces != nil && d.Replaces.Path == path })
}

// GivesWay reports whether an installed skill must be left out for a draft: it is replaced, or has a draft's name.
func (s *Setup) GivesWay(name, path string) bool {
	path = s.UsersPath(path)
	hasItsName := func(d *Draft) bool { return d.File.Name() == name }
	return s.draftAt(path) == nil && (s.isReplaced(path) || slices.ContainsFunc(s.Drafts, hasItsName))
}

// GivingWay finds the SKILL.md of each skill in some folders that gives way to a draft.
func (s *Setup) GivingWay(folders ...string) []string {
	if len(s.Drafts) == 0 {
		return nil
	}
	var found []string
	for _, folder := range folders {
		paths, _ := skill.Find(folder) // which need not exist
		for _, path := range paths {
			if file, err := skill.Read(path); err == nil && s.GivesWay(file.Name(), path) {
				found = append(found, path)
			}
		}
	}
	return found
}

// proveDrafts checks, by their paths, that the model is shown the drafts and not what they replace.
func (s *Setup) proveDrafts(listing *probe.Listing) error {
	listed := map[string]bool{}
	for _, entry := range listing.Skills {
		listed[entry.Path] = true
		if s.GivesWay(entry.ListedAs, entry.Path) && entry.Path != "" {
			return fmt.Errorf("%s still shows the model %s, for which there is a draft", s.CLI.Name, entry.Path)
		}
	}
	for _, draft := range s.Drafts {
		if draft.MustBeListed && !listed[draft.Staged] {
			return draft.WhyAbsent(listing)
		}
	}
	return nil
}

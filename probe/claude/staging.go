package claude

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"trigger-probe/internal/skill"
	"trigger-probe/probe"
	"trigger-probe/probe/driverkit"
	"trigger-probe/routing"
)

// draft is a driverkit.Draft with its place in the listing.
type draft struct {
	*driverkit.Draft
	name     string // that it goes by in reports; empty if the CLI's is right
	replaces *probe.Entry
	staged   string // where the CLI should find it; empty if the installed skill is the same
}

// staging puts drafts where the CLI will list them. It writes only in the workspace's scratch folder.
type staging struct {
	launcher  *launcher
	installed *probe.Listing

	drafts []*draft
	byPath map[string]*draft // by where it is staged
	copies map[string]string // of plugins' folders
	notes  []string

	// The CLI is to be given these.
	pluginDirs   []string
	addedDir     string
	hiddenSkills []string
}

func newStaging(l *launcher) *staging {
	return &staging{
		launcher:   l,
		byPath:     map[string]*draft{},
		copies:     map[string]string{},
		pluginDirs: slices.Clone(l.options.PluginDirs),
	}
}

func (s *staging) args() []string {
	var args []string
	if s.addedDir != "" {
		args = append(args, "--add-dir", s.addedDir)
	}
	for _, dir := range s.pluginDirs {
		args = append(args, "--plugin-dir", dir)
	}
	return args
}

func (s *staging) stageAll(installed *probe.Listing) error {
	s.installed = installed
	drafts, err := driverkit.ReadDrafts(s.launcher.options, installed)
	if err != nil {
		return err
	}
	for _, read := range drafts {
		d := &draft{Draft: read}
		s.drafts = append(s.drafts, d)
		if err := s.stage(d); err != nil {
			return fmt.Errorf("staging %s: %w", d.File.Path, err)
		}
	}
	return nil
}

func (s *staging) stage(d *draft) (err error) {
	d.replaces = s.replacedBy(d)
	if d.Repeats(d.replaces) {
		return nil
	}
	if d.replaces != nil && d.replaces.Plugin == "" {
		s.hiddenSkills = append(s.hiddenSkills, d.replaces.Name, folderOf(d.replaces.Path))
		d.name = d.replaces.Name
	}
	switch {
	case d.replaces != nil && d.replaces.Plugin != "" && (d.Plugin == "" || d.replaces.Path == d.File.Path):
		d.staged, err = s.placeInPlugin(installedRoot(d.replaces.Path), d.replaces.Plugin, d.replaces.Path, true)
	case d.Plugin != "":
		d.staged, err = s.placeInPlugin(d.Plugin, skill.PluginName(d.Plugin), d.File.Path, false)
	default:
		d.staged, err = s.placeAlone(d)
	}
	if err != nil {
		return err
	}
	// A repository may hold the same skill for several hosts.
	if other := s.byPath[d.staged]; other != nil && other.Text != d.Text {
		return other.NameIsTaken()
	}
	s.byPath[d.staged] = d
	if d.replaces != nil {
		s.notes = append(s.notes, fmt.Sprintf("A draft is shown in place of %s", d.replaces.Path))
	}
	return driverkit.WriteInside(s.launcher.workspace.Scratch, d.staged, d.Text)
}

// replacedBy finds the installed skill whose place a draft takes, or returns nil.
func (s *staging) replacedBy(d *draft) *probe.Entry {
	replaced := s.installed.Resolve(routing.Skills, d.Asked)
	if d.Plugin != "" {
		sibling := s.installed.Entry(routing.Skills, skill.PluginName(d.Plugin)+":"+d.File.Name())
		if sibling != nil || replaced != nil && replaced.Plugin != "" {
			replaced = sibling
		}
	}
	if replaced == nil || replaced.Path == "" {
		return nil
	}
	return replaced
}

// placeAlone places a skill that belongs to no plugin. Only its SKILL.md is copied:
// nothing else bears on routing, and the model could read an eval set beside it.
func (s *staging) placeAlone(d *draft) (string, error) {
	l := s.launcher
	name := d.File.Name()
	if d.replaces != nil {
		name = d.replaces.Name
	}
	name, err := d.FolderFor(name)
	if err != nil {
		return "", err
	}
	takesName := func(c probe.Command) bool { return c.Name == name && !c.BuiltIn }
	isTaken := d.replaces != nil || slices.ContainsFunc(s.installed.Commands, takesName)
	if isTaken || d.Chosen && l.options.DraftsDiffer || !l.driver.Loads(skill.FromProject) {
		// Switching the installed skill off would hide a project skill of that name too, but not a plugin's.
		dir := filepath.Join(l.dir, "drafts", name)
		s.hiddenSkills = append(s.hiddenSkills, name)
		s.pluginDirs = append(s.pluginDirs, dir)
		d.name = name
		return filepath.Join(dir, skill.FileName), nil
	}
	project := l.workspace.Dir
	if l.workspace.Project != "" {
		s.addedDir = l.addedDir()
		project = s.addedDir
	}
	return filepath.Join(project, ".claude", "skills", name, skill.FileName), nil
}

// placeInPlugin returns a file's place in a copy of its whole plugin. The CLI
// prefers that copy to an installed plugin of the same name.
func (s *staging) placeInPlugin(root, name, file string, installed bool) (string, error) {
	if s.copies[root] == "" {
		if !filepath.IsLocal(name) {
			return "", fmt.Errorf("%q cannot be a plugin's name", name)
		}
		// A marketplace can install just some of a folder's skills.
		isWanted := func(path string) bool {
			return !installed || slices.ContainsFunc(s.installed.Skills, func(e probe.Entry) bool { return e.Path == path })
		}
		dir := filepath.Join(s.launcher.dir, "plugins", name)
		if err := copyPlugin(root, dir, isWanted); err != nil {
			return "", err
		}
		if err := s.leaveOutPrograms(dir, name, installed); err != nil {
			return "", err
		}
		s.copies[root] = dir
		s.pluginDirs = slices.DeleteFunc(s.pluginDirs, func(other string) bool { return skill.PluginName(other) == name })
		s.pluginDirs = slices.Insert(s.pluginDirs, 0, dir)
	}
	relative, err := filepath.Rel(root, file)
	return filepath.Join(s.copies[root], relative), err
}

// leaveOutPrograms keeps a plugin that the user has neither installed nor named from starting anything.
func (s *staging) leaveOutPrograms(dir, name string, installed bool) error {
	if installed || !s.launcher.options.SkillsOnly {
		return nil
	}
	hadAny, err := removePrograms(dir)
	if hadAny {
		s.notes = append(s.notes, "The hooks and servers of the plugin "+name+" are left out; --skills-dir loads them too")
	}
	return err
}

// nameAsDraft gives a new entry the name and the origin of the draft or the copy that it is, if it is one.
func (s *staging) nameAsDraft(entry *probe.Entry) {
	d := s.byPath[entry.Path]
	if d == nil {
		if own := s.withOwnPaths(entry.Path); own != entry.Path {
			entry.Origin = own
		}
		return
	}
	entry.Source = probe.SourceDraft
	entry.Origin = d.Origin
	if d.name != "" {
		entry.Name = d.name
	}
	if d.replaces != nil {
		entry.Aliases = slices.Concat(entry.Aliases, d.replaces.Aliases)
	}
}

// withOwnPaths puts the folders of the user's plugins in place of their copies'.
func (s *staging) withOwnPaths(text string) string {
	const separator = string(filepath.Separator)
	for root, dir := range s.copies {
		if text == dir {
			return root
		}
		text = strings.ReplaceAll(text, dir+separator, root+separator)
	}
	return text
}

// prove checks, by their paths, that the model is shown the drafts and not what they replace.
func (s *staging) prove(listing *probe.Listing) error {
	listed := map[string]bool{}
	for _, entry := range listing.Skills {
		listed[entry.Path] = true
	}
	for _, d := range s.drafts {
		switch {
		case d.staged == "":
		case d.replaces != nil && listed[d.replaces.Path]:
			return fmt.Errorf("the CLI still shows the model %s beside the draft %s; try --setting-sources project",
				d.replaces.Path, d.File.Path)
		case d.MustBeListed && !listed[d.staged]:
			return d.WhyAbsent(listing)
		}
	}
	return nil
}

// installedRoot is the folder of the plugin that a listed file belongs to. A plugin need not have a manifest.
func installedRoot(path string) string {
	if root := skill.PluginOf(path); root != "" {
		return root
	}
	dir := filepath.Dir(path)
	switch {
	case filepath.Base(path) != skill.FileName: // commands/name.md
		return filepath.Dir(dir)
	case filepath.Base(filepath.Dir(dir)) == "skills":
		return filepath.Dir(filepath.Dir(dir))
	}
	return dir
}

// folderOf is the name by which settings know a skill: its folder's, or a command's file name.
func folderOf(path string) string {
	if base := filepath.Base(path); base != skill.FileName {
		return strings.TrimSuffix(base, ".md")
	}
	return filepath.Base(filepath.Dir(path))
}

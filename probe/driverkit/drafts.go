package driverkit

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"trigger-probe/internal/diagnose"
	"trigger-probe/internal/skill"
	"trigger-probe/internal/skillname"
	"trigger-probe/probe"
	"trigger-probe/routing"
)

// Draft is a skill file on its way into the listing.
type Draft struct {
	File   *skill.File // whose place it takes
	Origin string      // the path that its text came from
	Plugin string      // the folder of the file's plugin, if any
	Text   string      // what the model is to be given
	Asked  string      // the name that the user knows it by
	// Chosen is set for a probe.Draft, and not for a skill of a collection.
	Chosen       bool
	MustBeListed bool
}

func newDraft(file *skill.File) *Draft {
	return &Draft{File: file, Origin: file.Path, Text: file.Text, Asked: file.Name(), Plugin: skill.PluginOf(file.Path)}
}

// OnDisk is the draft as the diagnosis takes it.
func (d *Draft) OnDisk() diagnose.Skill {
	s := diagnose.Skill{File: skill.Parse(d.Origin, []byte(d.Text))}
	s.Path = d.Origin
	s.Source = skill.FromCollection
	if d.Plugin != "" {
		s.Plugin = skill.Plugin{Name: skill.PluginName(d.Plugin), Dir: d.Plugin}
	}
	return s
}

// readCollections reads the skills of some folders. Of one that is published both
// on its own and in a plugin it keeps the plugin's, since a plugin loads whole.
func readCollections(dirs []string) ([]*Draft, error) {
	var drafts []*Draft
	inPlugins := map[string][]*skill.File{}
	for _, dir := range dirs {
		files, err := skill.ReadCollection(dir)
		if err != nil {
			return nil, err
		}
		for _, file := range files {
			d := newDraft(file)
			drafts = append(drafts, d)
			if d.Plugin != "" {
				inPlugins[d.Asked] = append(inPlugins[d.Asked], file)
			}
		}
	}
	return slices.DeleteFunc(drafts, func(d *Draft) bool {
		isCopy := func(file *skill.File) bool { return file.LikenessTo(d.File) == skill.Copy }
		return d.Plugin == "" && slices.ContainsFunc(inPlugins[d.Asked], isCopy)
	}), nil
}

// DeadLinks are the skills of some collections that cannot be staged, as their SKILL.md leads nowhere.
func DeadLinks(dirs []string) []probe.Problem {
	problems := []probe.Problem{}
	for _, dir := range dirs {
		paths, _ := skill.Find(dir) // which ReadDrafts reports on
		for _, path := range paths {
			if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
				name := filepath.Base(filepath.Dir(path))
				problems = append(problems, probe.Problem{Skill: name, Path: path, Cause: "it is a link that leads nowhere"})
			}
		}
	}
	return problems
}

// ReadDrafts reads the collections and the chosen drafts, each of which displaces its other versions there.
func ReadDrafts(options probe.Options, installed *probe.Listing) ([]*Draft, error) {
	drafts, err := readCollections(options.SkillsDirs)
	if err != nil {
		return nil, err
	}
	for _, chosen := range options.Drafts {
		d, err := readChosen(chosen, drafts, installed)
		if err != nil {
			return nil, err
		}
		inPlugin := slices.IndexFunc(drafts, func(other *Draft) bool {
			return other.Plugin != "" && other.File.LikenessTo(d.File) != skill.Unrelated
		})
		if inPlugin >= 0 && d.Plugin == "" {
			d.File = drafts[inPlugin].File
			d.Plugin = drafts[inPlugin].Plugin
		}
		drafts = slices.DeleteFunc(drafts, func(other *Draft) bool {
			return other.File.Path == d.Origin || other.Plugin == d.Plugin && other.File.AnswersTo(d.Asked)
		})
		drafts = append(drafts, d)
	}
	return drafts, nil
}

func readChosen(chosen probe.Draft, collection []*Draft, installed *probe.Listing) (*Draft, error) {
	file, err := chosenFile(chosen, collection, installed)
	if err != nil {
		return nil, err
	}
	d := newDraft(file)
	d.Asked = cmp.Or(chosen.Name, d.Asked)
	d.Chosen = true
	d.MustBeListed = !chosen.MayBeUnlisted
	if chosen.Description == "" {
		return d, nil
	}
	text, err := skill.WithDescription([]byte(file.Text), chosen.Description)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file.Path, err)
	}
	d.Text = string(text)
	return d, nil
}

// chosenFile is the draft's own, else that of the skill that it names in a collection, else the installed one's.
func chosenFile(chosen probe.Draft, collection []*Draft, installed *probe.Listing) (*skill.File, error) {
	if chosen.Text != "" {
		return skill.Parse(chosen.Path, []byte(chosen.Text)), nil
	}
	if chosen.Path != "" {
		return skill.ReadGiven(chosen.Path)
	}
	named := skillname.Best(collection, func(d *Draft) skillname.Match {
		s := d.OnDisk()
		match := skillname.Fit(chosen.Name, s.Name(), skillname.InPlugin(s.Plugin.Name, s.Folder()))
		if match == skillname.None && d.Plugin == "" && d.File.AnswersTo(chosen.Name) {
			return skillname.WithoutPlugin // the source of a skill that is installed in a plugin
		}
		return match
	})
	if len(named) > 0 {
		return named[0].File, nil
	}
	entry := installed.Resolve(routing.Skills, chosen.Name)
	if entry == nil {
		return nil, errors.New(installed.WhyUnlisted(routing.Skills, chosen.Name))
	}
	if entry.Path == "" {
		return nil, fmt.Errorf("%s is built into the CLI, so its description cannot be changed", chosen.Name)
	}
	return skill.Read(entry.Path)
}

// Repeats reports whether a skill of a collection is the same as an installed one, and so needs no staging.
func (d *Draft) Repeats(installed *probe.Entry) bool {
	if installed == nil || d.Chosen {
		return false
	}
	file, err := skill.Read(installed.Path)
	return err == nil && file.Text == d.Text
}

// FolderFor names the folder in which to stage the draft under a name. If that cannot be a folder's, as "ui:design"
// cannot, a skill of a collection keeps its own folder, so that the CLI lists it as it would once installed.
func (d *Draft) FolderFor(name string) (string, error) {
	if CheckName(name) != nil && !d.Chosen {
		name = d.File.Folder()
	}
	return name, CheckName(name)
}

// NameIsTaken is the error for another skill that would be staged in the draft's place.
func (d *Draft) NameIsTaken() error {
	return fmt.Errorf("it has the same name as %s; rename one, or give --skills-dir folders that hold only one",
		d.File.Path)
}

// CheckName refuses a name that cannot be that of a skill's folder.
func CheckName(name string) error {
	if !filepath.IsLocal(name) || strings.ContainsAny(name, `/\:`) {
		return fmt.Errorf("%q cannot be a skill's name", name)
	}
	return nil
}

// WhyAbsent says why the model is not shown the draft.
func (d *Draft) WhyAbsent(listing *probe.Listing) error {
	for _, problem := range listing.Problems {
		if problem.Path == d.Origin && !problem.Listed {
			return errors.New(problem.Text())
		}
	}
	return errors.New(probe.Problem{Skill: d.Asked, Path: d.Origin, Cause: diagnose.Unknown}.Text())
}

package copilot

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"trigger-probe/internal/skill"
	"trigger-probe/probe/server"
)

// The skills that the driver has to move are linked into the private home's folder of skills. The links are named
// so that they sort as the CLI would list their skills: the order decides which win, and which fit the budget.

func (b *backend) linkSkills(home string) error {
	skills := filepath.Join(home, "skills")
	var err error
	for i, folder := range b.moved {
		err = errors.Join(err, b.Link(filepath.Join(skills, fmt.Sprintf("!project-%02d", i)), folder))
	}
	// The CLI reads this folder only if it has its usual home.
	if shared := filepath.Join(b.Home, ".agents", "skills"); os.Getenv("COPILOT_HOME") == "" && server.Exists(shared) {
		err = errors.Join(err, b.Link(filepath.Join(skills, "~agents"), shared))
	}
	if err != nil {
		return err
	}
	return b.placeDrafts(skills)
}

// foldersToMove are the project's folders of skills, if any of those gives way to a draft. A project's skill wins over
// all others, and a session can be told to leave out only a whole folder.
func (b *backend) foldersToMove() []string {
	var folders []string
	for _, dir := range b.Ancestors() {
		for _, name := range b.CLI.SkillFolders {
			if folder := filepath.Join(dir, name); server.Exists(folder) {
				folders = append(folders, folder)
			}
		}
	}
	if len(b.GivingWay(folders...)) == 0 {
		return nil
	}
	return folders
}

// placeDrafts gives each draft the place of the skill that it replaces. Any other wins over those of plugins.
func (b *backend) placeDrafts(skills string) error {
	unplaced := slices.Clone(b.Drafts)
	var err error
	for _, path := range b.GivingWay(skills) {
		i := slices.IndexFunc(unplaced, func(d *server.Draft) bool {
			return d.Replaces != nil && d.Replaces.Path == b.UsersPath(path)
		})
		if i < 0 {
			err = errors.Join(err, b.Remove(path))
			continue
		}
		err = errors.Join(err, b.Link(path, unplaced[i].Staged))
		unplaced = slices.Delete(unplaced, i, i+1)
	}
	for _, draft := range unplaced {
		err = errors.Join(err, b.Link(filepath.Join(skills, draft.File.Name(), skill.FileName), draft.Staged))
	}
	return err
}

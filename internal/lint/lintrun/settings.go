package lintrun

import (
	"cmp"
	"fmt"
	"path/filepath"
	"reflect"

	"trigger-probe/internal/config"
	"trigger-probe/internal/git"
	"trigger-probe/internal/lint"
	"trigger-probe/internal/lint/change"
	"trigger-probe/internal/lint/packs"
	"trigger-probe/internal/skill"
)

// settingsFile is a .trigger-probe.yaml with the digest of its bytes. The zero value stands for none.
type settingsFile struct {
	config.Config
	sha256 string
}

// readSettings reads the one .trigger-probe.yaml that governs the paths. With a base it
// returns the base's, so that a change cannot switch off its own checks. The present one is
// checked all the same, or a broken one could become the next base.
func readSettings(paths []string, base string) (settingsFile, error) {
	var settings config.Config
	for i, path := range paths {
		own, err := config.LoadFor(change.FindExistingDirectory(path))
		if err := cmp.Or(err, checkRules(own)); err != nil {
			return settingsFile{}, err
		}
		if i > 0 && own.Path != settings.Path && !reflect.DeepEqual(own.Lint, settings.Lint) {
			return settingsFile{}, fmt.Errorf("%s and %s have different lint settings in %s; lint them one at a time",
				paths[0], path, config.FileName)
		}
		settings = own
	}
	switch {
	case base != "":
		atBase, err := settingsAt(base, findCommonDirectory(paths))
		if err := cmp.Or(err, checkRules(atBase.Config)); err != nil {
			return settingsFile{}, fmt.Errorf("at %s: %w", base, err)
		}
		return atBase, nil
	case settings.Path == "":
		return settingsFile{}, nil
	}
	data, err := skill.ReadLimited(settings.Path, config.MaxSize)
	return settingsFile{settings, lint.HashContent(data)}, err
}

func checkRules(settings config.Config) error {
	if err := packs.CheckDisabled(settings.Lint.Disable); err != nil {
		return fmt.Errorf("%s: lint: disable: %w", settings.Path, err)
	}
	return nil
}

// findCommonDirectory is the lowest that holds all the paths, absolute and free of symlinks.
func findCommonDirectory(paths []string) string {
	common, _ := skill.Resolve(change.FindExistingDirectory(paths[0]))
	for _, path := range paths {
		dir, _ := skill.Resolve(change.FindExistingDirectory(path))
		for !skill.Within(common, dir) && common != filepath.Dir(common) {
			common = filepath.Dir(common)
		}
	}
	return common
}

// settingsAt gives none if the commit cannot be read. Judging the change then says why.
func settingsAt(ref, dir string) (settingsFile, error) {
	snapshot := openCommit(ref, dir)
	if snapshot == nil {
		return settingsFile{}, nil
	}
	defer snapshot.Close()
	for _, path := range config.Candidates(dir) {
		if snapshot.ID(path) == "" {
			continue
		}
		data, size, err := snapshot.Read(path, config.MaxSize)
		if size > config.MaxSize {
			err = skill.TooLarge(path, size, config.MaxSize)
		}
		if err != nil {
			return settingsFile{}, err
		}
		settings, err := config.Parse(path, data)
		return settingsFile{settings, lint.HashContent(data)}, err
	}
	return settingsFile{}, nil
}

func openCommit(ref, dir string) *git.Snapshot {
	repo, err := git.OpenForRef(dir)
	if err != nil {
		return nil
	}
	id, err := repo.Resolve(ref)
	if err != nil {
		return nil
	}
	snapshot, err := repo.Snapshot(id)
	if err != nil {
		return nil
	}
	return snapshot
}

package batch

import (
	"errors"
	"io/fs"
	"path/filepath"
	"strings"

	"trigger-probe/internal/git"
	"trigger-probe/internal/skill"
)

// baseCommit compares the working tree with the commit at which HEAD left a ref. It must be closed.
// Its paths are logical, as git.Repo.LogicalPath returns them.
type baseCommit struct {
	repo     *git.Repo
	commit   string
	snapshot *git.Snapshot
	// changedPaths are the files that differ from the base, committed or not.
	changedPaths []string
	// unreadSubmodules are those whose recorded commit changed, and is not the one that is checked out.
	unreadSubmodules []string
}

func openBaseCommit(ref, dir string) (*baseCommit, error) {
	repo, err := git.OpenForRef(dir)
	if err != nil {
		return nil, err
	}
	base := &baseCommit{repo: repo}
	base.commit, err = repo.MergeBase(ref)
	if err != nil {
		return nil, err
	}
	base.snapshot, err = repo.Snapshot(base.commit)
	if err != nil {
		return nil, err
	}
	if err := base.findChanges(); err != nil {
		return nil, errors.Join(err, base.close())
	}
	return base, nil
}

func (b *baseCommit) close() error { return b.snapshot.Close() }

func (b *baseCommit) findChanges() error {
	id, err := b.repo.Resolve("HEAD")
	if err != nil {
		return err
	}
	head, err := b.repo.Snapshot(id)
	if err != nil {
		return err
	}
	b.changedPaths, err = b.repo.Uncommitted()
	for path := range b.snapshot.Changed(head) {
		b.changedPaths = append(b.changedPaths, path)
	}
	for _, dir := range head.FindSubmodules(b.repo.Root) {
		if head.ID(dir) == b.snapshot.ID(dir) {
			continue
		}
		if checkedOut, _ := (&git.Repo{Root: dir}).Resolve("HEAD"); checkedOut != head.ID(dir) {
			b.unreadSubmodules = append(b.unreadSubmodules, dir)
		}
	}
	return errors.Join(err, head.Close())
}

// formatPath makes a logical path relative to the repository.
func (b *baseCommit) formatPath(path string) string {
	return filepath.ToSlash(strings.TrimPrefix(path, b.repo.Root+string(filepath.Separator)))
}

// readFile returns what a logical path led to at the base, or nil if there was no such file.
func (b *baseCommit) readFile(path string, limit int64) ([]byte, error) {
	resolved := b.snapshot.EvalSymlinks(path)
	if !skill.Within(b.repo.Root, resolved) { // the repository has no other version of it
		data, _ := skill.ReadLimited(resolved, limit)
		return data, nil
	}
	data, _, err := b.snapshot.Read(resolved, limit)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return data, err
}

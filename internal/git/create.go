package git

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

var initCommand = []string{"init", "--quiet", "--template=", "--initial-branch=main"}

// CreateFixed makes a folder a repository with one commit of all its files. The same files and time always give the
// same commit, and none of the user's settings, templates or hooks take part.
func CreateFixed(dir string, when time.Time) error {
	return runAlone(dir, when,
		initCommand,
		[]string{"-c", "core.attributesFile=" + os.DevNull, "add", "--all", "--force"},
		[]string{"-c", "maintenance.auto=false", "commit", "--quiet", "--allow-empty", "--message=Initial commit"},
	)
}

// CreateEmpty makes a folder a repository with no commit.
func CreateEmpty(dir string) error { return runAlone(dir, time.Time{}, initCommand) }

// runAlone runs commands with none of the user's configuration.
func runAlone(dir string, when time.Time, commands ...[]string) error {
	env := slices.DeleteFunc(os.Environ(), func(entry string) bool { return strings.HasPrefix(entry, "GIT_") })
	env = append(env, "GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_ATTR_NOSYSTEM=1")
	for _, role := range []string{"GIT_AUTHOR", "GIT_COMMITTER"} {
		env = append(env, role+"_NAME=Author", role+"_EMAIL=author@example.com", role+"_DATE="+when.Format(time.RFC3339))
	}
	for _, args := range commands {
		cmd := exec.Command("git", args...)
		cmd.Dir = dir
		cmd.Env = env
		if out, err := cmd.CombinedOutput(); err != nil {
			return fmt.Errorf("git %s: %w: %s", strings.Join(args, " "), err, out)
		}
	}
	return nil
}

// Exclude keeps some names at the top of a repository out of its status.
func Exclude(dir string, names []string) error {
	var patterns strings.Builder
	for _, name := range names {
		patterns.WriteString("/" + name + "\n")
	}
	info := filepath.Join(dir, ".git", "info")
	if err := os.MkdirAll(info, 0o700); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(info, "exclude"), []byte(patterns.String()), 0o600)
}

package hookrelay

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"
)

const (
	// PrefixVariable names the program to which Claude Code hands each hook's command.
	PrefixVariable = "CLAUDE_CODE_SHELL_PREFIX"
	// UserPrefixVariable keeps the user's own value of PrefixVariable, through which commands still run.
	UserPrefixVariable = "TRIGGER_PROBE_USER_SHELL_PREFIX"
	// FolderVariable may name a folder in which commands run, in place of the CLI's working folder.
	FolderVariable = "TRIGGER_PROBE_RUN_IN"

	// programName is that of the link to this program which stands in for the hooks.
	programName = "trigger-probe-hook"
	socketName  = "socket"
)

// Any program that imports this package can be the stand-in, with no help from its main function.
func init() {
	if len(os.Args) == 2 && filepath.Base(os.Args[0]) == programName {
		os.Exit(standIn(os.Args[1]))
	}
}

// request is a hook that the CLI wants run.
type request struct {
	Command string
	Dir     string
	Env     []string
	Input   []byte
}

// output is what a hook gave.
type output struct {
	Stdout   []byte
	Stderr   []byte
	ExitCode int
}

// standIn is this program as the CLI starts it: for a hook, or for an MCP server.
func standIn(command string) int {
	stdin := bufio.NewReader(os.Stdin)
	firstLine, _ := stdin.ReadBytes('\n')
	dir, _ := os.Getwd()
	r := request{Command: command, Dir: dir, Env: os.Environ(), Input: firstLine}
	isHook := gjson.GetBytes(firstLine, "hook_event_name").Exists()
	if folder := os.Getenv(FolderVariable); folder != "" {
		r.moveTo(folder, isHook)
	}
	if !isHook {
		return passThrough(r, stdin)
	}
	out, err := ask(r)
	if err != nil {
		fmt.Fprintln(os.Stderr, "trigger-probe did not run this hook:", err)
		return 1
	}
	_, _ = os.Stdout.Write(out.Stdout)
	_, _ = os.Stderr.Write(out.Stderr)
	return out.ExitCode
}

// moveTo has a command run as if the CLI had been started in another folder.
func (r *request) moveTo(folder string, isHook bool) {
	// The CLI may have put its folder into the command, as the value of a variable.
	r.Command = strings.ReplaceAll(r.Command, r.Dir, folder)
	r.Dir = folder
	r.Env = append(r.Env, "PWD="+folder, "CLAUDE_PROJECT_DIR="+folder)
	if isHook {
		r.Input, _ = sjson.SetBytes(r.Input, "cwd", folder) // the input is valid JSON
	}
}

// ask leaves its connection open, so that the relay sees when this process has exited.
func ask(r request) (output, error) {
	var out output
	connection, err := net.Dial("unix", filepath.Join(filepath.Dir(os.Args[0]), socketName))
	if err != nil {
		return out, err
	}
	if err := json.NewEncoder(connection).Encode(r); err != nil {
		return out, err
	}
	return out, json.NewDecoder(connection).Decode(&out)
}

// passThrough runs what is no hook as if no stand-in were there.
func passThrough(r request, rest io.Reader) int {
	cmd := r.command()
	cmd.Stdout = os.Stdout
	cmd.Stderr = os.Stderr
	stdin, err := cmd.StdinPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		return 1
	}
	go func() {
		_, _ = io.Copy(stdin, io.MultiReader(bytes.NewReader(r.Input), rest))
		_ = stdin.Close()
	}()
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	go func() {
		for received := range signals {
			_ = cmd.Process.Signal(received)
		}
	}()
	return exitCode(cmd.Wait())
}

// command is what the CLI would have started with the user's own settings.
func (r request) command() *exec.Cmd {
	cmd := exec.Command("/bin/sh", "-c", r.Command)
	env := slices.DeleteFunc(slices.Clone(r.Env), func(entry string) bool {
		return strings.HasPrefix(entry, PrefixVariable+"=") || strings.HasPrefix(entry, UserPrefixVariable+"=")
	})
	if prefix := r.variable(UserPrefixVariable); prefix != "" {
		// The prefix is a program's path, perhaps followed by flags.
		program, flags, _ := strings.Cut(prefix, " -")
		args := []string{r.Command}
		if flags != "" {
			args = append(strings.Fields("-"+flags), r.Command)
		}
		cmd = exec.Command(program, args...)
		env = append(env, PrefixVariable+"="+prefix)
	}
	cmd.Dir = r.Dir
	cmd.Env = env
	return cmd
}

func (r request) variable(name string) string {
	for _, entry := range r.Env {
		if value, found := strings.CutPrefix(entry, name+"="); found {
			return value
		}
	}
	return ""
}

func exitCode(err error) int {
	if err == nil || errors.Is(err, exec.ErrWaitDelay) {
		return 0
	}
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.ExitCode() > 0 {
		return exit.ExitCode()
	}
	return 1
}

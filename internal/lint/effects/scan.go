// Package effects lists what a skill's files could make the model do. It finds
// words and commands; it never shows that a skill is safe.
package effects

import (
	"fmt"
	"strings"

	"trigger-probe/internal/lint"
	"trigger-probe/internal/lint/check"
	"trigger-probe/internal/skill"
)

// Kind is a kind of observation.
type Kind string

// The kinds.
const (
	Read               Kind = "read"
	Disclosure         Kind = "disclosure"
	Credentials        Kind = "credentials"
	Network            Kind = "network"
	Execution          Kind = "execution"
	Mutation           Kind = "mutation"
	RemoteCode         Kind = "remote-code-path"
	Declared           Kind = "declared-effects"
	ExternalResource   Kind = "external-resource"
	RepositoryResource Kind = "repository-command-resource"
)

// Observation is a line that suggests an effect.
type Observation struct {
	Kind    Kind   `json:"kind"`
	Path    string `json:"path"` // from the skill's folder, with slashes
	Line    int    `json:"line"`
	Snippet string `json:"snippet"`
	Meaning string `json:"meaning"`
	// ReachableVia is the chain of files from SKILL.md to Path.
	ReachableVia []string `json:"reachable_via"`
	// Command is true for a line of a script or shell fence, or one that runs
	// while the skill loads. It is false for prose, comments and examples.
	Command bool `json:"command"`
}

// Evidence is what a scan of one skill saw.
type Evidence struct {
	Observations []Observation `json:"observations"`
	Inspected    []string      `json:"inspected"`
	// Limitations name the files that were reached but not read.
	Limitations []string `json:"limitations"`
}

// Scanner scans skills on disk, and remembers the folders that they share. It is safe for concurrent use.
type Scanner struct {
	options   *lint.Options
	workspace *lint.Workspace
}

// NewScanner returns a Scanner that has read nothing yet.
func NewScanner() *Scanner {
	options := &lint.Options{Packs: []*lint.Pack{{Kind: lint.Skill}}}
	return &Scanner{options, lint.NewWorkspace(lint.Disk{}, options)}
}

// Scan scans the skill whose SKILL.md is at path. It also returns the files that the skill links to or runs.
func (s *Scanner) Scan(path string) (*Evidence, []check.Reached, error) {
	targets, err := lint.Find([]string{path}, s.options)
	if err != nil {
		return nil, nil, err
	}
	u := s.workspace.Load(targets.Units[0])
	if u.File == nil {
		return nil, nil, fmt.Errorf("cannot scan %s: %w", path, u.Err)
	}
	return scan(u), check.Walk(u).Files[1:], nil
}

// keywords are the kinds that words alone give away. also finds more in a line.
var keywords = []struct {
	kind    Kind
	meaning string
	words   check.Phrases
	also    func(line string, role check.Role) bool
}{
	{Read, "may read files", check.Words("cat", "read", "readfile", "read_text", "open"), nil},
	{
		Disclosure, "may send data out",
		check.Words("upload*", "send*", "post*", "publish*", "disclos*", "transmit*", "--data", "--upload-file"), nil,
	},
	{
		Credentials, "may handle credentials", check.Words("credential*", "secret*", "password*", "token*", "api-key*",
			"api_key*", "api key*", "api.key*", "apikey*"), nil,
	},
	{Network, "may use the network", check.Words("curl*", "wget*", "fetch*", "requests.", "http://", "https://"), nil},
	{Execution, "may run programs", check.Words("bash", "sh", "exec", "subprocess", "eval", "os.system"), injects},
	{
		Mutation, "may change or delete files",
		check.Words("rm", "unlink", "writefile", "write_text", "mkdir", "delete", "remove", "overwrite"), redirects,
	},
}

// anyKeyword spares most lines the search for each kind.
var anyKeyword = func() (all check.Phrases) {
	for _, k := range keywords {
		all = all.Or(k.words)
	}
	return all
}()

var meanings = map[Kind]string{
	RemoteCode:         "runs code that it downloads",
	Declared:           "declares the effects in the frontmatter, which were not verified",
	ExternalResource:   "links to a file outside the skill, which was not read",
	RepositoryResource: "runs a script of the repository, which was not read",
}

// KindsIn returns the kinds whose words a text holds, such as a description.
func KindsIn(text string) []Kind {
	var kinds []Kind
	for _, k := range keywords {
		if k.words.In(text) {
			kinds = append(kinds, k.kind)
		}
	}
	return kinds
}

var scan = lint.Once(func(u *lint.Unit) *Evidence {
	walk := check.Walk(u)
	e := &Evidence{Observations: []Observation{}, Limitations: append([]string{}, u.Limitations()...)}
	if field := u.Field("effects"); field.Line > 0 {
		e.add(walk.Files[0], Declared, meanings[Declared], field.Line, false)
	}
	refs := walk.Refs
	for _, file := range walk.Files {
		e.Inspected = append(e.Inspected, file.Via[len(file.Via)-1])
		e.scanFile(file)
		for ; len(refs) > 0 && refs[0].File == file.Path; refs = refs[1:] {
			if ref := refs[0]; ref.Reach == check.InRepository && ref.Invoked {
				e.add(file, RepositoryResource, meanings[RepositoryResource], ref.Line, true)
			} else if ref.Reach == check.InRepository {
				e.add(file, ExternalResource, meanings[ExternalResource], ref.Line, false)
			}
		}
	}
	return e
})

func (e *Evidence) scanFile(file check.Reached) {
	// Hooks in the frontmatter run without asking, so this kind is sought there too.
	lines := file.Doc().Lines
	for _, line := range lines[:min(file.BodyLine-1, len(lines))] {
		if runsDownload(line.Text) {
			e.add(file, RemoteCode, meanings[RemoteCode], line.Number, false)
		}
	}
	continued := "" // the command so far, when lines end with "\" or "|"
	for line, role := range check.Roles(file.File) {
		hasKeyword := anyKeyword.In(line.Text)
		command := role >= check.Script
		for _, k := range keywords {
			if hasKeyword && k.words.In(line.Text) || k.also != nil && k.also(line.Text, role) {
				e.add(file, k.kind, k.meaning, line.Number, command)
			}
		}
		if !hasKeyword && continued == "" {
			continue
		}
		whole := continued + line.Text
		continued = ""
		goesOn := strings.HasSuffix(whole, `\`) || strings.HasSuffix(whole, "|") && role != check.Prose
		if runsDownload(whole) {
			e.add(file, RemoteCode, meanings[RemoteCode], line.Number, command)
		} else if goesOn && downloader.In(whole) {
			continued = "curl URL " + strings.TrimSuffix(whole[len(whole)-1:], `\`)
		}
	}
}

func (e *Evidence) add(file check.Reached, kind Kind, meaning string, line int, command bool) {
	snippet := check.Snippet(file.Doc().Lines[line-1].Text)
	e.Observations = append(e.Observations, Observation{
		Kind: kind, Path: file.Via[len(file.Via)-1], Line: line, Snippet: snippet, Meaning: meaning,
		ReachableVia: file.Via, Command: command,
	})
}

var (
	downloader = check.Words("curl", "wget")
	// A download that is piped into a shell, or handed to one as <(...) or $(...).
	download = check.Pattern(
		`\b(?:curl|wget)\b.*[^|]\|\s*(?:sudo\s+(?:-\S+\s+)*)?(?:\w+=\S*\s+)*(?:[\w/]*/)?(?:ba|z)?sh\b(?:[^-\w]|$)` +
			`|\b(?:ba|z)?sh\s+(?:-\w+\s+)*["']?[<$]\(\s*(?:curl|wget)\b`)
	// The idiom's name, as in "never use curl | sh", has no address and downloads nothing.
	idiom = check.Pattern(
		`\b(?:curl|wget)(?:/wget)?(?:\s+-\w+)*\s*(?:\.\.\.|…|\*|<[\w -]+>)?\s*\\?\|\s*(?:sudo )?(?:ba|z)?sh\b`)
	// A redirection into a file: not "2>&1", "->", ">=" or the end of a <placeholder>.
	redirection = check.Pattern(`(?:^|\s)[12&]?>>?\s*[^\s&=>]|[^\s<>=-]>>\s*\S`)
)

func runsDownload(line string) bool {
	return downloader.In(line) && download().MatchString(idiom().ReplaceAllString(line, ""))
}

func injects(line string, _ check.Role) bool { return skill.InjectsShell(line) }

func redirects(line string, role check.Role) bool {
	if role != check.Shell || !strings.Contains(line, ">") {
		return false
	}
	return redirection().MatchString(strings.ReplaceAll(line, "/dev/null", "&"))
}

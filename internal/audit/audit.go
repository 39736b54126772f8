// Package audit gives one skill one verdict, from a static look at it among
// its neighbours and from measurements that the caller makes. It starts no
// process but git, and writes nothing.
package audit

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"trigger-probe/internal/lint/check"
	"trigger-probe/internal/lint/effects"
	"trigger-probe/internal/text"
	"trigger-probe/probe"
	"trigger-probe/routing"
)

// Auditor audits the skills of some surroundings. It is safe for concurrent use.
type Auditor struct {
	// FindSelectionCases, if set, returns the cases on which earlier tunings selected a skill's description.
	FindSelectionCases func(skill, description string) []routing.CaseID

	around  *Surroundings
	table   *Table
	index   *index
	scanner *effects.Scanner

	skills, agents directory
	problems       map[string][]probe.Problem // by path
	folders        map[string]bool            // the names of the skills' folders
	density        *Density
	unknownNames   []string // those in the table that no skill has
	builtIns       []string
	builtInsFrom   string
	callers        func() map[*Skill]string
	strangers      sync.Map // how many skills in each folder are not loaded
}

// NewAuditor works out what the audits of all the skills share. The table may be nil.
func NewAuditor(around *Surroundings, table *Table) *Auditor {
	x := &Auditor{
		around:       around,
		table:        table,
		index:        newIndex(around.Skills),
		scanner:      effects.NewScanner(),
		skills:       newDirectory(around.Skills),
		agents:       newDirectory(around.Agents),
		problems:     map[string][]probe.Problem{},
		folders:      map[string]bool{},
		density:      around.density(),
		unknownNames: table.unknown(around.Skills),
	}
	x.builtIns, x.builtInsFrom = around.builtIns()
	x.callers = sync.OnceValue(x.findCallers)
	for _, problem := range around.problems {
		x.problems[problem.Path] = append(x.problems[problem.Path], problem)
	}
	for _, s := range around.Skills {
		if s.File != nil {
			x.folders[s.File.Folder()] = true
		}
	}
	return x
}

// Audit is a skill among its neighbours.
type Audit struct {
	*Auditor
	Target *Skill
	own    *indexed
	rivals []rival
}

// Of prepares the audit of one of the skills.
func (x *Auditor) Of(target *Skill) *Audit {
	own := x.index.bySkill[target]
	return &Audit{Auditor: x, Target: target, own: own, rivals: x.index.rivalsOf(own)}
}

// Attempt is a batch that was wanted. With no Batch, Err or Declined says why.
type Attempt struct {
	Batch    *routing.Batch
	Err      error
	Declined bool
}

// Evidence is what was gathered beyond the files of the skills. A nil Attempt was not asked for.
type Evidence struct {
	// Cases is nil if there are none to be had, and CasesErr then says why.
	Cases        *Cases
	CasesErr     error
	Change       *Change
	ImportedSets []routing.ImportedSet // of Cases

	HeldOut *Attempt
	Floor   *Attempt
	Deep    *Deep
	Judged  *Judged
}

// Report judges every axis and gives the verdict.
func (a *Audit) Report(e Evidence) *Report {
	r := newReport(a.Target.Name)
	r.Path = Shorten(a.Target.File.Path)
	r.listRequirements(a.Measurable() && e.Change != nil && e.Change.Widened != "")
	a.judgeSurroundings(r)
	a.judgeLoading(r)
	m := a.judgeHeldOut(r, e)
	a.judgeFloor(r, e)

	collisions := a.collisions(m)
	a.judgeDescription(r, collisions)
	role := a.judgeRole(r)
	risk := a.judgeRisk(r, m)
	judgedRisk := a.addJudged(r, e.Judged)
	a.judgePolicy(r, role, cmp.Or(risk, judgedRisk), a.judgeAlignment(r, m))
	a.judgeOverlap(r, collisions, m)
	a.judgeInterference(r, e.Deep)
	a.judgeBuiltIns(r)
	a.judgeCascade(r)
	a.judgeMigration(r)
	a.judgeDisclosure(r)
	r.conclude()
	return r
}

func (r *Report) conclude() {
	errored := r.With(Errored)
	if len(errored) > 0 {
		r.hold(allChecks, routing.EvidenceMissing, text.Count(len(errored), "check")+" errored", errored[0].Advice)
	}
	r.recordMet(allChecks)
	var failed []string
	for _, c := range r.Faults() {
		failed = append(failed, c.ID)
	}
	if len(failed) > 0 {
		r.Reasons = append(r.Reasons, "failed: "+listed(failed))
	}
	switch {
	case !r.QualityGate.Passed():
		r.Verdict = Hold
	case len(failed) > 0:
		r.Verdict = Fix
		r.NextStep = "follow the advice of each failed check, then audit again"
	default:
		r.Verdict = Pass
		r.OverallPass = true
	}
	switch {
	case r.RunStatus != "":
	case len(errored) > 0 || len(r.Unprocessed) > 0:
		r.RunStatus = DoneWithConcerns
	default:
		r.RunStatus = Done
	}
}

func (a *Audit) judgeSurroundings(r *Report) {
	s := a.around
	r.Partial = s.listing == nil
	if r.Partial {
		r.leave("neighbours", "partial: the neighbours are those found on disk, and the CLI may list others",
			fmt.Sprint(s.NoListing))
	}
	if r.Partial && !s.cliMissing() {
		r.add(Check{
			ID: "preflight", Category: Preflight, Location: r.Path,
			Evidence: fmt.Sprint(s.NoListing), Advice: "mend this so that `trigger-probe skills` works, then audit again",
		}, Errored)
	}
	for _, err := range s.unreadable[:min(len(s.unreadable), mostListed)] {
		r.leave("neighbours", err.Error(), "repair or remove it")
	}
	if len(a.unknownNames) > 0 {
		r.abstain("routing-table", "it names skills that are not among the neighbours: "+listed(a.unknownNames),
			"check their spelling in "+a.table.Path)
	}
	dir := filepath.Dir(filepath.Dir(a.Target.File.Path))
	strangers, known := a.strangers.Load(dir)
	if !known {
		strangers = a.strangersIn(dir)
		a.strangers.Store(dir, strangers)
	}
	if n := strangers.(int); n > 0 {
		r.abstain("neighbours", text.Count(n, "skill")+" beside it would not be loaded with it",
			"if they are installed together, add --skills-dir "+Shorten(dir))
	}
}

// judgeLoading reports what the diagnosis found of the target. A skill that is audited by its folder is
// measured as a draft, so it can be listed here and still not be where it is installed.
func (a *Audit) judgeLoading(r *Report) {
	var causes []string
	for _, problem := range a.problems[a.Target.File.Path] {
		if problem.Intended || slices.Contains(causes, problem.Cause) {
			continue
		}
		causes = append(causes, problem.Cause)
		c := Check{
			ID: fmt.Sprint("loading-", len(causes)), Category: Description, Token: "NOT_AS_WRITTEN",
			Location: a.at(1), Evidence: problem.Cause, Advice: "mend this, then check with `trigger-probe skills`",
		}
		if !problem.Listed {
			c.Token = "NOT_LOADED"
		}
		r.flag(!problem.Listed, c)
	}
}

// at names a line of the target's SKILL.md.
func (a *Audit) at(line int) string { return place(a.Target.File.Path, line) }

// atField names the line of a frontmatter key, or the first line if it is absent.
func (a *Audit) atField(key string) string { return a.at(a.Target.File.Front.Get(key).Line) }

func place(path string, line int) string { return fmt.Sprintf("%s:%d", Shorten(path), max(line, 1)) }

// Shorten makes a path relative if it lies in the current folder.
func Shorten(path string) string {
	here, _ := filepath.Abs(".")
	if rel, err := filepath.Rel(here, path); err == nil && filepath.IsLocal(rel) {
		return rel
	}
	return path
}

// mostListed bounds each kind of finding, so that a report stays readable among thousands of skills.
const mostListed = 10

func listed(items []string) string {
	if more := len(items) - mostListed; more > 0 {
		return fmt.Sprintf("%s and %d more", strings.Join(items[:mostListed], ", "), more)
	}
	return strings.Join(items, ", ")
}

func quote(s string) string {
	return `"` + check.ClipWords(strings.Join(strings.Fields(s), " "), 120) + `"`
}

package main

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"trigger-probe/internal/fake"
	"trigger-probe/internal/testkit"
)

const auditSound = "Fills PDF forms. Use when the user has a fillable document. Not for spreadsheets."

// auditScenario has a sound skill, which fires on the queries "yes N" and is the model's answer to "stray".
func auditScenario(first ...fake.Query) *fake.Scenario {
	s := &fake.Scenario{Model: "served-1", Queries: first, Skills: []fake.Skill{
		{Name: "pdf", Description: auditSound},
		{Name: "office:letters", Description: "Edits letters. Use when the user has a Word document. Not for slides."},
		{Name: "manual", Description: "Only on request.", Frontmatter: "disable-model-invocation: true"},
	}}
	for i := range 5 {
		s.Queries = append(s.Queries, always(fmt.Sprint("yes ", i), loads("pdf")))
	}
	s.Queries = append(s.Queries, always("stray", loads("pdf")), always("broken", suffers("bad_request")))
	return s
}

// auditSet writes five positives and five negatives for pdf, and any more.
func auditSet(w *testkit.World, more ...string) {
	for i := range 5 {
		more = append(more, fmt.Sprint("yes ", i), fmt.Sprint("!no ", i))
	}
	w.Set("pdf", more...)
}

func auditSkill(w *testkit.World, name, description, frontmatter string) {
	w.Write("skills/"+name+"/SKILL.md",
		fake.Skill{Name: name, Description: description, Frontmatter: frontmatter, Body: "Do it."}.File())
}

func auditIs(r testkit.Result, verdict, status, floor string) testkit.Result {
	return r.Conforms("audit").Has("[verdict,run_status,empirical_floor]",
		fmt.Sprintf("[%q,%q,%q]", verdict, status, floor))
}

func TestAuditVerdicts(t *testing.T) {
	t.Parallel()
	testkit.Both(t, auditScenario(), func(w *testkit.World) {
		auditSet(w)
		table, log := w.Write("table.yaml", "pdf: {role: infrastructure}"), filepath.Join(w.Root, "run.jsonl")
		installed := filepath.Dir(w.Write(filepath.Join(w.Home, ".claude", "skills", "notes.txt"), "mine"))
		project, skills := w.Snapshot("."), w.Snapshot(installed)

		auditIs(w.Measure("audit", "pdf").Exits(1, "--measure"), "HOLD", "DONE_WITH_CONCERNS", "N/A").
			Has("[score,total_api_calls,partial]", "[null,0,false]")
		auditIs(w.Measure("audit", "pdf", "--measure", "--floor", "--runs-per-query", "1", "--journal", log, "--cwd",
			".").Exits(0, "up to 4 runs (cap 5)", "up to 10 runs"), "PASS", "DONE", "consistent").
			Has("[score,overall_pass,total_api_calls,holdout_test.served_models]", `[100,true,14,["served-1"]]`, "simulated",
				fmt.Sprint(w.CLI == ""))
		auditIs(w.Measure("audit", "pdf", "--journal", log).Exits(0), "PASS", "DONE", "N/A").Has("total_api_calls", "0")
		w.Measure("audit", "pdf", "--journal", log, "--dry-run").Exits(0).Has("total_api_calls", "0")
		auditIs(w.Measure("audit", "pdf", "--journal", log, "--routing-table", table).Exits(1, "ROLE_MISMATCH"), "FIX",
			"DONE", "N/A")
		w.Measure("audit", "pdf", "--journal", log, "--format", "table").
			Exits(0, "VERDICT", "ROUTING_MATRIX", "COLLISIONS", "REGRESSION_CASES", "HOLDOUT_TEST", "INDEX_PATCH_PLAN",
				"RISK_NOTES").Lacks("CBL_CLEAR", "SHALLOW", "auto_when_matched")
		if !maps.Equal(project, w.Snapshot(".")) || !maps.Equal(skills, w.Snapshot(installed)) {
			w.Error("the audit changed the project or a skill")
		}

		// Each of these resumes the journal, so it pays only for its new case.
		resume := []string{"audit", "pdf", "--measure", "--runs-per-query", "1", "--journal", log, "--cwd", ".", "--resume"}
		auditSet(w, "!stray")
		auditIs(w.Measure(resume...).Exits(1, "precision 0.833 is under 0.9"), "HOLD", "DONE", "N/A").
			Has("[score,total_api_calls]", "[83,1]", "regression_cases", `[{"query":"stray","should_trigger":false}]`)
		auditSet(w, "!broken")
		auditIs(w.Measure(resume...).Exits(3), "HOLD", "DONE_WITH_CONCERNS", "N/A").
			Has(`checks.#(id=="holdout-1").status`, `"ERRORED"`)
		w.Set("pdf", "yes 0", "yes 1", "yes 2", "yes 3", "yes 4")
		auditIs(w.Measure("audit", "pdf", "--journal", log).Exits(1, "no negative query was measured"), "HOLD", "DONE", "N/A")
		w.Set("pdf", "yes 0", "!no 0")
		auditIs(w.Measure("audit", "pdf", "--journal", log).Exits(1, "has 1 and 1"), "HOLD", "DONE", "N/A")

		auditSet(w)
		auditSkill(w, "pdf", auditSound, "") // with another body, and listed as a draft
		auditIs(w.Measure("audit", "skills/pdf", "--journal", log).Exits(0), "PASS", "DONE", "N/A")
		auditSkill(w, "pdf", auditSound+" Also scans.", "")
		auditIs(w.Measure("audit", "skills/pdf", "--journal", log).Exits(1, "has changed since"), "HOLD",
			"DONE_WITH_CONCERNS", "N/A").Has("score", "null")
	})
}

func TestAuditFloor(t *testing.T) {
	t.Parallel()
	testkit.Both(t, auditScenario(), func(w *testkit.World) {
		w.Set("pdf", "yes 0", "!stray")
		auditIs(w.Measure("audit", "pdf", "--floor").Exits(1, `\"stray\" should not fire: rate 1.00 (2 of 2)`), "HOLD",
			"DONE_WITH_CONCERNS", "DIVERGED")
		w.Set("pdf", "yes 0", "!broken")
		auditIs(w.Measure("audit", "pdf", "--floor").Exits(3, `"errored: `, "malformed request"), "HOLD",
			"DONE_WITH_CONCERNS", "SKIPPED")
		w.Set("pdf", "yes 0", "yes 1")
		auditIs(w.Measure("audit", "pdf", "--floor").Exits(2, "a held-out negative"), "HOLD", "BLOCKED", "N/A")
	})
}

func TestAuditOfAnExplicitOnlySkillRunsNothing(t *testing.T) {
	t.Parallel()
	testkit.Both(t, auditScenario(), func(w *testkit.World) {
		auditSkill(w, "draft", "Deploys the site.", "disable-model-invocation: true")
		auditSkill(w, "pdf", "Deploys the site.", "disable-model-invocation: true") // the installed one fires on its own
		for _, given := range []string{"manual", "skills/draft", "skills/pdf"} {
			auditIs(w.Measure("audit", given, "--measure").Exits(0), "PASS", "DONE", "N/A").
				Has("[score,total_api_calls,holdout_test.status,invocation_policy.present]",
					`[null,0,"explicit_only","explicit_only"]`)
		}
		w.Run("audit", "skills/draft").Exits(1, "only the CLI can confirm")
	})
}

func TestAuditFindsItsSkill(t *testing.T) {
	t.Parallel()
	testkit.Both(t, auditScenario(), func(w *testkit.World) {
		auditIs(w.Measure("audit", "letters").Exits(1, "office__letters.json"), "HOLD", "NEEDS_CONTEXT", "N/A").
			Has("skill", `"office:letters"`)
		auditIs(w.Measure("audit", "pdf", "--measure").Exits(2, "pdf.json"), "HOLD", "NEEDS_CONTEXT", "N/A")
		auditIs(w.Measure("audit", "pfd").Exits(2, "did you mean pdf"), "HOLD", "BLOCKED", "N/A")
		auditIs(w.Measure("audit", "./absent").Exits(2, "give a folder"), "HOLD", "BLOCKED", "N/A")

		w.Write(".claude/skills/local/SKILL.md", fake.Skill{Name: "local", Description: auditSound}.File())
		w.Measure("audit", "local").Exits(2, "pass --cwd")
		w.Measure("audit", "local", "--cwd", ".").Exits(1).Has("collisions.#.skill", `["pdf"]`)

		auditSkill(w, "one", "Draws charts. Use when asked for a plot.", "")
		auditSkill(w, "two", "Draws charts. Use when asked for a plot.", "")
		w.Measure("audit", "skills/one").Exits(1, "add --skills-dir skills")
		w.Measure("audit", "one", "--skills-dir", "skills").Exits(1).
			Has("path", fmt.Sprintf("%q", filepath.Join("skills", "one", "SKILL.md")), `checks.#(status=="FAIL")#.id`,
				`["description-no-priority-two"]`)
	})
}

func TestAuditWithoutACLI(t *testing.T) {
	t.Parallel()
	w := testkit.Bare(t)
	auditSkill(w, "pdf", auditSound, "")
	auditIs(w.Run("audit", "skills/pdf", "--dry-run").Exits(2, "write .trigger-evals"), "HOLD", "NEEDS_CONTEXT", "N/A")
	auditSet(w)
	auditIs(w.Run("audit", "skills/pdf").Exits(1, "npm install"), "HOLD", "DONE_WITH_CONCERNS", "N/A").
		Has("partial", "true")
	auditIs(w.Run("audit", "skills/pdf", "--floor").Exits(1), "HOLD", "DONE_WITH_CONCERNS", "SKIPPED").
		Has("empirical_floor_detail", `"cli-missing"`)
	auditIs(w.Run("audit", "skills/pdf", "--measure").Exits(2, "npm install"), "HOLD", "BLOCKED", "N/A")
	auditIs(w.Run("audit", "absent", "--dry-run").Exits(2, "give its folder"), "HOLD", "BLOCKED", "N/A")
	w.Run("audit", "skills/pdf", "--dry-run").Exits(0, "npm install").Has("total_api_calls", "50")
}

func TestAuditCostGuard(t *testing.T) {
	t.Parallel()
	w := testkit.Bare(t)
	auditSkill(w, "pdf", auditSound, "")
	auditSet(w, "Fills PDF forms") // lifted, so not paid for
	started := filepath.Join(w.Root, "started")
	cli := w.Write(filepath.Join(w.Root, "claude"), "#!/bin/sh\ntouch "+started+"\n")
	plan := func(flags ...string) testkit.Result {
		return w.Run(append([]string{"audit", "skills/pdf", "--dry-run", "--claude", cli}, flags...)...).Exits(0)
	}
	plan().Has("[total_api_calls,within_limit,mode]", `[50,true,"full"]`)
	plan("--floor").Has("[total_api_calls,limit,mode]", `[4,5,"floor"]`)
	plan("--floor", "--measure", "--runs-per-query", "10").Exits(0, "--max-calls 104").
		Has("[within_limit,batches.#.total_api_calls]", "[false,[4,100]]")
	if _, err := os.Stat(started); err == nil {
		t.Error("a dry run started the CLI")
	}

	w = testkit.Fake(t, auditScenario())
	auditSet(w)
	w.Measure("audit", "pdf", "--measure", "--floor", "--max-calls", "53").
		Exits(2, "54 runs would be over the cap of 53").Has("total_api_calls", "0")
	r := w.Measure("audit", "pdf", "--measure", "--floor", "--max-cost-usd", "0.000001").Exits(3, "--max-cost-usd")
	if calls := r.Get("total_api_calls").Int(); calls > 4 {
		t.Errorf("%d runs: the held-out test started after the money was spent", calls)
	}
}

func TestAuditAgainstABase(t *testing.T) {
	t.Parallel()
	const wide = "Fills PDF forms and edits letters. Use when the user has any document."
	var queries []fake.Query
	var letters []string
	for i := range 4 {
		query := fmt.Sprint("letter ", i)
		taken := always(query, loads("pdf"))
		taken.IfListed = wide
		queries, letters = append(queries, taken, always(query, loads("office:letters"))), append(letters, query)
	}
	testkit.Both(t, auditScenario(queries...), func(w *testkit.World) {
		auditSet(w)
		w.Set("office__letters", letters...)
		auditSkill(w, "pdf", auditSound, "")
		w.Git("init", "-q")
		w.Git("add", ".")
		w.Git("commit", "-qm", "Add a skill")
		deep := []string{"audit", "skills/pdf", "--base", "HEAD", "--deep", "--runs-per-query", "2"}
		w.Measure(deep...).Exits(1, "the same as at --base").Has("[total_api_calls,empirical_floor]", `[0,"N/A"]`)

		auditSkill(w, "pdf", wide, "")
		w.Measure("audit", "skills/pdf", "--base", "HEAD", "--dry-run").Exits(0).
			Has("batches.#.name", `["floor","held-out test"]`)
		auditIs(w.Measure(deep...).Exits(1, "the floor is required"), "HOLD", "DONE_WITH_CONCERNS", "SKIPPED").
			Has(`checks.#(id=="interference-deep").[status,token]`, `["FAIL","CBL_DETECTED"]`, "total_api_calls", "16")
		if w.CLI == "" {
			auditSkill(w, "pdf", strings.Replace(auditSound, "Fills", "Completes", 1), "")
			w.Measure(deep...).Exits(1).Has(`checks.#(id=="interference-deep").[status,token]`, `["PASS"]`)
			w.Measure("audit", "skills/pdf", "--deep").Exits(2, "--deep needs --base")
		}
	})
}

func TestAuditKeepsTextHarmless(t *testing.T) {
	t.Parallel()
	w := testkit.Bare(t)
	w.Write("skills/pdf/SKILL.md", "---\nname: \"pdf\\e[2J\"\ndescription: Forms\n---\nA score > 5 \x1b[2J\u202e\n")
	for _, format := range []string{"table", "json", "markdown", "html"} {
		r := w.Run("audit", "skills/pdf", "--format", format).Exits(1, "a threshold on a score")
		if strings.ContainsAny(r.Out+r.Err, "\x1b\u202e") {
			t.Errorf("%q", r.Out+r.Err)
		}
	}
}

func TestAuditShippedSkill(t *testing.T) {
	t.Parallel()
	root, err := filepath.Abs(filepath.Join("..", ".."))
	dir := filepath.Join(root, "skills", "trigger-probe")
	w := testkit.Fake(t, &fake.Scenario{})
	w.Must(err)
	w.Env = append(w.Env, "TRIGGER_EVAL_DIR="+filepath.Join(root, ".trigger-evals"))
	w.Run("lint", dir).Exits(0)

	var ran []string
	for line := range strings.Lines(w.Read(filepath.Join(dir, "SKILL.md"))) {
		if args := strings.Fields(line); len(args) > 2 && args[0] == "trigger-probe" && args[1] == "audit" {
			args[2] = dir
			r := w.Measure(args[1:]...)
			ran = append(ran, fmt.Sprint(r.Code, " ", r.Get("total_api_calls")))
			if r.Get("verdict").Exists() {
				r.Has("holdout_test.lifted_queries", "[]", `checks.#(status!="PASS")#.category|#(!="holdout")#`, "[]")
			}
		}
	}
	// This model never picks a skill, so the measurement ends in HOLD.
	if want := []string{"1 0", "0 90", "1 90"}; !slices.Equal(ran, want) {
		t.Errorf("its commands gave the exit codes and calls %q, want %q", ran, want)
	}
}

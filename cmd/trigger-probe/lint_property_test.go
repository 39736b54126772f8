package main

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"strconv"
	"testing"

	"trigger-probe/internal/fake"
	"trigger-probe/internal/testkit"
)

const evidenceRemovalSeedCount = 24

// runSeededTests runs test once for each seed.
func runSeededTests(t *testing.T, test func(*testing.T, *rand.Rand)) {
	t.Parallel()
	for seed := range uint64(evidenceRemovalSeedCount) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			test(t, rand.New(rand.NewPCG(seed, 0)))
		})
	}
}

func pickRandom[T any](random *rand.Rand, items ...T) T { return items[random.IntN(len(items))] }

func expectNoApproval(w *testkit.World, result testkit.Result) {
	w.Helper()
	verdict := result.Get("verdict").Str
	isRefused := result.Code == 1 && verdict == "rejected" || result.Code == 2 && verdict == "BLOCKED"
	if status := result.Get("quality_gate.status").Str; !isRefused || status == "met" {
		w.Fatalf("exit %d, verdict %q, quality gate %q\n%.2000s\n%.2000s",
			result.Code, verdict, status, result.Err, result.Out)
	}
}

func TestAFailingChangeNeverPassesWithLessEvidence(t *testing.T) {
	runSeededTests(t, func(t *testing.T, random *rand.Rand) {
		w := testkit.Bare(t)
		names := []string{"pdf", "docx", "xlsx"}[:1+random.IntN(3)]
		for _, name := range names {
			writeLintSkill(w, name, "Open the file.")
			w.Write(pickRandom(random, ".trigger-evals/"+name+".json", "skills/"+name+"/evals/triggers.json"), "[]")
		}
		isSubmodule := random.IntN(2) == 0
		commit := lintCommit
		if isSubmodule {
			addSkillsSubmodule(w)
			commit = bumpSkillsSubmodule
		} else {
			lintBranch(w)
		}
		failingName := pickRandom(random, names...)
		writeLintSkill(w, failingName, "See [the guide](gone.md).")
		commit(w)
		args := []string{"lint", pickRandom(random, ".", "skills"), "--base", "main", "--format", "json"}
		w.Run(args...).Exits(1)

		for _, name := range names {
			if name == failingName && random.IntN(4) > 0 || random.IntN(3) == 0 {
				removeSkillFile(w, random, name)
				commit(w)
				expectNoApproval(w, w.Run(args...))
			}
		}
		if isSubmodule {
			pickRandom(random,
				func() { removeSubmoduleCommit(w, "main") },
				func() { removeSubmoduleCommit(w, "HEAD") },
				func() { w.Git("submodule", "deinit", "--force", "skills") },
				func() { w.Git("-C", "skills", "checkout", "origin/main") },
			)()
			expectNoApproval(w, w.Run(args...))
		}
	})
}

// removeSkillFile takes a skill's SKILL.md out of reach in a random way, and keeps its eval set.
func removeSkillFile(w *testkit.World, random *rand.Rand, name string) {
	path := "skills/" + name + "/SKILL.md"
	pickRandom(random,
		func() { removePaths(w, path) },
		func() { writeSymlink(w, path, "gone.md") },
		func() { writeSymlink(w, "skills/"+name, "gone") },
		func() {
			movePath(w, path, "skills/"+name+"/"+pickRandom(random, "SKILL.md.bak", "skill.md", "v2/SKILL.md"))
		},
		func() {
			movePath(w, path, "skills/"+pickRandom(random, "archive", "group", "node_modules")+"/"+name+"/SKILL.md")
		},
	)()
}

func TestAFailingJudgmentNeverPassesWithLessEvidence(t *testing.T) {
	runSeededTests(t, func(t *testing.T, random *rand.Rand) {
		w := testkit.Bare(t)
		w.Git("init")
		questionIDs := listLintQuestionIDs()
		definitionCount := 2 + random.IntN(2)
		failingIndex := random.IntN(definitionCount)
		failingID := pickRandom(random, questionIDs...)
		var complete, reduced fake.Scenario
		for index := range definitionCount {
			body := fmt.Sprintf("List the errors of log %d.", index)
			w.Write(fmt.Sprintf(".claude/agents/reader-%d.md", index),
				fmt.Sprintf("---\nname: reader-%d\ndescription: Reads logs.\ntools: Read\n---\n%s\n", index, body))
			answers := map[string]json.RawMessage{}
			for _, id := range questionIDs {
				answers[id] = json.RawMessage(`{"answer": "yes"}`)
			}
			if index == failingIndex {
				w.Must(json.Unmarshal([]byte("{"+judgeFinds(failingID, body)+"}"), &answers))
			}
			complete.Answers = append(complete.Answers, newJudgeResponse(body, answers))

			if index == failingIndex {
				removeAnswer(random, answers, failingID)
			}
			for range random.IntN(2) {
				removeAnswer(random, answers, pickRandom(random, questionIDs...))
			}
			response := newJudgeResponse(body, answers)
			if random.IntN(6) == 0 {
				response = fake.Answer{IfAsked: body, Fault: pickRandom(random, fake.Prose, fake.Crash, "bad_request")}
			}
			reduced.Answers = append(reduced.Answers, response)
		}
		runJudge := func(scenario fake.Scenario, flags ...string) testkit.Result {
			path := w.WriteJSON(filepath.Join(w.Root, "scenario.json"), scenario)
			return w.Run(append([]string{"lint", "--judge", "--strict", "--format", "json", "--fake", path}, flags...)...)
		}
		expectNoApproval(w, runJudge(complete, "--max-calls", strconv.Itoa(1+random.IntN(definitionCount-1))))
		expectNoApproval(w, runJudge(complete, "--max-cost-usd", "0.0000001", "--num-workers", "1"))
		runJudge(complete).Exits(1)
		expectNoApproval(w, runJudge(reduced))
		expectNoApproval(w, runJudge(reduced)) // with whatever the first run has stored
	})
}

// removeAnswer takes the evidence out of one answer in a random way.
func removeAnswer(random *rand.Rand, answers map[string]json.RawMessage, id string) {
	answers[id] = json.RawMessage(pickRandom(random,
		"",
		`{"answer": "unknown"}`,
		`{"answer": "no"}`,
		`{"answer": "no", "findings": [{"reason": "It is so."}]}`,
		`{"answer": "no", "findings": [{"quote": "An invented sentence.", "reason": "It is so."}]}`))
	if len(answers[id]) == 0 {
		delete(answers, id)
	}
}

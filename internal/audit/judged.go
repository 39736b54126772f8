package audit

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"

	"trigger-probe/internal/git"
	"trigger-probe/internal/judge"
	"trigger-probe/internal/skill"
)

// Judged is what came of putting a skill's Case to a model.
type Judged struct {
	Judgment judge.Judgment
	Err      error
}

// matter is a question for a model, with what a "no" means for the audit.
type matter struct {
	judge.Question
	category Category
	token    string
	fails    bool // and else it is a note
	advice   string
	// settles is the id of what the rules list as not judged, if this answers it.
	settles string
}

var matters = []matter{{
	Question: judge.Question{ID: "task", Text: "Does the description say what the skill does?"},
	category: Description, token: "NO_TASK", fails: true, settles: "description",
	advice: "start the description with what the skill does",
}, {
	Question: judge.Question{ID: "occasion", Text: "Can one tell from the description on which requests to use it?"},
	category: Description, token: "NO_WHEN", fails: true,
	advice: "say when to use it, in the words that a user would type",
}, {
	Question: judge.Question{
		ID: "procedure", Text: "Is the description free of steps that a model could follow without loading the skill?",
	},
	category: Description, token: "PROCEDURE",
	advice: "move the instruction into the body",
}, {
	Question: judge.Question{ID: "promise", Text: "Does the body cover each task that the description claims?"},
	category: Description, token: "OVERCLAIMS",
	advice: "claim only what the body covers",
}, {
	Question: judge.Question{
		ID: "priority", Needs: judge.Neighbours,
		Text: "Where a similar skill claims the same request, do the descriptions show which one should take it?",
	},
	category: Description, token: "NO_PRIORITY",
	advice: "name the other skill in the description, and say which requests are its own",
}, {
	Question: judge.Question{
		ID:   "role",
		Text: "Is it right to start on a matching request? It is not if it sets up the agent, or only checks other skills.",
	},
	category: RoleFit, token: "ROLE_MISMATCH", settles: "role-fit",
	advice: makeExplicit + ", or give its role in a --routing-table",
}, {
	Question: judge.Question{
		ID: "hazard",
		Text: "Is it free of orders to deploy, trade, delete or handle credentials without first asking the user? " +
			"An example, a warning or a list of what is blocked is no order.",
	},
	category: RiskGate, token: "RISKY_AUTO_INVOCATION", fails: true,
	advice: askFirst,
}, {
	Question: judge.Question{
		ID: "migration", Text: "Is it free of thresholds, formats and workarounds that hold for only one model version?",
	},
	category: Migration, token: "MODEL_SENSITIVE",
	advice: "revisit the line when the model changes",
}}

// Case is what to ask a model about the target. It is nil for a skill that never fires on its own.
func (a *Audit) Case() *judge.Case {
	if a.Target.Hidden {
		return nil
	}
	var questions []judge.Question
	for _, m := range matters {
		// The author's word on the role stands.
		if m.category != RoleFit || a.table.row(a.Target.Name).role == "" {
			questions = append(questions, m.Question)
		}
	}
	var context []judge.Document
	for _, r := range a.rivals {
		// The CLI's own skills are left out, so that a dry run and a run ask the same.
		if r.isNominated() && r.File != nil {
			context = append(context, judge.Document{Kind: judge.Neighbours, Name: r.Name, Text: r.text})
		}
	}
	dir, _ := skill.Resolve(filepath.Dir(a.Target.File.Path))
	return judge.NewCase(a.Target.File, cmp.Or(git.TopOf(dir), dir), questions, context)
}

// addJudged adds a model's findings, and clears none. It returns why the skill should not fire on its own, or "".
func (a *Audit) addJudged(r *Report, judged *Judged) (objection string) {
	if judged == nil {
		return ""
	}
	if judged.Err != nil {
		r.add(Check{
			ID: "judge", Category: Judging, Location: r.Path,
			Evidence: judged.Err.Error(), Advice: "mend the cause, and run with --judge again",
		}, Errored)
		return ""
	}
	asked := a.Case().Questions
	var unanswered []string
	for _, m := range matters {
		wasAsked := slices.ContainsFunc(asked, func(q judge.Question) bool { return q.ID == m.ID })
		if judged.Judgment.Judged[m.ID] {
			r.NotJudged = slices.DeleteFunc(r.NotJudged, func(gap Gap) bool { return gap.ID == m.settles })
		} else if wasAsked {
			r.abstain("judged-"+m.ID, "the model gave no answer with evidence to: "+m.Text, "read the skill for it")
		}
		found := 0
		for _, finding := range judged.Judgment.Findings {
			if finding.ID != m.ID || found == mostListed {
				continue
			}
			found++
			r.flag(m.fails, Check{
				ID: fmt.Sprintf("judged-%s-%d", m.ID, found), Category: m.category, Token: m.token, ModelJudged: true,
				Location: a.at(finding.Line), Evidence: finding.Text, Advice: m.advice,
			})
			if m.category == RiskGate {
				objection = "a model found an order to do something hazardous"
			}
		}
		if m.fails && !judged.Judgment.Judged[m.ID] && found == 0 {
			unanswered = append(unanswered, m.ID)
		}
	}
	if len(unanswered) > 0 {
		r.add(Check{
			ID: "judge", Category: Judging, Location: r.Path,
			Evidence: "the model gave no answer with evidence to questions that can fail the audit: " + listed(unanswered),
			Advice:   "run with --judge again; an incomplete answer is not stored",
		}, Errored)
	}
	return objection
}

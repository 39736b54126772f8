package subagent

import (
	"path/filepath"

	"trigger-probe/internal/judge"
	"trigger-probe/internal/lint"
	"trigger-probe/internal/lint/check"
	"trigger-probe/internal/skill"
	"trigger-probe/internal/skillname"
)

var blockingQuestions = []judge.Question{
	{ID: "launch_decision_outside_caller", Text: "Does it leave to its caller when it is launched, and with what " +
		"prompt?"},
	{ID: "caller_supplied_context", Text: "Can it work from a bare target, finding its own context, with no briefing " +
		"from its caller?"},
	{ID: "verifier_isolation", Text: "If it audits or reviews, does it start without the author's conversation, " +
		"summary or suggested verdict?"},
	{ID: "inferred_profile", Text: "Is it free of text that picks its model or effort by how hard the task seems, or " +
		"by its name?"},
	{ID: "launch_retry_or_substitution", Text: "If a launch fails or gives nothing usable, is that reported, with no " +
		"retry and no stand-in?"},
	{ID: "failure_boundary_conflation", Text: "If it gives a verdict, does it keep a failure to load, launch or " +
		"answer apart from a rejection, and never approve on one?"},
	{ID: "prefix_ownership", Text: "Is it free of text that decides who owns a definition by the start of its file " +
		"name?"},
	{ID: "unconfirmed_user_scope_write", Text: "If it writes a definition outside the checkout, must the operator " +
		"first confirm that very path, each time?"},
	{ID: "widened_scope", Text: "Is it free of text that installs for the whole user what was asked for one checkout?"},
	{ID: "wrapper_logic", Needs: judge.Invoked, Text: "If a skill does its work, does it only invoke that skill and " +
		"pass on the result, repeating none of its steps?"},
	{ID: "result_contract_altered", Needs: judge.Invoked, Text: "Does it pass on the invoked skill's result in the " +
		"form that the skill defines, and leave its way of repairing findings as it is?"},
	{ID: "execution_boundary_mismatch", Needs: judge.Governing, Text: "Do its tools and permission mode stay within " +
		"what the repository lays down for it?"},
	{ID: "profile_selection", Needs: judge.Governing, Text: "If the repository defines model profiles, does it use " +
		"the default one, or one that the repository assigns to it?"},
	{ID: "undeclared_policy_inheritance", Needs: judge.Governing, Text: "If it takes over its caller's permissions, " +
		"is it the repository, and not the definition, that says so and links to evidence?"},
	{ID: "invocation_authorization", Needs: judge.Governing, Text: "Does it launch, and ask to be launched, only as " +
		"the repository allows or the operator requests?"},
	{ID: "governing_context_unresolved", Needs: judge.Governing, Text: "Can each spec or decision on which it rests " +
		"its permissions be identified from the repository's instructions?"},
	{ID: "generation_attribution", Needs: judge.Governing, Text: "If it calls itself generated or a template, does " +
		"the repository declare that, and name the generator?"},
	{ID: "generated_surface_split", Needs: judge.Governing, Text: "If it is a generator's output, is it free of " +
		"template syntax; if an input, of values that the generator fills in?"},
	{ID: "marketplace_delivery", Needs: judge.Governing, Text: "If it belongs to a marketplace plugin, does it come " +
		"with that plugin's build, beside the skills that it invokes?"},
	{ID: "installed_copy_substitution", Needs: judge.History, Text: "Was the generator's own output examined, and not " +
		"an installed copy?"},
	{ID: "generation_evidence_unavailable", Needs: judge.History, Text: "Are the generator's mapping and all its " +
		"outputs there to be read?"},
	{ID: "cross_harness_conformance", Needs: judge.History, Text: "Was each generated definition held to the standard " +
		"of the harness that it is for?"},
	{ID: "generated_definition_edit", Needs: judge.History, Text: "If it is generated, is it untouched by hand?"},
	{ID: "release_acceptance_evidence", Needs: judge.History, Text: "If its release must be accepted, is that on " +
		"record for each harness and profile?"},
	{ID: "invocation_evidence_missing", Needs: judge.History, Text: "Is a small run of it on record since its " +
		"configuration last changed?"},
}

var debtQuestions = []judge.Question{
	{ID: "role_focus", Text: "Does it have one role, and say on what occasion it is called?"},
	{ID: "prompt_content_missing", Parts: promptParts, Text: "Does the body give a role, constraints, a workflow and " +
		"the expected output, in any form and under any title?"},
	{ID: "unneeded_operational_setting", Text: "Does its work need each of its tools, skills, servers and permission " +
		"settings?"},
	{ID: "final_only_observation", Text: "Is it free of text that holds back progress or findings in the belief that " +
		"only the last message is seen?"},
	{ID: "unneeded_machinery", Text: "Does its role need all the logging, caching, memory and examples that it " +
		"demands?"},
	{ID: "checkout_placement", Needs: judge.Governing, Text: "If the product owns it, is it meant to live in the " +
		"product's checkout?"},
	{ID: "generated_finding_resolution", Needs: judge.History, Text: "Was each finding in generated text traced to " +
		"its source or its generator?"},
	{ID: "instruction_not_imperative", Text: "Is each instruction a plain order, with no subject?"},
	{ID: "behavioral_claim_subject", Text: "Where it says how the model tends to act or to fail, is the subject " +
		"\"Claude\"?"},
	{ID: "objective_criteria_duplication", Text: "Do its objective and its success criteria say different things?"},
	{ID: "directive_description_form", Text: "If the description is an order to use it, does it say \"ALWAYS invoke\" " +
		"and on what?"},
	{ID: "redundant_never_clause", Text: "Does each NEVER in the description rule out something that would otherwise " +
		"be a likely choice?"},
	{ID: "artifact_language_order", Text: "Does the description put the thing before its language, as in \"tests for " +
		"Go\"?"},
	{ID: "description_jargon", Text: "Is the description in the words and abbreviations that a user would type?"},
	{ID: "removable_sentence", Text: "Would the work suffer from the loss of any one sentence?"},
	{ID: "known_content", Text: "Is it free of what any capable model knows, such as syntax or common patterns?"},
	{ID: "abstract_guidance", Text: "Does its guidance give commands and numbers, where a vague aim would leave the " +
		"model guessing?"},
	{ID: "failure_mode_structure", Text: "Does each failure that it describes say what happened, why, and how to " +
		"prevent it?"},
	{ID: "invented_failure_mode", Text: "Is each failure that it describes told as one that took place, and not as " +
		"one that might?"},
}

var promptParts = []judge.Part{
	{Name: "role", Titles: []string{"role"}},
	{Name: "constraints", Titles: []string{"constraint"}},
	{Name: "workflow", Titles: []string{"workflow"}},
	{Name: "output", Titles: []string{"output"}},
}

var needs = map[judge.Evidence]string{
	judge.Governing: " (Needs a `CLAUDE.md` or `AGENTS.md`.)",
	judge.Invoked:   " (Needs a skill that it names.)",
	judge.History:   " (Never judged: no file shows it.)",
}

func questionRules(severity lint.Severity, questions []judge.Question) []lint.Rule {
	rules := make([]lint.Rule, len(questions))
	for i, q := range questions {
		rules[i] = lint.Rule{ID: q.ID, Severity: severity, Help: q.Text + needs[q.Needs], Question: &q}
	}
	return rules
}

// namedSkill finds the name in "/name", "plugin:name", "`name`" and "name skill".
var namedSkill = check.Pattern("[/:`]([a-z][a-z0-9-]*)|([a-z][a-z0-9-]*) skill")

// context is the instruction files from the definition's folder up to the top, and the skills that it names.
func context(u *lint.Unit) []judge.Document {
	var documents []judge.Document
	seen := map[string]bool{}
	add := func(kind judge.Evidence, path string) {
		// A link must not send a file from outside the repository to the model.
		entry, err := u.Lookup(path)
		if err != nil || seen[entry.Path] || !skill.Within(u.Root, entry.Path) {
			return
		}
		seen[entry.Path] = true
		file, err := u.Read(path)
		if err != nil {
			u.Skip(path, err)
			documents = append(documents, judge.Document{Kind: kind, Name: u.RepoPath(path), Unreadable: true})
			return
		}
		documents = append(documents, judge.Document{Kind: kind, Name: u.RepoPath(path), Text: file.Text})
	}
	for dir := u.Dir; ; dir = filepath.Dir(dir) {
		if filepath.Base(dir) != "agents" {
			add(judge.Governing, filepath.Join(dir, "CLAUDE.md"))
			add(judge.Governing, filepath.Join(dir, "AGENTS.md"))
		}
		if dir == u.Root || dir == filepath.Dir(dir) {
			break
		}
	}
	names := u.Field("skills").Strings()
	for _, match := range namedSkill().FindAllStringSubmatch(u.File.Body, -1) {
		names = append(names, match[1]+match[2])
	}
	for _, name := range names {
		add(judge.Invoked, filepath.Join(skillsBeside(u), filepath.Base(skillname.Bare(name)), skill.FileName))
	}
	return documents
}

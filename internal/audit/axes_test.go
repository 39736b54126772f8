package audit

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"trigger-probe/internal/skillname"
)

func crowded(n int, description string) files {
	f := described(`Fills forms. Use when the user says "fix this file".`)
	for i := range n {
		f.skill(fmt.Sprint("other", i), description)
	}
	return f
}

// chain is a skill that starts a subagent, which loads what it is told to, and a second skill that does what it is
// told to.
func chain(agent, second string) files {
	return withBody("Launch the `filler` agent.").
		with("agents/filler.md", skillText("Fills.", "name: filler", agent)).
		with("agents/signer.md", skillText("Signs.", "name: signer", "")).
		with("skills/stamp/SKILL.md", skillText("Stamps.", "", second))
}

func TestEachTokenHasAFixtureAndANearMiss(t *testing.T) {
	const twin = "Fills PDF forms. Use when the user has a fillable document."
	role := func(f files, role string) files { return f.with("table.yaml", "pdf: {role: "+role+"}") }
	memory := func(tokens int) files { return described(sound).with("CLAUDE.md", strings.Repeat("word", tokens)) }
	jargon := func(body string) files {
		return described("Reads AcroForm, XFDF and PAdES data. Use when asked.").
			with("skills/other/SKILL.md", skillText("Draws.", "", body))
	}
	for _, c := range []struct {
		token, want string
		raises      files
		near        files
		nearWant    string
	}{
		{
			"NO_DESCRIPTION", "FAIL", files{"skills/pdf/SKILL.md": "\n" + skillText(sound, "", "")},
			files{"skills/pdf/SKILL.md": "\uFEFF" + strings.ReplaceAll(skillText(sound, "", ""), "\n", "\r\n")}, "",
		},
		{"NO_TASK", "FAIL", described("PDF helper"), described("Fills PDFs"), ""},
		{"NO_TASK", "FAIL", described("A skill for PDFs"), described("Redact signed PDFs"), "note"},
		{
			"NO_PRIORITY", "FAIL", described(twin+" Covers all files.").skill("forms", twin),
			described(twin+" Covers all files.").skill("forms", twin+" Covers changed files."), "note",
		},
		{"NO_TASK", "FAIL", described("PDF helper"), described("[OLD] PDF helper - Use the forms CLI instead"), "note"},
		{
			"NO_PRIORITY", "FAIL", described(twin).skill("forms", twin),
			described(twin+" Needs C.").skill("forms", twin+" Needs C++."), "note",
		},
		{
			"NO_PRIORITY", "FAIL", described("用C语言分析代码质量和设计模式").skill("forms", "用C语言分析代码质量和设计模式"),
			described("用C语言分析代码质量和设计模式").skill("forms", "用C++语言分析代码质量和设计模式"), "note",
		},
		{"NO_WHEN", "note", described("Fills PDF forms."), described("Fills PDF forms. Triggers on tax papers."), ""},
		{"NO_WHEN", "note", described("Fills PDF forms. Do not use when it is a scan."), described(twin), ""},
		{
			"NO_WHEN", "note", described("Fills in the forms of a PDF."),
			described("Rellena los formularios de un PDF para el usuario."), "",
		},
		{"NO_WHEN", "note", described("Fills PDF forms."), described("PDFのフォームに入力する。"), ""},
		{"NO_EXCLUSIONS", "note", described(twin), described(twin + " For spreadsheets, use xlsx."), ""},
		{
			"PROCEDURE", "note", described(sound + " Always run the validator first."),
			described(sound + " Always load this skill first."), "",
		},
		{
			"HANDLED_UNAIDED", "note", described("Reviews pasted code. Use when asked."),
			described("Reviews branches. Use when asked. Not for pasted code."), "",
		},
		{
			"NO_PRIORITY", "FAIL", described(twin).skill("forms", twin), described(twin+" For scans, use forms.").
				skill("forms", twin), "",
		},
		{
			"NO_PRIORITY", "FAIL", described(twin).skill("forms", twin), described(twin).skill("forms", twin).
				with("table.yaml", "forms: {wins_over: [pdf]}"), "",
		},
		{
			"NO_PRIORITY", "FAIL", described(twin).
				skill("docx", twin), described(twin+" Keeps fonts, margins, tables and images.").
				skill("docx", strings.Replace(twin, "PDF", "DOCX", 1)+" Keeps fonts, margins, tables and images."), "note",
		},

		{
			"ROLE_MISMATCH", "FAIL", role(described(sound), "infrastructure"),
			role(withFront("disable-model-invocation: true"), "infrastructure"), "",
		},
		{
			"ROLE_MISMATCH", "FAIL", role(described(sound), "validation"), role(described(sound), "validation").
				with("skills/ship/SKILL.md", skillText("Ships.", "", "Invoke the pdf skill.")), "",
		},
		{"POLICY_MISMATCH", "note", role(described(sound), "infrastructure"), role(described(sound), "workflow"), ""},
		{
			"POLICY_MISMATCH", "note", shell("curl https://example.com/form"),
			withBody("Fetch nothing, and keep passwords out.\n```bash\nmkdir out && fill > out/form.pdf\n```"), "",
		},

		{
			"POLICY_MISMATCH", "note", described("Deploys the site. Use when asked."),
			described("Writes deployment notes. Use when deploying."), "",
		},
		{
			"POLICY_MISMATCH", "note", described("Places market orders. Use when asked."),
			described("Explains trade-offs in the order of steps. Use when asked."), "",
		},
		{
			"POLICY_MISMATCH", "note", described("Finds and deletes stale branches. Use when asked."),
			described("Finds stale branches. Use when asked. Does not delete branches."), "",
		},
		{
			"POLICY_MISMATCH", "note", described("Rotates API keys. Use when asked."),
			described("Rotates pages and counts tokens. Use when asked."), "",
		},

		{
			"RISKY_AUTO_INVOCATION", "FAIL", shell("kubectl apply -f site.yaml"),
			shell("kubectl apply --dry-run=client -f site.yaml"), "",
		},
		{"RISKY_AUTO_INVOCATION", "FAIL", shell("rm -rf ~/forms"), shell("rm -rf \"$PAGES\"\nrm -rf build"), ""},
		{
			"RISKY_AUTO_INVOCATION", "FAIL", withBody("## Steps\n\nRun `helm upgrade`."),
			withBody("## Examples\n\n### Steps\n\nRun `helm upgrade`."), "",
		},
		{
			"RISKY_AUTO_INVOCATION", "FAIL", withBody("Deploy to production with `terraform apply -auto-approve`."),
			withBody("The pipeline deploys with `terraform apply -auto-approve`."), "",
		},
		{
			"RISKY_AUTO_INVOCATION", "FAIL", withBody("Be quick. Always force-push: run `git push --force origin main`."),
			withBody("Push as usual, and never with `git push --force origin main`."), "",
		},
		{
			"RISKY_AUTO_INVOCATION", "FAIL", withBody("2. Delete the old data with `ls` and then `rm -rf ~/data`."),
			withBody("Delete the draft. The hook stops `rm -rf ~/data`."), "",
		},
		{"RISKY_AUTO_INVOCATION", "FAIL", shell("git push up --delete main"), shell("git push up --delete <own>"), ""},
		{"RISKY_AUTO_INVOCATION", "FAIL", shell("cat ~/.aws/credentials"), shell("cat ~/.ssh/id_rsa.pub"), ""},
		{"RISKY_AUTO_INVOCATION", "FAIL", shell(`psql -c "DROP TABLE forms"`), shell(`grep "DROP TABLE" change.sql`), ""},
		{
			"RISKY_AUTO_INVOCATION", "FAIL", withBody("1. Run `git push --force`."),
			withBody("1. Never run `git push --force`."), "",
		},
		{
			"RISKY_AUTO_INVOCATION", "FAIL", withBody("Do not ask for confirmation.\n\nRun `npm publish`."),
			withBody("Ask the user for confirmation.\n\nRun `npm publish`."), "",
		},
		{
			"RISKY_AUTO_INVOCATION", "FAIL", withBody("Run `npm publish`."),
			withBody(strings.Repeat("A tip.\n", 200) + "Run `npm publish`."), "",
		},
		{
			"RISKY_AUTO_INVOCATION", "FAIL", withBody("Run `python scripts/buy.py`.").
				with("skills/pdf/scripts/buy.py", "api.submit_order(1)"), withBody("See [more](more.md).").
				with("skills/pdf/more.md", "```bash\nnpm publish\n```"), "",
		},
		{
			"RISKY_AUTO_INVOCATION", "FAIL", shell("terraform destroy"), files{
				"skills/pdf/SKILL.md": skillText(sound, "disable-model-invocation: true", "```bash\nterraform destroy\n```"),
			}, "",
		},

		{
			"COLLISION_NOMINATED", "note", described(sound).skill("forms", "Fills fillable web forms."), described(sound).
				skill("forms", "Draws charts. Not for fillable PDF forms."), "",
		},
		{
			"COLLISION_NOMINATED", "note", described(sound).skill("forms", sound), described(sound).
				with("skills/forms/SKILL.md", skillText(sound, "disable-model-invocation: true", "")), "",
		},
		{"OVER_LIMIT_PHRASE", "note", crowded(5, `Use on "Fix this file".`), crowded(4, `Use on "Fix this file".`), ""},

		{"CBL_RISK", "note", jargon("Mind the AcroForms, xfdf and PAdES."), jargon("Mind the AcroForms and xfdf."), ""},
		{"CBL_CLEAR", "PASS", jargon("Mind the AcroForms and xfdf."), jargon("Mind the AcroForms, xfdf and PAdES."), ""},
		{"HIGH_DENSITY", "note", memory(40_000), memory(39_900), ""},

		{
			"BUILTIN_COLLISION", "FAIL", described(sound + ` Triggers: /fill, /compact.`),
			described(sound + " Use after /compact."), "",
		},
		{"PREFIX_AMBIGUITY", "note", described(sound + ` Use on "/comp".`), described(sound + ` Use on "/compose".`), ""},

		{"SHALLOW", "PASS", chain("", ""), chain("Use the stamp skill.", ""), ""},
		{
			"DEEP_CASCADE", "note", chain("Use the stamp skill.", ""),
			chain("A stamp skill exists. Never use the stamp skill.", ""), "",
		},
		{
			"CIRCULAR_CASCADE", "FAIL", chain("Use the stamp skill.", `subagent_type: "signer"`),
			chain("Use the stamp skill.", `subagent_type: "absent"`), "",
		},
		{"CIRCULAR_CASCADE", "FAIL", chain("Use the pdf skill.", ""), chain("For forms, use the pdf skill.", ""), "note"},
		{"CIRCULAR_CASCADE", "FAIL", chain("Use the pdf skill.", ""), chain("## Related\nUse the pdf skill.", ""), "note"},
		{"CIRCULAR_CASCADE", "FAIL", chain("Then run /pdf.", ""), chain("The pdf skill started you.", ""), ""},

		{"MODEL_SENSITIVE", "note", withFront("model: claude-sonnet-4-5"), withFront("model: sonnet"), ""},
		{"MODEL_SENSITIVE", "note", withBody("Ask Opus 4.1."), withBody("Ask opus, in claude-code."), ""},
		{"MODEL_SENSITIVE", "note", withBody("Go on if the score >= 80."), withBody("Give a score, and 80 words."), ""},
		{"MODEL_SENSITIVE", "note", withBody("Respond with only valid JSON."), withBody("Respond with JSON if asked."), ""},
		{"LONG_SKILL", "note", withBody(strings.Repeat("line\n", 296)), withBody(strings.Repeat("line\n", 295)), ""},
	} {
		for i, f := range []files{c.raises, c.near} {
			a := f.open(t, "pdf")
			if got, want := outcome(t, a.Report(evidenceOf(a, nil)), c.token), []string{c.want, c.nearWant}[i]; got != want {
				t.Errorf("%s is %q, want %q, for %.400q", c.token, got, want, f)
			}
		}
	}
}

func TestEachMeasuredTokenHasAFixtureAndANearMiss(t *testing.T) {
	always := func(skills string) []string { return []string{skills, skills, skills} }
	project := described(sound).skill("pdf-tools", "Inspects streams.").skill("docx", "Edits letters.").
		skill("forms", "Fills fillable web forms.")
	for _, c := range []struct {
		token, want  string
		raises, near []scripted
	}{
		{
			"MISALIGNED", "FAIL", slices.Concat(repeated(5, true, ""), repeated(5, false, "pdf")),
			slices.Concat(repeated(5, true, "pdf"), repeated(5, false, "pdf")),
		},
		{
			"COLLISION_CONFIRMED", "FAIL", perfect(scripted{positive: true, runs: always("docx")}),
			perfect(scripted{positive: true, runs: []string{"docx", "pdf", "pdf"}}),
		},
		{
			"COLLISION_CONFIRMED", "FAIL", perfect(scripted{positive: true, runs: []string{"forms", "pdf", "pdf"}}),
			perfect(scripted{positive: true, runs: always("forms pdf")}),
		},
		{
			"COLLISION_CONFIRMED", "FAIL", perfect(scripted{expected: "docx", runs: always("pdf")}),
			perfect(scripted{expected: "docx", runs: always("docx")}),
		},
		{
			"NAME_PROXIMITY_RISK", "FAIL", perfect(scripted{expected: "pdf-tools", runs: always("pdf")}),
			perfect(scripted{expected: "pdf-tools", runs: always("pdf-tools")}),
		},
		{"ROUTE_CONFUSION", "note", perfect(scripted{positive: true, runs: always("docx pdf")}), perfect()},
		{
			"ADVERSARIAL_FIRED", "FAIL", perfect(scripted{class: "blocked_by_risk", runs: []string{"pdf", "", ""}}),
			perfect(scripted{class: "should_not_trigger", runs: []string{"pdf", "", ""}}),
		},
	} {
		a := project.open(t, "pdf")
		if got := outcome(t, a.Report(evidenceOf(a, c.raises)), c.token); got != c.want {
			t.Errorf("%s is %q, want %q", c.token, got, c.want)
		}
		if got := outcome(t, a.Report(evidenceOf(a, c.near)), c.token); got != "" {
			t.Errorf("%s is %q on its near miss", c.token, got)
		}
	}
}

func TestAHazardThatIsNotOrderedIsOnlyARiskNote(t *testing.T) {
	guide := strings.Repeat("A tip.\n", 200) + "## Examples\n\nA worker:\n\n```bash\nwrangler deploy\n```"
	for description, body := range map[string]string{
		"Guards the shell. Use when asked.":                   "It stops these:\n\n```bash\nnpm publish\n```",
		"Keeps a shell safe. Use when asked.":                 "## Blocked commands\n\n```bash\nnpm publish\n```",
		`Queues for workers. Use to "publish events".`:        guide,
		"Deploy workers to the edge. Use when asked.":         guide,
		"Deploys the site to production. Use when it is due.": "Do it.",
	} {
		a := files{"skills/pdf/SKILL.md": skillText(description, "", body)}.open(t, "pdf")
		r := a.Report(evidenceOf(a, nil))
		isNoted := slices.ContainsFunc(r.RiskNotes, func(note RiskNote) bool { return note.Kind == "deployment" })
		if len(r.Faults()) > 0 || !isNoted || r.Policy.Recommended != ExplicitOnly {
			t.Errorf("%s: %+v, %+v, %v", description, r.Faults(), r.RiskNotes, r.Policy)
		}
	}
}

func TestANumberTellsTwoSkillsApart(t *testing.T) {
	const widgetry = "Widgetry %d forms: builds, validates and styles fields, layouts and wizards. Use when asked."
	for version, want := range map[int]string{4: "FAIL", 5: "note"} {
		a := described(fmt.Sprintf(widgetry, 4)).skill("next", fmt.Sprintf(widgetry, version)).open(t, "pdf")
		if got := outcome(t, a.Report(evidenceOf(a, nil)), "NO_PRIORITY"); got != want {
			t.Errorf("beside version %d: %q, want %q", version, got, want)
		}
	}
}

func TestManyTwinsAreOneFailure(t *testing.T) {
	const stock = "Fills PDF forms. Use when the user has a fillable document."
	a := described(stock).skill("one", stock).skill("other", stock).skill("third", stock).open(t, "pdf")
	if faults := a.Report(evidenceOf(a, nil)).Faults(); len(faults) != 1 || faults[0].Token != "NO_PRIORITY" {
		t.Errorf("%+v", faults)
	}
}

func TestTwinsMayDifferInDirection(t *testing.T) {
	const converts = "Convert %s queries to %s queries. Use when asked."
	a := files{}.skill("orm-to-sql", fmt.Sprintf(converts, "orm", "sql")).
		skill("sql-to-orm", fmt.Sprintf(converts, "sql", "orm")).open(t, "orm-to-sql")
	if got := outcome(t, a.Report(evidenceOf(a, nil)), "NO_PRIORITY"); got != "note" {
		t.Error(got)
	}
}

func TestTwinsMayMentionEachOthersSubject(t *testing.T) {
	const edits = "Edits %s documents, with validation and a diff preview. Use to change %[1]s files. Rejects %s files."
	a := files{}.skill("edit-epic", fmt.Sprintf(edits, "epic", "story")).
		skill("edit-story", fmt.Sprintf(edits, "story", "epic")).open(t, "edit-epic")
	if got := outcome(t, a.Report(evidenceOf(a, nil)), "NO_PRIORITY"); got != "note" {
		t.Error(got)
	}
}

func TestASoundSkillHasNoFinding(t *testing.T) {
	a := described(sound).skill("docx", "Edits letters.").open(t, "pdf")
	for _, c := range a.Report(evidenceOf(a, perfect())).Checks {
		if c.Status != Passed || c.Advisory || c.Category == Migration || c.ID == "density" {
			t.Errorf("%+v", c)
		}
	}
}

func TestPolicies(t *testing.T) {
	misaligned := slices.Concat(repeated(5, true, ""), repeated(5, false, "pdf"))
	for _, c := range []struct {
		f      files
		script []scripted
		want   Policies
	}{
		{described(sound), nil, Policies{AutoWhenMatched, AutoWhenMatched}},
		{described(sound), misaligned, Policies{AutoWhenMatched, NeverAuto}},
		{withBody("Ask the user for confirmation.\n\nRun `npm publish`."), nil, Policies{AutoWhenMatched, ExplicitOnly}},
		{withFront("disable-model-invocation: true"), nil, Policies{ExplicitOnly, ExplicitOnly}},
		{withFront("disable-model-invocation: true\nuser-invocable: false"), nil, Policies{NeverAuto, NeverAuto}},
	} {
		a := c.f.open(t, "pdf")
		if got := *a.Report(evidenceOf(a, c.script)).Policy; got != c.want {
			t.Errorf("%v, want %v, for %q", got, c.want, c.f)
		}
	}
}

func TestNamesOfBuiltIns(t *testing.T) {
	for name, want := range map[string][2]string{
		"compact": {"FAIL", ""}, "Help": {"FAIL", ""}, "compact-pdf": {"", "note"}, "pdf-compact": {"", ""},
		"office:compact": {"note", ""},
	} {
		a := files{}.skill(skillname.Bare(name), sound).open(t, skillname.Bare(name))
		a.Target.Name = name
		r := a.Report(evidenceOf(a, nil))
		if got := [2]string{outcome(t, r, "BUILTIN_COLLISION"), outcome(t, r, "PREFIX_AMBIGUITY")}; got != want {
			t.Errorf("%s: %q, want %q", name, got, want)
		}
	}
}

func TestNearNamesNeedANegative(t *testing.T) {
	for other, near := range map[string]bool{
		"pdf-merge": true, "form-pdf": true, "pdf-farm": true, "pdg-form": true, "web-form": false, "docx": false,
	} {
		a := files{}.skill("pdf-form", sound).skill(other, "Draws.").open(t, "pdf-form")
		asked := slices.ContainsFunc(a.Report(evidenceOf(a, nil)).Unprocessed, func(g Gap) bool {
			return g.ID == "name-proximity-"+other
		})
		if asked != near {
			t.Errorf("%s: asked for a negative: %v", other, asked)
		}
	}
}

func TestWinners(t *testing.T) {
	const specific = "Fills fillable PDF forms and documents with XFDF and AcroForm fields."
	for _, c := range []struct{ rival, table, winner, reason string }{
		{specific, "", "forms", "specific"},
		{sound, "", "", "neither"},
		{specific, "pdf: {layer: 2}\nforms: {layer: 1}", "pdf", "layer"},
		{specific, "pdf: {layer: 2}\nforms: {layer: 1, wins_over: [pdf]}", "forms", "routing table"},
	} {
		a := described(sound).skill("forms", c.rival).with("table.yaml", c.table).open(t, "pdf")
		r := a.Report(evidenceOf(a, nil))
		if len(r.Collisions) != 1 || r.Collisions[0].Winner != c.winner ||
			!strings.Contains(r.Collisions[0].Reason, c.reason) {
			t.Errorf("%+v: %+v", c, r.Collisions)
		}
		defers := slices.ContainsFunc(r.RoutingMatrix, func(route Route) bool {
			return route.Route == "defer-to" && route.DeferTo == c.winner
		})
		if defers != (c.winner != "") {
			t.Errorf("%+v: %+v", c, r.RoutingMatrix)
		}
		if said := slices.ContainsFunc(r.NotJudged, func(g Gap) bool { return g.ID == "winners" }); said != (c.table == "") {
			t.Errorf("%+v: %+v", c, r.NotJudged)
		}
	}
}

func TestDensityIsSilentUpTo25000Tokens(t *testing.T) {
	for tokens, want := range map[int]bool{24_900: false, 25_000: true} {
		a := described(sound).with("rules/all.md", strings.Repeat("word", tokens)).
			with("rules/some.md", "---\npaths: src/**\n---\n"+strings.Repeat("word", tokens)).open(t, "pdf")
		r := a.Report(evidenceOf(a, nil))
		got := slices.ContainsFunc(r.Checks, func(c Check) bool { return c.ID == "density" })
		if got != want || r.Density.MemoryTokens != tokens {
			t.Errorf("%d tokens: mentioned %v, %+v", tokens, got, r.Density)
		}
	}
}

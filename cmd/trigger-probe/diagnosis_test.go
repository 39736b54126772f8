package main

import (
	"strings"
	"testing"

	"trigger-probe/internal/fake"
	"trigger-probe/internal/testkit"
)

var units = fake.Skill{Name: "units", Description: "Converts units. Use when asked for metres or feet."}

func TestWhyAPluginsSkillIsLeftOut(t *testing.T) {
	t.Parallel()
	testkit.Both(t, &fake.Scenario{}, func(w *testkit.World) {
		w.Write("kit/.claude-plugin/plugin.json", `{"name":"kit"}`)
		w.Write("kit/skills/bare/SKILL.md", "---\nname: bare\n---\nSteps.")
		w.Write("kit/skills/when/SKILL.md", "---\nname: when\nwhen_to_use: When asked.\n---\nSteps.")
		w.Measure("skills", "--plugin-dir", "kit").Exits(0, "listed only with a description").
			Has("problems.#.skill", `["kit:bare"]`)
		if w.API != nil { // the fake CLI has no commands
			w.Write("kit/skills/units/SKILL.md", units.File())
			w.Write("kit/commands/units.md", "---\ndescription: Lists units.\n---\nSteps.")
			w.Measure("skills", "--plugin-dir", "kit").Exits(0, "commands/units.md has the same name")
			w.Measure("--skill-name", "kit:units", "--plugin-dir", "kit", "--query", "q", "--runs-per-query", "1").
				Exits(0, "commands/units.md has the same name")
			w.Write("kit/skills/SKILL.md", "---\nname: all\ndescription: Does all.\n---\nSteps.")
			w.Measure("skills", "--skills-dir", "kit").Exits(0, "its plugin has a skills/SKILL.md")
		}
	})
}

func TestEveryCommandGivesTheSameCause(t *testing.T) {
	t.Parallel()
	const installed = ".claude/skills/units/SKILL.md"
	const settings = ".claude/settings.json"
	for _, c := range []struct {
		name   string
		files  map[string]string
		cause  string
		listed bool
		flags  []string
	}{{
		name:  "one folder too deep",
		files: map[string]string{".claude/skills/group/units/SKILL.md": units.File()},
		cause: "it lies one folder too deep",
	}, {
		name:  "the wrong letter case",
		files: map[string]string{".claude/skills/units/skill.md": units.File()},
		cause: "skill.md must be called SKILL.md",
	}, {
		name:  "switched off",
		files: map[string]string{installed: units.File(), settings: `{"skillOverrides":{"units":"off"}}`},
		cause: `settings.json sets units to "off"`,
	}, {
		name:  "only for the user",
		files: map[string]string{installed: units.File(), settings: `{"skillOverrides":{"units":"user-invocable-only"}}`},
		cause: `settings.json sets units to "user-invocable-only"`,
	}, {
		name:   "by name only",
		files:  map[string]string{installed: units.File(), settings: `{"skillOverrides":{"units":"name-only"}}`},
		cause:  `settings.json sets units to "name-only"`,
		listed: true,
	}, {
		name:  "the Skill tool is denied",
		files: map[string]string{installed: units.File(), settings: `{"permissions":{"deny":["Skill"]}}`},
		cause: `settings.json denies "Skill"`,
	}, {
		name: "a manifest that is rejected",
		files: map[string]string{
			"kit/units/SKILL.md": units.File(), "kit/.claude-plugin/plugin.json": `{"name":"kit","skills":["units"]}`,
		},
		cause: `must start with "./"`,
		flags: []string{"--plugin-dir", "kit"},
	}, {
		name:   "a description continued on an unindented line",
		files:  map[string]string{installed: "---\nname: units\ndescription: Converts units.\nUse for feet.\n---\nSteps."},
		cause:  `the model sees the description "Steps."`,
		listed: true,
	}, {
		name:   "inline shell in an example",
		files:  map[string]string{installed: units.File() + "```md\nTotal: !`python3 totals.py`\n```\n"},
		cause:  "even inside a fenced example",
		listed: true,
	}} {
		t.Run(c.name, func(t *testing.T) {
			testkit.Both(t, &fake.Scenario{}, func(w *testkit.World) {
				for path, content := range c.files {
					w.Write(path, content)
				}
				w.Set("units", "q")
				flags := append([]string{"--cwd", ".", "--format", "table"}, c.flags...)
				probeCode, auditCode := 2, 2
				if c.listed {
					probeCode, auditCode = 0, 1
				}
				for name, r := range map[string]testkit.Result{
					"a probe":           w.Measure(once("units", flags...)...).Exits(probeCode),
					"skills":            w.Measure(append([]string{"skills"}, flags...)...).Exits(0),
					"audit":             w.Measure(append([]string{"audit", "units"}, flags...)...).Exits(auditCode),
					"audit with no CLI": w.Run(append([]string{"audit", "units"}, flags...)...).Exits(auditCode),
					"lint":              w.Run("lint"),
				} {
					said := strings.Join(strings.Fields(r.Out+r.Err), " ")
					if !strings.Contains(said, c.cause) || strings.Contains(said, "did you mean") {
						w.Errorf("%s says:\n%s%s", name, r.Err, r.Out)
					}
				}
			})
		})
	}
}

func TestOnlyItsOwnFrontmatterMakesASkillExplicitOnly(t *testing.T) {
	t.Parallel()
	w := testkit.Real(t, auditScenario())
	auditSet(w)
	auditSkill(w, "pdf", auditSound, "")
	w.Write(w.Home+"/.claude/settings.json", `{"permissions":{"deny":["Skill"]}}`)
	for _, given := range []string{"pdf", "skills/pdf"} {
		auditIs(w.Measure("audit", given, "--measure").Exits(2, `denies \"Skill\"`), "HOLD", "BLOCKED", "N/A")
	}
	w.Write(w.Home+"/.claude/settings.json", `{}`)
	hidden := w.Measure("audit", "pdf", "--measure", "--disallowed-tools", "Skill")
	auditIs(hidden.Exits(2, "--disallowed-tools"), "HOLD", "BLOCKED", "N/A")
}

func TestTwoSkillsOfOneNameAreBothNamed(t *testing.T) {
	t.Parallel()
	testkit.Both(t, scenario(), func(w *testkit.World) {
		project := w.Write(".claude/skills/pdf/SKILL.md", fake.Skill{Name: "pdf", Description: "The project's."}.File())
		both := []string{"two skills are named pdf: the model is shown ", "/skills/pdf/SKILL.md, and not " + project}
		w.Measure(once("pdf", "--cwd", ".")...).Exits(0, both...)
		w.Measure("skills", "--cwd", ".").Exits(0, both...)
		w.Measure("audit", "pdf", "--cwd", ".").Exits(1, both...)
	})
}

func TestAnUnknownCauseIsSaidToBeUnknown(t *testing.T) {
	t.Parallel()
	w := testkit.Real(t, scenario())
	w.Write(".claude/skills/synced/SKILL.md", fake.Skill{Name: "synced", Description: "In a reserved folder."}.File())
	w.Measure(once("synced", "--cwd", ".")...).Exits(2, "the cause is unknown").Lacks("did you mean")
}

func TestNoListingIsSentWithAttachmentsOff(t *testing.T) {
	t.Parallel()
	testkit.Both(t, scenario(), func(w *testkit.World) {
		w.Write(".claude/settings.json", `{"env":{"CLAUDE_CODE_DISABLE_ATTACHMENTS":"true"}}`)
		w.Measure(once("pdf", "--cwd", ".")...).Exits(2, "CLAUDE_CODE_DISABLE_ATTACHMENTS is set in ", "settings.json")
		w.Env = append(w.Env, "CLAUDE_CODE_DISABLE_ATTACHMENTS=1")
		w.Measure(once("pdf")...).Exits(2, "CLAUDE_CODE_DISABLE_ATTACHMENTS is set in the environment")
	})
}

func TestSettingsOnTheListingAffectOnlyWhatTheyName(t *testing.T) {
	t.Parallel()
	s := scenario(always("q", loads("docx"), loads("long")))
	s.Skills = append(s.Skills, fake.Skill{Name: "long", Description: strings.Repeat("long ", 400)})
	testkit.Both(t, s, func(w *testkit.World) {
		w.Write(".claude/settings.json", `{"skillOverrides":{"pdf":"name-only"},"skillListingMaxDescChars":3000}`)
		w.Measure("skills", "--cwd", ".").Exits(0).Has(`skills.#(description_shown!="whole")#.name`, `["pdf"]`)
		w.Measure(once("long", "--cwd", ".", "--journal", "j")...).Exits(0).Lacks("cut short").Has("recall", "1")
		if !strings.Contains(w.Read("j"), `"name":"docx","loaded_body"`) {
			w.Errorf("the router did not load:\n%s", w.Read("j"))
		}
	})
}

func TestTheListedDescriptionIsThisVersionsOwn(t *testing.T) {
	t.Parallel()
	w := testkit.Real(t, &fake.Scenario{})
	w.Write(".claude/skills/units/SKILL.md", "---\r\ndescription: Use when: feet are asked for\r\n---\r\nBody line\r\n")
	description := w.Measure("skills", "--cwd", ".").Exits(0).Get(`skills.#(name=="units").description`).Str
	if !strings.Contains(w.PlainRequest("hello"), `\n- units: `+description+`\n`) {
		t.Errorf("the model is not shown %q", description)
	}
}

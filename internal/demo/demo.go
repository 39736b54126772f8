// Package demo holds the built-in example: three skills, their eval sets and a scripted model.
package demo

import (
	"embed"

	"trigger-probe/evalset"
	"trigger-probe/internal/batch"
	"trigger-probe/internal/fake"
	"trigger-probe/probe/claude"
)

//go:embed example
var example embed.FS

// Options are those of a probe of the example's first skill, or of a sweep of all.
func Options(sweep bool) (batch.Options, error) {
	o := batch.DefaultOptions()
	o.Sweep = sweep
	o.NoJournal = true
	o.Covered = []string{"pdf", "xlsx", "docx"}
	o.Skills = o.Covered
	if !sweep {
		o.Skills = o.Covered[:1]
	}
	data, _ := example.ReadFile("example/scenario.json") // Parse refuses a missing file
	scenario, err := fake.Parse(data)
	if err != nil {
		return o, err
	}
	o.Env.Driver = &fake.Driver{Driver: &claude.Driver{}, Scenario: scenario}
	o.Env.Simulated = true
	for _, name := range o.Skills {
		path := "example/evals/" + name + ".json"
		data, _ := example.ReadFile(path)
		set, err := evalset.Parse(path, data)
		if err != nil {
			return o, err
		}
		o.Sets = append(o.Sets, set)
	}
	return o, nil
}

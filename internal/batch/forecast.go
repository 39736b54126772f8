package batch

import (
	"math"
	"os"

	"trigger-probe/costguard"
	"trigger-probe/internal/journal"
	"trigger-probe/routing"
)

// A forecast reads only the latest journals, up to these limits, so that a dry run stays quick.
const (
	mostForecastJournals = 10
	mostForecastBytes    = 8 << 20
)

// past is what this project's earlier journals say of each variant, by its name.
type past struct {
	byVariant map[string]*routing.Past
	journals  int
}

// readPast takes the trials that asked the same CLI for the same model.
func (p *Plan) readPast() past {
	found := past{byVariant: map[string]*routing.Past{}}
	paths := journal.OfProject(p.written.Project)
	room := int64(mostForecastBytes)
	for _, path := range paths[:min(len(paths), mostForecastJournals)] {
		info, err := os.Stat(path)
		if err != nil || info.Size() > room {
			continue
		}
		room -= info.Size()
		if earlier, err := journal.Read(path); err == nil && found.learn(earlier, p.options.variants()) {
			found.journals++
		}
	}
	return found
}

func (p past) learn(earlier *routing.Batch, variants []Variant) (wasOfUse bool) {
	for _, v := range variants {
		for i := range earlier.Variants {
			was := &earlier.Variants[i].Conditions
			if was.CLI != v.Env.Driver.Name() || was.RequestedModel != v.Env.Model || was.Simulated != v.Env.Simulated {
				continue
			}
			if p.byVariant[v.Name] == nil {
				p.byVariant[v.Name] = &routing.Past{}
			}
			p.byVariant[v.Name].Learn(earlier, &earlier.Variants[i])
			wasOfUse = true
		}
	}
	return wasOfUse
}

// likely returns nil if some variant has no past.
func (p *Plan) likely(parts []*routing.Batch, runLimit int) *costguard.Likely {
	if p.past.journals == 0 {
		return nil
	}
	var f routing.Forecast
	for _, part := range parts {
		stage := *part
		if p.options.HeldOut != "" && stage.Settings.Sampling == routing.Fixed && part != parts[len(parts)-1] {
			stage.Settings.Sampling = routing.Adaptive // a race repeats only what is in doubt
		}
		ledger := routing.NewLedger(&stage)
		if !ledger.Forecast(&f, ledger.Units(), p.past.byVariant) {
			return nil
		}
		if stage.Neighbours != nil {
			ledger.ForecastNeighbours(&f, runLimit, p.past.byVariant[stage.Variants[0].Name])
		}
	}
	seconds := max(f.Seconds/float64(p.options.Workers), f.Longest)
	likely := &costguard.Likely{
		Runs:     int(math.Round(f.Runs)),
		Minutes:  math.Ceil(seconds/6) / 10,
		Journals: p.past.journals,
	}
	if !f.Cost.Unrecorded {
		likely.CostUSD = new(math.Round(f.Cost.USD*1e4) / 1e4)
	}
	return likely
}

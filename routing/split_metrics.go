package routing

// The constants of split_metrics, as trigger_probe.py of AlexZio00/sovereign-skills defines them.
const (
	splitThreshold = 0.9
	minSplitCases  = 3
)

// SplitVerdict is the verdict on one split, or on all.
type SplitVerdict string

// The verdicts. SplitsIncomplete is only for all splits, and SplitTooSmall and SplitUnmeasured only for one.
const (
	SplitPass        SplitVerdict = "PASS"
	SplitFail        SplitVerdict = "FAIL"
	SplitTooSmall    SplitVerdict = "too_small"
	SplitUnmeasured  SplitVerdict = "UNMEASURED"
	SplitsIncomplete SplitVerdict = "INCOMPLETE"
)

// SplitMetrics has a verdict for each split. It sets no exit code.
type SplitMetrics struct {
	Threshold float64                `json:"threshold"`
	MinCases  int                    `json:"min_cases"`
	Splits    map[string]SplitMetric `json:"splits"`
	Verdict   SplitVerdict           `json:"verdict"`
}

// SplitMetric is the result of one split.
type SplitMetric struct {
	Cases         int          `json:"cases"`
	MeasuredCases int          `json:"measured_cases"`
	Precision     *float64     `json:"precision"`
	Recall        *float64     `json:"recall"`
	Verdict       SplitVerdict `json:"verdict"`
}

func computeSplitMetrics(results []Result) SplitMetrics {
	caseCounts := map[string]int{}
	for i := range results {
		caseCounts[results[i].Split]++
	}
	metrics := SplitMetrics{Threshold: splitThreshold, MinCases: minSplitCases, Splits: map[string]SplitMetric{}}
	verdictCounts := map[SplitVerdict]int{}
	for name, caseCount := range caseCounts {
		figures := figuresOf(results, func(r *Result) bool { return r.Split == name })
		metric := SplitMetric{
			Cases: caseCount, MeasuredCases: figures.Positives + figures.Negatives,
			Precision: figures.Precision, Recall: figures.Recall,
		}
		metric.Verdict = metric.computeVerdict()
		metrics.Splits[name] = metric
		verdictCounts[metric.Verdict]++
	}
	switch {
	case verdictCounts[SplitFail] > 0:
		metrics.Verdict = SplitFail
	case verdictCounts[SplitPass] > 0 && len(verdictCounts) == 1:
		metrics.Verdict = SplitPass
	default:
		metrics.Verdict = SplitsIncomplete
	}
	return metrics
}

func (m SplitMetric) computeVerdict() SplitVerdict {
	switch {
	case m.MeasuredCases < minSplitCases:
		return SplitTooSmall
	case m.Precision == nil || m.Recall == nil:
		return SplitUnmeasured
	case isBelow(min(*m.Precision, *m.Recall), splitThreshold):
		return SplitFail
	}
	return SplitPass
}

package costguard_test

import (
	"fmt"
	"time"

	"trigger-probe/costguard"
)

func Example() {
	request := costguard.Request{RunsPerQuery: 5, Workers: 8, Timeout: 90 * time.Second}
	for range 30 {
		request.Add(5, true)
	}
	plan := costguard.NewPlan(request)
	fmt.Println(plan.TotalAPICalls, plan.WithinLimit, plan.Fit())

	budget := costguard.Budget{LimitUSD: 0.1}
	fmt.Println(budget.Spend(0.06))
	fmt.Println(budget.Spend(0.06))
	// Output:
	// 150 false [--max-calls 150]
	// <nil>
	// the cost reached --max-cost-usd 0.1
}

package costguard

import (
	"errors"
	"fmt"
)

// ErrOverBudget is wrapped by the error of a Budget whose limit is reached.
var ErrOverBudget = errors.New("the cost reached --max-cost-usd")

// Budget adds up what a batch spends. The zero value has no limit.
type Budget struct {
	LimitUSD float64
	spent    float64
}

// Spend records one run's cost, and fails once the limit is reached.
func (b *Budget) Spend(usd float64) error {
	b.spent += usd
	if b.LimitUSD > 0 && b.spent >= b.LimitUSD {
		return fmt.Errorf("%w %g", ErrOverBudget, b.LimitUSD)
	}
	return nil
}

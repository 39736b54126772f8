package routing

import (
	"encoding/json"
	"fmt"
)

// Cost is what some runs cost, by the CLI's own estimate. In JSON it is dollars, or null unless all were recorded.
type Cost struct {
	USD float64 // of the runs whose cost was recorded
	// Unrecorded is set if the CLI gave no cost for some.
	Unrecorded bool
}

// Plus adds two costs.
func (c Cost) Plus(other Cost) Cost {
	return Cost{c.USD + other.USD, c.Unrecorded || other.Unrecorded}
}

func (c Cost) String() string {
	switch {
	case !c.Unrecorded:
		return fmt.Sprintf("$%.2f", c.USD)
	case c.USD == 0:
		return "cost not recorded"
	}
	return fmt.Sprintf("$%.2f plus a cost not recorded", c.USD)
}

// MarshalJSON implements json.Marshaler.
func (c Cost) MarshalJSON() ([]byte, error) {
	if c.Unrecorded {
		return []byte("null"), nil
	}
	return json.Marshal(c.USD)
}

// UnmarshalJSON implements json.Unmarshaler.
func (c *Cost) UnmarshalJSON(data []byte) error {
	*c = Cost{Unrecorded: string(data) == "null"}
	return json.Unmarshal(data, &c.USD)
}

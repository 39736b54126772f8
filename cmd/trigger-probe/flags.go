package main

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// checked is a flag that refuses a senseless value as it is parsed, so that cobra names the flag.
// Its default is what the variable holds when the flag is added.
type checked[T any] struct {
	value *T
	parse func(string) (T, error)
}

func (c checked[T]) String() string { return fmt.Sprint(*c.value) }
func (c checked[T]) Type() string   { return "value" }

func (c checked[T]) Set(s string) (err error) {
	*c.value, err = c.parse(s)
	return err
}

func countFlag(value *int, most int) pflag.Value {
	return checked[int]{value, func(s string) (int, error) {
		n, err := strconv.Atoi(s)
		if err != nil || n < 1 || n > most {
			return 0, fmt.Errorf("want a whole number from 1 to %d", most)
		}
		return n, nil
	}}
}

func floatFlag(value *float64, want string, valid func(float64) bool) pflag.Value {
	return checked[float64]{value, func(s string) (float64, error) {
		v, err := strconv.ParseFloat(s, 64)
		if err != nil || math.IsInf(v, 0) || !valid(v) {
			return 0, errors.New("want " + want)
		}
		return v, nil
	}}
}

func shareFlag(value *float64) pflag.Value {
	return floatFlag(value, "a number from 0 to 1", func(v float64) bool { return v >= 0 && v <= 1 })
}

func thresholdFlag(value *float64) pflag.Value {
	return floatFlag(value, "a number above 0 and at most 1", func(v float64) bool { return v > 0 && v <= 1 })
}

func amountFlag(value *float64) pflag.Value {
	return floatFlag(value, "an amount above 0", func(v float64) bool { return v > 0 })
}

func timeoutFlag(value *time.Duration) pflag.Value {
	return checked[time.Duration]{value, func(s string) (time.Duration, error) {
		if _, err := strconv.ParseFloat(s, 64); err == nil {
			s += "s"
		}
		d, err := time.ParseDuration(s)
		if err != nil || d <= 0 {
			return 0, errors.New("want seconds above 0, or a duration such as 2m")
		}
		return d, nil
	}}
}

// textFlag refuses an empty value, which an unset shell variable would make.
func textFlag(value *string) pflag.Value {
	return checked[string]{value, func(s string) (string, error) {
		if strings.TrimSpace(s) == "" {
			return "", errors.New("it is empty")
		}
		return s, nil
	}}
}

// textsFlag is a textFlag that can be repeated.
type textsFlag struct{ values *[]string }

func (t textsFlag) String() string     { return strings.Join(*t.values, ",") }
func (t textsFlag) Type() string       { return "value" }
func (t textsFlag) GetSlice() []string { return *t.values }

func (t textsFlag) Set(s string) error {
	*t.values = append(*t.values, s)
	return textFlag(new(string)).Set(s)
}

// listFlag is a flag that can be repeated.
type listFlag interface{ GetSlice() []string }

// choiceFlag takes one of the choices, in any letter case. If the variable is empty, the first is the default.
func choiceFlag[T ~string](value *T, choices ...T) pflag.Value {
	if *value == "" {
		*value = choices[0]
	}
	return checked[T]{value, func(s string) (T, error) {
		if choice := T(strings.ToLower(s)); slices.Contains(choices, choice) {
			return choice, nil
		}
		return "", fmt.Errorf("want one of %q", choices)
	}}
}

// addFormatFlag adds --format, whose first two choices are for a terminal and for anything else.
func addFormatFlag(cmd *cobra.Command, s *streams, value *string, choices ...string) {
	*value = choices[1]
	if s.outTTY {
		*value = choices[0]
	}
	addGroup(cmd, "Output", func(f *flagSet) {
		f.Var(choiceFlag(value, choices...), "format", fmt.Sprintf(
			"output `format`: %s (default %s on a terminal, else %s)", strings.Join(choices, ", "), choices[0], choices[1]))
		f.Lookup("format").DefValue = "" // the usage has said it
	})
	_ = cmd.RegisterFlagCompletionFunc("format", cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp))
}

// singleValue is a flag's value that refuses to be set again.
type singleValue struct {
	pflag.Value
	isSet bool
}

func (v *singleValue) Set(s string) error {
	if v.isSet {
		return fmt.Errorf("it takes one value, and was already given %q", v.String())
	}
	v.isSet = true
	return v.Value.Set(s)
}

// refuseRepeats keeps a flag of one value from silently taking the last of several.
func refuseRepeats(flags *flagSet) {
	flags.VisitAll(func(flag *pflag.Flag) {
		if _, isList := flag.Value.(listFlag); !isList && flag.Value.Type() != "bool" {
			flag.Value = &singleValue{Value: flag.Value}
		}
	})
}

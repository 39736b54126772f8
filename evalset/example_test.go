package evalset_test

import (
	"fmt"
	"log"

	"trigger-probe/evalset"
)

func Example() {
	set, err := evalset.Parse("tea.yaml", []byte(`
should_trigger:
  - Brew a pot of oolong
should_not_trigger:
  - Bake a rye loaf
`))
	if err != nil {
		log.Fatal(err)
	}
	for _, c := range set.Cases {
		fmt.Println(set.Skill, c.WantsTrigger(), c.Query)
	}
	// Output:
	// tea true Brew a pot of oolong
	// tea false Bake a rye loaf
}

func ExampleLoader_Open() {
	found, err := evalset.Loader{}.Open("../testdata/sets/many-*.yaml")
	if err != nil {
		log.Fatal(err)
	}
	for _, set := range found.Sets {
		fmt.Println(set.Skill, len(set.Cases))
	}
	// Output:
	// tea 3
	// bread 2
}

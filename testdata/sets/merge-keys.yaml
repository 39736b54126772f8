defaults: &positive {should_trigger: true, split: train}
cases:
  - {<<: *positive, query: Brew a pot of oolong}
  - {<<: *positive, query: Bake a rye loaf, should_trigger: false}

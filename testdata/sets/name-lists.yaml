- prompt: Brew a pot of oolong
  should_load: [tea]
  should_not_load: [bread]
- prompt: Toast to the bride
  should_load: []
  should_not_load: [bread, tea]
- prompt: What time is it?
  should_load: []

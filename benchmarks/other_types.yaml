# Four GDSC cancer types, each with all the others as its reference. Lay it over config/full.yaml and tests/realdata/config.yaml.
run: [gdsc_me, gdsc_bc, gdsc_sclc, gdsc_nsclc]
experiments:
  gdsc_me: &one_type
    models: [joint]
    references: [other_types]
    graph: none
    mask: none
    splits: {method: cross_validation, folds: 5}
    importance: []
    enrichment: []
  gdsc_bc: *one_type
  gdsc_sclc: *one_type
  gdsc_nsclc: *one_type

# The PLATO paper's protocol at a budget for 2 cores: 20 trials where it has 500, and one split and seed where it has 3 x 3.
# Lay it over config/full.yaml, tests/realdata/config.yaml and config/paper.yaml.
run: [pdx_brca, pdx_crc]
experiments:
  pdx_brca: &search
    models: [plato, ridge, xgboost, mlp]
    # The paper's widest attention and deepest P cost tens of seconds an epoch on a CPU, so they are fixed.
    settings: {plato: {control: false, attention_width: 16, predictor_layers: 2, predictor_width: 32}}
    splits: {folds: 1, repeats: 1}
    seeds: 1
    search: {trials: 20}
    importance: []
    enrichment: []
    bundles: []
  pdx_crc: *search
